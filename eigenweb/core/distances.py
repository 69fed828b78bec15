"""Four ways to say how far apart two faces are. This file needs only numpy.

Each takes one query (k,) and a gallery (n, k), and gives the distance (n,) to each gallery photo.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def euclidean(query: Array, gallery: Array) -> Array:
    """The straight line: √Σ(qᵢ − gᵢ)²."""
    return np.asarray(np.sqrt(((gallery - query) ** 2).sum(axis=1)))


def manhattan(query: Array, gallery: Array) -> Array:
    """Along the axes: Σ|qᵢ − gᵢ|. One large difference counts for less than in a square."""
    return np.asarray(np.abs(gallery - query).sum(axis=1))


def cosine(query: Array, gallery: Array) -> Array:
    """One minus the cosine of the angle between them: direction counts, length does not."""
    lengths = np.linalg.norm(gallery, axis=1) * np.linalg.norm(query)
    return np.asarray(1 - gallery @ query / np.where(lengths > 0, lengths, 1))


def mahalanobis(query: Array, gallery: Array, deviations: Array) -> Array:
    """Euclidean, with each axis measured in its own standard deviations (k,), which are √λᵢ."""
    return euclidean(query / deviations, gallery / deviations)
