"""The leading eigenvalues and eigenvectors of a Gram matrix, by the cheapest sound route."""

from typing import NamedTuple

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Floats, Progress, stage
from eigenweb.core.centred import Centred
from eigenweb.core.recipe import Share

# An eigenvalue this far below the largest is rounding error: duplicate photos leave such ones.
NEGLIGIBLE = 1e-11
# Iteration multiplies in float32, whose rounding error is far larger.
NEGLIGIBLE_IN_FLOAT32 = 1e-6
# A full solution costs n³, so past this size it is used only for a good part of the spectrum.
LARGEST_FULL = 1200
LARGEST_FULL_FOR_SHARE = 4000
# Iteration stops when a step moves no wanted eigenvalue by more than this share. Each step gains
# over a digit, so the error that is left is far smaller.
SETTLED = 2e-3


class Eigenpairs(NamedTuple):
    values: Floats  # (k,) largest first
    vectors: Floats  # (n, k) unit columns
    exact: bool  # False if found by iteration


def gram_eigenpairs(
    A: Centred, components: int | Share | None, skip: int, progress: Progress = None
) -> Eigenpairs:
    """The eigenpairs of AAᵀ that `components` and `skip` ask for.

    In a very large gallery a share is looked for only until it is known to need more than
    `settings.COMPONENTS`.
    """
    size = min(A.rows.shape)
    if isinstance(components, Share) and size > LARGEST_FULL_FOR_SHARE:
        for step, count in enumerate((100, 500, settings.COMPONENTS + 1)):
            pairs = _iterate(A, skip + count, stage(progress, step / 3, (step + 1) / 3))
            if _count_kept(A, pairs.values, components, skip) < count:
                break
    elif isinstance(components, int) and size > max(LARGEST_FULL, 6 * (skip + components)):
        pairs = _iterate(A, skip + components, progress)
    else:
        pairs = _solve(A, stage(progress, 0, 0.8))
    kept = slice(skip, skip + _count_kept(A, pairs.values, components, skip))
    values, vectors = pairs.values[kept], pairs.vectors[:, kept]
    if len(vectors) != len(A.rows):  # eigenvectors u of AᵀA, and v = Au/√μ
        vectors = A.times(vectors.T) / np.sqrt(values)
    return Eigenpairs(values, vectors, pairs.exact)


def descending_eigh(matrix: Floats, negligible: float = NEGLIGIBLE) -> tuple[Floats, Floats]:
    """The eigenvalues (r,) that matter, largest first, and their eigenvectors as columns."""
    values, vectors = np.linalg.eigh(matrix)
    rank = np.count_nonzero(values > negligible * max(values[-1], 0))
    return values[::-1][:rank], vectors[:, ::-1][:, :rank]


def _solve(A: Centred, progress: Progress) -> Eigenpairs:
    n, d = A.rows.shape
    return Eigenpairs(*descending_eigh(A.gram(progress) if n <= d else A.scatter(progress)), True)


def _iterate(A: Centred, count: int, progress: Progress) -> Eigenpairs:
    """Block Lanczos: the best `count` pairs within the span of Q, GQ, G²Q, …, where G = AAᵀ."""
    n = len(A.rows)
    width = max(24, count // 3)
    # The seed is fixed, and any start leads to the same answer.
    block: Floats = np.random.default_rng(0).standard_normal((n, width))
    basis, small = np.empty((n, 0)), np.empty((0, 0))
    previous: Floats = np.empty(0)
    for step in range(n // width):
        # A step that has nothing new to add leaves only rounding error, hence twice.
        for _ in range(2):
            block = np.linalg.qr(block - basis @ (basis.T @ block)).Q
        basis = np.hstack([basis, block])
        block = A.gram_times(block, stage(progress, 1 - 0.8**step, 1 - 0.8 ** (step + 1)))
        small = np.pad(small, (0, width))  # basisᵀ·G·basis, of which eigh reads the lower half
        small[-width:] = block.T @ basis
        values, vectors = descending_eigh(small, NEGLIGIBLE_IN_FLOAT32)
        values = values[:count]
        if len(values) == len(previous) and np.all(values - previous <= SETTLED * values):
            break
        previous = values
    return Eigenpairs(values, basis @ vectors[:, :count], False)


def _count_kept(A: Centred, values: Floats, components: int | Share | None, skip: int) -> int:
    """How many to keep after `skip`. A share is of the variance that skipping leaves."""
    left = values[skip:]
    if isinstance(components, Share):
        wanted = components.fraction * (A.sum_of_squares - values[:skip].sum())
        return min(int(np.count_nonzero(np.cumsum(left) < wanted)) + 1, len(left))
    return min(components or len(left), len(left))
