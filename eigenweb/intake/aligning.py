"""Moving, turning and scaling a box until its content lies on a template."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from eigenweb.intake.faces import Box, Face, cut

Pattern = NDArray[np.float32]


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
        # An oval weight: the corners hold background.
        self._weight = np.clip(3 * (1.1 - np.hypot(2 * x, 2 * y * width / height)), 0, 1)
        pattern = detail(picture, blur)
        dy, dx = (slope * width for slope in np.gradient(pattern))
        motions = np.stack([dx, dy, dx * x + dy * y, dy * x - dx * y, pattern]) * self._weight
        self._pattern = _unit(motions[-1].ravel())
        self._solver = np.linalg.pinv(motions.reshape(5, -1).T)

    def align(self, grey: Face, box: Box, steps: int = 8) -> tuple[Box, float]:
        """The best box near `box`, and its correlation with the template."""
        best = box, -1.0
        for _ in range(steps):
            seen = (detail(cut(grey, box, self._size), self._blur) * self._weight).ravel()
            likeness = float(_unit(seen) @ self._pattern)
            if likeness < best[1] + 1e-3:
                break
            best = box, likeness
            *motion, gain = (self._solver @ seen).tolist()
            if gain <= 0:
                break
            x, y, growth, turn = (max(-0.1, min(-part / gain, 0.1)) for part in motion)
            box = box.place(Box(x, y, 1 + growth, math.degrees(turn)))
        return best


def _unit(vector: Pattern) -> Pattern:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-9), np.float32)
