"""Each stored photo's face and features, made once and kept in the store."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from eigenweb.core.model import describe
from eigenweb.core.recipe import Recipe, Size
from eigenweb.errors import StorageError
from eigenweb.intake import images
from eigenweb.lab import saving
from eigenweb.lab.bench import Progress
from eigenweb.lab.cropping import face_of
from eigenweb.lab.jobs import Job
from eigenweb.lab.roster import Dataset, Faces
from eigenweb.store import derived, photos
from eigenweb.store.database import Database
from eigenweb.store.derived import Prepared
from eigenweb.store.photos import Photo

_BATCH = 64


class ChangedError(Exception):
    """A photo was deleted while its collection was being read: start again."""


def prepare(db: Database, wanted: Sequence[Photo], framing_name: str, job: Job) -> dict[int, Size]:
    """See that each photo has been framed. Returns the size of each face that there is."""
    rows = derived.prepared(db, framing_name, [photo.id for photo in wanted], data=False)
    known = {row.photo_id: row for row in rows}
    missing = [p for p in wanted if p.id not in known or known[p.id].stamp != (p.crop or "")]
    for start in range(0, len(missing), _BATCH):
        batch: list[Prepared] = []
        with job.turn("Finding the faces" if framing_name == "find" else "Preparing the faces"):
            for photo in missing[start : start + _BATCH]:
                job.progress((start + len(batch)) / len(missing))
                batch.append(_framed(db, photo, framing_name))
        derived.keep_prepared(db, framing_name, batch)
        known |= {row.photo_id: row._replace(data=b"") for row in batch}
    return {row.photo_id: Size(row.width, row.height) for row in known.values() if row.height}


def faces(db: Database, wanted: Sequence[Photo], framing_name: str) -> Iterator[tuple[int, Faces]]:
    unread = {photo.id: photo for photo in wanted}
    for row in derived.prepared(db, framing_name, list(unread)):
        photo = unread.pop(row.photo_id)
        if row.stamp != (photo.crop or "") or len(row.data) != row.height * row.width:
            row = _framed(db, photo, framing_name)
        yield photo.id, np.frombuffer(row.data, np.uint8).reshape(row.height, row.width)
    if unread:
        raise ChangedError


def robust_features(db: Database, dataset: Dataset, recipe: Recipe, progress: Progress) -> Faces:
    """The training gallery's features, computing only those of photos not seen before."""
    wanted, training = dataset.roster.training, dataset.training_faces
    made_with = f"{saving.code_stamp()} {dataset.roster.framing} {recipe.size} {recipe.lighting}"
    stamps = [f"{made_with} {photo.crop}" for photo in wanted]
    width = describe(training[:1], recipe).shape[1]
    features, missing = np.empty((len(wanted), width), np.uint8), set(range(len(wanted)))
    for kept in derived.prepared(db, "features", [photo.id for photo in wanted]):
        row = dataset.rows[kept.photo_id]
        if kept.stamp == stamps[row] and len(kept.data) == width:
            features[row] = np.frombuffer(kept.data, np.uint8)
            missing.remove(row)
    to_do = sorted(missing)
    for start in range(0, len(to_do), 4 * _BATCH):
        progress(start / len(to_do))
        rows = to_do[start : start + 4 * _BATCH]
        features[rows] = describe(training[rows], recipe)
        batch = [Prepared(wanted[r].id, stamps[r], 1, width, features[r].tobytes()) for r in rows]
        with suppress(StorageError):  # a full disk should not stop a page
            derived.keep_prepared(db, "features", batch)
    return features


def _framed(db: Database, photo: Photo, framing_name: str) -> Prepared:
    data = photos.picture(db, photo.id)
    if data is None:
        raise ChangedError
    face = face_of(images.open_stored(data), framing_name, photo.crop)
    if face is None:
        return Prepared(photo.id, photo.crop or "", 0, 0)
    return Prepared(photo.id, photo.crop or "", face.shape[0], face.shape[1], face.tobytes())
