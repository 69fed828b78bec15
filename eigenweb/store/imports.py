"""Imports: the state and report of each upload."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from eigenweb.store.database import Database


class Import(NamedTuple):
    id: str
    collection_id: str
    student_id: str | None
    state: str
    report: dict[str, Any]


def begin(db: Database, import_id: str, collection_id: str, student_id: str | None) -> None:
    with db.write() as sql:
        sql.execute(
            "INSERT INTO imports VALUES (?, ?, ?, 'running', '{}')",
            [import_id, collection_id, student_id],
        )


def end(db: Database, import_id: str, state: str, report: dict[str, Any]) -> None:
    """Record how it ended. Only the published photos of an import that is done stay."""
    with db.write() as sql:
        sql.execute(
            "UPDATE photos SET collection_id = NULL, import_id = NULL"
            " WHERE import_id = ? AND (collection_id IS NULL OR ? != 'done')",
            [import_id, state],
        )
        sql.execute(
            "UPDATE imports SET state = ?, report = ? WHERE id = ?",
            [state, json.dumps(report), import_id],
        )


def note_repeats(db: Database, import_id: str, photo_ids: Iterable[int]) -> None:
    with db.write() as sql:
        sql.executemany(
            "INSERT OR IGNORE INTO repeats VALUES (?, ?)", [(n, import_id) for n in photo_ids]
        )


def heirs(db: Database, import_id: str) -> dict[int, str]:
    """For each of its photos that another import brought too: that import."""
    with db.read() as sql:
        rows = sql.execute(
            "SELECT photo_id, min(imports.id) FROM repeats JOIN photos ON photos.id = photo_id"
            " JOIN imports ON imports.id = repeats.import_id"
            " WHERE photos.import_id = ?1 AND imports.id != ?1 AND state = 'done' GROUP BY 1",
            [import_id],
        )
        return dict(rows)


def amend(db: Database, import_id: str, changes: dict[str, Any]) -> None:
    with db.write() as sql:
        sql.execute(
            "UPDATE imports SET report = json_patch(report, ?) WHERE id = ?",
            [json.dumps(changes), import_id],
        )


def get(db: Database, import_id: str) -> Import | None:
    with db.read() as sql:
        row = sql.execute("SELECT * FROM imports WHERE id = ?", [import_id]).fetchone()
    return Import._make([*row[:4], json.loads(row[4])]) if row else None


def running(db: Database) -> list[str]:
    with db.read() as sql:
        return [each for (each,) in sql.execute("SELECT id FROM imports WHERE state = 'running'")]


def latest(db: Database, collection_id: str, student_id: str | None) -> str | None:
    with db.read() as sql:
        row = sql.execute(
            "SELECT id FROM imports WHERE collection_id = ? AND student_id IS ?"
            " ORDER BY rowid DESC LIMIT 1",
            [collection_id, student_id],
        ).fetchone()
    return str(row[0]) if row else None


def live(db: Database, collection_id: str, student_id: str | None) -> dict[str, int]:
    """Those that are running or still have photos, newest first, and how many."""
    with db.read() as sql:
        rows = sql.execute(
            "SELECT id, (SELECT count(*) FROM photos WHERE import_id = imports.id) AS held FROM"
            " imports WHERE collection_id = ? AND student_id IS ? AND (state = 'running' OR held)"
            " ORDER BY rowid DESC",
            [collection_id, student_id],
        )
        return dict(rows)


def erase(db: Database, collection_id: str, student_id: str | None) -> None:
    """Delete a student's imports into a collection, with their photos and reports."""
    with db.write() as sql:
        sql.execute(
            "DELETE FROM imports WHERE collection_id = ? AND student_id IS ?",
            [collection_id, student_id],
        )
