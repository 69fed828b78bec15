"""What the robust method sees of a face: which way its edges run, place by place.

Directions survive a change of light far better than grey levels do, and pooling them over cells
tolerates small shifts and turns. Coarse cells bear changes of pose; fine ones, of light. Two of the
three blocks are averaged with their mirror image, so a head turned left resembles one turned right.
"""

import math
from functools import cache

import numpy as np

from eigenweb.core.arrays import Array, Bytes, Floats
from eigenweb.core.filters import gaussian, offsets, resize, triangle
from eigenweb.core.lighting import local_contrast, to_bytes

SIDE = 64
DIRECTIONS = 8
WAVELENGTHS = (4.0, 8.0)
WAVELET_SIDE = 32
# Where each direction points in a mirror.
MIRRORED_EDGES = [2, 1, 0, 3, 6, 7, 4, 5]
MIRRORED_WAVELETS = [w * DIRECTIONS + -d % DIRECTIONS for w in range(2) for d in range(DIRECTIONS)]
# Coarse edges, wavelets and fine edges, each as (directions, rows of cells, columns of cells).
BLOCKS = ((DIRECTIONS, 6, 3), (2 * DIRECTIONS, 16, 8), (DIRECTIONS, 24, 24))
# How much each block counts. A block's length, the root of its number of cells, is divided out.
WEIGHTS = (0.7, 2.0, 0.65)


def describe(faces: Bytes) -> Bytes:
    """One row of bytes each, for faces (n, h, w)."""
    small = resize(faces, SIDE)
    detail = fine_detail(small)
    wavelets = np.concatenate([_wavelet_maps(detail, each) for each in WAVELENGTHS], axis=1)
    coarse, middle, fine = (rows for _, rows, _ in BLOCKS)
    cells = [
        _folded(pooled(edge_maps(np.log(small + 8)), coarse), MIRRORED_EDGES),
        _folded(pooled(wavelets, middle), MIRRORED_WAVELETS),
        pooled(edge_maps(detail), fine),
    ]
    scales = np.divide(WEIGHTS, [math.sqrt(rows * columns) for _, rows, columns in BLOCKS])
    parts = [
        block.reshape(len(faces), -1) * float(255 * scale / scales.max())
        for block, scale in zip(cells, scales, strict=True)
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
    """(n, directions, grid, grid): the root of each direction's share of each cell."""
    side = maps.shape[-1]
    pool = gaussian(side, grid, 0.5 * side / grid)
    # The floor gives a cell without edges an even share of every direction.
    cells = pool @ maps @ pool.T + 1e-4
    shares: Floats = np.sqrt(cells / cells.sum(axis=1, keepdims=True))
    return shares


def stages(face: Bytes) -> Floats:
    """(5, h, w), to look at: a face without its shading, then its wavelets in four directions."""
    detail = fine_detail(resize(face[None], SIDE))
    ripples = _wavelet_maps(detail, WAVELENGTHS[0])[0, :: DIRECTIONS // 4]
    h, w = face.shape
    return np.array([triangle(len(m), h) @ m @ triangle(len(m), w).T for m in (*detail, *ripples)])


def _folded(cells: Floats, mirrored: list[int]) -> Floats:
    """The left half of the cells (n, directions, grid, grid), averaged with the right."""
    half = cells.shape[-1] // 2
    return (cells[..., :half] + cells[:, mirrored, :, : half - 1 : -1]) / 2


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
