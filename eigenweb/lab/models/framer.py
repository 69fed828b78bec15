"""A gallery photo's face under a framing."""

import hashlib
import heapq
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from PIL import Image

import eigenweb.framing
from eigenweb.core.arrays import Bytes
from eigenweb.framing.choice import commonest_size
from eigenweb.framing.cropped_gallery import CroppedGallery
from eigenweb.framing.faces import find_faces
from eigenweb.framing.geometry import FOUND_SIZE, cut_face, grey_face
from eigenweb.framing.reframing import frame_like
from eigenweb.lab.params import parse_box
from eigenweb.store.photos import Photo

_EXAMPLES = 60
ORDINARY_RATIO = 1.5  # A photo this many times the size of the usual crop is no crop.


class Framer:
    """Turns the photos of one collection into faces.

    Among ready-cropped photos, a much larger one is an ordinary photo that someone has added. It
    is framed like the others, as it would be if it were a query.
    """

    def __init__(
        self, photos: Sequence[Photo], name: str, image_of: Callable[[Photo], Image.Image]
    ) -> None:
        self.name, self.image_of = name, image_of
        training = [photo for photo in photos if photo.gallery == "training"]
        self._usual = commonest_size(photo.size for photo in training)
        alike = {p.digest: p for p in training if p.size == self._usual}
        self._examples = [alike[digest] for digest in heapq.nsmallest(_EXAMPLES, alike)]

    @property
    def slot(self) -> str:
        """Where the store keeps its faces."""
        return self.name

    def stamp(self, photo: Photo) -> str:
        """Changes whenever the photo's faces would."""
        like = self._examples if self.name == "as-is" and self.is_ordinary(photo.size) else []
        return _code_stamp() + (photo.crop or "") + "".join(p.digest[:4] for p in like)

    def is_ordinary(self, size: tuple[int, int]) -> bool:
        """Whether the face of a photo of this size must be found, or cropped by hand."""
        return self.name == "find" or bool(
            self._usual and max(size) > ORDINARY_RATIO * max(self._usual)
        )

    def faces(self, photo: Photo) -> list[Bytes]:
        """Each face in the photo, the main one first. Empty for a miss."""
        image = self.image_of(photo)
        if not self.is_ordinary(photo.size):
            return [grey_face(image)]
        size = FOUND_SIZE if self.name == "find" else self.gallery.size
        image = image.convert("L")
        boxes = [parse_box(photo.crop)] if photo.crop else find_faces(image)
        if self.name == "find" or photo.crop:
            return [cut_face(image, box, size) for box in boxes]
        return [frame_like(image, size, self.gallery, boxes, box).face for box in boxes]

    @cached_property
    def gallery(self) -> CroppedGallery:
        faces = [grey_face(self.image_of(photo)) for photo in self._examples]
        return CroppedGallery(np.stack(faces), self._usual)


@cache
def _code_stamp() -> str:
    """Changes with the framing's code, so that an upgrade never uses a face that older code cut."""
    files = sorted(Path(eigenweb.framing.__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
