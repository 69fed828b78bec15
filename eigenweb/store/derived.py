"""What can be made again from the photos, kept so that a restart need not."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from eigenweb.store.database import Database

# Short reads let `Database.scrub` empty the log while a large gallery loads.
_ROWS_A_READ = 500
_RESULTS_A_COLLECTION = 12


class Prepared(NamedTuple):
    photo_id: int
    stamp: str
    height: int
    width: int
    data: bytes = b""


def prepared(
    db: Database, slot: str, photo_ids: Sequence[int], *, data: bool = True
) -> Iterator[Prepared]:
    columns = "photo_id, stamp, height, width" + (", data" if data else "")
    table = "prepared" if data else "prepared INDEXED BY prepared_summary"
    for start in range(0, len(photo_ids), _ROWS_A_READ):
        with db.read() as sql:
            rows = sql.execute(
                f"SELECT {columns} FROM {table}"
                " WHERE slot = ? AND photo_id IN (SELECT value FROM json_each(?))",
                [slot, json.dumps(photo_ids[start : start + _ROWS_A_READ])],
            ).fetchall()
        yield from (Prepared(*row) for row in rows)


def keep_prepared(db: Database, slot: str, rows: Iterable[Prepared]) -> None:
    """Photos deleted in the meantime are passed over."""
    with db.write() as sql:
        sql.executemany(
            "REPLACE INTO prepared (photo_id, slot, stamp, height, width, data)"
            " SELECT id, ?, ?, ?, ?, ? FROM photos WHERE id = ?",
            [(slot, *row[1:], row.photo_id) for row in rows],
        )


def result(db: Database, collection_id: str, key: str) -> bytes | None:
    with db.read() as sql:
        row = sql.execute(
            "SELECT data FROM results WHERE collection_id = ? AND key = ?", [collection_id, key]
        ).fetchone()
    return bytes(row[0]) if row else None


def keep_result(db: Database, collection_id: str, revision: int, key: str, data: bytes) -> None:
    """Keep the newest few. A result of an earlier revision may hold a deleted photo: drop it."""
    with db.write() as sql:
        sql.execute(
            "REPLACE INTO results (collection_id, key, data)"
            " SELECT id, ?, ? FROM collections WHERE id = ? AND revision = ?",
            [key, data, collection_id, revision],
        )
        sql.execute(
            "DELETE FROM results WHERE rowid IN (SELECT rowid FROM results"
            " WHERE collection_id = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            [collection_id, _RESULTS_A_COLLECTION],
        )
