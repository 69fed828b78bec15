"""A chart as numbers. `drawing` turns it into a picture."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from eigenweb.figures.tables import to_csv


@dataclass(frozen=True)
class Series:
    label: str
    x: tuple[Any, ...]
    y: tuple[Any, ...]
    photos: tuple[str, ...] = ()  # the name of each point
    pictures: tuple[bytes, ...] = ()  # an image file to draw at each point; empty for a dot
    group: str = ""  # what the legend calls it, where many series look alike

    @classmethod
    def of(cls, label: str, x: Iterable[Any], y: Iterable[Any]) -> "Series":
        across, up = (tuple(np.array(list(each)).tolist()) for each in (x, y))
        return cls(label, across, up)


@dataclass(frozen=True)
class Chart:
    """In a `grid`, each series is a row, x names its columns and y holds the counts."""

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    kind: Literal["lines", "bars", "steps", "points", "grid", "heat"] = "lines"
    percent: bool = False
    log_y: bool = False
    mark: tuple[float, str] | None = None  # a labelled vertical line
    # Further columns of its CSV, each with a value for each x. They are not drawn.
    columns: tuple[Series, ...] = field(default=(), compare=False, metadata={"json": False})

    def csv(self) -> bytes:
        y_label = f"{self.y_label} (%)" if self.percent else self.y_label
        rows = (
            (series.label, x, y, *series.photos[n : n + 1], *(c.y[n] for c in self.columns))
            for series in self.series
            for n, (x, y) in enumerate(zip(series.x, series.y, strict=True))
        )
        more = ["Photo"] * any(series.photos for series in self.series) + [
            c.label for c in self.columns
        ]
        return to_csv([("Series", self.x_label, y_label, *more), *rows])

    def without_faces(self) -> "Chart":
        return replace(self, series=tuple(replace(each, pictures=()) for each in self.series))
