"""The printable report: this tab's pages in one."""

from dataclasses import dataclass

from eigenweb.errors import UnfitGalleryError
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.chart_files import drawn
from eigenweb.lab.pages.evaluate import curves, people, score, strangers
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result

_MISTAKES = 200


@dataclass(frozen=True)
class Report(Result):
    score: score.Score
    confusion: people.Confusion
    curve: curves.Curve | None
    thresholds: strangers.Thresholds | None
    drawings: dict[str, tuple[str, bytes]]  # by name: the title, and the SVG


def page(source: Source, params: Params) -> Report:
    source = source.for_method(params.get("method"))
    scored = score.page(source, Params(params | {"top": str(_MISTAKES), "page": "1"}))
    confusion = people.page(source, params)
    errors = strangers.page(source, params) if scored.plan.strangers else None
    try:
        curve = curves.page(source, Params(params | {"vary": "components", "at": ""}))
    except UnfitGalleryError:
        curve = None
    parts = [part for part in (scored, curve, errors, confusion) if part]
    charts = {name: chart for part in parts for name, chart in part.charts.items()}
    drawings = {name: (chart.title, drawn(source, chart, "svg")) for name, chart in charts.items()}
    return Report(scored, confusion, curve, errors, drawings, recipe=scored.recipe)
