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
