"""How photos become faces: `as-is`, or `find`. OpenCV loads only when a face must be found."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eigenweb import settings
from eigenweb.intake import reframing
from eigenweb.intake.faces import FOUND_SIZE, Box, Face, Framed, Size, cut_face, fit_face, grey_face
from eigenweb.intake.look import Look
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


_MOST = 0.8
# Up to this side, photos are crops already: no camera saves so few pixels.
_CROP_SIDE = 224
# Up to this side, a set is ready-cropped if its faces fill enough of the frame.
_PORTRAIT_SIDE = 400
# The share of the shorter side that a found crop fills in a portrait, and in a larger one.
_PORTRAIT_FILL, _LARGE_PORTRAIT_FILL = 0.38, 0.55


def find_faces(image: Image.Image) -> list[Box]:
    """The level, aligned crop of each face, the main one first. Empty on a miss."""
    from eigenweb.intake import finding

    return finding.find(np.asarray(image.convert("L")))


def common_size(sizes: Counter[Size]) -> Size | None:
    """The size of a uniform set of photos, in which any other size is odd; else None."""
    return next((size for size, n in sizes.items() if n >= max(3, _MOST * sizes.total())), None)


def choose_framing(images: Sequence[Image.Image], sizes: Counter[Size]) -> Framing:
    """The framing for a first import, from a spread of its photos and the sizes of all."""
    crops = sum(count for size, count in sizes.items() if max(size) <= _CROP_SIDE)
    if crops >= _MOST * sizes.total():
        return "as-is"
    size = common_size(sizes)
    if size is None or max(size) >= settings.STORED_SIDE:
        return "find"
    portraits = [image for image in images if image.size == size]
    fills = [found[0].width / min(size) for found in map(find_faces, portraits) if found]
    # Finding would lose a set whose faces the detector cannot see.
    if len(fills) < len(portraits) / 2 or not fills:
        return "as-is"
    if max(size) > _PORTRAIT_SIDE and size[0] > size[1]:  # A webcam, however close one sits.
        return "find"
    enough = _PORTRAIT_FILL if max(size) <= _PORTRAIT_SIDE else _LARGE_PORTRAIT_FILL
    return "as-is" if np.median(fills) >= enough else "find"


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
    if look and box is None and (ready := reframing.frame_ready_crop(image, size, look)):
        return ready
    boxes = find_faces(image)
    picked = box is None or any(math.dist(box, found) <= 1 for found in boxes)  # It may be rounded.
    box = box or next(iter(boxes), None)
    if look and picked:
        return reframing.frame_like(image, size, look, boxes, box)
    if box is None:
        return Framed(fit_face(grey_face(image), size), [], None, "missed")
    face = cut_face(image, box, size) if look else fit_face(cut_face(image, box), size)
    return Framed(face, boxes, box, "found" if picked else "by-hand")
