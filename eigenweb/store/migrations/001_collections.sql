CREATE TABLE classes (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    code TEXT NOT NULL UNIQUE,
    joining INTEGER NOT NULL DEFAULT 1,
    expires REAL NOT NULL
);

CREATE TABLE students (
    id TEXT PRIMARY KEY,
    class_id TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
    nickname TEXT NOT NULL,
    token_hash TEXT NOT NULL UNIQUE,
    return_code TEXT UNIQUE
);
CREATE INDEX students_by_class ON students (class_id);

-- With neither a student nor a class, a collection belongs to whoever runs the server.
CREATE TABLE collections (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    framing TEXT NOT NULL DEFAULT 'as-is' CHECK (framing IN ('as-is', 'find')),
    framing_fixed INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0,
    student_id TEXT REFERENCES students ON DELETE CASCADE,
    class_id TEXT REFERENCES classes ON DELETE CASCADE
);
CREATE INDEX collections_by_student ON collections (student_id);

CREATE TABLE shares (
    collection_id TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
    class_id TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
    PRIMARY KEY (collection_id, class_id)
);

CREATE TABLE imports (
    id TEXT PRIMARY KEY,
    collection_id TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
    student_id TEXT REFERENCES students ON DELETE CASCADE,
    state TEXT NOT NULL CHECK (state IN ('running', 'done', 'failed', 'undone')),
    report TEXT NOT NULL DEFAULT '{}'
);

-- A photo has no collection until its whole import is published, in one transaction.
CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection_id TEXT REFERENCES collections ON DELETE CASCADE,
    import_id TEXT REFERENCES imports ON DELETE CASCADE,
    student_id TEXT REFERENCES students ON DELETE CASCADE,
    name TEXT NOT NULL,
    person TEXT,
    gallery TEXT NOT NULL CHECK (gallery IN ('training', 'test')),
    digest TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    crop TEXT
);
CREATE INDEX photos_by_collection ON photos (collection_id, gallery, person);
CREATE INDEX photos_by_import ON photos (import_id);
CREATE INDEX photos_by_student ON photos (student_id);

-- SQLite leaves stale copies behind when it moves rows between pages, and `secure_delete`
-- does not reach those. A page of `padding` pushes the pixels into overflow pages, which
-- it always erases.
CREATE TABLE pictures (
    photo_id INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    thumbnail BLOB NOT NULL,
    data BLOB NOT NULL
);

-- Derived from one photo: its face under a framing, or its features. `stamp` says from what.
CREATE TABLE prepared (
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    slot TEXT NOT NULL,
    stamp TEXT NOT NULL,
    height INTEGER NOT NULL,
    width INTEGER NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    data BLOB NOT NULL,
    PRIMARY KEY (photo_id, slot)
);
CREATE INDEX prepared_summary ON prepared (photo_id, slot, stamp, height, width);

-- Derived from a whole collection, and slow to make again.
CREATE TABLE results (
    collection_id TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
    key TEXT NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    data BLOB NOT NULL,
    PRIMARY KEY (collection_id, key)
);
CREATE TRIGGER results_die_with_their_revision AFTER UPDATE OF revision ON collections
BEGIN
    DELETE FROM results WHERE collection_id = new.id;
END;

-- With no student, the work is that of whoever runs the server.
CREATE TABLE sheets (
    id INTEGER PRIMARY KEY,
    student_id TEXT REFERENCES students ON DELETE CASCADE,
    worksheet TEXT NOT NULL,
    handed_in REAL
);
CREATE UNIQUE INDEX one_sheet_each ON sheets (ifnull(student_id, ''), worksheet);

CREATE TABLE answers (
    sheet_id INTEGER NOT NULL REFERENCES sheets ON DELETE CASCADE,
    step TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (sheet_id, step)
);

CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL);
