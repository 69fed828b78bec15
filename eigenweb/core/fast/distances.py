"""The distances of `distances.py` for many queries at once, and for whole photos as points."""

from functools import partial

import numpy as np

from eigenweb.core import distances
from eigenweb.core.arrays import Array, Floats
from eigenweb.progress import blocks
from eigenweb.threads import fill

BLOCK_VALUES = 2**21


def pairwise(name: str, queries: Array, gallery: Array, deviations: Floats) -> Floats:
    """The named distance (m, n) from each of the queries (m, k) to each of the gallery (n, k)."""
    size = BLOCK_VALUES // gallery.shape[1]
    if len(queries) == 1 and len(gallery) <= size:
        return np.asarray(_of_block(name, queries, gallery, deviations), float)
    table = np.empty((len(queries), len(gallery)))
    # Smaller blocks of the gallery stay in the processor's cache while each query passes over.
    few = size // 8 if name == "manhattan" and len(queries) > 1 else size
    for rows in blocks(len(queries), 2 * size):
        fill(table[rows].T, partial(_columns, name, queries[rows], gallery, deviations), few)
    return table


def _columns(name: str, queries: Array, gallery: Array, deviations: Floats, part: slice) -> Array:
    return _of_block(name, queries, gallery[part], deviations).T


def _of_block(name: str, queries: Array, gallery: Array, deviations: Floats) -> Array:
    if name == "manhattan" and gallery.dtype == queries.dtype == np.uint8:
        # |q − g| = q + g − 2·min(q, g), which stays in bytes and is ten times as fast.
        shared = np.array([np.minimum(gallery, q).sum(axis=1, dtype=np.uint32) for q in queries])
        totals: Array = np.add.outer(queries.sum(axis=1), gallery.sum(axis=1)) - 2 * shared
        return totals
    some, others = np.asarray(queries, np.float64), np.asarray(gallery, np.float64)
    if name == "manhattan" or (len(queries) == 1 and gallery.dtype != np.uint8):
        more = [deviations] if name == "mahalanobis" else []
        return np.array([getattr(distances, name)(query, others, *more) for query in some])
    if name == "cosine":
        lengths = (np.sqrt(np.vecdot(each, each)) + 1e-300 for each in (some, others))
        return np.asarray(
            np.maximum(1 - some @ others.T / next(lengths)[:, None] / next(lengths), 0)
        )
    if name == "mahalanobis":
        some, others = some / deviations, others / deviations
    # |q − g|² = |q|² − 2 q·g + |g|², so one matrix product serves every pair.
    squares = (-2 * some) @ others.T
    squares += np.vecdot(some, some)[:, None]
    squares += np.vecdot(others, others)
    return np.sqrt(np.maximum(squares, 0))


def standard_deviations(points: Array) -> Floats:
    """The spread (k,) of points (n, k) along each axis, or 1 where they do not vary."""
    n, k = points.shape
    parts = blocks(k, BLOCK_VALUES // n)
    deviations = np.concatenate([points[:, part].std(axis=0, ddof=min(n - 1, 1)) for part in parts])
    return np.where(deviations > 0, deviations, 1)
