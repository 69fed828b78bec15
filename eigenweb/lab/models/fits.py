"""What a recipe learns from a source: features, eigenfaces, the model and its calibration."""

import math
from dataclasses import dataclass, replace

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Bytes, Ints
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.eigenpairs import component_limit
from eigenweb.core.fast.pca import fit
from eigenweb.core.methods import DEFAULT_COMPONENTS
from eigenweb.core.model import Model, describe, on_eigenfaces, train
from eigenweb.core.recipe import Recipe
from eigenweb.core.verdict import Calibration, Groundwork, calibrate, groundwork
from eigenweb.errors import UnfitGalleryError
from eigenweb.lab.models import datasets
from eigenweb.lab.models.snapshot import Dataset
from eigenweb.lab.models.source import Source, derived


@dataclass(frozen=True)
class Trained:
    """A model with the very photos that it learned from, so the two can never be mixed up."""

    dataset: Dataset
    rows: Ints  # of the dataset: the model's training photos
    model: Model
    calibration: Calibration


def features(source: Source, recipe: Recipe) -> Bytes:
    """What the recipe's method sees of each training face."""
    if not recipe.row.features and recipe.lighting == "none":
        return describe(datasets.for_training(source, recipe).training_faces, recipe)
    return _described(source, _describing(recipe))


def model(source: Source, recipe: Recipe) -> Model:
    dataset, count = datasets.for_training(source, recipe), recipe.components
    plain = recipe.row.is_plain_pca and not recipe.skip and recipe.classifier != "svm"
    # Fit once, and slice: a step of the slider then costs next to nothing.
    if plain and isinstance(count, int) and count <= _limit(dataset.training_faces):
        first = basis(source, recipe, count).first(count)
        if len(first.eigenvalues):
            return on_eigenfaces(first, dataset.labels[: len(first.weights)], recipe)
    return _model(source, _learning(recipe))


def trained(source: Source, recipe: Recipe, rows: Ints | None = None) -> Trained:
    """From the training gallery, or from some `rows` of the dataset in its place."""
    dataset = datasets.load(source, recipe)
    if rows is not None:
        return Trained(dataset, rows, *_on_rows(source, _learning(recipe), tuple(rows.tolist())))
    rows = np.arange(len(source.snapshot.training))
    return Trained(dataset, rows, model(source, recipe), _calibration(source, _learning(recipe)))


def basis(source: Source, recipe: Recipe, least: int) -> Eigenfaces:
    """`least` or more plain eigenfaces, if they exist, at the recipe's size and lighting."""
    faces = datasets.for_training(source, recipe).training_faces
    # Bases come in a few sizes. In a small gallery, all the eigenfaces cost hardly more.
    count = len(faces) if len(faces) <= settings.BASIS_COMPONENTS else DEFAULT_COMPONENTS
    while count < min(least, len(faces) - 1):
        count *= 2
    plain = Recipe(size=recipe.size, lighting=recipe.lighting)
    return _basis(source, plain, min(count, _limit(faces)))


def varied_basis(source: Source, recipe: Recipe, least: int) -> Eigenfaces:
    """The same, if the gallery has any."""
    found = basis(source, recipe, least)
    if not len(found.eigenvalues):
        count = len(source.snapshot.training)
        raise UnfitGalleryError(
            "Eigenfaces are the ways in which photos differ, and "
            + ("one photo has none." if count == 1 else f"these {count} faces are identical.")
            + " Add at least one different photo to the training gallery."
        )
    return found


def available(source: Source, recipe: Recipe, photos: int = 0) -> int:
    """How many components the training gallery can give, or so many `photos`."""
    n, d = photos or len(source.snapshot.training), math.prod(recipe.size or source.snapshot.size)
    return max(1, min(n - 1, d, component_limit(n, d)))


def is_complete(found: Eigenfaces) -> bool:
    """Whether these are all the eigenfaces that the gallery has."""
    return bool(found.eigenvalues.sum() > found.total_variance * (1 - 1e-6))


@derived("Describing the faces")
def _described(source: Source, recipe: Recipe) -> Bytes:
    return source.describe(datasets.for_training(source, recipe), recipe)


@derived("Finding the eigenfaces", saved=True)
def _basis(source: Source, recipe: Recipe, count: int) -> Eigenfaces:
    shape = datasets.load(source, recipe).training_faces.shape
    return fit(features(source, recipe).reshape(shape), count)


@derived("Learning the faces", saved=True)
def _model(source: Source, recipe: Recipe) -> Model:
    dataset, seen = datasets.load(source, recipe), features(source, recipe)
    return train(dataset.training_faces, dataset.labels[: len(seen)], recipe, seen)


@derived("Setting the thresholds", saved=True)
def _groundwork(source: Source, recipe: Recipe) -> Groundwork:
    return groundwork(
        datasets.load(source, recipe).training_faces, features(source, recipe), recipe
    )


@derived("Setting the thresholds", saved=True)
def _calibration(source: Source, recipe: Recipe) -> Calibration:
    faces, ground = (
        datasets.load(source, recipe).training_faces,
        _groundwork(source, _describing(recipe)),
    )
    return calibrate(model(source, recipe), faces, features(source, recipe), ground)


@derived("Learning the faces")
def _on_rows(source: Source, recipe: Recipe, rows: tuple[int, ...]) -> tuple[Model, Calibration]:
    dataset = datasets.load(source, recipe)
    faces = dataset.faces[list(rows)]
    learned = train(faces, dataset.labels[list(rows)], recipe)
    return learned, calibrate(learned, faces)


def _limit(faces: Bytes) -> int:
    return component_limit(len(faces), faces[0].size)


def _describing(recipe: Recipe) -> Recipe:
    """The part of a recipe that features depend on."""
    return Recipe(recipe.method, size=recipe.size, lighting=recipe.lighting)


def _learning(recipe: Recipe) -> Recipe:
    """Strictness and threshold only judge a finished match, so they need no new model."""
    return replace(recipe, strictness=0, threshold=None)
