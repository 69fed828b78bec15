"""The leading eigenvalues and eigenvectors of a Gram matrix, solved in full or by iteration."""

from typing import NamedTuple

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Floats, unit_length
from eigenweb.core.fast.centred import Centred
from eigenweb.core.parsing import Share
from eigenweb.progress import steps

# An eigenvalue this far below the largest is rounding error: duplicate photos leave such ones.
NEGLIGIBLE = 1e-11
# Iteration multiplies in float32, whose rounding error is far larger.
NEGLIGIBLE_IN_FLOAT32 = 1e-6
# A full solution costs n³, so past this size it is used only for a good part of the spectrum.
LARGEST_FULL = 1200
# Iteration stops when no wanted pair has |Gv − μv| above this share of μ. The eigenvalues are
# then right to about its square.
SETTLED = 8e-3
# A first guess comes from a copy with every so many neighbouring columns added up.
COARSENING = 8
SPARE = 14  # vectors beyond those wanted, which help the last of them to settle


class Eigenpairs(NamedTuple):
    values: Floats  # (k,) largest first
    vectors: Floats  # (n, k) unit columns
    products: Floats  # (n, k) AAᵀ times each: μv, but for what iteration leaves over


def component_limit(n: int, d: int) -> int:
    """Many components of a large gallery would take hours, and more memory than a laptop has."""
    is_large = min(n, d) > settings.LARGE_GALLERY
    return settings.LARGE_GALLERY_COMPONENTS if is_large else settings.COMPONENTS


def gram_eigenpairs(
    A: Centred, components: int | Share | None, skip: int, settled: float
) -> Eigenpairs:
    """The eigenpairs of AAᵀ that `components` and `skip` ask for.

    In a very large gallery a share is looked for only until it is known to need more than
    `component_limit`.
    """
    size = min(A.rows.shape)
    if isinstance(components, Share) and size > settings.LARGE_GALLERY:
        for count in (100, component_limit(*A.rows.shape) + 1):
            pairs = _iterate(A, skip + count, settled)
            if _count_kept(A, pairs.values, components, skip) < count:
                break
    elif isinstance(components, int) and size > max(LARGEST_FULL, 6 * (skip + components)):
        pairs = _iterate(A, skip + components, settled)
    else:
        pairs = _solve(A)
    kept = slice(skip, skip + _count_kept(A, pairs.values, components, skip))
    values, vectors = pairs.values[kept], pairs.vectors[:, kept]
    products = pairs.products[:, kept]
    if len(vectors) != len(A.rows):  # eigenvectors u of AᵀA, and v = Au/√μ
        vectors = A.times(vectors.T) / np.sqrt(values)
        products = vectors * values
    return Eigenpairs(values, vectors, products)


def descending_eigh(matrix: Floats, negligible: float = NEGLIGIBLE) -> tuple[Floats, Floats]:
    """The eigenvalues (r,) that matter, largest first, and their eigenvectors as columns."""
    values, vectors = np.linalg.eigh(matrix)
    rank = np.count_nonzero(values > negligible * max(values[-1], 0))
    return values[::-1][:rank], vectors[:, ::-1][:, :rank]


def _solve(A: Centred) -> Eigenpairs:
    n, d = A.rows.shape
    values, vectors = descending_eigh(A.gram() if n <= d else A.scatter())
    return Eigenpairs(values, vectors, vectors * values)


def _iterate(A: Centred, count: int, settled: float) -> Eigenpairs:
    """The best `count` pairs within a small basis, which grows by whatever they still miss."""
    n, width = len(A.rows), count + SPARE
    block = _first_guess(A, width)
    basis, products = np.empty((n, 0)), np.empty((n, 0))
    while True:
        # A step that has nothing new to add leaves only rounding error, hence twice.
        for _ in range(2):
            block = _orthonormal(block - basis @ (basis.T @ block))
        basis, products = (
            np.hstack([basis, block]),
            np.hstack([products, A.gram_times(block)]),
        )
        values, mixes = descending_eigh(products.T @ basis, NEGLIGIBLE_IN_FLOAT32)
        values, mixes = values[: count + SPARE], mixes[:, : count + SPARE]
        vectors, images = basis @ mixes, products @ mixes
        misses = images - vectors * values
        slack = settled * values + NEGLIGIBLE_IN_FLOAT32 * values[:1]
        unsettled = np.linalg.norm(misses, axis=0) > slack
        block = misses[:, unsettled][:, : n - basis.shape[1]]
        if not (unsettled[:count].any() and block.size):
            break
    return Eigenpairs(values[:count], vectors[:, :count], images[:, :count])


def _first_guess(A: Centred, width: int) -> Floats:
    """Neighbouring pixels are alike, so a coarse copy has nearly the same eigenvectors."""
    n, d = A.rows.shape
    # The seed is fixed, and any start leads to the same answer.
    random = np.random.default_rng(0)
    if d < 4 * COARSENING * width:
        return random.standard_normal((n, width))
    coarse = A.coarse(COARSENING)
    guess = random.standard_normal((n, width + width // 2), np.float32)
    for _ in steps(range(3)):
        guess = _orthonormal(coarse @ (guess.T @ coarse).T).astype(np.float32)
    lifted = guess.T @ coarse
    best: Floats = guess @ np.linalg.eigh(lifted @ lifted.T)[1][:, -width:].astype(np.float64)
    return best


def _orthonormal(block: Floats) -> Floats:
    """Unit columns at right angles, with the same span. Cholesky is far faster than QR."""
    block = unit_length(block.T.astype(np.float64)).T
    try:
        return block @ np.linalg.inv(np.linalg.cholesky(block.T @ block)).T
    except np.linalg.LinAlgError:  # some columns depend on the others
        return np.linalg.qr(block).Q


def _count_kept(A: Centred, values: Floats, components: int | Share | None, skip: int) -> int:
    """How many to keep after `skip`. A share is of the variance that skipping leaves."""
    left = values[skip:]
    if isinstance(components, Share):
        wanted = components.fraction * (A.sum_of_squares - values[:skip].sum())
        return min(int(np.count_nonzero(np.cumsum(left) < wanted)) + 1, len(left))
    return min(components or len(left), len(left))
