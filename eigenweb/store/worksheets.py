"""Worksheets that were written in the browser, and what each class is set."""

import time
from typing import NamedTuple

from eigenweb.store.database import Database


class Written(NamedTuple):
    id: str
    text: str
    collection_id: str | None = None  # so that it finds its collection after a renaming


class Assignment(NamedTuple):
    class_id: str
    worksheet: str
    mode: str  # hidden, practice or graded
    closes: float | None = None
    returned: bool = False
    collection_id: str | None = None  # which it shares with the class

    @property
    def is_closed(self) -> bool:
        return bool(self.returned) or (self.closes is not None and self.closes <= time.time())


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
        for table in ("assignments", "sheets"):
            sql.execute(f"DELETE FROM {table} WHERE worksheet = ?", [worksheet_id])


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
