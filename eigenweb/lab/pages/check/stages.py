"""A student's array beside that of one run. A convention is no mistake, and is named."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from eigenweb.core.arrays import Array, Floats, unit_length
from eigenweb.lab.pages.check.mistakes import Run

SIGNS = "Some signs are the opposite of the lab's. An eigenvector may point either way."
MIXED = "Some eigenvalues are nearly equal, so their eigenvectors may swap or mix."
ESTIMATED = "Your last components are estimates, as a randomised solver gives them."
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
    if best[0][0] > 1e-3 or (best[0] > _slack(k)).any():
        return None
    return Agreement([divisors.get(best[1], ""), SCALE * (best[2] > 1)])


def eigenfaces(theirs: Floats, run: Run) -> Agreement | None:
    for rows, said in as_rows(theirs, run.mean.size):
        units = unit_length(rows := rows[: len(run.eigenvalues)])  # those past the lab's are free
        variances = np.sum((units @ run.training.T) ** 2, axis=1) / (len(run.training) - 1)
        found = _directions(
            units @ unit_length(run.eigenfaces).T,
            variances / run.eigenvalues[: len(rows)],
            run.eigenvalues,
        )
        if found and _at_right_angles(rows):
            is_unit = np.allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-3)
            return Agreement([said, *found.conventions], is_unit)
    return None


def weights(theirs: Floats, run: Run) -> Agreement | None:
    for faces, whose in [(run.training, ""), (run.test, "These are the test photos' weights.")]:
        for rows, said in as_rows(theirs.T, len(faces)):
            ours = run.eigenfaces @ faces.T  # (k, n)
            rows = rows[: len(ours)]
            # Each of their weights should be a blend of the lab's on nearly equal eigenvalues.
            blends = np.zeros((len(rows), len(ours)))
            for j, near in enumerate(_near(run.eigenvalues)[: len(rows)]):
                blends[j, near] = np.linalg.lstsq(ours[near].T, rows[j])[0]
            squares, lengths = np.vecdot(rows, rows), np.linalg.norm(blends, axis=1)
            is_blend = np.linalg.norm(rows - blends @ ours, axis=1) ** 2 < (1 - _AGREED) * squares
            scale = 255 if 0.002 < lengths[0] < 0.008 else 1
            ratios = squares * scale**2 / np.maximum(np.vecdot(ours, ours)[: len(rows)], 1e-9)
            units = unit_length(blends) * is_blend[:, None]
            found = _directions(units, ratios, run.eigenvalues)
            if found and _at_right_angles(units[is_blend]):
                notes = [whose, said, SCALE * (scale > 1), *found.conventions]
                return Agreement(notes, np.allclose(lengths[is_blend] * scale, 1, atol=0.03))
    return None


def as_rows(array: Array, length: int) -> Iterator[tuple[Floats, str]]:
    """Each way to read an array as vectors of this length."""
    if length and array.size and array.size % length == 0:
        if array.ndim == 1 or array[0].size == length:
            yield array.reshape(-1, length), ""
        if array.ndim > 1 and array[..., 0].size == length:
            yield array.reshape(length, -1).T, COLUMNS


def _directions(cosines: Floats, ratios: Floats, values: Floats) -> Agreement | None:
    """From their directions' cosines (j, k) with the lab's, and their variance over the lab's."""
    count = len(cosines)
    is_exact = np.sum(cosines**2, axis=1, where=_near(values)[:count]) >= _AGREED
    is_as_good = (np.abs(ratios - 1) <= _slack(count)) & (np.arange(count) >= max(5, count // 2))
    if not (is_exact | is_as_good).all():
        return None
    own = np.diag(cosines)[is_exact]
    said = {SIGNS: (own < 0).any(), MIXED: (own**2 < _AGREED).any(), ESTIMATED: not is_exact.all()}
    return Agreement([words for words, is_so in said.items() if is_so])


def _near(values: Floats) -> Array:
    return np.asarray(np.abs(values[:, None] - values) <= _NEAR * values[:, None])


def _slack(count: int) -> Floats:
    """How far each variance may be off. Randomised solvers estimate the last ones least well."""
    return np.asarray(_NEAR + 0.06 * np.linspace(0, 1, count) ** 2)


def _at_right_angles(rows: Floats) -> bool:
    units = unit_length(rows)
    return bool(np.abs(units @ units.T - np.eye(len(rows))).max() < 0.1)
