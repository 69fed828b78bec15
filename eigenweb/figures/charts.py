"""A chart as numbers. `drawing` turns it into a picture."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from eigenweb.figures.tables import to_csv


@dataclass(frozen=True)
class Series:
    label: str
    x: tuple[Any, ...]
    y: tuple[Any, ...]

    @classmethod
    def of(cls, label: str, x: Iterable[Any], y: Iterable[Any]) -> "Series":
        return cls(label, *(tuple(np.array(list(each)).tolist()) for each in (x, y)))


@dataclass(frozen=True)
class Chart:
    """In a `grid`, each series is a row, x names its columns and y holds the counts."""

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    kind: Literal["lines", "bars", "steps", "points", "grid"] = "lines"
    percent: bool = False
    log_y: bool = False
    mark: tuple[float, str] | None = None  # a labelled vertical line

    def csv(self) -> bytes:
        y_label = f"{self.y_label} (%)" if self.percent else self.y_label
        rows = (
            (series.label, x, y)
            for series in self.series
            for x, y in zip(series.x, series.y, strict=True)
        )
        return to_csv([("Series", self.x_label, y_label), *rows])
