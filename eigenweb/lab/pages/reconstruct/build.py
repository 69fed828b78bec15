"""A face built from sliders, or drawn at random."""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import Floats
from eigenweb.core.methods.principal import DEFAULT_COMPONENTS
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.snapshot import Shown
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.reconstruct.rebuild import plain_basis
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result

_SLIDERS = 8


@dataclass(frozen=True)
class Built(Result):
    seed: int | None
    components: int
    sliders: list[tuple[float, Floats]]  # standard deviations, and the eigenface
    face: Floats
    nearest: Shown


def page(source: Source, params: Params) -> Built:
    recipe = fits.recipe_of(source, params)
    basis = plain_basis(source, recipe, 1).first(DEFAULT_COMPONENTS)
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
        nearest=datasets.load(source, recipe).shown(nearest),
    )
