"""Four ways to say how far apart two faces are.

Each takes queries (m, k) and a gallery (n, k) and gives the distance of every pair, (m, n).
"""

import numpy as np

from eigenweb.core.arrays import Array, Floats, Progress, blocks, unit_length

BLOCK_VALUES = 2**21


def euclidean(queries: Floats, gallery: Floats) -> Floats:
    """The straight line: √Σ(qᵢ − gᵢ)²."""
    # |q − g|² = |q|² − 2 q·g + |g|², so one matrix product serves every pair.
    squares = (-2 * queries) @ gallery.T
    squares += np.vecdot(queries, queries)[:, None]
    squares += np.vecdot(gallery, gallery)
    return np.sqrt(np.maximum(squares, 0))


def manhattan(queries: Floats, gallery: Floats) -> Floats:
    """Along the axes: Σ|qᵢ − gᵢ|. One large difference counts for less than in a square."""
    return np.array([np.abs(gallery - query).sum(axis=1) for query in queries])


def cosine(queries: Floats, gallery: Floats) -> Floats:
    """One minus the cosine of the angle between them: direction counts, length does not."""
    # For unit vectors |q − g|² = 2 − 2 cos θ.
    return euclidean(unit_length(queries), unit_length(gallery)) ** 2 / 2


def mahalanobis(queries: Floats, gallery: Floats, deviations: Floats) -> Floats:
    """Euclidean, with each axis measured in its own standard deviations (k,), which are √λᵢ."""
    return euclidean(queries / deviations, gallery / deviations)


def measure(
    name: str, queries: Array, gallery: Array, deviations: Floats, progress: Progress = None
) -> Floats:
    """The named distance (m, n), in blocks, so that whole photos can serve as coordinates."""
    distances = np.empty((len(queries), len(gallery)))
    size = BLOCK_VALUES // gallery.shape[1]
    for rows in blocks(len(queries), size):
        for columns in blocks(len(gallery), size, progress):
            distances[rows, columns] = _of_block(name, queries[rows], gallery[columns], deviations)
    return distances


def _of_block(name: str, queries: Array, gallery: Array, deviations: Floats) -> Array:
    if name == "manhattan" and gallery.dtype == queries.dtype == np.uint8:
        # |q − g| = q + g − 2·min(q, g), which stays in bytes and is ten times as fast.
        shared = np.array([np.minimum(gallery, q).sum(axis=1, dtype=np.uint32) for q in queries])
        totals: Array = np.add.outer(queries.sum(axis=1), gallery.sum(axis=1)) - 2 * shared
        return totals
    some, others = np.asarray(queries, np.float64), np.asarray(gallery, np.float64)
    if name == "mahalanobis":
        return mahalanobis(some, others, deviations)
    return _BY_NAME[name](some, others)


def standard_deviations(points: Array) -> Floats:
    """The spread (k,) of points (n, k) along each axis, or 1 where they do not vary."""
    n, k = points.shape
    parts = blocks(k, BLOCK_VALUES // n)
    deviations = np.concatenate([points[:, part].std(axis=0, ddof=min(n - 1, 1)) for part in parts])
    return np.where(deviations > 0, deviations, 1)


_BY_NAME = {"euclidean": euclidean, "manhattan": manhattan, "cosine": cosine}
