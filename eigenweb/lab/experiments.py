"""Experiments that vary one thing over the same split."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from eigenweb import settings
from eigenweb.core import evaluation, splits
from eigenweb.core.arrays import spread_out
from eigenweb.core.recipe import METHODS, Size
from eigenweb.errors import BadInputError, UnfitGalleryError
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.bench import Bench, Progress
from eigenweb.lab.evaluating import Tried, tried
from eigenweb.lab.params import Params
from eigenweb.lab.roster import Faces
from eigenweb.lab.trials import Trial

VARIED = {
    "components": "Components",
    "photos": "Training photos a person",
    "size": "Width in pixels",
}


@dataclass(frozen=True)
class Point:
    at: int
    correct: int
    total: int


@dataclass(frozen=True)
class Curve(Tried):
    vary: str
    points: list[Point]
    best: Point


@dataclass(frozen=True)
class Row:
    method: str
    distance: str  # the method's own
    correct: dict[str, int]  # by distance
    undisturbed: int | None
    need: str | None  # why the method could not run


@dataclass(frozen=True)
class Comparison(Tried):
    total: int
    methods: list[Row]
    examples: list[Faces]  # of the disturbed test photos


def curve(bench: Bench, params: Params) -> Curve:
    trial, vary = Trial.of(bench, params), params.choice("vary", *VARIED)
    if vary == "components":
        points = _by_components(trial, params.counts("at", 1, settings.COMPONENTS))
    elif vary == "photos":
        points = _by_photos(trial, params.counts("at", 1, settings.PHOTOS_PER_COLLECTION))
    else:
        widths = params.counts("at", settings.SMALLEST_FACE_SIDE, settings.FACE_SIDE)
        points = _by_size(trial, widths)
    accuracy = [100 * point.correct / point.total for point in points]
    series = (Series.of(trial.recipe.method, [point.at for point in points], accuracy),)
    title = f"Accuracy against {VARIED[vary].lower()}"
    best = points[int(np.argmax(accuracy))]
    return Curve(
        **tried(trial, trial.outcome()),
        vary=vary,
        points=points,
        best=best,
        charts={
            "curve": Chart(
                title,
                VARIED[vary],
                "Accuracy",
                series,
                percent=True,
                mark=(best.at, f"best: {best.at}"),
            )
        },
    )


def compare(bench: Bench, params: Params) -> Comparison:
    trial, rows = Trial.of(bench, params), []
    plan, total = trial.plan, trial.count("Testing")[1]
    for method in METHODS:
        # Each method takes its own defaults, but for the one in the recipe.
        own = trial.recipe if method == trial.recipe.method else trial.recipe.with_method(method)
        correct, undisturbed, need = {}, None, None
        try:
            correct = _by_distance(replace(trial, recipe=own))
            if plan.disturb:
                clean = replace(trial, recipe=own, plan=replace(plan, disturb=None))
                undisturbed = clean.count(f"Testing {method}, undisturbed")[0]
        except UnfitGalleryError as error:
            need = str(error)
        rows.append(Row(method, own.distance, correct, undisturbed, need))
    ran = [row for row in rows if row.distance in row.correct]
    bars = {plan.disturb or "Accuracy": [row.correct[row.distance] for row in ran]}
    examples = []
    if plan.disturb:
        bars = {"as taken": [row.undisturbed or 0 for row in ran]} | bars
        tested = trial.folds[0][1]
        examples = list(trial.queries()[tested[spread_out(len(tested), 6)]])
    series = tuple(
        Series.of(label, [row.method for row in ran], [100 * n / total for n in counts])
        for label, counts in bars.items()
    )
    return Comparison(
        **tried(trial, trial.outcome()),
        total=total,
        methods=rows,
        examples=examples,
        charts={
            "methods": Chart("Methods compared", "Method", "Accuracy", series, "bars", percent=True)
        },
    )


def _by_distance(trial: Trial) -> dict[str, int]:
    test_faces = trial.test_faces()

    def run(progress: Progress) -> dict[str, int]:
        faces, labels = trial.dataset.faces, trial.dataset.labels
        return evaluation.correct_by_distance(
            faces, labels, trial.folds, trial.recipe, progress, test_faces=test_faces
        )

    title = f"Testing {trial.recipe.method}"
    return trial.bench.derive(("by distance", trial.key), title, run, save=True)


def _by_components(trial: Trial, counts: list[int]) -> list[Point]:
    dataset, total, test_faces = trial.dataset, trial.count("Testing")[1], trial.test_faces()

    def run(progress: Progress) -> list[Point]:
        at, correct = evaluation.correct_by_components(
            dataset.faces,
            dataset.labels,
            trial.folds,
            trial.recipe,
            counts or None,
            progress,
            test_faces=test_faces,
        )
        return [Point(int(k), int(right), total) for k, right in zip(at, correct, strict=True)]

    key = "by components", trial.key, tuple(counts)
    return trial.bench.derive(key, "Testing each number of components", run)


def _by_photos(trial: Trial, counts: list[int]) -> list[Point]:
    """The test photos stay the same; each person keeps only their first few training photos."""
    labels = trial.dataset.labels
    places = [splits.places(labels[rows], np.arange(len(rows))) for rows, _ in trial.folds]
    most = max(int(place.max()) for place in places) + 1
    usual = np.geomspace(1, most, 10).round().astype(int) if most > 10 else range(1, most + 1)

    def thinned(count: int) -> Trial:
        pairs = zip(trial.folds, places, strict=True)
        folds = [(rows[place < count], test) for (rows, test), place in pairs]
        return replace(trial, folds=folds, photos_each=count)

    values = sorted({min(int(each), most) for each in counts or usual})
    return _points(values, thinned, "photos a person")


def _by_size(trial: Trial, widths: list[int]) -> list[Point]:
    width, height = trial.recipe.size or trial.bench.roster.size
    least = settings.SMALLEST_FACE_SIDE
    if widths and widths[-1] > width:
        raise BadInputError(f"A width in at is {widths[-1]}, but the faces are only {width} wide.")

    def resized(to: int) -> Trial:
        size = Size(to, max(least, round(to * height / width)))
        return trial.with_recipe(replace(trial.recipe, size=size))

    usual = sorted({max(least, width // part) for part in (23, 12, 8, 4, 2, 1)})
    return _points(widths or usual, resized, "pixels wide")


def _points(values: list[int], trial_at: Callable[[int], Trial], unit: str) -> list[Point]:
    """A point where the method cannot run is left out, unless it can run at none."""
    points = []
    for at in values:
        try:
            points.append(Point(at, *trial_at(at).count(f"Testing with {at} {unit}")))
        except UnfitGalleryError:
            if not points and at == values[-1]:
                raise
    return points
