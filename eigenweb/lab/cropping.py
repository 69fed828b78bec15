"""A gallery photo's face under a framing, and crops as text."""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from eigenweb import settings
from eigenweb.core.recipe import parse_number
from eigenweb.errors import BadInputError
from eigenweb.intake import framing
from eigenweb.intake.framing import Box
from eigenweb.lab.roster import Faces
from eigenweb.store.photos import Photo

_EXAMPLES = 60


def parse_box(text: str) -> Box:
    numbers = text.split(",")
    if len(numbers) != 4:
        raise BadInputError(f"box is “{text[:40]}”, but must be four numbers: x,y,width,angle.")
    return Box(*(parse_number("A number in box", each, -1e4, 1e4) for each in numbers)).checked()


def box_text(box: Box) -> str:
    return ",".join(str(float(number)) for number in box)


class Framer:
    """Turns the photos of one collection into faces.

    Among ready-cropped photos, a much larger one is an ordinary photo that someone has added. It
    is framed like the others, as it would be if it were a query.
    """

    def __init__(
        self, photos: Sequence[Photo], name: str, image_of: Callable[[Photo], Image.Image]
    ) -> None:
        self.name, self._image_of = name, image_of
        training = [photo for photo in photos if photo.gallery == "training"]
        sizes = Counter((photo.width, photo.height) for photo in training)
        self._usual = max(sizes, key=lambda size: (sizes[size], size), default=None)
        alike = {p.digest: p for p in training if (p.width, p.height) == self._usual}
        self._examples = [alike[digest] for digest in heapq.nsmallest(_EXAMPLES, alike)]

    def stamp(self, photo: Photo) -> str:
        """Changes whenever the photo's face would."""
        if self._is_ordinary(photo):
            return "".join(each.digest[:4] for each in self._examples)
        return photo.crop or ""

    def face(self, photo: Photo) -> Faces | None:
        """None where a face had to be found and was not."""
        image = self._image_of(photo)
        if self._is_ordinary(photo) and framing.find_faces(image):
            return framing.frame_query(image, self._look.size, self._look).face
        if self.name == "as-is":
            return framing.grey_face(image)
        boxes = [parse_box(photo.crop)] if photo.crop else framing.find_faces(image)
        return framing.cut_face(image, boxes[0]) if boxes else None

    def _is_ordinary(self, photo: Photo) -> bool:
        if self.name == "find" or self._usual is None or max(self._usual) > settings.FACE_SIDE:
            return False
        return max(photo.width, photo.height) > 1.5 * max(self._usual)

    @cached_property
    def _look(self) -> framing.Look:
        faces = [framing.grey_face(self._image_of(photo)) for photo in self._examples]
        return framing.gallery_look(np.stack(faces), self._usual)
