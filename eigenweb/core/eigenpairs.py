"""The leading eigenvalues and eigenvectors of a Gram matrix, by the cheapest sound route."""

from typing import NamedTuple

import numpy as np

from eigenweb.core.arrays import Floats, Progress, stage
from eigenweb.core.centred import Centred
from eigenweb.core.recipe import Share

# An eigenvalue this far below the largest is rounding error: duplicate photos leave such ones.
NEGLIGIBLE = 1e-11


class Eigenpairs(NamedTuple):
    values: Floats  # (k,) largest first
    vectors: Floats  # (n, k) unit columns
    exact: bool  # False if found by iteration


def gram_eigenpairs(
    A: Centred, components: int | Share | None, skip: int, progress: Progress = None
) -> Eigenpairs:
    """The eigenpairs of AAᵀ that `components` and `skip` ask for."""
    n, d = A.rows.shape
    forming = stage(progress, 0, 0.8)
    values, vectors = descending_eigh(A.gram(forming) if n <= d else A.scatter(forming))
    kept = slice(
        skip, skip + count_kept(values[skip:], components, A.sum_of_squares - values[:skip].sum())
    )
    values, vectors = values[kept], vectors[:, kept]
    if n > d:
        vectors = A.times(vectors.T) / np.sqrt(values)
    return Eigenpairs(values, vectors, exact=True)


def descending_eigh(matrix: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues (r,) that matter, largest first, and their eigenvectors as columns."""
    values, vectors = np.linalg.eigh(matrix)
    rank = np.count_nonzero(values > NEGLIGIBLE * max(values[-1], 0))
    return values[::-1][:rank], vectors[:, ::-1][:, :rank]


def count_kept(values: Floats, components: int | Share | None, total: float) -> int:
    if isinstance(components, Share):
        short = np.count_nonzero(np.cumsum(values) < components.fraction * total)
        return min(int(short) + 1, len(values))
    return min(components or len(values), len(values))
