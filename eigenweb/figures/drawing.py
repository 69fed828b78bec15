"""Charts as SVG and PNG, legible on a light page, a dark page and paper."""

import io
import itertools
import math
import threading
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from matplotlib.ticker import FuncFormatter, MaxNLocator
from PIL import Image

from eigenweb.figures import lettering
from eigenweb.figures.charts import Chart

# Each colour has a twin for dark pages. Series differ in dashes and marks too, for paper.
_INK, _RULE = "#22252b", "#d9dbe0"
_COLOURS = ["#1f5fbf", "#c2570c", "#2b7d5a", "#8a4fb5"]
_ON_DARK = dict(
    zip(
        [_INK, _RULE, "#ffffff", *_COLOURS],
        ["#dfe2e8", "#383c45", "#15171b", "#7db1ff", "#f5a05a", "#62c79b", "#c9a0ee"],
        strict=True,
    )
)
_MOST_COUNTED = 60  # people in a grid; with more, a number would not fit its cell
_DASHES, _MARKERS = ["-", "--", ":", "-.", (0, (6, 2))], "os^Dv"
_STYLE: Any = {
    "font.size": 10,
    "svg.fonttype": "none",  # text stays text, in the browser's fonts, for names in any script
    "svg.hashsalt": "eigenweb",
    "text.parse_math": False,  # a person may be called $a_$
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": _RULE,
    "legend.frameon": False,
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], _INK
    ),
}
# matplotlib's settings are global.
_one_at_a_time = threading.Lock()
warnings.filterwarnings("ignore", "Glyph .* missing from")


def draw(chart: Chart, kind: str) -> bytes:
    """The chart as an `svg` or `png` file."""
    file = io.BytesIO()
    with _one_at_a_time, matplotlib.rc_context(_STYLE | {"font.family": lettering.families()}):
        figure = Figure(
            figsize={"grid": (6.4, 6.4), "points": (8, 5.6)}.get(chart.kind, (4.8, 3.1))
        )
        # Fixed margins take a third of the time of measured ones.
        figure.subplots_adjust(left=0.165, right=0.975, bottom=0.155, top=0.9)
        axes = figure.add_subplot(xlabel=chart.x_label, ylabel=chart.y_label)
        special = {"grid": _grid, "points": _map, "heat": _heat}
        if chart.kind in special:
            figure.set_layout_engine("tight")
        special.get(chart.kind, _plot)(axes, chart, kind)
        if kind == "png":
            figure.savefig(file, format="png", dpi=250, facecolor="white")
            return file.getvalue()
        figure.savefig(file, format="svg", transparent=True, metadata={"Date": None})
    return _themed(file.getvalue().decode()).encode()


def _plot(axes: Axes, chart: Chart, kind: str) -> None:
    axes.grid(axis="y")
    styles = zip(itertools.cycle(_COLOURS), itertools.cycle(_DASHES), itertools.cycle(_MARKERS))
    drawn: list[Any] = []
    for place, (series, (colour, dashes, marker)) in enumerate(
        zip(chart.series, styles, strict=False)
    ):
        if chart.kind == "bars":
            width = 0.8 / len(chart.series)
            centres = np.arange(len(series.x)) - 0.4 + width * (place + 0.5)
            look: Any = {"fill": not place, "hatch": "////" * bool(place), "edgecolor": colour}
            drawn.append(axes.bar(centres, series.y, width * 0.92, facecolor=colour, **look))
            axes.bar_label(drawn[-1], fmt="%.3g%%", padding=2, fontsize=8)
            axes.set_xticks(range(len(series.x)), series.x)
            continue
        drawn += axes.plot(
            series.x,
            series.y,
            color=colour,
            linestyle=dashes,
            marker=marker if len(series.x) <= 16 else "",
            markersize=4,
            drawstyle="steps-mid" if chart.kind == "steps" else "default",
        )
    if all(isinstance(x, int) for series in chart.series for x in series.x):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    _scale(axes, chart)
    if chart.mark:
        at, label = chart.mark
        axes.axvline(at, color=_INK, linewidth=0.8, linestyle=(0, (2, 3)))
        left, right = axes.get_xlim()
        side = -1 if at > (left + right) / 2 else 1
        axes.annotate(
            label,
            (at, 0.9 if chart.x_label == "Threshold" or chart.kind == "steps" else 0.5),
            (5 * side, 0),
            xycoords=("data", "axes fraction"),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
        )
    if len(drawn) > 1:
        _legend(axes, drawn, lettering.labels([series.label for series in chart.series], kind))


def _legend(axes: Axes, handles: list[Any], labels: list[str], **look: Any) -> None:
    """Above the plot, in as many rows as its names need."""
    size, (width, height) = 9 if len(labels) < 4 else 7.5, np.array(axes.figure.bbox.size) * 0.72
    # In ems. A browser's font may be wider than the one that matplotlib measures.
    widest = 3.5 + max(sum(0.62 if ord(c) < 0x2E80 else 1 for c in each) for each in labels)
    columns = max(1, min(int(0.82 * width / (widest * size)), len(labels)))
    rows = math.ceil(len(labels) / columns)
    axes.figure.subplots_adjust(top=min(0.9, 0.96 - 1.25 * rows * size / height))
    look |= {"borderpad": 0, "columnspacing": 1, "labelspacing": 0.1, "handletextpad": 0.4}
    axes.legend(handles, labels, loc=(0, 1.01), ncols=columns, fontsize=size, **look)


def _scale(axes: Axes, chart: Chart) -> None:
    if chart.log_y:
        axes.set_yscale("log")
        axes.minorticks_off()
    elif chart.percent:
        top = 110 if chart.kind == "bars" else min(axes.get_ylim()[1], 101.5)
        axes.set_ylim(max(axes.get_ylim()[0], -1.5), top)
    else:
        axes.set_ylim(bottom=0)
    unit = "%" if chart.percent else ""
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: _short(value) + unit))


def _short(value: float) -> str:
    for size, suffix in [(1e9, "G"), (1e6, "M"), (1e3, "k")]:
        if abs(value) >= size:
            return f"{value / size:.3g}{suffix}"
    return f"{value:.3g}"


def _heat(axes: Axes, chart: Chart, kind: str) -> None:
    columns = sorted({x for series in chart.series for x in series.x})
    rows = [dict(zip(series.x, series.y, strict=True)) for series in chart.series]
    cells = np.array([[row.get(x, np.nan) for x in columns] for row in rows])
    image = axes.imshow(cells, "viridis", aspect="auto", origin="lower", interpolation="nearest")
    axes.figure.colorbar(image, format="%g%%", label=chart.y_label)
    ticks = range(0, len(columns), 1 + len(columns) // 11)
    axes.set_xticks(ticks, [columns[tick] for tick in ticks])
    axes.set_yticks(range(len(rows)), lettering.labels([each.label for each in chart.series], kind))
    axes.set_ylabel("")


def _map(axes: Axes, chart: Chart, kind: str) -> None:
    """Photos at their places, each framed in the colour of its group."""
    groups = list(dict.fromkeys(series.group for series in chart.series))
    colours = ["#8b8d93", *_COLOURS, "#b3261e"]
    for number, group in enumerate(groups):
        members = [series for series in chart.series if series.group == group]
        x, y = ([at for each in members for at in getattr(each, axis)] for axis in "xy")
        colour = colours[number % len(colours)]
        axes.plot(x, y, "s", color=colour, markersize=3)
        for series in members:
            for *at, data in zip(series.x, series.y, series.pictures, strict=False):
                if data:
                    face = Image.open(io.BytesIO(data)).convert("RGB")
                    box = OffsetImage(np.asarray(face), zoom=22 / face.height)
                    frame = {"edgecolor": colour, "linewidth": 1.5}
                    axes.add_artist(AnnotationBbox(box, (at[0], at[1]), pad=0, bboxprops=frame))
    _legend(axes, list(axes.lines), lettering.labels(groups, kind), markerscale=3)


def _grid(axes: Axes, chart: Chart, kind: str) -> None:
    names = [series.label for series in chart.series]
    names = list(dict.fromkeys(names + [x for series in chart.series for x in series.x]))
    place = {name: index for index, name in enumerate(names)}
    cells = np.array(
        [
            (place[x], place[series.label], count / sum(series.y))
            for series in chart.series
            for x, count in zip(series.x, series.y, strict=True)
        ]
    )
    side = 340 / len(names)
    for right, colour, marker in [(True, _COLOURS[0], "s"), (False, _COLOURS[1], "o")]:
        x, y, share = cells[(cells[:, 0] == cells[:, 1]) == right].T
        axes.scatter(x, y, side**2 * (0.75 + 0.2 * share), colour, marker=marker, linewidths=0)
    if len(names) <= _MOST_COUNTED:
        for series in chart.series:
            for x, count in zip(series.x, series.y, strict=True):
                at = place[x], place[series.label]
                axes.text(
                    *at,
                    str(count),
                    c="white",
                    size=min(0.7 * side, 12),
                    ha="center",
                    va="center_baseline",
                )
    ticks = range(0, len(names), 1 + len(names) // 60)
    labels = lettering.labels(names, kind)[:: ticks.step]
    axes.set_xticks(ticks, labels, rotation=90, fontsize=6)
    axes.set_yticks(ticks, labels, fontsize=6)
    axes.set(xlim=(-1, len(names)), ylim=(len(names), -1), ylabel="Who it was")
    axes.set_title("Squares are right, and circles are mistakes", size=10)


def _themed(svg: str) -> str:
    """Inside <img>, an SVG follows the page's colour scheme only through its own style."""
    rules = "".join(
        f'[style*="{part}: {light}"]{{{part}:{dark}!important}}'
        for light, dark in _ON_DARK.items()
        for part in ("fill", "stroke")
    )
    style = (
        "<style>text{font-family:system-ui,sans-serif!important}"
        f"@media screen and (prefers-color-scheme:dark){{{rules}}}</style>"
    )
    return svg[svg.index("<svg") :].replace("</svg>", f"{style}</svg>")
