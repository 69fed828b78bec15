"""What a recipe learns from a source: features, eigenfaces, the model and its judge."""

import math
from dataclasses import replace
from functools import partial

from eigenweb import settings
from eigenweb.core.arrays import Array, Bytes, Ints
from eigenweb.core.calibration import Calibration, calibrate, rehearsals
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.face_check import FaceCheck
from eigenweb.core.fast.eigenpairs import component_limit
from eigenweb.core.fast.pca import fit
from eigenweb.core.fast.short_rows import shorten
from eigenweb.core.methods import DEFAULT_COMPONENTS, DEFAULT_METHODS
from eigenweb.core.model import Model, describe, train
from eigenweb.core.projection import LARGEST_OWN_CHOICE, components_wanted, principal_step
from eigenweb.core.recipe import Recipe, Share
from eigenweb.core.verdict import Judge, face_space_size, learn_judge
from eigenweb.errors import UnfitGalleryError
from eigenweb.lab.models import datasets, likeness
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.params import Params

# Principal components are fitted in a few sizes and then sliced, so a slider's step needs no fit.
_SIZES = (DEFAULT_COMPONENTS, 100, LARGEST_OWN_CHOICE, 600, 1200, settings.COMPONENTS)


def recipe_of(source: Source, params: Params) -> Recipe:
    """The recipe asked for, with this collection's defaults filled in."""
    recipe = Recipe.parse(params, DEFAULT_METHODS[source.snapshot.framing])
    recipe = replace(recipe, size=recipe.size or source.snapshot.size)
    if recipe.row.features and source.snapshot.framing == "find" and _may_use_prior(source):
        return replace(recipe, prior=likeness.sample_prior())
    return recipe


def defaults_of(source: Source, method: str, like: Recipe) -> Recipe:
    """A method with its own defaults, on faces of the same size."""
    return recipe_of(source, Params({"method": method, "size": str(like.size)}))


def with_method(source: Source, recipe: Recipe, method: str) -> Recipe:
    """Another method takes its own defaults. The recipe's own method keeps the recipe."""
    return recipe if method == recipe.method else defaults_of(source, method, recipe)


def features(source: Source, recipe: Recipe) -> Bytes:
    """What the recipe's method sees of each face of the dataset."""
    if not recipe.row.features and recipe.lighting == "none":
        return describe(datasets.load(source, recipe).faces, recipe)
    return _described(source, _describing(recipe))


def model(source: Source, recipe: Recipe, rows: Ints | None = None) -> Model:
    """From the training gallery, or from some `rows` of the dataset in its place."""
    if rows is not None:
        return judge(source, recipe, rows).model
    datasets.for_training(source, recipe)
    return _model(source, _learning(recipe))


def judge(source: Source, recipe: Recipe, rows: Ints | None = None) -> Judge:
    if rows is not None:
        return _judge_on(source, _learning(recipe), tuple(rows.tolist()))
    learned, plain = model(source, recipe), Recipe(size=recipe.size)
    space = basis(source, plain, face_space_size(learned)).first(face_space_size(learned))
    return Judge(
        learned, _calibration(source, _learning(recipe)), _face_check(source, plain), space
    )


def basis(source: Source, recipe: Recipe, least: int) -> Eigenfaces:
    """`least` or more plain eigenfaces, if they exist, at the recipe's size and lighting."""
    datasets.for_training(source, recipe)
    plain = Recipe(size=recipe.size, lighting=recipe.lighting)
    return _basis(source, plain, _size_for(source, recipe, least))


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


@derived("Describing the faces", shared=True)
def _described(source: Source, recipe: Recipe) -> Bytes:
    if recipe.prior:
        return recipe.prior.apply(_described(source, replace(recipe, prior=None)))
    return source.describe(datasets.load(source, recipe), recipe)


@derived("Studying the gallery", shared=True)
def _may_use_prior(source: Source) -> bool:
    """The prior is learned from the sample, so it must not help to score the sample's people."""
    recipe = Recipe(DEFAULT_METHODS["find"], size=source.snapshot.size)
    return bool(
        source.snapshot.training or source.snapshot.test
    ) and not likeness.has_sample_people(features(source, recipe))


@derived("Finding the eigenfaces", saved=True, shared=True)
def _basis(source: Source, recipe: Recipe, count: int) -> Eigenfaces:
    shape = datasets.load(source, recipe).training_faces.shape
    return fit(features(source, recipe)[: shape[0]].reshape(shape), count)


@derived("Learning the faces", saved=True, shared=True)
def _principal(source: Source, recipe: Recipe, turn: int | None) -> Eigenfaces | None:
    """The PCA step on the training gallery, or on what one rehearsal keeps of it."""
    rows, labels = _training(source, recipe)
    if turn is None:
        return principal_step(rows, labels, recipe)
    kept = rehearsals(labels)[turn].kept
    return principal_step(_short_rows(source, _describing(recipe))[kept], labels[kept], recipe)


def _sliced(source: Source, recipe: Recipe, turn: int | None = None) -> Eigenfaces | None:
    """The recipe's PCA step from a larger one. None where it must be fitted by itself."""
    rows, labels = _training(source, recipe)
    if not recipe.row.has_pca or recipe.skip or recipe.kernel:
        return None
    count = components_wanted(
        labels if turn is None else labels[rehearsals(labels)[turn].kept], recipe
    )
    if isinstance(count, Share) or count > component_limit(*rows.shape):
        return None
    size = _size_for(source, recipe, max(count, LARGEST_OWN_CHOICE) if recipe.row.fisher else count)
    if turn is None and not recipe.row.features:
        larger: Eigenfaces | None = basis(source, recipe, size)
    else:
        larger = _principal(source, replace(_describing(recipe), components=size), turn)
    return larger.first(count) if larger and len(larger.eigenvalues) else None


@derived("Learning the faces", saved=True, shared=True)
def _model(source: Source, recipe: Recipe) -> Model:
    faces, (rows, labels) = datasets.load(source, recipe).training_faces, _training(source, recipe)
    return train(faces, labels, recipe, rows, _sliced(source, recipe))


@derived("Setting the thresholds", shared=True)
def _short_rows(source: Source, recipe: Recipe) -> Array:
    return shorten(_training(source, recipe)[0], recipe)


@derived("Setting the thresholds", saved=True, shared=True)
def _calibration(source: Source, recipe: Recipe) -> Calibration:
    rows, labels = _training(source, recipe)
    if recipe.row.has_pca and not recipe.kernel:
        rows = _short_rows(source, _describing(recipe))
    return calibrate(rows, labels, recipe, partial(_sliced, source, recipe))


@derived("Setting the thresholds", saved=True, shared=True)
def _face_check(source: Source, recipe: Recipe) -> FaceCheck:
    return FaceCheck.learn(
        datasets.load(source, recipe).training_faces, _training(source, recipe)[1]
    )


@derived("Learning the faces", shared=True)
def _judge_on(source: Source, recipe: Recipe, rows: tuple[int, ...]) -> Judge:
    dataset, seen = datasets.load(source, recipe), features(source, recipe)[list(rows)]
    faces = dataset.faces[list(rows)]
    return learn_judge(train(faces, dataset.labels[list(rows)], recipe, seen), faces, seen)


def _training(source: Source, recipe: Recipe) -> tuple[Bytes, Ints]:
    count = len(source.snapshot.training)
    return features(source, recipe)[:count], datasets.load(source, recipe).labels[:count]


def _size_for(source: Source, recipe: Recipe, least: int) -> int:
    photos = len(source.snapshot.training)
    # In a small gallery, all the components cost hardly more than a few.
    if photos <= settings.BASIS_COMPONENTS:
        return photos
    size = next((size for size in _SIZES if size >= least), _SIZES[-1])
    return min(
        size,
        component_limit(
            photos,
            photos if recipe.row.features else math.prod(recipe.size or source.snapshot.size),
        ),
    )


def _describing(recipe: Recipe) -> Recipe:
    """The part of a recipe that features depend on."""
    method = recipe.method if recipe.row.features else DEFAULT_METHODS["as-is"]
    return Recipe(method, size=recipe.size, lighting=recipe.lighting, prior=recipe.prior)


def _learning(recipe: Recipe) -> Recipe:
    """Strictness and threshold only judge a finished match, so they need no new model."""
    return replace(recipe, strictness=0, threshold=None)
