"""The photos of a collection at one moment, and their faces as arrays."""

import functools
import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from natsort import natsort_keygen, ns
from numpy.typing import NDArray

from eigenweb import settings
from eigenweb.core.arrays import Ints
from eigenweb.core.recipe import Size
from eigenweb.errors import NotFoundError, UnfitGalleryError
from eigenweb.store.photos import Photo

Faces = NDArray[np.uint8]
GALLERIES = ("training", "test")
FRAMINGS = ("as-is", "find")

_natural_key = natsort_keygen(alg=ns.IGNORECASE)


@functools.lru_cache(maxsize=2 * settings.PHOTOS_PER_COLLECTION)
def natural(text: str) -> Any:
    """A sort key under which s2 comes before s10."""
    return _natural_key(text), text


def in_order(photos: Iterable[Photo]) -> list[Photo]:
    """By person, then by file name, so that the order of upload changes no result."""

    def key(photo: Photo) -> Any:
        if photo.person is None:
            return 1, natural(photo.name), photo.digest
        stem = photo.name.rpartition("/")[2]
        return 0, natural(photo.person), natural(stem), photo.gallery == "test", photo.digest

    return sorted(photos, key=key)


class Roster:
    """Who and what is in a collection. It holds no pixels."""

    def __init__(
        self, photos: Iterable[Photo], face_sizes: Mapping[int, Size], framing: str, revision: int
    ) -> None:
        self.framing, self.revision = framing, revision
        self.photos = in_order(photos)
        self.by_id = {photo.id: photo for photo in self.photos}
        self.faceless = [photo for photo in self.photos if photo.id not in face_sizes]
        usable = [photo for photo in self.photos if photo.id in face_sizes]
        self.training = [photo for photo in usable if photo.gallery == "training"]
        self.test = [photo for photo in usable if photo.gallery == "test"]
        self.people = list(dict.fromkeys(p.person for p in usable if p.person is not None))
        sizes = Counter(face_sizes[photo.id] for photo in self.training or usable)
        commonest = max(sizes, key=lambda size: (sizes[size], size), default=Size(92, 112))
        self.size = Size(*(max(side, settings.SMALLEST_FACE_SIDE) for side in commonest))
        contents = [(p.digest, p.name, p.person, p.gallery, p.crop) for p in usable]
        self.fingerprint = hashlib.sha256(ascii((framing, contents)).encode()).hexdigest()[:12]
        self.nbytes = 800 * len(self.photos)

    def photo(self, reference: str) -> Photo:
        """A photo by its id, or by its name."""
        if reference.isdecimal() and len(reference) < 19 and int(reference) in self.by_id:
            return self.by_id[int(reference)]
        for photo in self.photos:
            if photo.name == reference:
                return photo
        raise NotFoundError(f"There is no photo “{reference[:80]}” here. It may have been deleted.")

    @functools.cached_property
    def by_digest(self) -> dict[str, Photo]:
        return {photo.digest: photo for photo in self.test + self.training}


@dataclass(frozen=True)
class Dataset:
    """A roster's n faces at one size: the training gallery first, then the test gallery."""

    roster: Roster
    photos: list[Photo]
    faces: Faces  # (n, height, width)
    labels: Ints  # (n,), each a place in `roster.people`, or -1
    rows: dict[int, int]  # by photo id

    @classmethod
    def of(cls, roster: Roster, faces: Faces) -> "Dataset":
        photos = roster.training + roster.test
        numbers: dict[str | None, int] = {name: i for i, name in enumerate(roster.people)}
        labels = np.array([numbers.get(photo.person, -1) for photo in photos], dtype=np.intp)
        return cls(roster, photos, faces, labels, {p.id: row for row, p in enumerate(photos)})

    @property
    def nbytes(self) -> int:
        return self.faces.nbytes + 100 * len(self.photos)

    @property
    def training_faces(self) -> Faces:
        return self.faces[: len(self.roster.training)]

    @property
    def test_faces(self) -> Faces:
        return self.faces[len(self.roster.training) :]

    def row_of(self, photo: Photo) -> int:
        if photo.id not in self.rows:
            raise UnfitGalleryError(
                f"No face was found in {photo.name}. Set its crop by hand first."
            )
        return self.rows[photo.id]

    def person(self, label: int) -> str | None:
        return self.roster.people[label] if label >= 0 else None

    def shown(self, row: int) -> "Shown":
        photo = self.photos[row]
        return Shown(photo.person, photo.name, photo.id, self.faces[row].copy())


@dataclass(frozen=True)
class Shown:
    """A photo as a page shows it."""

    person: str | None
    photo: str
    photo_id: int
    face: Faces
