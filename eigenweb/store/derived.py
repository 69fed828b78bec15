"""What can be made again from the photos, kept so that a restart need not."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from eigenweb.store.database import Database

# Short reads let `Database.scrub` empty the log while a large gallery loads.
_ROWS_A_READ = 500
_RESULTS_A_COLLECTION, _PART_BYTES = 12, 250_000


class Prepared(NamedTuple):
    photo_id: int
    stamp: str
    height: int
    width: int
    data: bytes = b""


def prepared(
    db: Database, slot: str, photo_ids: Sequence[int], *, data: bool = True
) -> Iterator[Prepared]:
    """A copy has its original's row, until it has one of its own."""
    for start in range(0, len(photo_ids), _ROWS_A_READ):
        with db.read() as sql:
            rows = sql.execute(
                "SELECT photos.id, stamp, kept.height, kept.width"
                + ", data" * data
                + " FROM photos"
                " CROSS JOIN prepared AS kept"
                + " INDEXED BY prepared_summary"
                * (not data)
                + " ON slot = :slot AND photo_id = iif(original_id IS NULL OR EXISTS (SELECT 1 FROM"
                " prepared WHERE photo_id = photos.id AND slot = :slot), photos.id, original_id)"
                " WHERE photos.id IN (SELECT value FROM json_each(:ids))",
                {"slot": slot, "ids": json.dumps(photo_ids[start : start + _ROWS_A_READ])},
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


def result(db: Database, collection_id: str, key: str) -> bytes:
    with db.read() as sql:
        rows = sql.execute(
            "SELECT data FROM results WHERE collection_id = ? AND key = ? ORDER BY rowid",
            [collection_id, key],
        )
        return b"".join(part for (part,) in rows)


def keep_result(db: Database, collection_id: str, revision: int, key: str, data: bytes) -> None:
    """Keep the newest few. A result of an earlier revision may hold a deleted photo: drop it."""
    db.check_room(len(data))
    with db.write() as sql:
        sql.execute(
            "DELETE FROM results WHERE collection_id = :id AND (key = :key OR key IN (SELECT key"
            " FROM results WHERE collection_id = :id GROUP BY key ORDER BY max(rowid) DESC"
            " LIMIT -1 OFFSET :others))",
            {"id": collection_id, "key": key, "others": _RESULTS_A_COLLECTION - 1},
        )
        sql.executemany(
            "INSERT INTO results (collection_id, revision, key, data)"
            " SELECT id, revision, ?, ? FROM collections WHERE id = ? AND revision = ?",
            (
                (key, data[at : at + _PART_BYTES], collection_id, revision)
                for at in range(0, len(data), _PART_BYTES)
            ),
        )
