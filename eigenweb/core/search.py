"""Finding faces with eigenfaces (Turk and Pentland, 1991).

Slide a window over a picture. A window that holds a face is rebuilt well by a few eigenfaces, so
its distance from face space is small. Dot products with every window at once are correlations,
which the Fourier transform makes quick.

But the first eigenfaces are smooth, and rebuild a wall or a cloud well too. So it works better to
ask which rebuilds a window best: the eigenfaces, or as many components of the picture's windows.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eigenweb.core.arrays import Array, Floats
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.pca import fit

_FLAT = 6.0  # grey levels. Less contrast than this is not stretched.


def standardised(windows: Array) -> Floats:
    """Each window (…, h, w) at mean 0 and deviation 1, so that its brightness plays no part."""
    centred = windows - windows.mean(axis=(-2, -1), keepdims=True)
    return np.asarray(centred / np.maximum(centred.std(axis=(-2, -1), keepdims=True), _FLAT))


class Distances(NamedTuple):
    """For the window at each top left corner, as a mean square over its pixels."""

    from_mean: Floats
    from_space: Floats
    # Moghaddam and Pentland (1997) add the distance within the space: how unusual its weights are.
    from_and_within: Floats


def distances(picture: Array, space: Eigenfaces) -> Distances:
    """Of each window of a picture, from a space of standardised windows."""
    (h, w), d, levels = space.mean.shape, space.mean.size, picture.astype(np.float32) - 128
    size = tuple(-(-side // 32) * 32 for side in levels.shape)  # such sizes transform quickly

    def dots(spectrum: Array, pattern: Array) -> Floats:
        full = np.fft.irfft2(spectrum * np.fft.rfft2(pattern.astype("f4"), size).conj(), size)
        return full[: levels.shape[0] - h + 1, : levels.shape[1] - w + 1]

    spectrum, flat = np.fft.rfft2(levels, size), np.full((h, w), 1 / d)
    variance = dots(np.fft.rfft2(levels**2, size), flat) - dots(spectrum, flat) ** 2
    deviation = np.sqrt(np.maximum(variance, _FLAT**2))
    # The mean and the components each add up to 0, so a window's own mean drops out.
    whole = d - 2 * dots(spectrum, space.mean) / deviation + np.sum(space.mean**2)  # ‖x − m‖²
    left, within = whole.copy(), np.zeros_like(whole)
    for component, eigenvalue in zip(space.components, space.eigenvalues, strict=True):
        squared = (dots(spectrum, component) / deviation - np.sum(space.mean * component)) ** 2
        left -= squared
        within += squared / eigenvalue
    # The usual variance in a direction outside the space puts both on one scale.
    usual = (space.total_variance - space.eigenvalues.sum()) / (d - len(space.eigenvalues))
    left = np.maximum(left, 1e-3)
    return Distances(whole / d, left / d, (left + usual * within) / d)


def scenery_space(pictures: list[Array], shape: tuple[int, int], count: int) -> Eigenfaces:
    """The principal components of some windows of the pictures, few of which are on a face."""
    spaced = [
        sliding_window_view(each, shape)[:: shape[0] // 2, :: shape[1] // 2] for each in pictures
    ]
    windows = np.concatenate([each.reshape(-1, *shape) for each in spaced])
    return fit(standardised(windows[:: 1 + len(windows) // 600]), max(count, 1)).first(count)
