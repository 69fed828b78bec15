"""How the eigenfaces are computed: the steps with a gallery's numbers, and five solvers."""

import time
from dataclasses import dataclass

import numpy as np

from eigenweb import core
from eigenweb.core.arrays import Floats, spread_out
from eigenweb.core.recipe import Size
from eigenweb.core.solvers import SOLVERS, svd
from eigenweb.errors import UnfitGalleryError
from eigenweb.intake.framing import fit_face
from eigenweb.lab.bench import Bench, Progress
from eigenweb.lab.learning import varied_basis
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result
from eigenweb.lab.roster import Faces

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
    first_pixels: Faces
    eigenvalues: Floats
    weights: Floats
    total_variance: float
    face: Faces
    mean: Floats
    gram: Floats
    eigenface: Floats
    sketch: Floats
    reduced_photos: int
    reduced_size: Size
    solvers: list[Solved]


def steps(bench: Bench, params: Params) -> Steps:
    recipe = bench.recipe(params)
    plain = bench.recipe(Params({"size": str(recipe.size)}))
    basis, faces = varied_basis(bench, plain, 1), bench.dataset(plain).training_faces
    centred = (faces[:_GRAM_PHOTOS] - basis.mean).reshape(-1, basis.mean.size)
    scale = min(1, _REDUCED_SIDE / max(basis.mean.shape))
    size = Size(*(max(1, round(side * scale)) for side in basis.mean.shape[::-1]))
    reduced = np.stack(
        [fit_face(faces[row], size) for row in spread_out(len(faces), _REDUCED_PHOTOS)]
    )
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
        reduced_size=size,
        solvers=bench.derive(
            ("solvers", recipe.size), "Running the solvers", lambda report: _race(reduced, report)
        ),
    )


def _race(faces: Faces, progress: Progress) -> list[Solved]:
    ours = core.fit(faces, _COMPARED)
    count, signs = len(ours.eigenvalues), ours.components.reshape(-1, ours.mean.size)
    if not count:
        raise UnfitGalleryError("These photos look the same once reduced. Add a different one.")
    centred = (faces - ours.mean).reshape(len(faces), -1)

    def aligned(vectors: Floats) -> Floats:
        flipped: Floats = vectors * np.copysign(1, (vectors * signs).sum(axis=1, keepdims=True))
        return flipped

    true_values, true_vectors = svd(centred, count)
    solved: list[Solved] = []
    for name, solve in SOLVERS.items():
        progress(len(solved) / len(SOLVERS))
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
