"""Which framing suits a set of photos: `as-is`, or `find`."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from eigenweb import settings
from eigenweb.framing.faces import find_faces
from eigenweb.intake.photos import Framing

_MOST = 0.8
# Up to this side, photos are crops already: no camera saves so few pixels.
_CROP_SIDE = 224
# Up to this side, a set is ready-cropped if its faces fill enough of the frame.
_PORTRAIT_SIDE = 400
# The share of the shorter side that a found crop fills in a portrait, and in a larger one.
_PORTRAIT_FILL, _LARGE_PORTRAIT_FILL = 0.38, 0.52
_CAMERA_SHAPES = (4 / 3, 16 / 9)


def commonest_size(sizes: Iterable[tuple[int, int]]) -> tuple[int, int] | None:
    """A tie goes to the wider size, so that the order of the photos plays no part."""
    counts = Counter(sizes)
    return max(counts, key=lambda size: (counts[size], size), default=None)


def uniform_size(sizes: Sequence[tuple[int, int]]) -> tuple[int, int] | None:
    """The size of nearly all the photos, beside which any other is odd; else None."""
    size = commonest_size(sizes)
    return size if size and sizes.count(size) >= max(3, _MOST * len(sizes)) else None


def choose_framing(images: Iterable[Image.Image], sizes: Sequence[tuple[int, int]]) -> Framing:
    """From the sizes of all the photos. Only if those leave it open, from a few `images`."""
    if sum(max(size) <= _CROP_SIDE for size in sizes) >= _MOST * len(sizes):
        return "as-is"
    size = uniform_size(sizes)
    if size is None or max(size) >= settings.STORED_SIDE:
        return "find"
    is_large = max(size) > _PORTRAIT_SIDE
    if is_large and any(abs(max(size) / min(size) - shape) < 0.02 for shape in _CAMERA_SHAPES):
        return "find"  # A webcam or a phone, however close one sits.
    found = [find_faces(image) for image in images if image.size == size]
    fills = [boxes[0].width / min(size) for boxes in found if boxes]
    # Finding would lose a set whose faces the detector cannot see.
    if len(fills) < len(found) / 2 or not fills:
        return "as-is"
    if is_large and size[0] > size[1]:
        return "find"
    enough = _LARGE_PORTRAIT_FILL if is_large else _PORTRAIT_FILL
    return "as-is" if np.median(fills) >= enough else "find"
