"""What a check can find. A cause is named only where making that mistake gives their numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from eigenweb.core.arrays import Array, Floats
from eigenweb.lab.pages.check.reference import Prepare, Reference, Spread

CAUSES = {
    "too-few": "There are too few components.",
    "too-many": "There are too many components. Keep only the first.",
    "no-mean": "The mean was not subtracted. Subtract the mean face from every photo first.",
    "wrong-axis": "The mean was taken over the wrong axis. Average over the photos, to get a "
    "value for each pixel: X.mean(axis=0), or mean(X, 1).",
    "rounded": "The mean was rounded to whole numbers. Keep it as floats.",
    "overflow": "8-bit numbers overflow: 3 − 5 gives 254. Convert the pixels to float first.",
    "clipped": "8-bit numbers were clipped: 3 − 5 gave 0. Convert the pixels with double(X) first.",
    "standardised": "Each pixel was divided by its standard deviation. Only subtract the mean.",
    "normalised": "Each photo was scaled to length 1. Only subtract the mean.",
    "cov-of-photos": "This is cov() with the photos as its variables, which subtracts each "
    "photo's own mean too. Use AAᵀ for the small matrix.",
    "fitted-on-test-too": "The test photos were learned from too. Use only X_train.",
    "fitted-on-test": "This was learned from the test photos. Use X_train.",
    "pixel-order": "The pixels are in the other order. The data runs row by row, but MATLAB's "
    "reshape and numpy's order='F' run column by column.",
    "ascending": "These are in ascending order, as eigh gives them. Put the largest first.",
    "unsorted": "These are not in order, as eig can leave them. Sort by eigenvalue, largest first.",
    "not-skipped": "These begin at the first component, but the task skips some.",
    "rows": "Rows of the eigenvector matrix were taken for its columns. Each eigenvector is a "
    "column: V[:, j].",
    "not-lifted": "These are eigenvectors of the Gram matrix, with a number for each photo. Lift "
    "each to pixels: Aᵀv, scaled to length 1.",
    "not-unit": "The eigenfaces are not of unit length. Divide each by its length.",
    "display-scaled": "These were stretched for display. Save them as they were before that.",
    "singular-values": "These are singular values. Square them, and divide by n − 1.",
    "variance-shares": "These are shares of the variance. Give the variances themselves, which "
    "scikit-learn calls explained_variance_.",
    "projected-uncentred": "The photos were projected whole. Subtract the mean from them first.",
    "test-weights": "These are the test photos' weights. Give those of the training photos.",
    "whitened": "Each weight is scaled to one spread, as whiten=True does. Leave that out.",
    "test-uncentred": "The mean was not subtracted from the test photos. Subtract it there too.",
    "test-own-mean": "The test photos' own mean was subtracted. Use the training photos' mean.",
    "refitted-on-test": "The test photos got a PCA of their own. Project them on the training "
    "photos' eigenfaces: transform, not fit_transform.",
    "farthest": "These are the people of the farthest photos. Take the least distance: argmin.",
    "other-distance": "These follow from another distance than the task's.",
    "other-classifier": "These follow from another classifier than the task's.",
    "off-by-one": "The labels are off by one. People count from 1: answer with y_train[nearest].",
    "row-numbers": "These are rows of X_train. Answer with y_train[nearest].",
    "test-labels": "These are the true people, and not what the classifier answers. Classify the "
    "weights of X_test.",
}
SCALE = "Your grey levels run from 0 to 1."
COLUMNS = "You keep in columns what the lab keeps in rows."


@dataclass(frozen=True)
class Finding:
    cause: str | None = None
    measured: str = ""  # what is wrong, as far as it was seen
    conventions: Sequence[str] = ()
    rests_on: str | None = None  # the wrong stage from which this follows rightly

    @property
    def ok(self) -> bool:
        return not (self.cause or self.measured)


class Space(NamedTuple):
    """A way from a photo to its weights."""

    prepare: Prepare
    directions: Floats  # (k, d)
    rests_on: str | None = None


@dataclass
class Earlier:
    """What the student's stages so far have shown of their code."""

    mean: Floats | None = None  # theirs, if it is wrong
    spaces: list[Space] = field(default_factory=list)  # the likeliest first
    spread: Spread | None = None  # along their eigenfaces
    eigenvalues: int = 0  # how many they gave


def as_rows(array: Array, length: int) -> Iterator[tuple[Floats, str]]:
    """Each way to read an array as vectors of this length, and the convention that it is."""
    if array.size and length in (array.size, array[0].size):
        yield array.reshape(-1, length), ""
    if array.size > length and array[..., 0].size == length:
        yield array.reshape(length, -1).T, COLUMNS


def miscount(count: int, lab: Reference) -> Finding | None:
    """Past the last eigenface that the photos have, more may be given or left out."""
    if lab.count is None or min(lab.count, len(lab.eigenvalues)) <= count <= lab.count:
        return None
    cause = "too-few" if count < lab.count else "too-many"
    return Finding(cause, f"You have {count:,}, and the task asks for {lab.count:,}.")


def shaped(shape: tuple[int, ...], wanted: str) -> Finding:
    return Finding(measured=f"Its shape is {' × '.join(f'{n:,}' for n in shape)}. {wanted}")


def printed(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
