"""Worksheets that were written in the browser, and what each class is set."""

import json
import time
from typing import Any, NamedTuple

from eigenweb.store.database import Database


class Written(NamedTuple):
    id: str
    text: str
    collection_id: str | None = None  # so that it finds its collection after a renaming


class Edition(NamedTuple):
    text: str
    removed: dict[str, dict[str, Any]]  # by id: the keys of each step that it once had


class Assignment(NamedTuple):
    class_id: str
    worksheet: str
    mode: str  # hidden, practice or graded
    closes: float | None = None
    returned: bool = False
    collection_id: str | None = None  # which it shares with the class

    @property
    def is_closed(self) -> bool:
        return self.was_closed(time.time())

    def was_closed(self, moment: float) -> bool:
        """Returning the marks closes it too, but not for work that arrived before the close."""
        if self.closes is None or self.closes > time.time():
            return self.returned
        return self.closes <= moment


def every(db: Database) -> list[Written]:
    with db.read() as sql:
        return [Written(*row) for row in sql.execute("SELECT * FROM worksheets ORDER BY id")]


def keep(db: Database, written: Written) -> None:
    with db.write() as sql:
        sql.execute("REPLACE INTO worksheets VALUES (?, ?, ?)", written)


def delete(db: Database, worksheet_id: str) -> None:
    with db.write() as sql:
        sql.execute("DELETE FROM worksheets WHERE id = ?", [worksheet_id])


def delete_work(db: Database, worksheet_id: str) -> None:
    with db.write() as sql:
        for table in ("assignments", "sheets", "editions"):
            sql.execute(f"DELETE FROM {table} WHERE worksheet = ?", [worksheet_id])


def edition(db: Database, worksheet_id: str) -> Edition | None:
    with db.read() as sql:
        row = sql.execute(
            "SELECT text, removed FROM editions WHERE worksheet = ?", [worksheet_id]
        ).fetchone()
    return Edition(row[0], json.loads(row[1])) if row else None


def keep_edition(db: Database, worksheet_id: str, new: Edition) -> None:
    with db.write() as sql:
        sql.execute(
            "REPLACE INTO editions VALUES (?, ?, ?)",
            [worksheet_id, new.text, json.dumps(new.removed)],
        )


def assignment(db: Database, class_id: str, worksheet_id: str) -> Assignment | None:
    with db.read() as sql:
        row = sql.execute(
            "SELECT * FROM assignments WHERE class_id = ? AND worksheet = ?",
            [class_id, worksheet_id],
        ).fetchone()
    return Assignment(*row)._replace(returned=bool(row[4])) if row else None


def assign(db: Database, given: Assignment) -> None:
    with db.write() as sql:
        sql.execute("REPLACE INTO assignments VALUES (?, ?, ?, ?, ?, ?)", given)


def set_collection(db: Database, worksheet_id: str, collection_id: str | None) -> None:
    with db.write() as sql:
        sql.execute(
            "UPDATE assignments SET collection_id = ? WHERE worksheet = ?",
            [collection_id, worksheet_id],
        )
