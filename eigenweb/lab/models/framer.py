"""A gallery photo's face under a framing."""

import heapq
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from eigenweb import settings
from eigenweb.core.arrays import Bytes
from eigenweb.framing.choice import commonest_size
from eigenweb.framing.cropped_gallery import CroppedGallery
from eigenweb.framing.faces import find_faces, frame_query
from eigenweb.framing.geometry import cut_face, grey_face
from eigenweb.lab.models.saved_results import code_stamp
from eigenweb.lab.params import parse_box
from eigenweb.store.photos import Photo

_EXAMPLES = 60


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
        self._usual = commonest_size(photo.size for photo in training)
        alike = {p.digest: p for p in training if p.size == self._usual}
        self._examples = [alike[digest] for digest in heapq.nsmallest(_EXAMPLES, alike)]

    def stamp(self, photo: Photo) -> str:
        """Changes whenever the photo's face would."""
        like = self._examples if self._is_ordinary(photo) else []
        return code_stamp("framing") + (photo.crop or "") + "".join(p.digest[:4] for p in like)

    def face(self, photo: Photo) -> Bytes | None:
        """None where a face had to be found and was not."""
        image = self._image_of(photo)
        if self._is_ordinary(photo) and find_faces(image):
            return frame_query(image, self._gallery.size, self._gallery).face
        if self.name == "as-is":
            return grey_face(image)
        boxes = [parse_box(photo.crop)] if photo.crop else find_faces(image)
        return cut_face(image, boxes[0]) if boxes else None

    def _is_ordinary(self, photo: Photo) -> bool:
        if self.name == "find" or self._usual is None or max(self._usual) > settings.FACE_SIDE:
            return False
        return max(photo.width, photo.height) > 1.5 * max(self._usual)

    @cached_property
    def _gallery(self) -> CroppedGallery:
        faces = [grey_face(self._image_of(photo)) for photo in self._examples]
        return CroppedGallery(np.stack(faces), self._usual)
