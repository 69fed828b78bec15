"""Moving, turning and scaling a box until its content lies on a template."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from eigenweb.framing.geometry import Box, Face, cut, oval, unit

Pattern = NDArray[np.float32]

_MOST_STEPS = 15


class Fit(NamedTuple):
    """A box, and how its content correlates with a template: 1 for the very same picture."""

    box: Box
    likeness: float


def detail(grey: NDArray[Any], blur: float) -> Pattern:
    """The shapes of eyes, nose and mouth at one scale, less the lighting and the skin tone."""
    light = np.log(grey.astype(np.float32) + 8)
    band = cv2.GaussianBlur(light, (0, 0), blur) - cv2.GaussianBlur(light, (0, 0), 3 * blur)
    # Dividing by the local contrast keeps a hairline or a shadow from outweighing the eyes.
    energy = cv2.GaussianBlur(band * band, (0, 0), 4 * blur)
    return np.asarray(band / np.sqrt(energy + 0.2 * energy.mean() + 1e-6), np.float32)


class Template:
    """A picture to align with, by Gauss-Newton steps (Baker and Matthews's inverse method).

    OpenCV's `findTransformECC` offers no motion that scales without also shearing.
    """

    def __init__(self, picture: NDArray[Any], blur: float) -> None:
        height, width = picture.shape
        self._size, self._blur = (width, height), blur
        y, x = np.indices(picture.shape, np.float32)
        x, y = (x - (width - 1) / 2) / width, (y - (height - 1) / 2) / width
        self._weight = oval(self._size)
        pattern = detail(picture, blur)
        dy, dx = (slope * width for slope in np.gradient(pattern))
        motions = np.stack([dx, dy, dx * x + dy * y, dy * x - dx * y, pattern]) * self._weight
        self._pattern = unit(motions[-1].ravel())
        self._solver = np.linalg.pinv(motions.reshape(5, -1).T)

    def align(self, grey: Face, box: Box) -> Fit:
        """The best fit near `box`."""
        best = Fit(box, -1.0)
        for _ in range(_MOST_STEPS):
            seen = (detail(cut(grey, box, self._size), self._blur) * self._weight).ravel()
            likeness = float(unit(seen) @ self._pattern)
            if likeness < best.likeness + 1e-3:
                break
            best = Fit(box, likeness)
            *motion, gain = (self._solver @ seen).tolist()
            if gain <= 0:
                break
            x, y, growth, turn = (max(-0.1, min(-part / gain, 0.1)) for part in motion)
            box = box.place(Box(x, y, 1 + growth, math.degrees(turn)))
        return best
