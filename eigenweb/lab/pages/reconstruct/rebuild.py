"""A picture rebuilt from eigenfaces."""

from dataclasses import dataclass, field, replace

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Bytes, Floats, spread_out
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.evaluation import metrics
from eigenweb.core.methods.principal import DEFAULT_COMPONENTS
from eigenweb.core.parsing import Share
from eigenweb.core.recipe import Recipe
from eigenweb.figures.charts import Chart, Series
from eigenweb.framing.cropped_gallery import CroppedGallery
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.pages.query import Picker, Query, picker, query_of
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Result

_STRIP = [0, 1, 5, 10, 25, 50, 100]
_TERMS, _CURVE_PHOTOS = 4, 1000


@dataclass(frozen=True)
class Rebuilt:
    components: int
    mse: float
    rmse: float
    face: Floats
    residual: Floats


@dataclass(frozen=True)
class Reconstruction(Result):
    subject: Query
    rebuilt: Rebuilt
    basis: str
    available: int
    is_training_face: bool
    complete: bool  # whether `available` is every eigenface that the gallery has
    basis_size: int = field(metadata=NOT_IN_JSON)
    strip: list[Rebuilt]
    mean: Floats
    terms: list[tuple[float, Floats]]
    photos: int
    pixels: int
    numbers_before: int
    numbers_after: int
    picker: Picker = field(metadata=NOT_IN_JSON)


def rebuild(basis: Eigenfaces, face: Bytes, counts: list[int]) -> list[Rebuilt]:
    """The error is taken from the exact sum, before it is clipped or rounded for a screen."""
    weights, rebuilt = basis.first(max(counts)).project(face), []
    for count in counts:
        estimate = basis.reconstruct(weights[:count])
        mse = round(float(np.mean((face - estimate) ** 2)), 6)
        rebuilt.append(
            Rebuilt(min(count, len(weights)), mse, mse**0.5, estimate, np.subtract(face, estimate))
        )
    return rebuilt


def plain_basis(source: Source, recipe: Recipe, least: int) -> Eigenfaces:
    """Errors are in grey levels, so they come from the faces' own pixels under every method."""
    return fits.varied_basis(source, replace(recipe, lighting="none"), least)


def basis_of(source: Source, recipe: Recipe, kind: str, least: int) -> Eigenfaces:
    if kind == "eigenfaces":
        return plain_basis(source, recipe, least)
    own = fits.with_method(source, recipe, kind)
    return _fisher_basis(source, replace(own, lighting="none", kernel=None))


@derived("Learning the faces")
def _fisher_basis(source: Source, recipe: Recipe) -> Eigenfaces:
    """Fisherfaces are not at right angles. These axes are, and the first k span the same space."""
    model = fits.model(source, recipe)
    pca, directions = model.projection.pca, model.projection.directions
    assert pca
    assert directions is not None
    axes = np.linalg.qr(directions).Q
    pictures, W = np.tensordot(axes.T, pca.components, 1), pca.weights @ axes
    mean, pictures = pca.mean.reshape(model.shape), pictures.reshape(-1, *model.shape)
    return replace(pca, mean=mean, components=pictures, eigenvalues=W.var(axis=0), weights=W)


def component_count(source: Source, recipe: Recipe) -> int:
    """How many eigenfaces the recipe means."""
    if not recipe.estimator.is_plain_pca or recipe.components is None:
        return DEFAULT_COMPONENTS
    if isinstance(recipe.components, Share):
        return fits.model(source, recipe).components_used
    return min(recipe.components, settings.COMPONENTS)


def page(source: Source, params: Params) -> Reconstruction:
    recipe = fits.recipe_of(source, params)
    count = params.count("k", component_count(source, recipe), 0, 10**6)
    typed = params.counts("at", 0, 10**6)
    kind = params.choice("basis", "eigenfaces", "fisherfaces")
    basis = basis_of(source, recipe, kind, max([count, *typed]))
    is_whole = kind == "fisherfaces" or fits.is_complete(basis)
    query, have = query_of(source, params, recipe), len(basis.eigenvalues)
    counts = sorted({min(each, have) for each in typed or [*_STRIP, have]})
    rebuilt, *strip = rebuild(basis, query.face, [count, *counts])
    terms = basis.first(min(count, _TERMS))
    photos, pixels = len(basis.weights), basis.mean.size
    return Reconstruction(
        recipe=recipe,
        subject=query,
        rebuilt=rebuilt,
        basis=kind,
        available=have if is_whole else fits.available(source, recipe),
        is_training_face=CroppedGallery(datasets.load(source, recipe).training_faces).holds(
            query.face
        ),
        complete=is_whole or fits.available(source, recipe) >= min(photos - 1, pixels),
        basis_size=have,
        strip=strip,
        mean=basis.mean,
        terms=list(zip(terms.project(query.face).tolist(), terms.components, strict=True)),
        photos=photos,
        pixels=pixels,
        numbers_before=photos * pixels,
        numbers_after=pixels + rebuilt.components * (pixels + photos),
        picker=picker(source, params, recipe),
        charts={
            "error": _error_chart(
                source, recipe.only("faces") if kind == "eigenfaces" else recipe, kind, have
            )
        },
    )


@derived("Rebuilding every photo")
def _error_chart(source: Source, recipe: Recipe, kind: str, count: int) -> Chart:
    dataset, basis, series = (
        datasets.load(source, recipe),
        basis_of(source, recipe, kind, count),
        [],
    )
    for label, faces in [("Training", dataset.training_faces), ("Test", dataset.test_faces)]:
        if len(faces):
            faces = faces[spread_out(len(faces), _CURVE_PHOTOS)]
            energy = np.array([np.sum((face - basis.mean) ** 2) for face in faces])
            errors = metrics.squared_errors(energy, basis.project(faces), basis.mean.size)
            series.append(Series.of(label, range(len(errors)), np.sqrt(errors).round(4)))
    return Chart("Error against components", "Components", "RMSE, grey levels", tuple(series))
