"""Things to take away: grids of pictures, the data and the model."""

import io
import math
from collections.abc import Callable
from functools import partial

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Array, spread_out
from eigenweb.figures import pictures
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.check import handout
from eigenweb.lab.pages.query import query_of
from eigenweb.lab.pages.reconstruct import rebuild
from eigenweb.lab.params import Params


def _model(kind: str, source: Source, params: Params) -> bytes:
    """Its weights and eigenfaces rebuild every training face."""
    source = source.for_method(params.get("method"))
    recipe, training = fits.recipe_of(source, params), source.snapshot.training
    text = {
        "labels": [photo.person or "" for photo in training],
        "photos": [photo.name for photo in training],
        "recipe": [f"{name}={value}" for name, value in recipe.typed().items()],
    }
    return _arrays(source, fits.model(source, recipe).arrays(), text, kind)


def _data(kind: str, source: Source, params: Params) -> bytes:
    data = handout.page(source, params)
    arrays = data.arrays()
    if kind == "mat":  # MATLAB's integers clip, so that X - mean(X) would never be negative.
        arrays = {name: array.astype(float) for name, array in arrays.items()}
    return _arrays(source, arrays, data.text, kind)


def _arrays(
    source: Source, arrays: dict[str, Array], text: dict[str, list[str]], kind: str
) -> bytes:
    with source.working("Writing the file"):
        file = io.BytesIO()
        if kind == "npz":
            np.savez(file, allow_pickle=False, **(arrays | text))
        else:
            from scipy.io import savemat

            savemat(file, arrays | {name: np.array(each, object) for name, each in text.items()})
        return file.getvalue()


def _grid(method: str, source: Source, params: Params) -> bytes:
    """The first eigenfaces or Fisherfaces."""
    recipe, count = (
        fits.recipe_of(source, params),
        params.count("count", 25, 1, settings.FIGURE_PICTURES),
    )
    if method == "eigenfaces" and not recipe.kernel:
        found = fits.varied_basis(source, recipe, count).components[:count]
    else:
        own = fits.with_method(source, recipe, method)
        found = fits.model(source, own).pictures(count, datasets.load(source, own).training_faces)
    draw = pictures.stretched if params.choice("colour", "no", "yes") == "no" else pictures.signed
    cells = [(draw(picture), str(number)) for number, picture in enumerate(found, start=1)]
    across = math.ceil(math.sqrt(len(cells)))
    return pictures.png(
        pictures.sheet([cells[n : n + across] for n in range(0, len(cells), across)])
    )


def _reconstructions(source: Source, params: Params) -> bytes:
    """Rows of photos, each over a row of their reconstructions."""
    recipe, count = (
        fits.recipe_of(source, params),
        params.count("count", 10, 1, settings.FIGURE_PICTURES),
    )
    k = params.count("k", rebuild.component_count(source, recipe), 0, 10**6)
    basis = rebuild.basis_of(source, recipe, params.choice("basis", "eigenfaces", "fisherfaces"), k)
    dataset = datasets.load(source, recipe)
    has_tests = params.choice("pick", "test", "training") == "test" and len(dataset.test_faces)
    faces, rows = dataset.test_faces if has_tests else dataset.training_faces, []
    chosen = faces[spread_out(len(faces), count)]
    if "photo" in params or "query" in params:  # The picture on the page comes first.
        shown = query_of(source, params, recipe).face
        chosen = np.array([shown, *(face for face in chosen if (face != shown).any())][:count])
    for part in np.split(chosen, range(10, len(chosen), 10)):
        rebuilt = [rebuild.rebuild(basis, face, [k])[0] for face in part]
        rows.append([(pictures.grey(face), "original") for face in part])
        rows.append(
            [(pictures.grey(r.face), f"k {r.components}, RMSE {r.rmse:.1f}") for r in rebuilt]
        )
    return pictures.png(pictures.sheet(rows))


FILES: dict[str, Callable[[Source, Params], bytes]] = {
    "model.npz": partial(_model, "npz"),
    "model.mat": partial(_model, "mat"),
    "data.npz": partial(_data, "npz"),
    "data.mat": partial(_data, "mat"),
    "starter.ipynb": handout.notebook,
    "eigenfaces.png": partial(_grid, "eigenfaces"),
    "fisherfaces.png": partial(_grid, "fisherfaces"),
    "reconstructions.png": _reconstructions,
}
