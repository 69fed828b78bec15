"""How an as-is gallery frames its faces. Each part is computed only when a query needs it."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eigenweb.framing.geometry import Box, Face, oval, unit, whole_box

_SKETCH_PIXELS = 24 * 28
_TILTS = [tilt for tilt in range(-36, 37, 4) if tilt]
_MEASURED = 7


class CroppedGallery:
    """`faces` is (n, height, width). A query of `photo_size` is one of the set's own photos."""

    def __init__(self, faces: NDArray[np.uint8], photo_size: tuple[int, int] | None = None) -> None:
        self.faces, self.photo_size = faces, photo_size
        self.size: tuple[int, int] = faces.shape[2], faces.shape[1]
        self.nbytes = faces.nbytes
        self._sketch_size = self.size_with(_SKETCH_PIXELS)

    def size_with(self, pixels: int) -> tuple[int, int]:
        """A size of the gallery's shape that has about so many pixels."""
        scale = math.sqrt(pixels / math.prod(self.size))
        return max(6, round(self.size[0] * scale)), max(6, round(self.size[1] * scale))

    def holds(self, face: Face) -> bool:
        """Whether this very face is in the gallery."""
        middle = len(face) // 2
        suspects = self.faces[(self.faces[:, middle] == face[middle]).all(axis=1)]
        return bool((suspects == face).all(axis=(1, 2)).any())

    def resemblance(self, faces: Sequence[Face]) -> NDArray[np.float32]:
        """How each of these faces (m) correlates with each of the gallery's (n), as (m, n)."""
        return self._sketch(faces) @ self._sketches.T

    def tilt_of(self, face: Face) -> float | None:
        """The angle at which a face resembles a gallery photo far more than it does upright."""
        small = Image.fromarray(face).resize(self.size_with(4 * _SKETCH_PIXELS))
        turned = [small.rotate(tilt, Image.Resampling.BILINEAR) for tilt in _TILTS]
        upright, *tilted = self.resemblance([face, *map(np.asarray, turned)]).max(axis=1).tolist()
        best = max(tilted)
        return _TILTS[tilted.index(best)] if best > max(0.7, upright + 0.03) else None

    @cached_property
    def mean(self) -> Face:
        return np.asarray(np.rint(self.faces.mean(axis=0, dtype=np.float32)), np.uint8)

    @cached_property
    def frames(self) -> list[Box]:
        """The gallery's frame as seen from the face in it, in a few of its photos."""
        from eigenweb.framing.detection import find  # loads OpenCV

        # The mean of many dark photos often shows a face where none of them does.
        some = [self.mean, *self.faces[:: math.ceil(len(self.faces) / _MEASURED)]]
        whole = whole_box(self.size, self.size)
        return [found[0].relate(whole) for found in map(find, some) if found]

    @property
    def frame(self) -> Box:
        """The usual frame. Faces that the detector cannot see are taken for tight crops."""
        if not self.frames:
            return Box(0, 0, 1, 0)
        return Box(*np.median(self.frames, axis=0).tolist())._replace(angle=0)

    @cached_property
    def _sketches(self) -> NDArray[np.float32]:
        return self._sketch(self.faces)

    def _sketch(self, faces: Sequence[Face] | NDArray[Any]) -> NDArray[np.float32]:
        """The slopes of a thumbnail: they tell photos apart, and follow the light but little."""
        thumbnails = [Image.fromarray(face).resize(self._sketch_size) for face in faces]
        tones = np.sqrt(np.array(thumbnails, np.float32))
        slopes = np.stack([np.gradient(tones, axis=axis) for axis in (1, 2)], axis=1)
        return unit((slopes * oval(self._sketch_size) ** 2).reshape(len(faces), -1))
