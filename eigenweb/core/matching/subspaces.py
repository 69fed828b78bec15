"""The subspace classifier: each person has their own mean and their own few eigenfaces.

A query is rebuilt from each person's space in turn. Whoever leaves the least over is named.
"""

import numpy as np

from eigenweb.core.arrays import Array, Floats, Ints
from eigenweb.core.eigenfaces import pca
from eigenweb.progress import steps


class Subspaces:
    def __init__(self, points: Array, labels: Ints, components: int) -> None:
        """From points (n, d). A person with few photos gets as many components as they have."""
        people = steps(np.unique(labels).tolist())
        means, axes = zip(*(pca(points[labels == p], components)[:2] for p in people), strict=True)
        self.means, self.axes = np.array(means), np.vstack(axes)  # (p, d), (Σk, d)
        self.owners = np.repeat(np.arange(len(means)), list(map(len, axes)))  # of each axis

    def squared_residuals(self, queries: Array) -> Floats:
        """(m, p). By Pythagoras, each is ‖x − mean‖² less the squares of the weights."""
        x = queries.astype(float)
        left: Floats = np.vecdot(x, x)[:, None] - 2 * x @ self.means.T
        left += np.vecdot(self.means, self.means)
        weights = x @ self.axes.T - np.vecdot(self.means[self.owners], self.axes)
        np.subtract.at(left.T, self.owners, weights.T**2)
        return left
