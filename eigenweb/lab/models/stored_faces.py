"""Each stored photo's face and features, made once and kept in the store."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from PIL import Image

from eigenweb.core.arrays import Array, Bytes
from eigenweb.core.methods.method import Features
from eigenweb.core.model import features_of
from eigenweb.core.parsing import Size
from eigenweb.core.recipe import Recipe
from eigenweb.errors import NotFoundError, StorageError
from eigenweb.intake import images
from eigenweb.lab.models.framer import Framer
from eigenweb.lab.models.snapshot import Dataset
from eigenweb.lab.models.source import FRAMERS
from eigenweb.progress import blocks
from eigenweb.runtime.jobs import Job
from eigenweb.store import derived, photos
from eigenweb.store.database import Database
from eigenweb.store.derived import Prepared
from eigenweb.store.photos import Photo
from eigenweb.threads import mapped

_BATCH = 64


class ChangedError(NotFoundError):
    """A page starts again on this; an import gives up."""

    def __init__(self) -> None:
        super().__init__("Photos were deleted while this collection was being read. Try again.")


def image_of(db: Database, photo: Photo, thumbnail: bool = False) -> Image.Image:
    data = photos.picture(db, photo.id, thumbnail=thumbnail)
    if data is None:
        raise ChangedError
    return images.open_stored(data)


def framer_of(db: Database, listed: Sequence[Photo], framing: str, own: str = "") -> Framer:
    return FRAMERS[own](listed, framing, partial(image_of, db))


def prepare(db: Database, wanted: Sequence[Photo], framer: Framer, job: Job) -> dict[int, Size]:
    """See that each photo has been framed. Returns the size of each face that there is."""
    rows = derived.prepared(db, framer.slot, [photo.id for photo in wanted], data=False)
    known = {row.photo_id: row for row in rows}
    missing = [p for p in wanted if p.id not in known or known[p.id].stamp != framer.stamp(p)]
    for start in range(0, len(missing), _BATCH):
        main: list[Prepared] = []
        groups = []
        with job.working("Finding the faces" if framer.name == "find" else "Preparing the faces"):
            batch = missing[start : start + _BATCH]
            for photo, found in zip(batch, mapped(framer.faces, batch, job.cores), strict=True):
                main.append(_row(photo, framer, found[:1]))
                groups += [_row(photo, framer, found)] if found[1:] else []
                job.progress((start + len(main)) / len(missing))
        with db.write():
            derived.keep_prepared(db, framer.slot, main)
            derived.keep_prepared(db, f"{framer.slot} groups", groups)
        known |= {row.photo_id: row._replace(data=b"") for row in main}
    return {row.photo_id: Size(row.width, row.height) for row in known.values() if row.height}


def faces(db: Database, wanted: Sequence[Photo], framer: Framer) -> Iterator[tuple[int, Bytes]]:
    """Each photo's main face, which is empty for a miss."""
    unread = {photo.id: photo for photo in wanted}
    for row in derived.prepared(db, framer.slot, list(unread)):
        photo = unread.pop(row.photo_id)
        if row.stamp != framer.stamp(photo) or len(row.data) != row.height * row.width:
            row = _row(photo, framer, framer.faces(photo)[:1])
        yield photo.id, np.frombuffer(row.data, np.uint8).reshape(row.height, row.width)
    if unread:
        raise ChangedError


def groups(db: Database, wanted: Sequence[Photo], framer: Framer) -> dict[int, list[Bytes]]:
    """By photo id: all the faces of the photos that have several."""
    stamps = {photo.id: framer.stamp(photo) for photo in wanted if framer.is_ordinary(photo.size)}
    return {
        row.photo_id: list(np.frombuffer(row.data, np.uint8).reshape(-1, row.height, row.width))
        for row in derived.prepared(db, f"{framer.slot} groups", list(stamps))
        if row.stamp == stamps[row.photo_id]
    }


def features(db: Database, dataset: Dataset, recipe: Recipe, kind: Features) -> Array:
    """The dataset's features, computing only those of faces not seen before."""
    wanted, pixels, slot = dataset.photos, dataset.faces, f"features {kind.name}"
    stamps = [
        f"{kind.version} {recipe.lighting} {recipe.size} {zlib.crc32(f.data)}" for f in pixels
    ]
    (example,) = features_of(pixels[:1], recipe)
    rows, missing = np.empty((len(wanted), len(example)), example.dtype), set(range(len(wanted)))
    for kept in derived.prepared(db, slot, [photo.id for photo in wanted]):
        row = dataset.rows[kept.photo_id]
        if kept.stamp == stamps[row] and len(kept.data) == example.nbytes:
            rows[row] = np.frombuffer(kept.data, example.dtype)
            missing.remove(row)
    to_do = sorted(missing)
    for part in blocks(len(to_do), 4 * _BATCH):
        rows[to_do[part]] = features_of(pixels[to_do[part]], recipe)
        batch = [
            Prepared(wanted[r].id, stamps[r], 1, len(example), rows[r].tobytes())
            for r in to_do[part]
        ]
        with suppress(StorageError):  # a full disk should not stop a page
            derived.keep_prepared(db, slot, batch)
    return rows


def _row(photo: Photo, framer: Framer, found: list[Bytes]) -> Prepared:
    height, width = found[0].shape if found else (0, 0)
    return Prepared(
        photo.id, framer.stamp(photo), height, width, b"".join(f.tobytes() for f in found)
    )
