"""How the eigenfaces are computed: the steps with a gallery's numbers, and five solvers."""

import time
from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import Bytes, Floats, spread_out
from eigenweb.core.eigenfaces import fit
from eigenweb.core.recipe import Recipe, Size
from eigenweb.core.solvers import SOLVERS, svd
from eigenweb.errors import UnfitGalleryError
from eigenweb.framing.geometry import fit_face
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result
from eigenweb.progress import steps

# Small enough for the d × d covariance matrix, and for Jacobi in a Python loop.
_REDUCED_PHOTOS, _REDUCED_SIDE, _COMPARED = 30, 28, 4
_GRAM_PHOTOS = 60


@dataclass(frozen=True)
class Solved:
    name: str
    seconds: float
    eigenvalues: Floats
    eigenvalue_gap: float  # the largest relative difference from the SVD's
    direction_gap: float  # the largest distance of a unit eigenface from the SVD's
    pictures: Floats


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
    solvers: list[Solved]


def page(source: Source, params: Params) -> Steps:
    recipe = fits.recipe_of(source, params)
    plain = fits.recipe_of(source, Params({"size": str(recipe.size)}))
    basis, faces = fits.varied_basis(source, plain, 1), datasets.load(source, plain).training_faces
    centred = np.subtract(faces[:_GRAM_PHOTOS], basis.mean).reshape(-1, basis.mean.size)
    reduced = _reduced(faces)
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
        reduced_photos=len(reduced),
        reduced_size=Size(*reduced.shape[:0:-1]),
        solvers=_solved(source, plain),
    )


def _reduced(faces: Bytes) -> Bytes:
    scale = min(1, _REDUCED_SIDE / max(faces.shape[1:]))
    size = Size(*(max(1, round(side * scale)) for side in faces.shape[:0:-1]))
    return np.stack([fit_face(faces[row], size) for row in spread_out(len(faces), _REDUCED_PHOTOS)])


@derived("Running the solvers")
def _solved(source: Source, recipe: Recipe) -> list[Solved]:
    faces = _reduced(datasets.load(source, recipe).training_faces)
    ours = fit(faces, _COMPARED)
    count, signs = len(ours.eigenvalues), ours.components.reshape(-1, ours.mean.size)
    if not count:
        raise UnfitGalleryError("These photos look the same once reduced. Add a different one.")
    centred = np.subtract(faces, ours.mean).reshape(len(faces), -1)

    def aligned(vectors: Floats) -> Floats:
        flipped: Floats = vectors * np.copysign(1, (vectors * signs).sum(axis=1, keepdims=True))
        return flipped

    true_values, true_vectors = svd(centred, count)
    solved: list[Solved] = []
    for name, solve in steps(list(SOLVERS.items())):
        began = time.perf_counter()
        values, vectors = solve(centred, count)
        solved.append(
            Solved(
                name,
                time.perf_counter() - began,
                values,
                float(np.abs(values / true_values - 1).max()),
                float(np.linalg.norm(aligned(vectors) - aligned(true_vectors), axis=1).max()),
                aligned(vectors).reshape(-1, *faces.shape[1:]),
            )
        )
    return solved
