"""How the eigenfaces are computed: the steps with a gallery's numbers, and five solvers."""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import Bytes, Floats
from eigenweb.core.parsing import Size
from eigenweb.core.solvers import SOLVERS
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.eigenfaces import solvers
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result

_GRAM_PHOTOS = 60


@dataclass(frozen=True)
class Steps(Result):
    photos: int
    pixels: int
    first_pixels: Bytes
    eigenvalues: Floats
    weights: Floats
    total_variance: float
    face: Bytes
    mean: Floats
    gram: Floats
    eigenface: Floats
    sketch: Floats
    reduced_photos: int
    reduced_size: Size
    solvers: list[solvers.Solved]


def page(source: Source, params: Params) -> Steps:
    recipe = fits.recipe_of(source, params)
    plain = fits.recipe_of(source, Params(recipe.only("faces").typed()))
    basis, faces = fits.varied_basis(source, plain, 1), datasets.load(source, plain).training_faces
    centred = np.subtract(faces[:_GRAM_PHOTOS], basis.mean).reshape(-1, basis.mean.size)
    small = solvers.compare(source, plain, 30, 28, tuple(SOLVERS))  # Jacobi is a Python loop
    return Steps(
        recipe=recipe,
        photos=len(faces),
        pixels=basis.mean.size,
        first_pixels=faces[0].ravel()[:5],
        eigenvalues=basis.eigenvalues[:3],
        weights=basis.weights[0, :3],
        total_variance=basis.total_variance,
        face=faces[0].copy(),
        mean=basis.mean,
        gram=centred @ centred.T,
        eigenface=basis.components[0],
        sketch=basis.reconstruct(basis.weights[0, :3]),
        reduced_photos=small.photos,
        reduced_size=small.size,
        solvers=small.solvers,
    )
