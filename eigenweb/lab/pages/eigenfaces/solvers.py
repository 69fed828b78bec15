"""The same eigenfaces by several solvers: their agreement, time and memory."""

import time
from dataclasses import dataclass, replace

import numpy as np

from eigenweb.core.arrays import Floats, spread_out
from eigenweb.core.eigenfaces import fit
from eigenweb.core.parsing import Size
from eigenweb.core.recipe import Recipe
from eigenweb.core.solvers import SOLVERS
from eigenweb.errors import UnfitGalleryError
from eigenweb.framing.geometry import fit_face
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result
from eigenweb.progress import steps

_PICTURED, _MOST_PHOTOS, _LONGEST_SIDE = 4, 1000, 56


@dataclass(frozen=True)
class Solved:
    name: str
    seconds: float
    eigenvalues: Floats
    eigenvalue_gap: float  # the largest relative difference from the SVD's
    direction_gap: float  # the largest distance of a unit eigenface from the SVD's
    pictures: Floats
    matrix: tuple[int, int]  # the shape of what it factors
    matrix_bytes: int


@dataclass(frozen=True)
class Solvers(Result):
    photos: int
    size: Size
    compared: int
    solvers: list[Solved]


def page(source: Source, params: Params) -> Solvers:
    recipe, side = fits.recipe_of(source, params), params.count("side", 40, 4, _LONGEST_SIDE)
    found = compare(
        source, recipe.only("faces"), _MOST_PHOTOS, side, ("Covariance", "Gram", "SVD"), 50
    )
    return replace(found, recipe=recipe)


@derived("Running the solvers")
def compare(
    source: Source, recipe: Recipe, photos: int, side: int, names: tuple[str, ...], count: int = 4
) -> Solvers:
    """The first `count` eigenfaces of so many `photos`, reduced to `side` pixels at most."""
    faces = datasets.for_training(source, recipe).training_faces
    scale = min(1, side / max(faces.shape[1:]))
    size = Size(*(max(1, round(each * scale)) for each in faces.shape[:0:-1]))
    faces = np.stack([fit_face(faces[row], size) for row in spread_out(len(faces), photos)])
    ours = fit(faces, count)
    count, signs = len(ours.eigenvalues), ours.components.reshape(-1, ours.mean.size)
    if not count:
        raise UnfitGalleryError("Solvers need two photos that still differ when small. Add more.")
    centred, found = np.subtract(faces, ours.mean).reshape(len(faces), -1), {}
    for name in steps(names):
        began = time.perf_counter()
        values, vectors = SOLVERS[name](centred, count)
        seconds = time.perf_counter() - began
        found[name] = seconds, values, vectors * np.copysign(1, np.vecdot(vectors, signs))[:, None]
    (n, d), (_, true_values, true_vectors), solved = centred.shape, found["SVD"], []
    for name, (seconds, values, vectors) in found.items():
        matrix = {"Covariance": (d, d), "Gram": (n, n), "Jacobi": (n, n)}.get(name, (n, d))
        value_gap = float(np.abs(values / true_values - 1).max())
        vector_gap = float(np.linalg.norm(vectors - true_vectors, axis=1).max())
        shown, memory = vectors[:_PICTURED].reshape(-1, *faces.shape[1:]), 8 * matrix[0] * matrix[1]
        solved.append(Solved(name, seconds, values, value_gap, vector_gap, shown, matrix, memory))
    return Solvers(recipe=recipe, photos=n, size=size, compared=count, solvers=solved)
