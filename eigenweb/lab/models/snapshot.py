"""The photos of a collection at one moment, and their faces as arrays."""

import functools
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import UNLABELLED, Bytes, Ints
from eigenweb.core.parsing import Size
from eigenweb.errors import NotFoundError, UnfitGalleryError
from eigenweb.framing.choice import commonest_size
from eigenweb.framing.geometry import FOUND_SIZE
from eigenweb.lab.ordering import in_order
from eigenweb.store.photos import Photo

GALLERIES = ("training", "test")
FRAMINGS = ("as-is", "find")


class Pick(NamedTuple):
    """The face that is taken from a photo with several."""

    number: int  # 0 is the main face
    among: int
    face: Bytes


class Snapshot:
    """Who and what is in a collection. It holds no pixels but those of the picks."""

    def __init__(
        self,
        photos: Iterable[Photo],
        face_sizes: Mapping[int, Size],
        picks: dict[int, Pick],
        framing: str,
        revision: int,
    ) -> None:
        self.picks, self.framing, self.revision = picks, framing, revision
        self.photos = in_order(photos)
        self.by_id = {photo.id: photo for photo in self.photos}
        self.faceless = [photo for photo in self.photos if photo.id not in face_sizes]
        usable = [photo for photo in self.photos if photo.id in face_sizes]
        self.training = [photo for photo in usable if photo.gallery == "training"]
        self.test = [photo for photo in usable if photo.gallery == "test"]
        self.people = list(dict.fromkeys(p.person for p in usable if p.person is not None))
        self.usable = self.training + self.test
        self.rows = {photo.id: row for row, photo in enumerate(self.usable)}
        numbers: dict[str | None, int] = {name: n for n, name in enumerate(self.people)}
        self.labels = np.array([numbers.get(p.person, UNLABELLED) for p in self.usable], np.intp)
        sizes = (face_sizes[photo.id] for photo in self.training or usable)
        commonest = commonest_size(sizes) or FOUND_SIZE
        self.size = Size(*(max(side, settings.SMALLEST_FACE_SIDE) for side in commonest))
        contents = [(p.digest, p.name, p.person, p.gallery, p.crop) for p in self.photos]
        self.fingerprint = hashlib.sha256(ascii((framing, contents)).encode()).hexdigest()[:12]
        self.nbytes = 800 * len(self.photos) + sum(pick.face.nbytes for pick in picks.values())

    def photo(self, reference: str) -> Photo:
        """A photo by its id, or by its name."""
        if reference.isdecimal() and len(reference) < 19 and int(reference) in self.by_id:
            return self.by_id[int(reference)]
        for photo in self.photos:
            if photo.name == reference:
                return photo
        raise NotFoundError(f"There is no photo “{reference[:80]}” here. It may have been deleted.")

    def was_found(self, photo: Photo) -> bool:
        """Whether the detector found this photo's face."""
        return self.framing == "find" and not photo.crop

    @functools.cached_property
    def by_digest(self) -> dict[str, Photo]:
        return {photo.digest: photo for photo in self.test + self.training}


@dataclass(frozen=True)
class Dataset:
    """A snapshot's n faces at one size: the training gallery first, then the test gallery."""

    snapshot: Snapshot
    photos: list[Photo]
    faces: Bytes  # (n, height, width)
    labels: Ints  # (n,), each a place in `snapshot.people`, or -1
    rows: dict[int, int]  # by photo id

    @property
    def training_faces(self) -> Bytes:
        return self.faces[: len(self.snapshot.training)]

    @property
    def test_faces(self) -> Bytes:
        return self.faces[len(self.snapshot.training) :]

    def row_of(self, photo: Photo) -> int:
        if photo.id not in self.rows:
            raise UnfitGalleryError(
                f"No face was found in {photo.name}. Set its crop by hand first."
            )
        return self.rows[photo.id]

    def person(self, label: int) -> str | None:
        return self.snapshot.people[label] if label >= 0 else None

    def shown(self, row: int) -> "Shown":
        photo = self.photos[row]
        return Shown(photo.person, photo.name, photo.id, self.faces[row].copy())


@dataclass(frozen=True)
class Shown:
    """A photo as a page shows it."""

    person: str | None
    photo: str
    photo_id: int
    face: Bytes
