"""A student's array beside that of one run. A convention is no mistake, and is named."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from eigenweb.core.arrays import Array, Floats, unit_length
from eigenweb.lab.pages.check.mistakes import Run

SIGNS = "Some signs are the opposite of the lab's. An eigenvector may point either way."
MIXED = "Some eigenvalues are nearly equal, so their eigenvectors may swap or mix."
SCALE = "Your grey levels run from 0 to 1."
COLUMNS = "You keep in columns what the lab keeps in rows."
_NEAR, _AGREED = 0.05, 0.98  # eigenvalues this near may mix; this much of a vector must agree


@dataclass(frozen=True)
class Agreement:
    conventions: list[str] = field(default_factory=list)
    has_right_length: bool = True


def mean(theirs: Floats, run: Run) -> Agreement | None:
    for scale in (1, 255) if theirs.size == run.mean.size else ():
        if np.abs(theirs.ravel() * scale - run.mean).max() < 0.05:
            return Agreement([SCALE] * (scale > 1))
    return None


def eigenvalues(theirs: Floats, run: Run) -> Agreement | None:
    n, k = len(run.training), min(theirs.size, len(run.eigenvalues))
    values, ours = theirs.ravel()[:k], run.eigenvalues[:k] * (n - 1)
    divisors = {1: "You did not divide by n − 1.", n: "You divided by n, and the lab by n − 1."}
    best = min(
        (
            np.abs((values * divisor * scale - ours) / (ours + 1e-4 * ours[0])).tolist(),
            divisor,
            scale,
        )
        for divisor in (n - 1, n, 1)
        for scale in (1, 255**2)
    )
    # Libraries estimate the later eigenvalues less exactly than the first.
    if best[0][0] > 1e-3 or max(best[0]) > _NEAR:
        return None
    return Agreement([divisors.get(best[1], ""), SCALE * (best[2] > 1)])


def eigenfaces(theirs: Floats, run: Run) -> Agreement | None:
    for rows, said in as_rows(theirs, run.mean.size):
        if found := _directions(rows, unit_length(run.eigenfaces), run.eigenvalues):
            lengths = np.linalg.norm(rows[: len(run.eigenvalues)], axis=1)
            return Agreement([said, *found.conventions], np.allclose(lengths, 1, atol=1e-3))
    return None


def weights(theirs: Floats, run: Run) -> Agreement | None:
    for faces, whose in [(run.training, ""), (run.test, "These are the test photos' weights.")]:
        for rows, said in as_rows(theirs.T, len(faces)):
            ours = run.eigenfaces @ faces.T  # (k, n)
            k = min(len(rows), len(ours))
            # Each of their weights must be a blend of the lab's on nearly equal eigenvalues.
            blends = np.zeros((k, len(ours)))
            for j, near in enumerate(_near(run.eigenvalues)[:k]):
                blends[j, near] = np.linalg.lstsq(ours[near].T, rows[j])[0]
            left = np.linalg.norm(rows[:k] - blends @ ours, axis=1) ** 2
            found = _directions(blends, np.eye(len(ours)), run.eigenvalues)
            if found and (left <= (1 - _AGREED) * np.vecdot(rows[:k], rows[:k])).all():
                lengths = np.linalg.norm(blends, axis=1)
                scale = 255 if lengths[0] < 0.1 else 1
                notes = [whose, said, SCALE * (scale > 1), *found.conventions]
                return Agreement(notes, np.allclose(lengths * scale, 1, atol=0.03))
    return None


def as_rows(array: Array, length: int) -> Iterator[tuple[Floats, str]]:
    """Each way to read an array as vectors of this length."""
    if length and array.size and array.size % length == 0:
        if array.ndim == 1 or array[0].size == length:
            yield array.reshape(-1, length), ""
        if array.ndim > 1 and array[..., 0].size == length:
            yield array.reshape(length, -1).T, COLUMNS


def _directions(rows: Floats, ours: Floats, values: Floats) -> Agreement | None:
    """Whether the rows point along the unit vectors `ours`. Those past the lab's last are free."""
    rows = unit_length(rows[: len(ours)])
    cosines = rows @ ours.T  # (j, k)
    agreed = np.sum(cosines**2, axis=1, where=_near(values)[: len(rows)])
    if agreed.min() < _AGREED or np.abs(rows @ rows.T - np.eye(len(rows))).max() > 0.1:
        return None
    own = np.diag(cosines)
    return Agreement([SIGNS * bool((own < 0).any()), MIXED * bool((own**2 < _AGREED).any())])


def _near(values: Floats) -> Array:
    """Which eigenvectors may mix. Libraries estimate the later ones less exactly."""
    reach = np.minimum(_NEAR + 0.01 * np.arange(len(values)), 0.4) * values
    return np.asarray(np.abs(values[:, None] - values) <= reach[:, None])
