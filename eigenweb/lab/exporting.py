"""Things to take away: charts, the model, the collection, and the report of an evaluation."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenweb.errors import NotFoundError, UnfitGalleryError
from eigenweb.figures.charts import Chart
from eigenweb.intake import bundle
from eigenweb.lab import evaluating, experiments
from eigenweb.lab.bench import Bench, Progress
from eigenweb.lab.cropping import parse_box
from eigenweb.lab.evaluating import Confusion, Score, Thresholds
from eigenweb.lab.experiments import Curve
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result
from eigenweb.lab.roster import in_order
from eigenweb.store import photos
from eigenweb.store.collections import Collection

CHART_FORMATS = ("svg", "png", "csv")
_REPORT_MISTAKES = 200


@dataclass(frozen=True)
class Report(Result):
    score: Score
    confusion: Confusion
    curve: Curve | None
    thresholds: Thresholds | None
    drawings: dict[str, tuple[str, bytes]]  # by name: the title, and the SVG


def chart_file(bench: Bench, result: Result, name: str, kind: str) -> bytes:
    if name not in result.charts:
        raise NotFoundError(f"This page has no chart “{name[:40]}”.")
    return result.charts[name].csv() if kind == "csv" else drawn(bench, result.charts[name], kind)


def drawn(bench: Bench, chart: Chart, kind: str = "svg") -> bytes:
    def draw(_: Progress) -> bytes:
        from eigenweb.figures import drawing  # matplotlib is slow to import

        return drawing.draw(chart, kind)

    return bench.derive(("drawing", chart, kind), "Drawing", draw)


def model_file(bench: Bench, params: Params, kind: str) -> bytes:
    """The model as `npz` or `mat`. Its weights and eigenfaces rebuild every training face."""
    recipe = bench.recipe(params)
    model, training = bench.model(recipe), bench.roster.training

    def write(_: Progress) -> bytes:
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

    return bench.derive(None, "Writing the model", write)


def collection_zip(lab: Lab, collection: Collection) -> Iterator[bytes]:
    entries = (
        bundle.Entry(p.name, p.person, p.gallery, parse_box(p.crop) if p.crop else None, data)
        for p in in_order(photos.of_collection(lab.db, collection.id))
        if (data := photos.picture(lab.db, p.id))
    )
    return bundle.write_bundle(entries, collection.framing)


def report(bench: Bench, params: Params) -> Report:
    score = evaluating.score(bench, Params(params | {"top": str(_REPORT_MISTAKES), "page": "1"}))
    confusion = evaluating.confusion(bench, params)
    thresholds = evaluating.thresholds(bench, params) if score.plan.strangers else None
    try:
        curve = experiments.curve(bench, Params(params | {"vary": "components", "at": ""}))
    except UnfitGalleryError:
        curve = None
    parts = [part for part in (score, curve, thresholds, confusion) if part]
    charts = {name: chart for part in parts for name, chart in part.charts.items()}
    return Report(
        recipe=score.recipe,
        score=score,
        confusion=confusion,
        curve=curve,
        thresholds=thresholds,
        drawings={name: (chart.title, drawn(bench, chart)) for name, chart in charts.items()},
    )
