"""Five roads to the same eigenfaces, written to be compared.

Each takes the centred faces A (n, d) and a count k no larger than A's rank. It returns the
k largest eigenvalues (k,) of the covariance AᵀA / (n − 1), and their unit eigenvectors (k, d).
"""

from collections.abc import Callable

import numpy as np

from eigenweb.core.arrays import Floats

Solution = tuple[Floats, Floats]


def covariance(centred: Floats, count: int) -> Solution:
    """The definition: diagonalise the d × d covariance matrix."""
    values, vectors = np.linalg.eigh(centred.T @ centred)
    return values[::-1][:count] / (len(centred) - 1), vectors.T[::-1][:count]


def gram(centred: Floats, count: int) -> Solution:
    """Turk and Pentland's trick: diagonalise the n × n matrix AAᵀ instead."""
    return _lift(centred, *np.linalg.eigh(centred @ centred.T), count)


def svd(centred: Floats, count: int) -> Solution:
    """Factor A = UΣVᵀ directly. Nothing is squared, so small eigenvalues keep their digits."""
    _, singular_values, vectors = np.linalg.svd(centred, full_matrices=False)
    return singular_values[:count] ** 2 / (len(centred) - 1), vectors[:count]


def jacobi(centred: Floats, count: int) -> Solution:
    """Rotate the Gram matrix, one pair of axes at a time, until it is diagonal."""
    matrix = centred @ centred.T
    vectors = np.eye(len(matrix))
    negligible = 1e-13 * np.trace(matrix)
    while np.abs(np.triu(matrix, 1)).max() > negligible:
        for p, q in zip(*np.nonzero(np.abs(np.triu(matrix, 1)) > negligible), strict=True):
            # The smaller of the two angles that zero entry (p, q); the larger may never settle.
            gap = matrix[q, q] - matrix[p, p]
            angle = np.arctan2(2 * matrix[p, q] * np.copysign(1, gap), abs(gap)) / 2
            rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
            matrix[:, [p, q]] = matrix[:, [p, q]] @ rotation
            matrix[[p, q]] = rotation.T @ matrix[[p, q]]
            vectors[:, [p, q]] = vectors[:, [p, q]] @ rotation
    return _lift(centred, np.diag(matrix), vectors, count)


def nipals(centred: Floats, count: int) -> Solution:
    """Find the strongest direction by iteration, subtract it from the faces, and repeat."""
    rest = centred.copy()
    values, vectors = [], []
    for _ in range(count):
        vector = rest[np.argmax(np.linalg.norm(rest, axis=1))]
        for _ in range(5000):
            previous, vector = vector, (rest @ vector) @ rest
            vector /= np.linalg.norm(vector)
            if np.linalg.norm(vector - previous) < 1e-10:
                break
        weights = rest @ vector
        rest = rest - np.outer(weights, vector)
        values.append(weights @ weights / (len(centred) - 1))
        vectors.append(vector)
    return np.array(values), np.array(vectors)


def _lift(centred: Floats, values: Floats, vectors: Floats, count: int) -> Solution:
    """If AAᵀv = λv, then Aᵀv / √λ is a unit eigenvector of AᵀA."""
    top = np.argsort(values)[::-1][:count]
    lifted = vectors[:, top].T @ centred / np.sqrt(values[top])[:, None]
    return values[top] / (len(centred) - 1), lifted


SOLVERS: dict[str, Callable[[Floats, int], Solution]] = {
    "Covariance": covariance,
    "Gram": gram,
    "SVD": svd,
    "Jacobi": jacobi,
    "NIPALS": nipals,
}
