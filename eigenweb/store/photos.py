"""Photos: their labels and their pixels."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from eigenweb.store.database import Database

_COLUMNS = "id, name, person, gallery, digest, width, height, crop, student_id, framing"


class Photo(NamedTuple):
    id: int
    name: str
    person: str | None
    gallery: str
    digest: str
    width: int
    height: int
    crop: str | None = None  # a box set by hand, as "x,y,width,angle"
    student_id: str | None = None
    framing: str | None = None  # as its ZIP or the camera stated it

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height


class Usage(NamedTuple):
    photos: int
    bytes: int


def of_collection(db: Database, collection_id: str) -> list[Photo]:
    with db.read() as sql:
        rows = sql.execute(
            f"SELECT {_COLUMNS} FROM photos WHERE collection_id = ?", [collection_id]
        )
        return list(map(Photo._make, rows))


def get(db: Database, collection_id: str, photo_id: int) -> Photo | None:
    with db.read() as sql:
        row = sql.execute(
            f"SELECT {_COLUMNS} FROM photos WHERE id = ? AND collection_id = ?",
            [photo_id, collection_id],
        ).fetchone()
    return Photo(*row) if row else None


def picture(db: Database, photo_id: int, *, thumbnail: bool = False) -> bytes | None:
    column = "thumbnail" if thumbnail else "data"
    with db.read() as sql:
        row = sql.execute(
            f"SELECT {column} FROM pictures"
            " JOIN photos ON photo_id = ifnull(original_id, id) WHERE id = ?",
            [photo_id],
        ).fetchone()
    return bytes(row[0]) if row else None


def thumbnails(db: Database, photo_ids: list[int]) -> dict[int, bytes]:
    with db.read() as sql:
        rows = sql.execute(
            "SELECT id, thumbnail FROM photos JOIN pictures ON photo_id = ifnull(original_id, id)"
            " WHERE id IN (SELECT value FROM json_each(?))",
            [json.dumps(photo_ids)],
        )
        return dict(rows)


def stage(db: Database, import_id: str, batch: list[tuple[Photo, bytes, bytes]]) -> list[Photo]:
    """Store photos, each with its thumbnail and data, in no collection yet. Gives them ids."""
    staged = []
    db.check_room(sum(len(thumbnail) + len(data) for _, thumbnail, data in batch))
    with db.write() as sql:
        for photo, thumbnail, data in batch:
            cursor = sql.execute(
                f"INSERT INTO photos ({_COLUMNS}, import_id, bytes)"
                " VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [*photo[1:], import_id, len(data)],
            )
            staged.append(photo._replace(id=cursor.lastrowid or 0))
            sql.execute(
                "INSERT INTO pictures (photo_id, thumbnail, data) VALUES (?, ?, ?)",
                [staged[-1].id, thumbnail, data],
            )
    return staged


def of_import(db: Database, import_id: str) -> list[tuple[Photo, str | None]]:
    """Each photo, and the person that came with it."""
    with db.read() as sql:
        rows = sql.execute(
            f"SELECT {_COLUMNS}, stated FROM photos WHERE import_id = ? ORDER BY id", [import_id]
        )
        return [(Photo._make(row[:-1]), row[-1]) for row in rows]


def publish(db: Database, collection_id: str, photos: Iterable[Photo]) -> None:
    with db.write() as sql:
        sql.executemany(
            "UPDATE photos SET collection_id = ?, person = ?, gallery = ? WHERE id = ?",
            [(collection_id, photo.person, photo.gallery, photo.id) for photo in photos],
        )


def change(db: Database, column: str, values: Mapping[int, str | None]) -> None:
    """Set the `person`, `stated`, `gallery`, `crop` or `import_id` of each photo id."""
    with db.write() as sql:
        sql.executemany(
            f"UPDATE photos SET {column} = ? WHERE id = ?",
            [(value, photo_id) for photo_id, value in values.items()],
        )


def delete(db: Database, photo_ids: Iterable[int]) -> None:
    """The next `Database.scrub` erases them."""
    with db.write() as sql:
        sql.executemany(
            "UPDATE photos SET collection_id = NULL, import_id = NULL WHERE id = ?",
            [(each,) for each in photo_ids],
        )


def copy(db: Database, source_id: str, target_id: str, student_id: str | None) -> None:
    """Copy every photo of one collection into another. No pixels are written."""
    kept = "name, person, gallery, digest, width, height, bytes, crop, framing"
    with db.write() as sql:
        sql.execute(
            f"INSERT INTO photos (collection_id, student_id, original_id, {kept}) SELECT ?, ?,"
            f" ifnull(original_id, id), {kept} FROM photos WHERE collection_id = ? ORDER BY id",
            [target_id, student_id, source_id],
        )


def usage(db: Database, column: str, owner_id: str) -> Usage:
    """What one `student_id` or `collection_id` holds, photos still arriving included."""
    with db.read() as sql:
        count, size = sql.execute(
            f"SELECT count(*), total(bytes) FROM photos WHERE {column} = ?", [owner_id]
        ).fetchone()
    return Usage(count, int(size))
