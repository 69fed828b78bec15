"""A student's results, stage by stage. Only arrays are read: none of their code is run."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Array, Floats, Ints, unit_length
from eigenweb.core.fast.pca import fit
from eigenweb.core.matcher import Matcher
from eigenweb.core.model import train
from eigenweb.core.recipe import Recipe
from eigenweb.errors import BadInputError, UnfitGalleryError
from eigenweb.intake.matrices import files
from eigenweb.intake.members import Member, tidy_name
from eigenweb.lab.models import fits
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.check import handout, mistakes, stages
from eigenweb.lab.pages.check.handout import Handout
from eigenweb.lab.pages.check.mistakes import Run
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Result

STAGES = ("mean", "eigenfaces", "eigenvalues", "weights", "predictions")
_PICTURED, _MOST_COMPARED = 5, 300
_UNKNOWN = (
    "This differs from the lab's, and no usual mistake explains it. Mend the earlier stages first, "
    "and check that you used the data from this page."
)


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    hint: str  # the likely cause, if it failed
    conventions: list[str]  # where it differs from the lab's and is still right
    # To show: pictures (j, h, w), or a list of numbers.
    theirs: Array = field(metadata=NOT_IN_JSON)
    ours: Array = field(metadata=NOT_IN_JSON)


@dataclass(frozen=True)
class Checks(Result):
    checks: list[Check]
    missing: list[str]


def read(path: Path, name: str) -> dict[str, Array]:
    """The stages in a .npz or .mat file."""
    name = tidy_name(name)
    member = Member(name, path.stat().st_size, lambda: path.open("rb"))
    is_known = name.lower().endswith((".npz", ".mat"))
    variables = files.load(member, settings.RESULTS_BYTES) if is_known else []
    found = {each.key.lower(): each.array for each in variables if each.key.lower() in STAGES}
    if not found:
        raise BadInputError(
            f"{name} holds none of {', '.join(STAGES)}. Save them under those names, in a .npz or "
            ".mat file: np.savez('results.npz', mean=mean)."
        )
    return found


def page(source: Source, params: Params, arrays: dict[str, Array]) -> Checks:
    data = handout.page(source, params)
    arrays = {name: np.atleast_1d(array.squeeze()) for name, array in arrays.items()}
    lengths = {"eigenfaces": data.X_train.shape[1], "weights": data.training}
    counts = [arrays[name].size // size for name, size in lengths.items() if name in arrays]
    counts += [len(arrays["eigenvalues"])] if "eigenvalues" in arrays else []
    with source.working("Checking your results"):
        checker = _Checker(source, data, [k for k in counts if k])
        checks = [checker.check(name, arrays[name]) for name in STAGES if name in arrays]
    missing = [name for name in STAGES if name not in arrays]
    return Checks(recipe=data.recipe, checks=checks, missing=missing)


class _Checker:
    def __init__(self, source: Source, data: Handout, counts: list[int]) -> None:
        self.data, self.faces = data, data.X_train.reshape(-1, *data.shape)
        # A few more than theirs, because their last may mix with the next.
        most = min(max([50, *counts]) + 20, _MOST_COMPARED)
        self.basis = (
            fits.basis(source, data.recipe, most)
            if data.is_whole_gallery
            else fit(self.faces, most)
        ).first(most)
        if not len(self.basis.eigenvalues):
            raise UnfitGalleryError("These photos have no eigenfaces. Add some that differ.")
        mean = self.basis.mean.ravel()
        centred = (np.subtract(X, mean, dtype=np.float32) for X in (data.X_train, data.X_test))
        components = self.basis.components.reshape(-1, mean.size)
        self.right = Run(mean, components, self.basis.eigenvalues, *centred)
        # The download holds pixels, so under a method with features the task is plain eigenfaces.
        recipe = replace(Recipe() if data.recipe.row.features else data.recipe, lighting="none")
        plain = recipe if recipe.is_plain_pca else Recipe()
        theirs = [replace(plain, components=k) for k in counts if k <= most]
        self.passed: set[str] = set()
        self.earlier = ""  # a cause found in an earlier stage, which spoils the later ones
        self.recipes = list(dict.fromkeys([*theirs, plain, recipe]))

    @functools.cached_property
    def mistaken(self) -> list[tuple[str, Run]]:
        return list(mistakes.runs(self.right, self.data.X_train, self.data.X_test, self.data.shape))

    def check(self, name: str, array: Array) -> Check:
        if name == "predictions":
            return self._predictions(array)
        if array.dtype.kind not in "iufc" or not array.size or not np.isfinite(array).all():
            hint = "This is empty, or holds NaN or text. Look for a division by an eigenvalue of 0."
            return Check(name, False, hint, [], np.empty(0), np.empty(0))
        theirs = array.real.astype(float)
        if name == "eigenvalues" and theirs.ndim == 2:
            theirs = np.diag(theirs)  # as MATLAB's eig gives them
        compare: Callable[[Floats, Run], stages.Agreement | None] = getattr(stages, name)
        agreement, shown = compare(theirs, self.right), self._shown(name, theirs)
        if agreement and agreement.has_right_length:
            self.passed.add(name)
            precision = "You used float32." * (array.dtype == np.float32)
            return Check(
                name, True, "", list(filter(None, [*agreement.conventions, precision])), *shown
            )
        is_whitened = name == "weights" and "eigenfaces" in self.passed
        hint = (
            (mistakes.WHITENED if is_whitened else mistakes.NOT_UNIT)
            if agreement
            else self._plain_fault(name, theirs)
        )
        hint = hint or next((said for said, run in self.mistaken if compare(theirs, run)), "")
        hint = hint or self._likely_fault(name, theirs)
        self.earlier = self.earlier or hint * (name in ("eigenfaces", "weights"))
        return Check(name, False, hint or _UNKNOWN, [], *shown)

    def _plain_fault(self, name: str, theirs: Floats) -> str:
        """What the array's shape or order gives away."""
        (n, d), m = self.data.X_train.shape, self.data.test
        if name == "mean" and theirs.size != d:
            return (
                mistakes.WRONG_AXIS
                if theirs.size in (1, n)
                else f"The mean must have {d:,} values."
            )
        if name == "eigenfaces" and not list(stages.as_rows(theirs, d)):
            return (
                mistakes.NOT_LIFTED
                if n in theirs.shape
                else f"An eigenface must have {d:,} values."
            )
        if name == "weights" and not {n, m} & set(theirs.shape):
            return f"The weights must have a row for each of the {n:,} training photos."
        spread = theirs.ravel()
        if name == "eigenfaces":
            rows = unit_length(next(stages.as_rows(theirs, d))[0][:_MOST_COMPARED])
            spread = np.var(rows @ self.right.training.T, axis=1)
        elif name == "weights" and theirs.ndim == 2:
            spread = theirs.var(axis=int(theirs.shape[0] not in (n, m)))
        rises = name != "mean" and len(spread) > 2 and np.mean(np.diff(spread) > 0) > 0.9
        return mistakes.ASCENDING if rises else ""

    def _likely_fault(self, name: str, theirs: Floats) -> str:
        if name == "eigenvalues" and stages.eigenvalues(theirs**2, self.right):
            return "These are singular values. Square them, and divide by n − 1."
        if name == "eigenfaces":
            # Rows of an eigenvector matrix depend on its signs, so they cannot always be repeated.
            rows = next(stages.as_rows(theirs, self.right.mean.size))[0][:_MOST_COMPARED]
            rows = unit_length(rows)
            spread = np.var(rows @ self.right.training.T, axis=1)
            is_blend = (
                spread.min() > 0.1 * self.right.eigenvalues[-1]
                and spread[0] < 0.9 * self.right.eigenvalues[0]
            )
            if len(rows) > 4 and is_blend and np.mean(np.diff(spread) > 0) > 0.3:
                return mistakes.ROWS
        return ""

    def _shown(self, name: str, theirs: Floats) -> tuple[Array, Array]:
        shape, d = self.data.shape, self.right.mean.size
        if name == "eigenvalues":
            return theirs.ravel()[:_PICTURED], self.right.eigenvalues[:_PICTURED]
        if name == "weights":
            first = next(stages.as_rows(theirs.T, self.data.training), (np.empty((0, 1)), ""))[0]
            return first[:_PICTURED, 0], self.basis.weights[0, :_PICTURED]
        rows = next(
            stages.as_rows(theirs.ravel() if name == "mean" else theirs, d), (np.empty(0), "")
        )[0]
        pictures = rows[:_PICTURED].reshape(-1, *shape)
        if name == "mean":
            return pictures * (255 if theirs.max() <= 1 else 1), self.basis.mean[None]
        return pictures, self.basis.components[:_PICTURED]

    def _predictions(self, array: Array) -> Check:
        data = self.data
        if array.dtype.kind == "U":
            numbers = {name: n for n, name in enumerate(data.text["people"], start=1)}
            array = np.array([numbers.get(each.strip(), 0) for each in array.ravel()])
        if array.shape != data.y_test.shape or array.dtype.kind not in "iuf" or not array.size:
            hint = f"The predictions must be one person for each of the {data.test:,} test photos."
            return Check("predictions", False, hint, [], np.empty(0), np.empty(0))
        answers = []
        for recipe in self.recipes:
            model = train(self.faces, data.y_train - 1, recipe)
            ranking = model.rank(data.X_test.reshape(-1, *data.shape))
            answers.append((np.sum(ranking.people + 1 != array), recipe, ranking))
        differing, recipe, ranking = min(answers, key=lambda each: each[0])
        ours, allowed = ranking.people + 1, len(array) // 200
        shown = np.array([np.sum(array == data.y_test)]), np.array([np.sum(ours == data.y_test)])
        if differing <= allowed:
            said = [f"{differing} differ from the lab's, as near ties may."] * bool(differing)
            return Check("predictions", True, "", said, *shown)
        nearest = ranking.distances.argmin(axis=1)
        misread = [
            *((mistakes.OFF_BY_ONE, ours + step) for step in (1, -1)),
            *((mistakes.OFF_BY_ONE, np.roll(data.y_train, step)[nearest]) for step in (1, -1)),
            *(
                ("These are rows of X_train. Answer with y_train[nearest].", nearest + s)
                for s in (0, 1)
            ),
        ]
        gaps = (
            (np.sum(each != array), hint)
            for hint, each in itertools.chain(misread, self._mistaken_predictions(recipe))
        )
        gap, hint = min(gaps, key=lambda each: each[0])
        if gap > differing / 3:
            mend = self.earlier or "Use the same number of components, distance and classifier."
            hint = f"{differing:,} of {len(array):,} differ from the lab's. {mend}"
        return Check("predictions", False, hint, [], *shown)

    def _mistaken_predictions(self, recipe: Recipe) -> Iterator[tuple[str, Ints]]:
        count = recipe.components if isinstance(recipe.components, int) else None
        for hint, run in self.mistaken:
            points, queries = (X @ run.eigenfaces[:count].T for X in (run.training, run.test))
            yield hint, Matcher(points, self.data.y_train - 1, recipe).rank(queries).people + 1
