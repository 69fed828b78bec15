"""Collections, and which classes they are shared with."""

from typing import NamedTuple

from eigenweb.store.database import Database


class Collection(NamedTuple):
    id: str
    name: str
    framing: str = "as-is"
    framing_fixed: bool = False  # set by a user, so no import chooses it
    revision: int = 0
    student_id: str | None = None
    class_id: str | None = None


class Counts(NamedTuple):
    training: int
    test: int
    people: int
    cover: list[int]  # a photo each of the first few people


def add(db: Database, collection: Collection) -> None:
    with db.write() as sql:
        sql.execute("INSERT INTO collections VALUES (?, ?, ?, ?, ?, ?, ?)", collection)


def get(db: Database, collection_id: str) -> Collection | None:
    with db.read() as sql:
        row = sql.execute("SELECT * FROM collections WHERE id = ?", [collection_id]).fetchone()
    return Collection(*row) if row else None


def every(db: Database) -> list[Collection]:
    with db.read() as sql:
        return [Collection(*row) for row in sql.execute("SELECT * FROM collections ORDER BY rowid")]


def counts(db: Database, collection_id: str) -> Counts:
    with db.read() as sql:
        training, test, people = sql.execute(
            "SELECT total(gallery = 'training'), total(gallery = 'test'), count(DISTINCT person)"
            " FROM photos WHERE collection_id = ?",
            [collection_id],
        ).fetchone()
        cover = sql.execute(
            "SELECT min(id) FROM photos WHERE collection_id = ?"
            " GROUP BY ifnull(person, id) ORDER BY 1 LIMIT 5",
            [collection_id],
        ).fetchall()
    return Counts(int(training), int(test), people, [photo_id for (photo_id,) in cover])


def rename(db: Database, collection_id: str, name: str) -> None:
    with db.write() as sql:
        sql.execute("UPDATE collections SET name = ? WHERE id = ?", [name, collection_id])


def set_framing(db: Database, collection_id: str, framing: str, fixed: bool = False) -> None:
    """Once it is `fixed`, it stays marked so."""
    with db.write() as sql:
        sql.execute(
            "UPDATE collections SET framing = ?, framing_fixed = framing_fixed OR ? WHERE id = ?",
            [framing, fixed, collection_id],
        )


def advance(db: Database, collection_id: str) -> None:
    with db.write() as sql:
        sql.execute("UPDATE collections SET revision = revision + 1 WHERE id = ?", [collection_id])


def delete(db: Database, collection_id: str) -> None:
    with db.write() as sql:
        sql.execute("DELETE FROM collections WHERE id = ?", [collection_id])


def shared_with(db: Database, class_id: str, *, by_hand: bool = False) -> set[str]:
    """Those that the teacher ticked and, unless `by_hand`, those of the class's worksheets."""
    with db.read() as sql:
        rows = sql.execute(
            "SELECT collection_id FROM shares WHERE class_id = ? UNION SELECT collection_id"
            " FROM assignments WHERE class_id = ? AND mode != 'hidden' AND NOT ?",
            [class_id, class_id, by_hand],
        )
        return {collection_id for (collection_id,) in rows}


def share(db: Database, class_id: str, collection_ids: set[str]) -> None:
    with db.write() as sql:
        sql.execute("DELETE FROM shares WHERE class_id = ?", [class_id])
        sql.executemany(
            "INSERT INTO shares VALUES (?, ?)", [(each, class_id) for each in collection_ids]
        )
