"""Is it a face at all? Turk and Pentland's distance from face space, taken on edges.

On grey levels that distance passes anything smooth: a flat picture is close to a mean face. Here a
picture is the pattern of its edge directions, less what is the same everywhere in it, and it must
point the same way as the gallery's mean pattern. Shading, stripes and noise have no such pattern.
"""

import numpy as np

from eigenweb.core.arrays import Bytes, Floats, spread_out, unit_length
from eigenweb.core.filters import resize
from eigenweb.core.robust import DIRECTIONS, SIDE, edge_maps, fine_detail, pooled
from eigenweb.progress import blocks

GRID = 12
SAMPLE = 48
# Other pictures seldom reach this cosine with a mean face, whatever the gallery, so no more is
# asked of a face. A gallery whose own photos agree less well asks for a share of what they reach.
CHANCE_LIKENESS = 0.35
SHARE_OF_USUAL = 0.58


def learn_face_pattern(faces: Bytes) -> tuple[Floats, float]:
    """The mean pattern of faces (n, h, w), and the largest distance from it that is a face."""
    patterns = _patterns(faces[spread_out(len(faces), SAMPLE)])
    total = patterns.sum(axis=0)
    held_out = np.vecdot(patterns, unit_length(total - patterns))
    usual = float(np.median(held_out)) if len(patterns) > 1 else CHANCE_LIKENESS / SHARE_OF_USUAL
    return unit_length(total), 1 - min(CHANCE_LIKENESS, SHARE_OF_USUAL * usual)


def face_distance(faces: Bytes, pattern: Floats) -> Floats:
    """(m,): the cosine distance from the mean pattern. About 1 is no likeness at all."""
    distances = np.empty(len(faces))
    for part in blocks(len(faces), SAMPLE):
        distances[part] = 1 - np.vecdot(_patterns(faces[part]), pattern)
    return distances


def _patterns(faces: Bytes) -> Floats:
    cells = np.empty((len(faces), DIRECTIONS, GRID, GRID), np.float32)
    for part in blocks(len(faces), 8):
        cells[part] = pooled(edge_maps(fine_detail(resize(faces[part], SIDE))), GRID)
    cells -= cells.mean(axis=(2, 3), keepdims=True)
    cells -= cells.mean(axis=1, keepdims=True)
    cells[np.ptp(faces, axis=(1, 2)) == 0] = 0  # a flat picture has only rounding error left
    return unit_length(cells.reshape(len(faces), -1))
