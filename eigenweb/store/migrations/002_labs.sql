-- The framing that the photo's ZIP or the camera stated for it.
ALTER TABLE photos ADD COLUMN framing TEXT CHECK (framing IN ('as-is', 'find'));

UPDATE imports SET report = json_remove(report, '$.was');
