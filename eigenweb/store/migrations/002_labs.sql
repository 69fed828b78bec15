-- The framing that the photo's ZIP or the camera stated for it.
ALTER TABLE photos ADD COLUMN framing TEXT CHECK (framing IN ('as-is', 'find'));

UPDATE imports SET report = json_remove(report, '$.was');

-- The person that a list or a matrix stated, so that a relabelled import can go back to it.
ALTER TABLE photos ADD COLUMN stated TEXT;

-- Format 1 held the sample with 342 wrong pixels. It is added again when it is missing.
DELETE FROM photos WHERE collection_id = 'sample';
