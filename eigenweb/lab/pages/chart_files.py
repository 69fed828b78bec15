"""A page's charts as files."""

from eigenweb.errors import NotFoundError
from eigenweb.figures.charts import Chart
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.results import Result

CHART_FORMATS = ("svg", "png", "csv")


def chart_file(source: Source, result: Result, name: str, kind: str, faces: bool = False) -> bytes:
    """`faces` lets a chart hold the photos that its page shows."""
    if name not in result.charts:
        raise NotFoundError(f"This page has no chart “{name[:40]}”.")
    chart = result.charts[name] if faces else result.charts[name].without_faces()
    return chart.csv() if kind == "csv" else drawn(source, chart, kind)


@derived("Drawing")
def drawn(source: Source, chart: Chart, kind: str) -> bytes:
    from eigenweb.figures import drawing  # matplotlib is slow to import

    return drawing.draw(chart, kind)
