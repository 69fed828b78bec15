"""One eigenface: the mean moved along it, and the photos at its two ends."""

from dataclasses import dataclass

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Floats
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.snapshot import Shown
from eigenweb.lab.models.source import Source
from eigenweb.lab.params import Params
from eigenweb.lab.results import Fraction, Result


@dataclass(frozen=True)
class Component(Result):
    number: int
    available: int
    share: Fraction
    deviation: float
    picture: Floats
    moves: list[tuple[int, Floats]]  # the mean, moved by so many standard deviations
    lowest: list[tuple[Shown, float]]
    highest: list[tuple[Shown, float]]


def page(source: Source, params: Params) -> Component:
    recipe = fits.recipe_of(source, params)
    wanted = params.count("number", 1, 1, settings.COMPONENTS)
    basis, dataset = fits.varied_basis(source, recipe, wanted), datasets.load(source, recipe)
    index = min(wanted, len(basis.eigenvalues)) - 1
    deviation = float(np.sqrt(basis.eigenvalues[index]))
    weights = basis.weights[:, index] / deviation
    order, ends = np.argsort(weights), max(1, min(7, len(weights) // 2))
    return Component(
        recipe=recipe,
        number=index + 1,
        available=fits.available(source, recipe),
        share=float(basis.eigenvalues[index] / basis.total_variance),
        deviation=deviation,
        picture=basis.components[index],
        moves=[(s, basis.mean + s * deviation * basis.components[index]) for s in range(-3, 4)],
        lowest=[(dataset.shown(row), float(weights[row])) for row in order[:ends]],
        highest=[(dataset.shown(row), float(weights[row])) for row in order[-ends:]],
    )
