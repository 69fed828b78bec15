-- The framing that the photo's ZIP or the camera stated for it.
ALTER TABLE photos ADD COLUMN framing TEXT CHECK (framing IN ('as-is', 'find'));

UPDATE imports SET report = json_remove(report, '$.was');

-- The person that a list or a matrix stated, so that a relabelled import can go back to it.
ALTER TABLE photos ADD COLUMN stated TEXT;

-- Format 1 held the sample with 342 wrong pixels. It is added again when it is missing.
DELETE FROM photos WHERE collection_id = 'sample';

-- A student may be signed in on several devices, and each sign-in can be ended.
CREATE TABLE sign_ins (
    token_hash TEXT PRIMARY KEY,
    student_id TEXT NOT NULL REFERENCES students ON DELETE CASCADE
);
CREATE INDEX sign_ins_by_student ON sign_ins (student_id);
INSERT INTO sign_ins SELECT token_hash, id FROM students;

-- Only a student with a line of the roster can join by this code.
ALTER TABLE students RENAME COLUMN token_hash TO personal_code;
UPDATE students SET personal_code = id;
-- JSON: the line's identifying cells, as pairs of column and text.
ALTER TABLE students ADD COLUMN roster TEXT;

-- Worksheets that were written or changed in the browser.
CREATE TABLE worksheets (
    id TEXT PRIMARY KEY,
    text TEXT NOT NULL,
    collection_id TEXT REFERENCES collections ON DELETE SET NULL
);

CREATE TABLE assignments (
    class_id TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
    worksheet TEXT NOT NULL,
    mode TEXT NOT NULL CHECK (mode IN ('hidden', 'practice', 'graded')),
    closes REAL,
    returned INTEGER NOT NULL,
    collection_id TEXT REFERENCES collections ON DELETE SET NULL,
    PRIMARY KEY (class_id, worksheet)
);

-- JSON: the value that the student drew for each variant.
ALTER TABLE sheets ADD COLUMN draws TEXT;

ALTER TABLE answers ADD COLUMN correct INTEGER;
ALTER TABLE answers ADD COLUMN tries INTEGER NOT NULL DEFAULT 1;
ALTER TABLE answers ADD COLUMN last_try TEXT NOT NULL DEFAULT '';
ALTER TABLE answers ADD COLUMN points REAL;
ALTER TABLE answers ADD COLUMN comment TEXT NOT NULL DEFAULT '';
-- The checksum of the text that the teacher saw when they gave the points.
ALTER TABLE answers ADD COLUMN seen TEXT NOT NULL DEFAULT '';
DELETE FROM answers WHERE text = '';
UPDATE answers SET text = replace(text, char(13, 10), char(10)), last_try = text;

-- A copy of a photo uses its original's picture, and what was prepared from that.
ALTER TABLE photos ADD COLUMN original_id INTEGER REFERENCES photos;
CREATE INDEX photos_by_original ON photos (original_id) WHERE original_id IS NOT NULL;

-- Erasing pixels needs as much room in the log as they take. So a deleted photo is first only cut
-- loose, and `Database.scrub` erases it in small steps, once no copy uses it.
CREATE VIEW loose_photos AS SELECT id FROM photos AS photo
    WHERE collection_id IS NULL AND import_id IS NULL
    AND NOT EXISTS (SELECT 1 FROM photos WHERE original_id = photo.id);
CREATE TRIGGER photos_leave_their_collection BEFORE DELETE ON collections BEGIN
    UPDATE photos SET import_id = NULL, collection_id = NULL WHERE collection_id = old.id;
END;
CREATE TRIGGER photos_leave_their_import BEFORE DELETE ON imports BEGIN
    UPDATE photos SET import_id = NULL, collection_id = NULL WHERE import_id = old.id;
END;
CREATE TRIGGER photos_leave_their_student BEFORE DELETE ON students BEGIN
    UPDATE photos SET import_id = NULL, collection_id = NULL WHERE student_id = old.id;
END;
CREATE TRIGGER loose_photos_are_nobodys AFTER UPDATE OF import_id, collection_id ON photos
WHEN new.import_id IS NULL AND new.collection_id IS NULL BEGIN
    UPDATE photos SET name = '', person = NULL, stated = NULL, student_id = NULL WHERE id = new.id;
END;

-- For the same reason, a slow result is kept in parts, and outlasts its revision until a scrub.
DROP TRIGGER results_die_with_their_revision;
DROP TABLE results;
CREATE TABLE results (
    collection_id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    key TEXT NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    data BLOB NOT NULL
);
CREATE INDEX results_by_key ON results (collection_id, key, revision);
CREATE VIEW stale_results AS SELECT rowid AS id FROM results WHERE NOT EXISTS
    (SELECT 1 FROM collections WHERE id = collection_id AND collections.revision = results.revision);
