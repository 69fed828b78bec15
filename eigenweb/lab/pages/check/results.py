"""A student's results, stage by stage. Only arrays are read: none of their code is run.

Each stage is judged by the property that defines it, and from the student's own earlier stages.
So any solver passes, and one mistake is reported once.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Array, Floats
from eigenweb.errors import BadInputError
from eigenweb.intake.matrices import named
from eigenweb.intake.matrices.named import Unread
from eigenweb.intake.members import Member
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.check import eigenfaces, eigenvalues, handout, mean, predictions, weights
from eigenweb.lab.pages.check.findings import CAUSES, Earlier, Finding, as_rows, miscount, shaped
from eigenweb.lab.pages.check.reference import Reference
from eigenweb.lab.pages.check.task import Task
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Result

STAGES: dict[str, Callable[[Floats, Reference, Earlier], Finding]] = {
    "mean": mean.judge,
    "eigenfaces": eigenfaces.judge,
    "eigenvalues": eigenvalues.judge,
    "weights": weights.judge,
    "predictions": predictions.judge,
}
_PICTURED = 5
_LARGEST = 1e15  # Its square still fits float32.


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    cause: str | None  # one of `CAUSES`
    hint: str
    rests_on: str | None  # the wrong stage from which this one follows rightly
    conventions: list[str]  # where it differs from the lab's and is still right
    # To show: pictures (j, h, w), or a list of numbers.
    theirs: Array = field(metadata=NOT_IN_JSON)
    ours: Array = field(metadata=NOT_IN_JSON)


@dataclass(frozen=True)
class Checks(Result):
    task: Task
    checks: list[Check]
    missing: list[str]

    @property
    def passed(self) -> set[str]:
        """The stages that are right, and rest on no wrong one."""
        return {each.name for each in self.checks if each.ok and not each.rests_on}


def page(source: Source, params: Params, file: Member) -> Checks:
    # The file is unpacked only inside this, so that few are in memory at once.
    with source.working("Checking your results"):
        data = handout.page(source, params)
        lab, earlier, checks = Reference(source, data), Earlier(), list[Check]()
        arrays = _read(file, lab)
        for name in (each for each in STAGES if each in arrays):
            numbers = _numbers(name, arrays[name], lab)
            theirs = np.empty(0) if isinstance(numbers, Finding) else numbers
            found = numbers if isinstance(numbers, Finding) else STAGES[name](theirs, lab, earlier)
            for first in (each for each in checks if each.cause and each.cause == found.cause):
                found = Finding(measured=f"The mistake in your {first.name} is here too.")
            found = replace(found, conventions=[*found.conventions, *_precision(arrays[name])])
            checks.append(_check(name, found, *_shown(name, theirs, lab, earlier)))
    missing = [name for name in STAGES if name not in arrays]
    return Checks(recipe=data.recipe, task=data.task, checks=checks, missing=missing)


def _read(file: Member, lab: Reference) -> named.Named:
    """The most that a stage can need is a face, or a weight of each photo, for each component."""
    photos, pixels = max(lab.data.training, lab.data.test), lab.mean.size
    most = max(photos, pixels) * min(photos, settings.COMPONENTS)
    if arrays := named.read(file, STAGES, most):
        return arrays
    raise BadInputError(
        f"{file.name} holds none of {', '.join(STAGES)}. Save them under those names, in a .npz or "
        ".mat file: np.savez('results.npz', mean=mean), or save('-v7', 'results.mat', 'mean')."
    )


def _numbers(name: str, array: Array | Unread, lab: Reference) -> Floats | Finding:
    """The array as real numbers, or why it has none."""
    if isinstance(array, Unread):
        is_of_faces = name == "eigenfaces" and lab.mean.size in array.shape
        too_many = is_of_faces and miscount(int(np.prod(array.shape)) // lab.mean.size, lab)
        return too_many or shaped(array.shape, "That is more than this stage can have.")
    array = np.atleast_1d(array.squeeze())
    if name == "predictions" and array.dtype.kind == "U":
        people = {person: n for n, person in enumerate(lab.data.text["people"], start=1)}
        array = np.array([people.get(each.strip(), -1) for each in array.ravel()])
    if array.dtype.kind not in "iufc" or not array.size:
        return Finding(measured="This holds no numbers.")
    if not (largest := np.abs(array).max()) < _LARGEST:
        return Finding(measured="This holds NaN or infinity. Look for a division by 0.")
    if array.dtype.kind == "c" and np.abs(array.imag).max() > 1e-6 * largest:
        return Finding(measured="These are complex, but a symmetric matrix has real eigenpairs.")
    return np.asarray(array.real, float)


def _precision(array: Array | Unread) -> list[str]:
    dtype = np.dtype(float) if isinstance(array, Unread) else array.dtype
    said = {
        "You used float32.": dtype == np.float32,
        "Yours are complex, as eig gives them, with no imaginary part.": dtype.kind == "c",
    }
    return [words for words, is_so in said.items() if is_so]


def _check(name: str, found: Finding, theirs: Array, ours: Array) -> Check:
    hint = f"{CAUSES.get(found.cause or '', '')} {found.measured}".strip()
    if found.rests_on:
        hint = f"This follows from your {found.rests_on}, so mend that stage first."
    conventions = list(filter(None, found.conventions)) if found.ok else []
    return Check(name, found.ok, found.cause, hint, found.rests_on, conventions, theirs, ours)


def _shown(name: str, theirs: Floats, lab: Reference, earlier: Earlier) -> tuple[Array, Array]:
    data = lab.data
    if name == "eigenvalues":
        values = np.diag(theirs) if theirs.ndim == 2 else theirs.ravel()
        return values[:_PICTURED], lab.eigenvalues[:_PICTURED]
    if name == "predictions":
        if theirs.shape != data.y_test.shape or not data.test:
            return np.empty(0), np.empty(0)
        named = predictions.rank(lab, predictions.lab_space(lab, earlier)).people + 1
        return np.sum([theirs == data.y_test], axis=1), np.sum([named == data.y_test], axis=1)
    length, array = (data.training, theirs.T) if name == "weights" else (lab.mean.size, theirs)
    rows = next(as_rows(array, length), (np.empty((0, length)), ""))[0][:_PICTURED].copy()
    if name == "weights":
        return rows[:, 0], lab.basis.weights[0, data.task.skip :][:_PICTURED]
    if name == "mean":
        rows, ours = rows * (255 if rows.max(initial=0) <= 1 else 1), lab.mean[None]
    else:
        ours = lab.eigenfaces[:_PICTURED]
    return rows.reshape(-1, *data.shape), ours.reshape(-1, *data.shape)
