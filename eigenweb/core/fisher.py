"""Fisher's linear discriminant: the directions in which people differ most, and the photos of one
person least. Applied to the weights of eigenfaces, they give the Fisherfaces (Belhumeur, Hespanha
and Kriegman, 1997). This file needs only numpy.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def scatter_matrices(points: Array, labels: Array) -> tuple[Array, Array]:
    """S_within and S_between, both (c, c), of points (n, c) whose people are `labels` (n,)."""
    own_means = np.empty(points.shape)  # for each photo, the mean of its person
    for person in np.unique(labels):
        own_means[labels == person] = points[labels == person].mean(axis=0)
    within = points - own_means  # how a photo differs from its person
    between = own_means - points.mean(axis=0)  # how that person differs from everyone
    return within.T @ within, between.T @ between


def fisher_directions(weights: Array, labels: Array, count: int, ridge: float) -> Array:
    """The best `count` directions (c, count) through weights (n, c). Label −1 is nobody."""
    S_within, S_between = scatter_matrices(weights[labels >= 0], labels[labels >= 0])
    S_total, c = weights.T @ weights, weights.shape[1]

    # With few photos, S_within has no inverse. Add `ridge` times the mean variance to each axis.
    S_within += ridge * np.trace(S_total) / c * np.eye(c)
    # p people differ along p − 1 directions at most. A little of the total scatter sorts the
    # other directions by variance, where rounding error would sort them otherwise.
    S_between += 1e-6 * S_total

    # Solve S_between·v = λ·S_within·v. First stretch the space until S_within is the identity.
    # What is left is an ordinary eigenvector problem.
    whiten = np.linalg.inv(np.linalg.cholesky(S_within)).T
    _, vectors = np.linalg.eigh(whiten.T @ S_between @ whiten)
    return np.asarray(whiten @ vectors[:, ::-1][:, :count])
