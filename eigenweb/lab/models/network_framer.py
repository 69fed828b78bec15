"""A photo's face as the network method takes it."""

import math

from PIL import Image

from eigenweb.core.arrays import Bytes
from eigenweb.framing.geometry import Box, Framed
from eigenweb.lab.models.framer import Framer
from eigenweb.lab.params import parse_box
from eigenweb.network import alignment
from eigenweb.store.photos import Photo

_VERSION = 1  # Raise it whenever `network/alignment.py` cuts other faces.


class NetworkFramer(Framer):
    """It works from the photo, under either framing. That says only which photos are crops."""

    @property
    def slot(self) -> str:
        return "network"

    def stamp(self, photo: Photo) -> str:
        return f"{_VERSION} {self.is_ordinary(photo.size)} {photo.crop}"

    def faces(self, photo: Photo) -> list[Bytes]:
        grey, is_crop = (
            alignment.lit(self.image_of(photo)),
            not self.is_ordinary(photo.size),
        )
        if photo.crop and not is_crop:
            return [alignment.face_in(grey, alignment.refined(grey, parse_box(photo.crop)))]
        return [alignment.face_in(grey, box) for box in alignment.find(grey, is_crop=is_crop)]

    def query(self, image: Image.Image, box: Box | None) -> Framed:
        grey, is_crop = alignment.lit(image), not self.is_ordinary(image.size)
        boxes = alignment.find(grey, is_crop=is_crop, background=True)
        if box and not any(math.dist(box, found) <= 1 for found in boxes):
            return Framed(
                alignment.face_in(grey, alignment.refined(grey, box)), boxes, box, "by-hand"
            )
        if is_crop or not boxes:
            (whole,) = boxes or alignment.find(grey, is_crop=True)
            return Framed(
                alignment.face_in(grey, whole), [], None, "as-is" if is_crop else "missed"
            )
        return Framed(alignment.face_in(grey, box or boxes[0]), boxes, box or boxes[0], "found")

    def frame(self, image: Image.Image) -> Bytes | None:
        """For video."""
        box = alignment.find_quickly(grey := alignment.lit(image))
        return alignment.face_in(grey, box) if box else None
