"""What PCA gives when it is written with one of the usual mistakes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from eigenweb.core.arrays import Array, Floats, unit_length

NO_MEAN = "The mean was not subtracted. Subtract the mean face from every photo first."
TRAINING_ONLY = "The mean was subtracted for training only. Subtract it from the test photos too."
WRONG_AXIS = (
    "The mean was taken over the wrong axis. Average over the photos, to get a value for each "
    "pixel: X.mean(axis=0)."
)
OVERFLOW = "8-bit numbers overflow: 3 − 5 gives 254. Convert the pixels to float first."
ASCENDING = "The eigenvalues are in ascending order, as eigh gives them. Put the largest first."
ROWS = (
    "Rows of the eigenvector matrix were taken for its columns. eigh puts each eigenvector in a "
    "column: V[:, j]."
)
NOT_LIFTED = (
    "These are eigenvectors of the Gram matrix, with a number for each photo. Lift each to pixels: "
    "Aᵀv, scaled to length 1."
)
NOT_UNIT = "The eigenfaces are not of unit length. Divide each by its length."
WHITENED = "Each weight is scaled by a number of its own, as whiten=True does. Leave that out."
PIXEL_ORDER = (
    "The pixels are in the other order. The data runs row by row, but MATLAB's reshape and "
    "numpy's order='F' run column by column."
)
OFF_BY_ONE = "The labels are off by one. People count from 1: answer with y_train[nearest]."
_MOST_PHOTOS = 1200  # for mistakes that need their own eigenvectors


@dataclass(frozen=True)
class Run:
    """One way through the steps."""

    mean: Floats  # (d,)
    eigenfaces: Floats  # (k, d)
    eigenvalues: Floats  # (k,), of the covariance
    training: Array  # (n, d), centred
    test: Array  # (m, d), centred


def runs(right: Run, X: Array, T: Array, shape: tuple[int, int]) -> Iterator[tuple[str, Run]]:
    """Each mistake's hint and results, from 8-bit training faces X (n, d) and test faces T."""
    k, n = len(right.eigenvalues), len(X)
    yield TRAINING_ONLY, replace(right, test=T)
    yield (
        NOT_UNIT,
        replace(right, eigenfaces=right.eigenfaces * np.sqrt(right.eigenvalues)[:, None]),
    )
    for sides in (shape, shape[::-1]):
        order = np.arange(X.shape[1]).reshape(sides).T.ravel()
        yield (
            PIXEL_ORDER,
            replace(right, mean=right.mean[order], eigenfaces=right.eigenfaces[:, order]),
        )
    yield OVERFLOW, replace(right, mean=X.sum(axis=0, dtype=np.uint8) / n)
    if n > _MOST_PHOTOS:
        return

    def solved(A: Array, tests: Array) -> Run:
        mu, V = np.linalg.eigh(A.astype(float) @ A.T)
        lifted = unit_length(V[:, ::-1][:, :k].T @ A)
        return Run(right.mean, lifted, mu[::-1][:k] / max(n - 1, 1), A, tests)

    yield NO_MEAN, solved(X, T)
    yield WRONG_AXIS, solved(*(each - each.mean(axis=1, keepdims=True) for each in (X, T)))
    for whole in (np.floor(right.mean), np.rint(right.mean)):
        yield OVERFLOW, solved(X - whole.astype(np.uint8), T - whole.astype(np.uint8))
    A = right.training.astype(float)
    V = np.linalg.eigh(A @ A.T)[1]
    yield ASCENDING, replace(right, eigenfaces=unit_length(V[:, :k].T @ A))
    for rows in (V[:, ::-1][:k], V[::-1][:k]):
        yield ROWS, replace(right, eigenfaces=unit_length(rows @ A))
