"""Resizing and blurring as matrix products: `rows @ image @ columns.T` treats both axes.

numpy multiplies a stack one image at a time, so no image's result depends on its neighbours.
"""

from functools import lru_cache

import numpy as np

from eigenweb.core.arrays import Array, Floats


def offsets(source: int, target: int) -> Floats:
    """(target, source): how far each source pixel is from the centre of each target pixel."""
    centres = (np.arange(target) + 0.5) * source / target - 0.5
    return np.arange(source) - centres[:, None]


@lru_cache(maxsize=64)
def gaussian(source: int, target: int, sigma: float) -> Floats:
    """(target, source): a blur of `sigma` source pixels, read at `target` places."""
    distances = np.abs(offsets(source, target)) / sigma
    # Cut off, because products with numbers near zero are very slow on some processors.
    return _averaging(np.exp(-(distances**2) / 2) * (distances < 4))


@lru_cache(maxsize=64)
def triangle(source: int, target: int) -> Floats:
    """(target, source): linear interpolation, widened when shrinking so that every pixel counts."""
    return _averaging(np.maximum(1 - np.abs(offsets(source, target)) / max(source / target, 1), 0))


def resize(images: Array, side: int) -> Floats:
    """Images (n, h, w) as float32 (n, side, side)."""
    _, h, w = images.shape
    return triangle(h, side) @ images.astype(np.float32) @ triangle(w, side).T


def blur(images: Floats, sigma: float) -> Floats:
    _, h, w = images.shape
    return gaussian(h, h, sigma) @ images @ gaussian(w, w, sigma).T


def _averaging(weights: Floats) -> Floats:
    rows: Floats = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return rows
