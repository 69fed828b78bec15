"""The photos placed by two of the method's coordinates."""

from dataclasses import dataclass, replace

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Floats, spread_out
from eigenweb.core.fast.centred import Centred
from eigenweb.core.fast.pca import fit, project_rows
from eigenweb.core.methods.projection import Projection
from eigenweb.core.recipe import Recipe
from eigenweb.figures import pictures
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.snapshot import Dataset, Shown
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result

_MAP_FACES, _MAP_DOTS, _PICKED = 200, 2000, 5


@dataclass(frozen=True)
class Point:
    shown: Shown
    x: float  # in standard deviations
    y: float
    pictured: bool
    gallery: str


@dataclass(frozen=True)
class Map(Result):
    x: int
    y: int
    axis_name: str
    available: int
    photos: int
    galleries: str
    person: str | None  # the first of `picked`
    picked: list[str]
    people: list[str]
    axes: Floats
    points: list[Point]
    mean: Floats
    moves: Floats  # (2, h, w): how the face changes for one standard deviation along each axis


def page(source: Source, params: Params) -> Map:
    recipe = fits.recipe_of(source, params)
    wanted = [params.count(axis, n, 1, settings.COMPONENTS) for axis, n in [("x", 1), ("y", 2)]]
    galleries = params.choice("galleries", "training", "both", "test")
    axes, available, places, axis_pictures, mean, moves = _axes(source, recipe, *wanted)
    dataset, training = datasets.load(source, recipe), len(source.snapshot.training)
    rows = range(
        training * (galleries == "test"), training if galleries == "training" else len(places)
    )
    picked = list(dict.fromkeys(params.get("person", "").splitlines()))[:_PICKED]
    theirs = [row for row in rows if dataset.photos[row].person in picked][:_MAP_FACES]
    dots = [rows[each] for each in spread_out(len(rows), _MAP_DOTS)]
    pictured = {dots[each] for each in spread_out(len(dots), _MAP_FACES)} | set(theirs)
    scaled = places / (places[:training].std(axis=0, ddof=1) + 1e-300)
    name = (
        "component"
        if recipe.kernel and not recipe.takes("directions")
        else recipe.estimator.axis_name
    )
    x_label, y_label = (f"Weight on {name} {axis + 1}" for axis in axes)
    series = _series(dataset, rows, places, picked, pictured)
    return Map(
        recipe=recipe,
        x=axes[0] + 1,
        y=axes[1] + 1,
        axis_name=name,
        available=available,
        photos=len(rows),
        galleries=galleries,
        person=picked[0] if picked else None,
        picked=picked,
        people=source.snapshot.people,
        axes=axis_pictures,
        mean=mean,
        moves=moves,
        points=[
            Point(
                dataset.shown(row),
                scaled[row, 0].item(),
                scaled[row, 1].item(),
                row in pictured,
                dataset.photos[row].gallery,
            )
            for row in sorted({*dots, *pictured}, key=lambda row: (row in pictured, row in theirs))
        ],
        charts={"map": Chart("Map of the gallery", x_label, y_label, series, "points")},
    )


@derived("Placing the photos")
def _axes(
    source: Source, recipe: Recipe, x: int, y: int
) -> tuple[list[int], int, Floats, Floats, Floats, Floats]:
    """The axes used, how many there are, each photo's place, and the pictures that `Map` names."""
    basis, dataset = fits.varied_basis(source, recipe, max(x, y)), datasets.load(source, recipe)
    faces, available = dataset.training_faces, fits.available(source, recipe)
    model = (
        fits.model(source, recipe)
        if recipe.takes("components") and not recipe.estimator.is_plain_pca
        else None
    )
    if model and model.projection.pca:
        shown = model.pictures(max(x, y), faces)
        axes, available = [min(n, len(shown)) - 1 for n in (x, y)], model.coordinates.shape[1]
        tests = model.projection.embed(fits.features(source, recipe)[len(faces) :])
        places, shown = np.vstack([model.coordinates[:, axes], tests[:, axes]]), shown[axes]
    elif recipe.estimator.features and not recipe.takes("components"):
        rows = fits.features(source, recipe)
        pca = fit(rows[: len(faces), None], max(x, y))
        axes, available = (
            [min(n, len(pca.eigenvalues)) - 1 for n in (x, y)],
            min(available, rows.shape[1]),
        )
        shown = Projection(pca).pictures(max(x, y), faces, of_pixels=False)[axes]
        places = project_rows(pca, rows)[:, axes]
    else:
        axes = [min(n, len(basis.eigenvalues)) - 1 for n in (x, y)]
        shown = basis.components[axes]
        unseen = fits.features(source, recipe.only("faces", "light"))[len(faces) :]
        tests = project_rows(replace(basis, components=shown), unseen)
        places = np.vstack([basis.weights[:, axes], tests])
    known = places[: len(faces)] - places[: len(faces)].mean(axis=0)
    # By least squares, the face that is most likely at each place.
    blends = np.linalg.pinv(known / (known.std(axis=0, ddof=1) + 1e-300))
    moves = Centred(faces.reshape(len(faces), -1)).blend(blends.T).reshape(shown.shape)
    return axes, available, places, shown, faces.mean(axis=0), moves


def _series(
    dataset: Dataset, rows: range, places: Floats, picked: list[str], pictured: set[int]
) -> tuple[Series, ...]:
    members: dict[tuple[str, str], list[int]] = {}
    for row in sorted(rows, key=lambda row: dataset.photos[row].person in picked):
        photo = dataset.photos[row]
        members.setdefault((photo.person or "Unlabelled", photo.gallery), []).append(row)

    def thumbnail(row: int) -> bytes:
        return pictures.jpeg(pictures.grey(dataset.faces[row])) if row in pictured else b""

    return tuple(
        replace(
            Series.of(person + " (test)" * (gallery == "test"), *places[own].T),
            photos=tuple(dataset.photos[row].name for row in own),
            pictures=tuple(map(thumbnail, own)),
            group=person if person in picked else f"{gallery.capitalize()} photos",
        )
        for (person, gallery), own in members.items()
    )
