"""What a gallery teaches: its mean face, its eigenfaces, and where its photos lie among them."""

from dataclasses import dataclass

import numpy as np

from eigenweb import core, settings
from eigenweb.core import eigenpairs, robust
from eigenweb.core.arrays import Array, Floats, spread_out
from eigenweb.core.methods import FISHER_METHODS
from eigenweb.core.recipe import Recipe, Share
from eigenweb.errors import UnfitGalleryError
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.bench import Bench
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result
from eigenweb.lab.roster import Shown

_TILES = 18
_MAP_FACES, _MAP_DOTS = 200, 2000


@dataclass(frozen=True)
class Eigenface:
    number: int
    share: float
    used: bool
    picture: Floats


@dataclass(frozen=True)
class Learned(Result):
    photos: int
    people: int
    components_used: int
    available: int
    complete: bool  # whether `eigenvalues` is the whole spectrum
    variance_kept: float | None
    components_for: dict[str, int | None]  # by percentage of the variance
    eigenvalues: Floats
    eigenfaces: list[Eigenface]
    first: int
    mean: Floats
    directions: Array  # what a Fisher method learned, as pictures
    stages: list[Array]  # a face, and what robust makes of it


@dataclass(frozen=True)
class Component(Result):
    number: int
    available: int
    share: float
    deviation: float
    picture: Floats
    moves: list[tuple[int, Floats]]  # the mean, moved by so many standard deviations
    lowest: list[tuple[Shown, float]]
    highest: list[tuple[Shown, float]]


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


def most_components(bench: Bench, recipe: Recipe) -> int:
    width, height = recipe.size or bench.roster.size
    n, d = len(bench.roster.training), width * height
    return max(1, min(n - 1, d, eigenpairs.most_components(n, d)))


def is_complete(basis: core.Eigenfaces) -> bool:
    """Whether these are all the eigenfaces that the gallery has."""
    return bool(basis.eigenvalues.sum() > basis.total_variance * (1 - 1e-6))


def varied_basis(bench: Bench, recipe: Recipe, least: int) -> core.Eigenfaces:
    basis = bench.basis(recipe, least)
    if not len(basis.eigenvalues):
        count = len(bench.roster.training)
        raise UnfitGalleryError(
            "Eigenfaces are the ways in which photos differ, and "
            + ("one photo has none." if count == 1 else f"these {count} faces are identical.")
            + " Add at least one different photo to the training gallery."
        )
    return basis


def overview(bench: Bench, params: Params) -> Learned:
    recipe, photos = bench.recipe(params), len(bench.roster.training)
    first = params.count("first", 1, 1, settings.COMPONENTS)
    whole = max(100, first + _TILES)
    varied_basis(bench, recipe, whole)
    model, faces = bench.model(recipe), bench.dataset(recipe).training_faces
    used = range(0)
    if recipe.method == "eigenfaces":
        used = range(recipe.skip, recipe.skip + model.components_used)
    basis = bench.basis(recipe, max(whole, used.stop))
    shares = basis.eigenvalues / basis.total_variance
    kept, numbers = np.cumsum(shares), range(1, len(shares) + 1)
    first = min(first, len(shares))
    mark = (used.stop, f"{len(used)} used") if used else None
    spectrum = (Series.of("Eigenvalue", numbers, basis.eigenvalues),)
    cumulative = (Series.of("Variance kept", numbers, 100 * kept),)
    return Learned(
        recipe=recipe,
        photos=photos,
        people=len({photo.person for photo in bench.roster.training} - {None}),
        components_used=model.components_used,
        available=len(shares) if is_complete(basis) else most_components(bench, recipe),
        complete=is_complete(basis),
        variance_kept=float(shares[used.start : used.stop].sum()) if used else None,
        components_for={
            str(p): _count_holding(kept, Share(p / 100)) for p in (50, 80, 85, 90, 95, 99)
        },
        eigenvalues=basis.eigenvalues,
        eigenfaces=[
            Eigenface(index + 1, float(shares[index]), index in used, basis.components[index])
            for index in range(first - 1, min(first - 1 + _TILES, len(shares)))
        ],
        first=first,
        mean=basis.mean,
        directions=bench.derive(
            ("pictures", recipe), "Drawing", lambda _: model.pictures(12, faces)
        )
        if recipe.method in FISHER_METHODS
        else faces[:0],
        stages=[faces[0], *robust.stages(faces[0])] if recipe.method == "robust" else [],
        charts={
            "spectrum": Chart(
                "The spectrum", "Component", "Eigenvalue", spectrum, log_y=True, mark=mark
            ),
            "variance": Chart(
                "Cumulative variance", "Components", "Variance", cumulative, percent=True, mark=mark
            ),
        },
    )


def component(bench: Bench, params: Params) -> Component:
    recipe = bench.recipe(params)
    wanted = params.count("number", 1, 1, settings.COMPONENTS)
    basis, dataset = varied_basis(bench, recipe, wanted), bench.dataset(recipe)
    index = min(wanted, len(basis.eigenvalues)) - 1
    deviation = float(np.sqrt(basis.eigenvalues[index]))
    weights = basis.weights[:, index] / deviation
    order, ends = np.argsort(weights), max(1, min(7, len(weights) // 2))
    return Component(
        recipe=recipe,
        number=index + 1,
        available=most_components(bench, recipe),
        share=float(basis.eigenvalues[index] / basis.total_variance),
        deviation=deviation,
        picture=basis.components[index],
        moves=[(s, basis.mean + s * deviation * basis.components[index]) for s in range(-3, 4)],
        lowest=[(dataset.shown(row), float(weights[row])) for row in order[:ends]],
        highest=[(dataset.shown(row), float(weights[row])) for row in order[-ends:]],
    )


def gallery_map(bench: Bench, params: Params) -> Map:
    recipe = bench.recipe(params)
    wanted = [params.count(axis, n, 1, settings.COMPONENTS) for axis, n in [("x", 1), ("y", 2)]]
    basis, dataset = varied_basis(bench, recipe, max(wanted)), bench.dataset(recipe)
    axes = np.minimum(wanted, len(basis.eigenvalues)) - 1
    weights = basis.weights[:, axes]
    places = weights / np.sqrt(basis.eigenvalues[axes])
    person, training = params.get("person"), bench.roster.training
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
        available=most_components(bench, recipe),
        photos=len(training),
        person=person,
        people=bench.roster.people,
        axes=basis.components[axes],
        points=[
            Point(dataset.shown(row), float(places[row, 0]), float(places[row, 1]), row in pictured)
            for row in sorted({*dots, *pictured}, key=lambda row: (row in pictured, row in theirs))
        ],
        charts={"map": Chart("Map of the gallery", labels[0], labels[1], series, "points")},
    )


def _count_holding(kept: Floats, share: Share) -> int | None:
    return int(np.searchsorted(kept, share.fraction)) + 1 if kept[-1] >= share.fraction else None
