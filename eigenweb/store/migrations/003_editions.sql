-- What the teacher knows a student by. It is null for a line of the roster that format 2 stored,
-- whose columns the teacher has not chosen.
ALTER TABLE students ADD COLUMN name TEXT;

-- The text of each worksheet as it was last in force, whether it is a file or was written here.
CREATE TABLE editions (
    worksheet TEXT PRIMARY KEY,
    text TEXT NOT NULL,
    -- JSON: by id, the keys of each step that an earlier edition had.
    removed TEXT NOT NULL
);

-- Models are no longer stored, and each method's features have a slot of their own.
DROP VIEW stale_results;
DROP TABLE results;
DELETE FROM prepared WHERE slot = 'features';

DROP TRIGGER loose_photos_are_nobodys;
CREATE TRIGGER deleted_photos_lose_their_labels AFTER UPDATE OF import_id, collection_id ON photos
WHEN new.import_id IS NULL AND new.collection_id IS NULL BEGIN
    UPDATE photos SET name = '', person = NULL, stated = NULL, student_id = NULL WHERE id = new.id;
END;

-- A photo that a later import brought again. It stays if the first import is undone.
CREATE TABLE repeats (
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    import_id TEXT NOT NULL REFERENCES imports ON DELETE CASCADE,
    PRIMARY KEY (photo_id, import_id)
);
