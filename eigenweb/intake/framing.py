"""How photos become faces: `as-is`, or `find`. OpenCV loads only when a face must be found."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eigenweb.intake.faces import FOUND_SIZE, Box, Face, Size, cut_face, fit_face, grey_face
from eigenweb.intake.photos import Framing

__all__ = [
    "FOUND_SIZE",
    "Box",
    "Face",
    "Framed",
    "Look",
    "Size",
    "choose_framing",
    "common_size",
    "cut_face",
    "find_faces",
    "fit_face",
    "frame_query",
    "gallery_look",
    "grey_face",
]


class Look:
    def __init__(self, faces: NDArray[np.uint8], photo_size: Size | None) -> None:
        self.faces, self.photo_size = faces, photo_size


class Framed(NamedTuple):
    """A query's face, all the faces found in it, the box used (None: the whole frame), and how."""

    face: Face
    boxes: list[Box]
    box: Box | None
    how: Literal["as-is", "found", "by-hand", "missed"]


def find_faces(image: Image.Image) -> list[Box]:
    """The level, aligned crop of each face, the main one first. Empty on a miss."""
    from eigenweb.intake import finding

    return finding.find(np.asarray(image.convert("L")))


def common_size(sizes: Counter[Size]) -> Size | None:
    """The size of a uniform set of photos, in which any other size is odd; else None."""
    return next((size for size, n in sizes.items() if n >= max(3, 0.8 * sizes.total())), None)


def choose_framing(images: Sequence[Image.Image], sizes: Counter[Size]) -> Framing:
    """The framing for a first import, from a spread of its photos and the sizes of all."""
    return "as-is" if max(sizes.most_common(1)[0][0]) <= 256 else "find"


def gallery_look(faces: NDArray[np.uint8], photo_size: Size | None = None) -> Look:
    """What framing a query needs to know of an as-is training gallery (n, height, width).

    `photo_size` is `common_size` of the training photos before any resizing. Pass it: a query
    of that size is then known at once to be one of the data set's own.
    """
    return Look(faces, photo_size)


def frame_query(
    image: Image.Image, size: Size, look: Look | None, box: Box | None = None
) -> Framed:
    """Frame a query like the gallery: by `look` if that is as-is, and as `find` does if None."""
    whole = fit_face(grey_face(image), size)
    if look and box is None and image.size in (size, look.photo_size):
        return Framed(whole, [], None, "as-is")
    boxes = find_faces(image)
    if box is None and not boxes:
        return Framed(whole, [], None, "missed")
    box = box or boxes[0]
    face = fit_face(cut_face(image, box), size)
    return Framed(face, boxes, box, "found" if box in boxes else "by-hand")
