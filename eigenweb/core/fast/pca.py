"""`eigenfaces.pca` with the same steps, for 8-bit photos and large galleries."""

import numpy as np
from numpy.typing import ArrayLike

from eigenweb.core import checks, eigenfaces
from eigenweb.core.arrays import Array, Floats
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.centred import Centred
from eigenweb.core.fast.eigenpairs import SETTLED, gram_eigenpairs
from eigenweb.core.parsing import Share, check_components
from eigenweb.progress import blocks


def fit(
    images: ArrayLike, components: int | Share | None = 50, skip: int = 0, settled: float = SETTLED
) -> Eigenfaces:
    """Find the eigenfaces of images (n, h, w).

    `components` is how many to keep after the first `skip`: a count, a share of the variance, or
    None for all. n photos have at most n − 1, and asking for more gives those there are.
    A larger `settled` lets the iteration for a large gallery stop at an estimate.
    """
    check_components(components, skip)
    return eigenfaces.fit(
        checks.image_stack(images), solver=lambda X, _: pca(X, components, skip, settled)
    )


def pca(
    X: Array, components: int | Share | None, skip: int = 0, settled: float = SETTLED
) -> eigenfaces.Solution:
    A = Centred(X)
    mu, V, GV = gram_eigenpairs(A, components, skip, settled)
    # The weights A·u are AAᵀv / √μ, and the solver has already computed AAᵀv.
    return A.mean, A.blend(V / np.sqrt(mu)), mu, GV / np.sqrt(mu), A.sum_of_squares


def project_rows(basis: Eigenfaces, rows: Array) -> Floats:
    """`basis.project` for flat rows (m, d), a few at a time so that memory stays small."""
    weights = np.empty((len(rows), len(basis.components)))
    for part in blocks(len(rows), 256):
        weights[part] = basis.project(rows[part].reshape(-1, *basis.mean.shape))
    return weights
