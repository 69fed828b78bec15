"""What a method learns from a gallery: a way to turn features into a few coordinates."""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import Array, Bytes, Floats
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.centred import Centred
from eigenweb.core.fast.pca import project_rows
from eigenweb.core.methods.kernels import Kernel


@dataclass(frozen=True, eq=False)
class Projection:
    """features (d,) → weights (c,) → coordinates (k,). Either step may be absent."""

    pca: Eigenfaces | None
    directions: Floats | None = None  # (c, k)
    # A few photos span a small space, and a stranger differs mostly outside it. With this, the
    # length of that part, times this number, is one more coordinate.
    residual_scale: float | None = None
    kernel: Kernel | None = None
    training: Array | None = None  # (n, d): what the kernel compares a photo with

    @property
    def components_used(self) -> int:
        return 0 if self.pca is None else len(self.pca.eigenvalues)

    def embed(self, features: Array) -> Array:
        """The coordinates (m, k) of features (m, d)."""
        if self.pca is None:
            return features
        weights = self.weigh(features)
        if self.residual_scale is None:
            return self.coordinates(weights)
        lengths = self.residual_scale * residuals(self.pca, features, weights)
        return np.column_stack([self.coordinates(weights), lengths])

    def weigh(self, features: Array) -> Floats:
        assert self.pca
        if self.kernel and self.training is not None:
            features = self.kernel.likeness(features, self.training)
        return project_rows(self.pca, features)

    def coordinates(self, weights: Floats) -> Floats:
        return weights if self.directions is None else weights @ self.directions

    def training_points(self, features: Array) -> Array:
        """The same as `embed` for the features that were learned from, at no cost."""
        if self.pca is None:
            return features
        points = self.coordinates(self.pca.weights)
        return points if self.residual_scale is None else np.pad(points, [(0, 0), (0, 1)])

    def pictures(self, count: int, faces: Bytes, of_pixels: bool = True) -> Floats:
        """Up to `count` pictures (count, h, w) of its axes, learned from the training `faces`."""
        if self.pca is None:
            return np.empty((0, *faces.shape[1:]))
        if self.kernel or not of_pixels:
            # Its axes are not pictures, so show how the photos change along each of them.
            points = self.coordinates(self.pca.weights)[:, :count]
            axes = Centred(faces.reshape(len(faces), -1)).blend(points)
        else:
            axes = self.pca.components.reshape(self.components_used, -1)  # (c, d)
            axes = axes[:count] if self.directions is None else self.directions[:, :count].T @ axes
        return axes.reshape(-1, *faces.shape[1:])


def residuals(pca: Eigenfaces, rows: Array, weights: Floats) -> Floats:
    """‖x − its reconstruction‖ for rows (m, d) with these weights (m, k), by Pythagoras."""
    squares = np.array([np.sum(np.square(row - pca.mean.ravel())) for row in rows])
    left = squares - np.vecdot(weights, weights)
    return np.sqrt(np.where(left > 1e-5 * squares, left, 0))  # less is rounding error
