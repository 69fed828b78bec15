"""Cutting a face, grey and of one size, out of a photo."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from eigenweb import settings
from eigenweb.intake.images import size_within
from eigenweb.intake.photos import checked_crop

Face = NDArray[np.uint8]  # (height, width)

FOUND_SIZE = (92, 112)  # Here, as in Pillow, every size is (width, height).


class Box(NamedTuple):
    """A crop in a photo's pixels: its centre, its width and its clockwise tilt in degrees."""

    x: float
    y: float
    width: float
    angle: float

    @property
    def height(self) -> float:
        return self.width * FOUND_SIZE[1] / FOUND_SIZE[0]

    def corners(self) -> list[tuple[float, float]]:
        """Clockwise from the top left."""
        down = self.height / self.width / 2
        offsets = ((-0.5, -down), (0.5, -down), (0.5, down), (-0.5, down))
        return [self.place(Box(x, y, 1, 0))[:2] for x, y in offsets]

    def place(self, inner: "Box") -> "Box":
        """Where `inner` lies in the photo, given from this box's centre and in its widths."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return Box(
            self.x + self.width * (cos * inner.x - sin * inner.y),
            self.y + self.width * (sin * inner.x + cos * inner.y),
            self.width * inner.width,
            self.angle + inner.angle,
        )

    def relate(self, other: "Box") -> "Box":
        """The inverse of `place`: `other` as seen from this box."""
        undo = Box(0, 0, 1 / self.width, -self.angle)
        return undo.place(other._replace(x=other.x - self.x, y=other.y - self.y))

    def rounded(self) -> "Box":
        """To two decimals, which survive a form or a URL unchanged."""
        return Box(*(round(value, 2) for value in self))

    def checked(self) -> "Box":
        """This box, if it can be cut: for numbers that come from a form or a file."""
        return Box(*checked_crop(self))


class Framed(NamedTuple):
    """A query's face, all the faces found in it, the box used (None: the whole frame), and how."""

    face: Face
    boxes: list[Box]
    box: Box | None
    how: Literal["as-is", "found", "by-hand", "missed"]


def grey_face(image: Image.Image) -> Face:
    """The whole photo as a face: its luma, reduced only if it exceeds `settings.FACE_SIDE`."""
    grey = image if image.mode == "L" else image.convert("L")
    size = size_within(grey.size, settings.FACE_SIDE)
    return np.asarray(grey if size == grey.size else grey.resize(size, Image.Resampling.BICUBIC))


def fit_face(face: Face, size: tuple[int, int]) -> Face:
    """The face cropped about its centre to the shape of `size`, and resized."""
    if face.shape == (size[1], size[0]):
        return face
    return np.asarray(ImageOps.fit(Image.fromarray(face), size, Image.Resampling.BICUBIC))


def stretch_face(face: Face, size: tuple[int, int]) -> Face:
    return np.asarray(Image.fromarray(face).resize(size, Image.Resampling.BICUBIC))


def cut_face(image: Image.Image, box: Box, size: tuple[int, int] = FOUND_SIZE) -> Face:
    """The level face inside `box`, cropped to fit if `size` has another shape."""
    width = min(box.checked().width, box.height * size[0] / size[1])
    return cut(np.asarray(image.convert("L")), box._replace(width=width), size)


def whole_box(image_size: tuple[int, int], size: tuple[int, int]) -> Box:
    """The part of a photo that `fit_face` keeps."""
    width, height = image_size
    return Box(width / 2, height / 2, min(width, height * size[0] / size[1]), 0)


def oval(size: tuple[int, int]) -> NDArray[np.float32]:
    """Weights (height, width) that fade out towards the corners, where the background is."""
    x, y = (np.linspace(-1, 1, side, dtype=np.float32) for side in size)
    return np.asarray(np.clip(3 * (1.1 - np.hypot(x, y[:, None])), 0, 1))


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    """Each vector along the last axis at length 1, so that products are correlations."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / (lengths + 1e-9), np.float32)


def cut(grey: NDArray[Any], box: Box, size: tuple[int, int]) -> NDArray[Any]:
    """The box's width, as high as `size` asks. Past the photo's edge, the edge is repeated."""
    import cv2

    step = box.width / size[0]
    # Sampling finer than the result and averaging keeps fine detail from aliasing.
    finer = max(1, min(round(step + 0.25), 8))
    width, height = size[0] * finer, size[1] * finer
    # OpenCV counts from a pixel's centre, and a Box from its corner.
    first = box.place(Box((1 - width) / 2 / width, (1 - height) / 2 / width, 1 / width, 0))
    turn = math.radians(box.angle)
    cos, sin = first.width * math.cos(turn), first.width * math.sin(turn)
    warp = np.array([[cos, -sin, first.x - 0.5], [sin, cos, first.y - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(grey, warp, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(fine, size, interpolation=cv2.INTER_AREA)
