"""Things to take away: charts, and the model."""

import io

import numpy as np

from eigenweb.errors import NotFoundError
from eigenweb.figures.charts import Chart
from eigenweb.lab.models import fits
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result

CHART_FORMATS = ("svg", "png", "csv")


def chart_file(source: Source, result: Result, name: str, kind: str) -> bytes:
    if name not in result.charts:
        raise NotFoundError(f"This page has no chart “{name[:40]}”.")
    return result.charts[name].csv() if kind == "csv" else drawn(source, result.charts[name], kind)


@derived("Drawing")
def drawn(source: Source, chart: Chart, kind: str) -> bytes:
    from eigenweb.figures import drawing  # matplotlib is slow to import

    return drawing.draw(chart, kind)


def model_file(source: Source, params: Params, kind: str) -> bytes:
    """The model as `npz` or `mat`. Its weights and eigenfaces rebuild every training face."""
    recipe = fits.recipe_of(source, params)
    model, training = fits.model(source, recipe), source.snapshot.training

    with source.working("Writing the model"):
        text = {
            "labels": [photo.person or "" for photo in training],
            "photos": [photo.name for photo in training],
            "recipe": [f"{name}={value}" for name, value in recipe.typed().items()],
        }
        file = io.BytesIO()
        if kind == "npz":
            np.savez(file, allow_pickle=False, **(model.arrays() | text))
        else:
            from scipy.io import savemat

            cells = {name: np.array(values, dtype=object) for name, values in text.items()}
            savemat(file, model.arrays() | cells)
        return file.getvalue()
