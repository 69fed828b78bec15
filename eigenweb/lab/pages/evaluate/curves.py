"""Accuracy as one choice varies, on the same split."""

from dataclasses import dataclass, replace

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import places
from eigenweb.core.evaluation import sweeps
from eigenweb.core.recipe import Size
from eigenweb.errors import BadInputError, UnfitGalleryError
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.pages.evaluate.experiment import Evaluation, Experiment, evaluation_fields
from eigenweb.lab.params import Params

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
class Curve(Evaluation):
    vary: str
    points: list[Point]
    best: Point


def page(source: Source, params: Params) -> Curve:
    experiment, vary = Experiment.of(source, params), params.get("vary", "")
    vary = params.choice("vary", *VARIED) if vary or experiment.recipe.row.has_pca else "photos"
    if vary == "components":
        points = _by_components(
            source, experiment, tuple(params.counts("at", 1, settings.COMPONENTS))
        )
    elif vary == "photos":
        points = _by_photos(
            source, experiment, params.counts("at", 1, settings.PHOTOS_PER_COLLECTION)
        )
    else:
        widths = params.counts("at", settings.SMALLEST_FACE_SIDE, settings.FACE_SIDE)
        points = _by_size(source, experiment, widths)
    accuracy = [100 * point.correct / point.total for point in points]
    series = (Series.of(experiment.recipe.method, [point.at for point in points], accuracy),)
    title = f"Accuracy against {VARIED[vary].lower()}"
    best = points[int(np.argmax(accuracy))]
    return Curve(
        **evaluation_fields(source, experiment),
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


@derived("Testing each number of components")
def _by_components(source: Source, experiment: Experiment, counts: tuple[int, ...]) -> list[Point]:
    at, correct = sweeps.correct_by_components(experiment.inputs(source), experiment.recipe, counts)
    total = experiment.count(source)[1]
    return [Point(int(k), int(right), total) for k, right in zip(at, correct, strict=True)]


def _by_photos(source: Source, experiment: Experiment, counts: list[int]) -> list[Point]:
    """The test photos stay the same; each person keeps only their first few training photos."""
    labels = experiment.dataset(source).labels
    most = max(int(places(labels[rows]).max()) for rows, _ in experiment.folds(source)) + 1
    usual = np.geomspace(1, most, 10).round().astype(int) if most > 10 else range(1, most + 1)
    values = sorted({min(int(each), most) for each in counts or usual})
    return _points(source, {at: replace(experiment, photos_each=at) for at in values})


def _by_size(source: Source, experiment: Experiment, widths: list[int]) -> list[Point]:
    width, height = experiment.recipe.size or source.snapshot.size
    least = settings.SMALLEST_FACE_SIDE
    if widths and widths[-1] > width:
        raise BadInputError(f"A width in at is {widths[-1]}, but the faces are only {width} wide.")

    def resized(to: int) -> Experiment:
        size = Size(to, max(least, round(to * height / width)))
        return replace(experiment, recipe=replace(experiment.recipe, size=size))

    usual = sorted({max(least, width // part) for part in (23, 12, 8, 4, 2, 1)})
    return _points(source, {at: resized(at) for at in widths or usual})


def _points(source: Source, experiments: dict[int, Experiment]) -> list[Point]:
    """A point where the method cannot run is left out, unless it can run at none."""
    points = []
    for at, experiment in experiments.items():
        try:
            points.append(Point(at, *experiment.count(source)))
        except UnfitGalleryError:
            if not points and at == max(experiments):
                raise
    return points
