"""The face as SFace wants it: found by YuNet, and cut wider than the other methods' faces."""

import math

import numpy as np
from PIL import Image

from eigenweb.core.arrays import Bytes
from eigenweb.framing.geometry import Box, cut
from eigenweb.network import running

SIZE = (112, 112)
# Where SFace was trained to have the five landmarks, and where a `Box` lies among them.
_LANDMARKS = np.array(
    [38.29 + 51.70j, 73.53 + 51.50j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.20j]
)
_CENTRE, _WIDTH = 56 + 61.6j, 77
# Each scan's shorter side in pixels, and its margin. YuNet misses a face that fills the picture.
_QUICK, _PADDED, _FINE = (128, 0.0), (96, 0.35), (400, 0.0)
_DARK, _MIDDLE = 63, 0.35  # A median up to this grey level is brought up to this share of white.
_LONGEST = 4  # times the shorter side


def lit(image: Image.Image) -> Bytes:
    """In grey, and brightened if it is dark. Both networks fail on a dark face."""
    grey = image.convert("L")
    middle, top = np.searchsorted(np.cumsum(grey.histogram()) / math.prod(grey.size), [0.5, 0.99])
    if middle > _DARK or not top:
        return np.asarray(grey)
    power = max(_MIDDLE, math.log(_MIDDLE) / math.log(np.clip(middle / top, 0.01, _MIDDLE)))
    return np.asarray(grey.point([round(255 * min(n / top, 1) ** power) for n in range(256)]))


def face_in(grey: Bytes, box: Box) -> Bytes:
    middle = (SIZE[0] / 2 + SIZE[1] / 2 * 1j - _CENTRE) / _WIDTH
    return cut(grey, box.place(Box(middle.real, middle.imag, SIZE[0] / _WIDTH, 0)), SIZE)


def find(grey: Bytes, *, is_crop: bool = False, background: bool = False) -> list[Box]:
    """The main face first. `background` seeks small ones too. A ready crop always has a face."""
    scans = [_PADDED] if is_crop else [_QUICK, _FINE, _PADDED]
    boxes = next(filter(None, (_scan(grey, *scan) for scan in scans)), list[Box]())
    height, width = grey.shape
    if is_crop:
        return boxes[:1] or [Box(width / 2, height / 2, min(width, height / 1.1), 0)]
    # Faces far smaller than the main one are passers-by.
    boxes = [box for box in boxes if background or box.width > boxes[0].width / 2]
    more = _scan(grey, *_FINE) if background else []
    return boxes + [new for new in more if not any(_is_same(new, box) for box in boxes)]


def find_quickly(grey: Bytes) -> Box | None:
    return next(iter(_scan(grey, *_QUICK)), None)


def refined(grey: Bytes, rough: Box) -> Box:
    """The face at a box that was set by hand or by another detector. With none there, that box."""
    around, side = rough._replace(width=2.2 * rough.width), 160
    for seen in _scan(cut(grey, around, (side, side)), side, 0):
        box = around.place(
            Box(seen.x / side - 0.5, seen.y / side - 0.5, seen.width / side, seen.angle)
        )
        if _is_same(rough, box):
            return box
    return rough


def _scan(grey: Bytes, side: int, margin: float) -> list[Box]:
    """The large and central faces come first."""
    (height, width), image = grey.shape, Image.fromarray(grey)
    scale = side / max(min(height, width), max(height, width) / _LONGEST)
    small = image.resize((math.ceil(width * scale), math.ceil(height * scale)), reducing_gap=2)
    pad = round(margin * small.width)
    points = running.landmarks(np.pad(np.asarray(small), pad, mode="edge")) + 0.5 - pad
    boxes = [
        _box((x / small.width * width) + 1j * y / small.height * height)
        for x, y in points.transpose(0, 2, 1)
    ]

    def prominence(box: Box) -> float:
        return box.width * (1 - math.hypot(box.x / width - 0.5, box.y / height - 0.5)) ** 2

    return sorted((box for box in boxes if box.width >= 4), key=prominence, reverse=True)


def _box(points: np.ndarray) -> Box:
    """By least squares. As complex numbers, scaling and rotating are one multiplication."""
    usual = _LANDMARKS - _LANDMARKS.mean()
    factor = np.vdot(usual, points - points.mean()) / np.vdot(usual, usual)
    centre = points.mean() + factor * (_CENTRE - _LANDMARKS.mean())
    values = centre.real, centre.imag, _WIDTH * abs(factor), np.angle(factor, deg=True)
    return Box(*map(float, values)).rounded()


def _is_same(one: Box, other: Box) -> bool:
    return math.dist(one[:2], other[:2]) < 0.4 * max(one.width, other.width)
