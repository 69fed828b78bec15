"""The live mirror: one frame's face, rebuilt from eigenfaces, and its nearest training photo."""

from dataclasses import dataclass

from PIL import Image

from eigenweb.core.arrays import Bytes
from eigenweb.core.recipe import Recipe
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.snapshot import Shown
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.query import query_of
from eigenweb.lab.pages.reconstruct.rebuild import Rebuilt, basis_of, component_count, rebuild
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result


@dataclass(frozen=True)
class Reflection(Result):
    face: Bytes
    rebuilt: Rebuilt
    available: int
    nearest: Shown
    distance: float


def page(source: Source, params: Params) -> Reflection:
    """Until the camera starts, a photo of the collection stands in."""
    recipe = fits.recipe_of(source, params)
    return _reflection(source, params, recipe, query_of(source, params, recipe).face)


def of_frame(source: Source, params: Params, frame: Image.Image) -> Reflection | None:
    source = source.for_method(params.get("method"))
    datasets.for_training(source, recipe := fits.recipe_of(source, params))
    face = datasets.framed_quickly(source, frame, recipe)
    return None if face is None else _reflection(source, params, recipe, face)


def _reflection(source: Source, params: Params, recipe: Recipe, face: Bytes) -> Reflection:
    k = params.count("k", component_count(source, recipe), 0, 10**6)
    distances = fits.model(source, recipe).rank(face[None]).distances[0]
    return Reflection(
        recipe=recipe,
        face=face,
        rebuilt=rebuild(basis_of(source, recipe, "eigenfaces", k), face, [k])[0],
        available=fits.available(source, recipe),
        nearest=datasets.load(source, recipe).shown(int(distances.argmin())),
        distance=float(distances.min()),
    )
