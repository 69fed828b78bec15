"""Faces rebuilt from eigenfaces, built from sliders, and morphed."""

from dataclasses import dataclass, field, replace

import numpy as np

from eigenweb import core, settings
from eigenweb.core import metrics
from eigenweb.core.arrays import Floats, spread_out
from eigenweb.core.recipe import DEFAULT_COMPONENTS, Recipe, Share
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab import subjects
from eigenweb.lab.bench import Bench, Progress
from eigenweb.lab.learning import is_complete, most_components, varied_basis
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result
from eigenweb.lab.roster import Faces, Shown
from eigenweb.lab.subjects import Picker, Subject

_STRIP = [0, 1, 5, 10, 25, 50, 100]
_SLIDERS, _TERMS, _CURVE_PHOTOS, _MORPH_CHOICES = 8, 4, 1000, 200


@dataclass(frozen=True)
class Rebuilt:
    components: int
    mse: float
    rmse: float
    face: Floats
    residual: Floats


@dataclass(frozen=True)
class Reconstruction(Result):
    subject: Subject
    rebuilt: Rebuilt
    available: int
    basis_size: int = field(repr=False)
    strip: list[Rebuilt]
    mean: Floats
    terms: list[tuple[float, Floats]]
    photos: int
    pixels: int
    numbers_before: int
    numbers_after: int
    picker: Picker = field(repr=False)


@dataclass(frozen=True)
class Built(Result):
    seed: int | None
    components: int
    sliders: list[tuple[float, Floats]]  # standard deviations, and the eigenface
    face: Floats
    nearest: Shown


@dataclass(frozen=True)
class Morph(Result):
    start: Shown
    end: Shown
    at: int
    components: int
    face: Floats
    strip: list[tuple[int, Floats]]
    choices: dict[int, str] = field(repr=False)


def rebuild(basis: core.Eigenfaces, face: Faces, counts: list[int]) -> list[Rebuilt]:
    """The error is taken from the exact sum, before it is clipped or rounded for a screen."""
    weights, rebuilt = basis.first(max(counts)).project(face), []
    for count in counts:
        estimate = basis.reconstruct(weights[:count])
        mse = round(float(np.mean((face - estimate) ** 2)), 6)
        rebuilt.append(Rebuilt(min(count, len(weights)), mse, mse**0.5, estimate, face - estimate))
    return rebuilt


def plain_basis(bench: Bench, recipe: Recipe, least: int) -> core.Eigenfaces:
    """Errors are in grey levels, so they come from the faces' own pixels under every method."""
    return varied_basis(bench, replace(recipe, lighting="none"), least)


def component_count(bench: Bench, recipe: Recipe) -> int:
    """How many eigenfaces the recipe means."""
    if recipe.method != "eigenfaces" or recipe.components is None:
        return DEFAULT_COMPONENTS
    if isinstance(recipe.components, Share):
        return bench.model(recipe).components_used
    return min(recipe.components, settings.COMPONENTS)


def reconstruct(bench: Bench, params: Params) -> Reconstruction:
    recipe = bench.recipe(params)
    count = params.count("k", component_count(bench, recipe), 0, 10**6)
    typed = params.counts("at", 0, 10**6)
    basis = plain_basis(bench, recipe, max([count, *typed]))
    subject, have = subjects.subject(bench, params, recipe), len(basis.eigenvalues)
    counts = sorted({min(each, have) for each in typed or [*_STRIP, have]})
    rebuilt, *strip = rebuild(basis, subject.face, [count, *counts])
    terms = basis.first(min(count, _TERMS))
    photos, pixels = len(basis.weights), basis.mean.size
    return Reconstruction(
        recipe=recipe,
        subject=subject,
        rebuilt=rebuilt,
        available=have if is_complete(basis) else most_components(bench, recipe),
        basis_size=have,
        strip=strip,
        mean=basis.mean,
        terms=list(zip(terms.project(subject.face).tolist(), terms.components, strict=True)),
        photos=photos,
        pixels=pixels,
        numbers_before=photos * pixels,
        numbers_after=pixels + rebuilt.components * (pixels + photos),
        picker=subjects.picker(bench, params, recipe),
        charts={"error": _error_chart(bench, recipe, basis)},
    )


def build(bench: Bench, params: Params) -> Built:
    recipe = bench.recipe(params)
    basis = plain_basis(bench, recipe, 1).first(DEFAULT_COMPONENTS)
    seed, count = params.seed() if "seed" in params else None, len(basis.eigenvalues)
    amounts = np.zeros(count)
    if seed is not None:
        amounts = np.clip(np.random.default_rng(seed).standard_normal(count).round(1), -3, 3)
    for index in range(min(_SLIDERS, count)):
        amounts[index] = params.number(f"w{index + 1}", amounts[index], -10, 10)
    weights = amounts * np.sqrt(basis.eigenvalues)
    nearest = int(np.linalg.norm(basis.weights - weights, axis=1).argmin())
    return Built(
        recipe=recipe,
        seed=seed,
        components=count,
        sliders=list(zip(amounts[:_SLIDERS].tolist(), basis.components, strict=False)),
        face=basis.reconstruct(weights),
        nearest=bench.dataset(recipe).shown(nearest),
    )


def morph(bench: Bench, params: Params) -> Morph:
    recipe = bench.recipe(params)
    basis, dataset = plain_basis(bench, recipe, 1), bench.dataset(recipe)
    photos, at = dataset.photos, params.count("mix", 50, 0, 100)
    usual = {"from": photos[0], "to": bench.roster.training[len(bench.roster.training) // 4 or -1]}
    ends = [bench.roster.photo(params[n]) if n in params else usual[n] for n in ("from", "to")]
    rows = [dataset.row_of(photo) for photo in ends]
    start, end = basis.project(dataset.faces[rows])
    offered = sorted({*spread_out(len(photos), _MORPH_CHOICES), *rows})
    mixes = [at, 0, 20, 40, 60, 80, 100]
    face, *strip = basis.reconstruct(start + np.outer(mixes, end - start) / 100)
    return Morph(
        recipe=recipe,
        start=dataset.shown(rows[0]),
        end=dataset.shown(rows[1]),
        at=at,
        components=len(basis.eigenvalues),
        face=face,
        strip=list(zip(mixes[1:], strip, strict=True)),
        choices={photos[row].id: photos[row].name for row in offered},
    )


def _error_chart(bench: Bench, recipe: Recipe, basis: core.Eigenfaces) -> Chart:
    dataset = bench.dataset(recipe)

    def measure(_: Progress) -> Chart:
        series = []
        for label, faces in [("Training", dataset.training_faces), ("Test", dataset.test_faces)]:
            if len(faces):
                faces = faces[spread_out(len(faces), _CURVE_PHOTOS)]
                energy = np.array([np.sum((face - basis.mean) ** 2) for face in faces])
                errors = metrics.squared_errors(energy, basis.project(faces), basis.mean.size)
                series.append(Series.of(label, range(len(errors)), np.sqrt(errors).round(4)))
        return Chart("Error against components", "Components", "RMSE, grey levels", tuple(series))

    key = "errors", recipe.size, len(basis.eigenvalues)
    return bench.derive(key, "Rebuilding every photo", measure)
