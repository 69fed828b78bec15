"""What the robust method sees of a face: which way its edges run, place by place.

Directions survive a change of light far better than grey levels do, and pooling them over cells
forgives small shifts and turns. Coarse cells bear changes of pose; fine ones, of light.
"""

from functools import cache

import numpy as np

from eigenweb.core.arrays import Array, Bytes, Floats
from eigenweb.core.filters import gaussian, offsets, resize, triangle
from eigenweb.core.lighting import local_contrast, to_bytes

SIDE = 64
DIRECTIONS = 8
WAVELENGTHS = (4.0, 8.0)
WAVELET_SIDE = 32
# Each block of features is a grid of cells with one number for each direction.
GRIDS = (6, 24, 16, 16)
FEATURES = DIRECTIONS * sum(grid**2 for grid in GRIDS)
# How much each block counts. A block's length is its grid's side, which is divided out.
WEIGHTS = (1.0, 0.7, 2.0, 1.0)


def robust_features(faces: Bytes) -> Bytes:
    """(n, FEATURES) for faces (n, h, w)."""
    small = resize(faces, SIDE)
    detail = fine_detail(small)
    maps = [edge_maps(np.log(small + 8)), edge_maps(detail)]
    maps += [_wavelet_maps(detail, wavelength) for wavelength in WAVELENGTHS]
    scales = np.divide(WEIGHTS, GRIDS)
    parts = [
        pooled(block, grid).reshape(len(faces), -1) * float(255 * scale / scales.max())
        for block, grid, scale in zip(maps, GRIDS, scales, strict=True)
    ]
    return to_bytes(np.concatenate(parts, axis=1))


def fine_detail(images: Floats) -> Floats:
    """Images (n, SIDE, SIDE) with their shading removed."""
    return local_contrast(images, inner=0.6, outer=1.6)


def edge_maps(images: Floats) -> Floats:
    """(n, DIRECTIONS, h, w): each pixel's slope, shared between the two nearest directions."""
    dy, dx = np.gradient(images, axis=(1, 2))
    across, down = np.abs(dx), np.abs(dy)
    # Any slope is a step along a diagonal plus a step along an axis, so no angle is needed.
    diagonal = np.minimum(across, down) * np.float32(np.sqrt(2))
    level, upright = np.maximum(across - down, 0), np.maximum(down - across, 0)
    right, lower = dx > 0, dy > 0
    sides = [(level, right), (upright, lower), (level, ~right), (upright, ~lower)]
    sides += [(diagonal, x & y) for x in (right, ~right) for y in (lower, ~lower)]
    return np.stack([strength * facing for strength, facing in sides], axis=1)


def pooled(maps: Floats, grid: int) -> Floats:
    """(n, DIRECTIONS, grid, grid): the root of each direction's share of each cell."""
    side = maps.shape[-1]
    pool = gaussian(side, grid, 0.5 * side / grid)
    # The floor gives a cell without edges an even share of every direction.
    cells = pool @ maps @ pool.T + 1e-4
    shares: Floats = np.sqrt(cells / cells.sum(axis=1, keepdims=True))
    return shares


def weight_maps(axes: Floats, shape: tuple[int, int]) -> Floats:
    """(k, h, w): where on the face each axis (k, FEATURES) puts its weight."""
    maps = np.zeros((len(axes), *shape))
    ends = np.cumsum([DIRECTIONS * grid**2 for grid in GRIDS])
    for block, grid in zip(np.split(axes, ends[:-1], axis=1), GRIDS, strict=True):
        energy = (block.reshape(-1, DIRECTIONS, grid, grid) ** 2).sum(axis=1) * grid**2
        maps += triangle(grid, shape[0]) @ energy @ triangle(grid, shape[1]).T
    return np.sqrt(maps)


def _wavelet_maps(images: Floats, wavelength: float) -> Floats:
    """(n, DIRECTIONS, WAVELET_SIDE, WAVELET_SIDE): the strength of Gabor wavelets."""
    down, across = _wavelets(wavelength)
    strengths: Floats = np.abs(down @ images[:, None].astype(np.complex64) @ across)
    return strengths


@cache
def _wavelets(wavelength: float) -> tuple[Array, Array]:
    """A wave under a round Gaussian is one filter down the image times one across it."""
    angles = np.arange(DIRECTIONS)[:, None, None] * np.pi / DIRECTIONS
    phases = 2j * np.pi * offsets(SIDE, WAVELET_SIDE) / wavelength
    window = gaussian(SIDE, WAVELET_SIDE, wavelength / 2)
    down, across = (window * np.exp(phases * part(angles)) for part in (np.sin, np.cos))
    return down.astype(np.complex64), across.mT.astype(np.complex64, order="C")
