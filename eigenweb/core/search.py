"""Finding faces with eigenfaces (Turk and Pentland, 1991).

Slide a window over a picture. A window that holds a face is rebuilt well by a few eigenfaces, so
its distance from face space is small. Dot products with every window at once are correlations,
which the Fourier transform makes quick.
"""

import numpy as np

from eigenweb.core.arrays import Array, Floats
from eigenweb.core.eigenfaces import Eigenfaces

_FLAT = 6.0  # grey levels. Less contrast than this is not stretched.


def standardised(windows: Array) -> Floats:
    """Each window (…, h, w) at mean 0 and deviation 1, so that its brightness plays no part."""
    centred = windows - windows.mean(axis=(-2, -1), keepdims=True)
    return np.asarray(centred / np.maximum(centred.std(axis=(-2, -1), keepdims=True), _FLAT))


def distance_map(picture: Array, space: Eigenfaces) -> Floats:
    """For the window at each top left corner, its RMS distance from a standardised face space."""
    (h, w), d, levels = space.mean.shape, space.mean.size, picture.astype(float)
    size = tuple(-(-side // 32) * 32 for side in levels.shape)  # such sizes transform quickly

    def dots(spectrum: Array, pattern: Array) -> Floats:
        full = np.fft.irfft2(spectrum * np.fft.rfft2(pattern, size).conj(), size)
        return full[: levels.shape[0] - h + 1, : levels.shape[1] - w + 1]

    spectrum, flat = np.fft.rfft2(levels, size), np.full((h, w), 1 / d)
    variance = dots(np.fft.rfft2(levels**2, size), flat) - dots(spectrum, flat) ** 2
    deviation = np.sqrt(np.maximum(variance, _FLAT**2))
    # The mean face and the eigenfaces each add up to 0, so a window's own mean drops out.
    left = d - 2 * dots(spectrum, space.mean) / deviation + np.sum(space.mean**2)  # ‖x − m‖²
    for eigenface in space.components:
        left -= (dots(spectrum, eigenface) / deviation - np.sum(space.mean * eigenface)) ** 2
    return np.asarray(np.sqrt(np.maximum(left, 0) / d))
