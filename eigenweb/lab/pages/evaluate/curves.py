"""Accuracy as one number of the recipe varies, with a line for each value of a second choice."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import count_people, places
from eigenweb.core.evaluation import sweeps
from eigenweb.core.matching.matcher import DISTANCES
from eigenweb.core.methods import METHODS
from eigenweb.core.recipe import CHOICES, Recipe
from eigenweb.errors import BadInputError, UnfitGalleryError
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.models import fits
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.pages.evaluate.experiment import Evaluation, Experiment, evaluation_fields
from eigenweb.lab.params import Params
from eigenweb.progress import steps

VARIED = {
    "components": "Components",
    "photos": "Training photos a person",
    "size": "Width in pixels",
    "skip": "Components skipped",
    "directions": "Fisher directions",
    "vote": "K, photos that vote",
    "subspace": "K, components a person",
    "rbf": "G of the RBF kernel",
    "poly": "Degree of the kernel",
}
# What a second choice can be, with the values that it takes unless others are typed.
LINES: dict[str, Collection[object]] = {
    "method": METHODS,
    "distance": DISTANCES,
    "lighting": tuple(CHOICES["lighting"].options),
    "classifier": ("nearest", "vote:3", "mean", "svm"),
    "kernel": ("linear", "rbf:20", "poly:3"),
    "components": (5, 10, 20, 50, 100),
    "photos": (1, 2, 3, 5),
    "size": (8, 16, 32),
    "skip": (0, 1, 2, 3, 5, 10),
    "directions": (2, 5, 10, 20),
    "vote": (1, 3, 5, 7, 9),
    "subspace": (0, 1, 2, 3, 4),
    "rbf": (1, 5, 20, 50, 100),
    "poly": (1, 2, 3, 4, 5),
}
_DEFAULT = ("all", "usual")  # as the boxes' hints offer them
_WITHIN = {"vote": "classifier", "subspace": "classifier", "rbf": "kernel", "poly": "kernel"}


@dataclass(frozen=True)
class Point:
    at: int
    correct: int
    total: int


@dataclass(frozen=True)
class Line:
    value: str  # of the second choice
    points: list[Point]


@dataclass(frozen=True)
class Chosen:
    """The best point under cross-validation, and its one score on the test photos."""

    value: str
    at: int
    correct: int
    total: int


@dataclass(frozen=True)
class Curve(Evaluation):
    vary: str
    against: str | None
    points: list[Point]  # of the line that holds the best point
    best: Point
    best_line: str
    lines: list[Line]
    left_out: dict[str, str]  # values of the second choice that gave no line, and why
    chosen: Chosen | None


def varied_under(recipe: Recipe) -> dict[str, str]:
    names = {name: _WITHIN.get(name, name) for name in VARIED}
    return {
        n: VARIED[n] for n, choice in names.items() if choice not in CHOICES or recipe.takes(choice)
    }


def page(source: Source, params: Params) -> Curve:
    tested = Experiment.of(source, params)
    vary = params.choice("vary", *(VARIED if "vary" in params else varied_under(tested.recipe)))
    against = params.choice("against", *LINES) if "against" in params else None
    if against == vary:
        raise BadInputError(f"vary and against are both {vary}. Choose two different things.")
    experiment = replace(tested, validating=params.choice("choose", "test", "cv") == "cv")
    if experiment.validating and len(tested.folds(source)) > 1:
        raise BadInputError("Choosing by cross-validation needs a split with one run, like half.")
    params = Params({name: text for name, text in params.items() if text.lower() not in _DEFAULT})
    at, lines, left_out = params.counts("at", 0, settings.PHOTOS_PER_COLLECTION), [], {}
    most = _most(source, experiment, against) if against else None
    for value in _values(params, against) if against else [experiment.recipe.method]:
        try:
            theirs = source.for_method(value) if against == "method" else source
            own = _with(theirs, experiment, against, value) if against else experiment
            if against and vary not in varied_under(own.recipe):
                raise UnfitGalleryError(f"The {own.recipe.method} method has no {vary} to vary.")
            if most is not None and value.isdecimal() and int(value) > most:
                raise UnfitGalleryError(f"These training photos allow {most:,} at most.")
            lines.append(Line(value, _line(theirs, own, vary, tuple(at))))
        except UnfitGalleryError as error:
            left_out[value] = str(error)
    if not lines:
        raise UnfitGalleryError(next(iter(left_out.values())))
    top, best = max(
        ((line, point) for line in lines for point in line.points),
        key=lambda pair: pair[1].correct / pair[1].total,
    )
    chosen = None
    if experiment.validating:
        theirs = source.for_method(top.value) if against == "method" else source
        own = _with(theirs, tested, against, top.value) if against else tested
        chosen = Chosen(top.value, best.at, *_with(theirs, own, vary, str(best.at)).count(theirs))
    series = tuple(
        Series.of(
            f"{against} {line.value}" if against in VARIED else line.value,
            [point.at for point in line.points],
            [100 * point.correct / point.total for point in line.points],
        )
        for line in lines
    )
    label, mark = VARIED[vary], (best.at, f"best: {best.at}")
    title = f"Accuracy against {label[0].lower() + label[1:] if label[1].islower() else label}"
    y_label = "Cross-validated accuracy" if chosen else "Accuracy"
    charts = {"curve": Chart(title, label, y_label, series, percent=True, mark=mark)}
    if against in VARIED:
        charts["heat"] = Chart("Both numbers at once", label, y_label, series, "heat", percent=True)
    return Curve(
        **evaluation_fields(source, tested),
        vary=vary,
        against=against,
        points=top.points,
        best=best,
        best_line=top.value,
        lines=lines,
        left_out=left_out,
        chosen=chosen,
        charts=charts,
    )


def _values(params: Params, against: str) -> list[str]:
    values = re.findall(r"[^\s,;]+", params.get("values", "")) or list(map(str, LINES[against]))
    if len(values) > settings.CURVE_LINES:
        raise BadInputError(
            f"values lists {len(values)}, but takes {settings.CURVE_LINES} at most."
        )
    return list(dict.fromkeys(values))


def _with(source: Source, experiment: Experiment, name: str, value: str) -> Experiment:
    """The experiment with one choice changed."""
    recipe, asked = experiment.recipe, Params({name: value})
    if name == "photos":
        return replace(experiment, photos_each=asked.count(name, 1, 1, 10**6))
    if name == "method":
        return replace(experiment, recipe=fits.with_method(source, recipe, value))
    if name == "size":
        (width, height), least = recipe.size or source.snapshot.size, settings.SMALLEST_FACE_SIDE
        to = asked.count(name, width, least, settings.FACE_SIDE)
        if to > width:
            raise BadInputError(f"A width is {to}, but the faces are only {width} wide.")
        value = f"{to}x{max(least, round(to * height / width))}"
    change = {_WITHIN[name]: f"{name}:{value}"} if name in _WITHIN else {name: value}
    return replace(experiment, recipe=fits.recipe_of(source, Params(recipe.typed() | change)))


@derived("Testing each value of {1}")
def _line(source: Source, experiment: Experiment, vary: str, at: tuple[int, ...]) -> list[Point]:
    """A point where the method cannot run is left out, unless it can run at none."""
    if vary == "components":
        counts, right = sweeps.correct_by_components(
            experiment.inputs(source), experiment.recipe, at
        )
        total = experiment.count(source)[1]
        return [Point(int(k), int(n), total) for k, n in zip(counts, right, strict=True)]
    values, points = _usable(source, experiment, vary, at), list[Point]()
    for value in steps(values):
        try:
            points.append(Point(value, *_with(source, experiment, vary, str(value)).count(source)))
        except UnfitGalleryError:
            if not points and value == values[-1]:
                raise
    return points


def _usable(source: Source, experiment: Experiment, vary: str, at: tuple[int, ...]) -> list[int]:
    most = _most(source, experiment, vary)
    usual: Iterable[object] = LINES[vary]
    if vary == "size":
        width = (experiment.recipe.size or source.snapshot.size).width
        usual = (max(settings.SMALLEST_FACE_SIDE, width // part) for part in (23, 12, 8, 4, 2, 1))
    elif most and vary in ("photos", "directions"):
        usual = np.geomspace(1, most, 10).round().astype(int) if most > 10 else range(1, most + 1)
    values = {int(str(each)) for each in at or usual}
    return sorted(values if most is None else {min(each, most) for each in values})


def _most(source: Source, experiment: Experiment, name: str) -> int | None:
    """The largest value that the training photos allow, where there is one."""
    labels, folds = experiment.dataset(source).labels, experiment.folds(source)
    photos = max(len(rows) for rows, _ in folds)
    each = max(int(places(labels[rows]).max()) for rows, _ in folds) + 1
    return {
        "components": fits.available(source, experiment.recipe, photos) - experiment.recipe.skip,
        "photos": each,
        "directions": max(count_people(labels[folds[0][0]]) - 1, 1),
        "vote": photos,
        "subspace": each - 1,
    }.get(name)
