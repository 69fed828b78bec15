"""The gallery placed by two of its weights."""

from dataclasses import dataclass

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Floats, spread_out
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.snapshot import Shown
from eigenweb.lab.models.source import Source
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result

_MAP_FACES, _MAP_DOTS = 200, 2000


@dataclass(frozen=True)
class Point:
    shown: Shown
    x: float  # in standard deviations
    y: float
    pictured: bool


@dataclass(frozen=True)
class Map(Result):
    x: int
    y: int
    available: int
    photos: int
    person: str | None
    people: list[str]
    axes: Floats
    points: list[Point]


def page(source: Source, params: Params) -> Map:
    recipe = fits.recipe_of(source, params)
    wanted = [params.count(axis, n, 1, settings.COMPONENTS) for axis, n in [("x", 1), ("y", 2)]]
    basis, dataset = fits.varied_basis(source, recipe, max(wanted)), datasets.load(source, recipe)
    axes = np.minimum(wanted, len(basis.eigenvalues)) - 1
    weights = basis.weights[:, axes]
    places = weights / np.sqrt(basis.eigenvalues[axes])
    person, training = params.get("person"), source.snapshot.training
    theirs = [row for row, photo in enumerate(training) if person and photo.person == person]
    dots = spread_out(len(training), _MAP_DOTS).tolist()
    pictured = {dots[each] for each in spread_out(len(dots), _MAP_FACES)} | set(theirs[:_MAP_FACES])
    by_person: dict[str, list[int]] = {}
    for row, photo in enumerate(training):
        by_person.setdefault(photo.person or "Unlabelled", []).append(row)
    series = tuple(Series.of(name, *weights[rows].T) for name, rows in by_person.items())
    labels = [f"Weight on eigenface {axis + 1}" for axis in axes]
    return Map(
        recipe=recipe,
        x=int(axes[0]) + 1,
        y=int(axes[1]) + 1,
        available=fits.available(source, recipe),
        photos=len(training),
        person=person,
        people=source.snapshot.people,
        axes=basis.components[axes],
        points=[
            Point(dataset.shown(row), float(places[row, 0]), float(places[row, 1]), row in pictured)
            for row in sorted({*dots, *pictured}, key=lambda row: (row in pictured, row in theirs))
        ],
        charts={"map": Chart("Map of the gallery", labels[0], labels[1], series, "points")},
    )
