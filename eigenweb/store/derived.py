"""What can be made again from the photos, kept so that a restart need not."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from eigenweb.store.database import Database

# Short reads let `Database.scrub` empty the log while a large gallery loads.
_ROWS_A_READ = 500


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
