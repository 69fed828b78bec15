"""Eigenfaces (Turk and Pentland, 1991): the few pictures that best add up to a set of faces.

A photo of h × w pixels is one point among d = h·w dimensions. Faces fill only a thin slice of
that space. Principal component analysis (PCA) finds the axes of the slice: the directions in
which the photos vary most. Drawn as pictures, these directions are the eigenfaces.

    n photos    d pixels each    k eigenfaces

This file needs only numpy. Copy it anywhere, and try:

    faces = fit(images, components=50)
    rebuilt = faces.reconstruct(faces.project(images[0]))
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Solution = tuple[Array, Array, Array, Array, float]


def pca(X: Array, k: int | None) -> Solution:
    """The first k principal components of the rows of X (n, d). None asks for all of them."""
    # 1. Subtract the mean face from every photo.
    mean = X.mean(axis=0, dtype=float)  # (d,)
    A = X - mean  # (n, d)

    # 2. The eigenfaces are the eigenvectors of AᵀA, which is d × d: too big to solve. The Gram
    #    matrix AAᵀ is only n × n, and if AAᵀv = μv then AᵀA(Aᵀv) = μ(Aᵀv). So solve that one.
    mu, V = np.linalg.eigh(A @ A.T)  # (n,), (n, n)

    # 3. Keep the k largest. `eigh` puts them last, and those near 0 are only rounding error.
    kept = np.flatnonzero(mu > 1e-11 * mu.max())[::-1][:k]
    mu, V = mu[kept], V[:, kept]  # (k,), (n, k)

    # 4. Each Aᵀv is an eigenface, a blend of the photos. Divide by its length, which is √μ.
    U = (A.T @ V / np.sqrt(mu)).T  # (k, d)

    # 5. A photo's weight on an eigenface is their dot product.
    W = A @ U.T  # (n, k)

    return mean, U, mu, W, float(np.sum(A**2))


@dataclass(frozen=True, eq=False)
class Eigenfaces:
    mean: Array  # (h, w)     the average face
    components: Array  # (k, h, w)  the eigenfaces: unit length, at right angles to each other
    eigenvalues: Array  # (k,)       the variance of the photos along each, largest first
    weights: Array  # (n, k)     how much of each eigenface is in each training photo
    total_variance: float  # the sum of all eigenvalues, kept or not

    def project(self, images: ArrayLike) -> Array:
        """The weights (k,) of one image (h, w), or (m, k) of many (m, h, w)."""
        U = self.components.reshape(-1, self.mean.size)  # (k, d)
        X = np.array(images, dtype=U.dtype)  # a copy, in the precision of U
        if X.shape[-2:] != self.mean.shape:
            raise ValueError(f"The images have shape {X.shape}, but must be {self.mean.shape}.")

        # w = U (x − mean): each weight is one dot product with one eigenface.
        X -= self.mean.astype(U.dtype)
        return np.asarray(X.reshape(*X.shape[:-2], self.mean.size) @ U.T, dtype=float)

    def reconstruct(self, weights: ArrayLike) -> Array:
        """The image (h, w) of weights (j,), or images (m, h, w) of (m, j), for any j up to k."""
        w = np.asarray(weights, dtype=self.components.dtype)

        # x ≈ mean + w₁u₁ + w₂u₂ + … + wⱼuⱼ
        return np.asarray(self.mean + np.tensordot(w, self.components[: w.shape[-1]], axes=1))

    def first(self, k: int) -> "Eigenfaces":
        """The same fit with only its first k eigenfaces."""
        U, W = self.components[:k], self.weights[:, :k]
        return replace(self, components=U, eigenvalues=self.eigenvalues[:k], weights=W)


def fit(
    images: ArrayLike,
    components: int | None = 50,
    solver: Callable[[Array, int | None], Solution] = pca,
) -> Eigenfaces:
    """Find the eigenfaces of images (n, h, w). n photos have at most n − 1 of them.

    Eigenweb passes a faster `solver`, from `fast/pca.py`, which gives the same answers.
    """
    pixels = np.asarray(images)
    n, h, w = pixels.shape
    mean, U, mu, W, sum_of_squares = solver(pixels.reshape(n, h * w), components)

    # −u is as good an eigenface as u. Make the strongest pixel positive, so that the same photos
    # always give the same pictures.
    signs = np.sign(U[np.arange(len(U)), np.abs(U).argmax(axis=1)])  # (k,)

    return Eigenfaces(
        mean=mean.reshape(h, w),
        components=(U * signs[:, None]).reshape(-1, h, w),
        eigenvalues=mu / max(n - 1, 1),
        weights=W * signs,
        total_variance=sum_of_squares / max(n - 1, 1),
    )
