"""What a recipe learns from a source: features, eigenfaces, the model and its judge."""

import math
from dataclasses import replace

from eigenweb import settings
from eigenweb.core.arrays import Array, Bytes, Ints, spread_out
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.eigenpairs import component_limit
from eigenweb.core.methods import DEFAULT_METHODS
from eigenweb.core.methods.principal import DEFAULT_COMPONENTS, LARGEST_OWN_CHOICE, PcaStep
from eigenweb.core.model import Model, train
from eigenweb.core.recipe import Recipe
from eigenweb.core.verdict.face_check import FaceCheck
from eigenweb.core.verdict.judge import Judge, face_space_size, learn_judge
from eigenweb.errors import UnfitGalleryError
from eigenweb.lab.models import datasets, likeness
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.params import Params

# The rows of the dataset that train, or None for the training gallery.
Rows = tuple[int, ...] | None

# Principal components are fitted in a few sizes and then sliced, so a slider's step needs no fit.
_SIZES = (DEFAULT_COMPONENTS, 100, LARGEST_OWN_CHOICE, 600, 1200, settings.COMPONENTS)
_PHOTOS_TO_JUDGE_PRIOR = 101


def recipe_of(source: Source, params: Params) -> Recipe:
    """The recipe asked for, with this collection's defaults filled in."""
    recipe = Recipe.parse(params, DEFAULT_METHODS[source.snapshot.framing])
    recipe = replace(recipe, size=recipe.size or source.snapshot.size)
    if not recipe.takes("prior"):
        return recipe
    is_found = source.snapshot.framing == "find"
    is_wanted = recipe.prior == "yes" if recipe.prior else is_found and not is_the_sample(source)
    return replace(recipe, prior=likeness.sample_prior() if is_wanted else "no")


def defaults_of(source: Source, method: str, like: Recipe) -> Recipe:
    """A method with its own defaults, on the same faces."""
    faces = like.only("faces").typed() | dict.fromkeys(["components", "distance"], "")
    return recipe_of(source, Params(faces | {"method": method}))


def with_method(source: Source, recipe: Recipe, method: str) -> Recipe:
    """Another method takes its own defaults. The recipe's own method keeps the recipe."""
    return recipe if method == recipe.method else defaults_of(source, method, recipe)


@derived("Studying the gallery", by_row=True)
def is_the_sample(source: Source) -> bool:
    """Whether most training photos are the sample's, whose own prior would flatter them."""
    some = spread_out(len(source.snapshot.training), _PHOTOS_TO_JUDGE_PRIOR)
    recipe = Recipe(DEFAULT_METHODS["find"], size=source.snapshot.size)
    return bool(len(some)) and likeness.is_mostly_the_sample(features(source, recipe)[some])


def features(source: Source, recipe: Recipe) -> Array:
    """What the recipe's method sees of each face of the dataset."""
    if not recipe.estimator.features and recipe.lighting == "none":
        return source.features(datasets.load(source, recipe), recipe)
    return _described(source, _describing(recipe))


def model(source: Source, recipe: Recipe, rows: Rows = None) -> Model:
    return _model(source, recipe.through("classifier"), rows)


def judge(source: Source, recipe: Recipe, rows: Rows = None) -> Judge:
    return _judge(source, recipe.through("classifier"), rows)


def basis(source: Source, recipe: Recipe, least: int, rows: Rows = None) -> Eigenfaces:
    """`least` or more plain eigenfaces, if they exist, of the recipe's faces and lighting."""
    found = _leading(source, recipe.only("faces", "light"), PcaStep(least), rows)
    shape = datasets.load(source, recipe).faces.shape[1:]
    pictures = found.components.reshape(-1, *shape)
    return replace(found, mean=found.mean.reshape(shape), components=pictures)


def varied_basis(source: Source, recipe: Recipe, least: int, rows: Rows = None) -> Eigenfaces:
    """The same, if the gallery has any."""
    found = basis(source, recipe, least, rows)
    if not len(found.eigenvalues):
        count = len(found.weights)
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


@derived("Describing the faces", by_row=True)
def _described(source: Source, recipe: Recipe) -> Array:
    return recipe.estimator.adjust(source.features(datasets.load(source, recipe), recipe))


@derived("Learning the faces", by_row=True)
def _model(source: Source, recipe: Recipe, rows: Rows) -> Model:
    (faces, described, labels), pca = _training(source, recipe, rows), None
    step = recipe.estimator.pca_step(labels)
    if (
        step
        and isinstance(count := step.components, int)
        and count + step.skip <= component_limit(*described.shape)
    ):
        pca = _leading(source, recipe, step, rows).first(count)
    return train(faces, labels, recipe, described, pca)


@derived("Setting the thresholds", by_row=True)
def _judge(source: Source, recipe: Recipe, rows: Rows) -> Judge:
    learned, plain = model(source, recipe, rows), recipe.only("faces")
    space = basis(source, plain, face_space_size(learned), rows)
    faces, described, _ = _training(source, recipe, rows)
    return learn_judge(learned, faces, described, _face_check(source, plain, rows), space)


@derived("Setting the thresholds", by_row=True)
def _face_check(source: Source, recipe: Recipe, rows: Rows) -> FaceCheck:
    faces, _, labels = _training(source, recipe, rows)
    return FaceCheck.learn(faces, labels)


def _leading(source: Source, recipe: Recipe, step: PcaStep, rows: Rows) -> Eigenfaces:
    """The step with at least its own number of components, as far as the limit allows."""
    n, d = _training(source, recipe, rows)[1].shape
    size = next(
        (size for size in _SIZES if isinstance(step.components, int) and size >= step.components),
        _SIZES[-1],
    )
    # In a small gallery, all the components cost hardly more than a few.
    size = n if n <= settings.BASIS_COMPONENTS else min(size, component_limit(n, d) - step.skip)
    return _principal(source, _describing(recipe), replace(step, components=size), rows)


@derived("Finding the principal components", by_row=True)
def _principal(source: Source, recipe: Recipe, step: PcaStep, rows: Rows) -> Eigenfaces:
    return step.fit(*_training(source, recipe, rows)[1:])


def _training(source: Source, recipe: Recipe, rows: Rows) -> tuple[Bytes, Array, Ints]:
    dataset = datasets.load(source, recipe) if rows else datasets.for_training(source, recipe)
    chosen = list(rows) if rows else slice(len(source.snapshot.training))
    return dataset.faces[chosen], features(source, recipe)[chosen], dataset.labels[chosen]


def _describing(recipe: Recipe) -> Recipe:
    """The part of a recipe that its features depend on. Methods with none share the grey levels."""
    return recipe.through("features" if recipe.estimator.features else "light")
