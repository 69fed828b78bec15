"""A gallery's mean face, its eigenfaces and their spectrum."""

from dataclasses import dataclass, field

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Floats
from eigenweb.core.fast.eigenpairs import LARGEST_FULL
from eigenweb.core.fisher import scatter_matrices
from eigenweb.core.methods.method import Panel
from eigenweb.core.parsing import Share
from eigenweb.core.recipe import Recipe
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Fraction, Result

_TILES = 18


@dataclass(frozen=True)
class Eigenface:
    number: int
    share: Fraction
    used: bool
    picture: Floats


@dataclass(frozen=True)
class Scatter:
    """The ranks of Fisher's two matrices, in the space of the pixels or of the components."""

    within_rank: int
    between_rank: int
    dimensions: int


@dataclass(frozen=True)
class Learned(Result):
    photos: int
    people: int
    components_used: int
    available: int
    complete: bool  # whether `eigenvalues` is the whole spectrum
    variance_kept: Fraction | None
    variance_skipped: Fraction
    components_for: dict[str, int | None]  # by percentage of the variance
    eigenvalues: Floats
    eigenfaces: list[Eigenface]
    first: int
    mean: Floats
    scatter: Scatter | None
    panels: list[Panel] = field(metadata=NOT_IN_JSON)


def page(source: Source, params: Params) -> Learned:
    recipe, photos = fits.recipe_of(source, params), len(source.snapshot.training)
    first = params.count("first", 1, 1, settings.COMPONENTS)
    whole = max(photos if photos <= LARGEST_FULL else 100, first + _TILES)
    plain = source.for_method(None)  # The gallery's own eigenfaces, as One by one shows them.
    fits.varied_basis(plain, recipe, whole)
    model = fits.model(source, recipe)
    used = range(0)
    if recipe.estimator.is_plain_pca:
        used = range(recipe.skip, recipe.skip + model.components_used)
    basis = fits.basis(plain, recipe, max(whole, used.stop))
    shares = basis.eigenvalues / basis.total_variance
    kept, numbers = np.cumsum(shares), range(1, len(shares) + 1)
    first = min(first, len(shares))
    mark = (used.stop, f"{len(used)} used") if used else None
    spectrum = (Series.of("Eigenvalue", numbers, basis.eigenvalues),)
    cumulative = (
        Series.of("Variance kept", numbers[used.start :], 100 * shares[used.start :].cumsum()),
    )
    return Learned(
        recipe=recipe,
        photos=photos,
        people=len({photo.person for photo in source.snapshot.training} - {None}),
        components_used=model.components_used,
        available=len(shares) if fits.is_complete(basis) else fits.available(source, recipe),
        complete=fits.is_complete(basis),
        variance_kept=float(shares[used.start : used.stop].sum()) if used else None,
        variance_skipped=float(shares[: used.start].sum()),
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
        scatter=_scatter(source, recipe),
        panels=_panels(source, recipe),
        charts={
            "spectrum": Chart(
                "The spectrum", "Component", "Eigenvalue", spectrum, log_y=True, mark=mark
            ),
            "variance": Chart(
                "Cumulative variance", "Components", "Variance", cumulative, percent=True, mark=mark
            ),
        },
    )


def _count_holding(kept: Floats, share: Share) -> int | None:
    return int(np.searchsorted(kept, share.fraction)) + 1 if kept[-1] >= share.fraction else None


@derived("Drawing")
def _panels(source: Source, recipe: Recipe) -> list[Panel]:
    faces = datasets.load(source, recipe).training_faces
    return recipe.estimator.panels(
        fits.model(source, recipe).projection, faces, fits.features(source, recipe)[: len(faces)]
    )


@derived("Measuring the scatter")
def _scatter(source: Source, recipe: Recipe) -> Scatter | None:
    model, basis = fits.model(source, recipe), fits.basis(source, recipe, 1)
    # All the eigenfaces together span the photos, so their weights have the ranks of the pixels.
    space = recipe.estimator.scatter_space(
        model.projection, basis if fits.is_complete(basis) else None
    )
    if space is None:
        return None
    weights = space.weights[model.labels >= 0]
    whitened = weights / np.linalg.norm(weights, axis=0)
    within, between = (
        int(np.linalg.matrix_rank(matrix, 1e-8, hermitian=True))
        for matrix in scatter_matrices(whitened, model.labels[model.labels >= 0])
    )
    return Scatter(within, between, basis.mean.size if space is basis else weights.shape[1])
