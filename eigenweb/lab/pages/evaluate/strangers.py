"""False accepts against false rejects."""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.evaluation import metrics
from eigenweb.errors import UnfitGalleryError
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.evaluate.experiment import (
    Evaluation,
    Experiment,
    evaluation_fields,
    outcome,
)
from eigenweb.lab.params import Params


@dataclass(frozen=True)
class Thresholds(Evaluation):
    withheld: int
    known_total: int
    strangers_total: int
    named_right: int
    strangers_named: int
    equal_error_rate: float
    equal_error_threshold: float


def page(source: Source, params: Params) -> Thresholds:
    """False accepts need strangers: if the plan has none, a fifth of the people are withheld."""
    if len(source.snapshot.people) == 1:
        raise UnfitGalleryError("Testing strangers needs at least two people. Add another.")
    if not params.count("strangers", 0, 0, 10**6) and source.snapshot.people:
        params = Params(params | {"strangers": str(max(1, len(source.snapshot.people) // 5))})
    experiment = Experiment.of(source, params)
    scored = outcome(source, experiment, True)
    known, right = scored.known, scored.right
    scores = np.asarray(scored.score, dtype=np.float64)
    named = np.asarray(scored.verdict) == "known"
    levels, accepted, rejected = metrics.error_rates(scores[known], scores[~known])
    threshold, rate = metrics.equal_error(levels, accepted, rejected)
    edges = np.histogram_bin_edges(scores, 24)
    centres = (edges[1:] + edges[:-1]) / 2
    errors = (
        Series.of("False accepts", levels, 100 * accepted),
        Series.of("False rejects", levels, 100 * rejected),
    )
    spreads = tuple(
        Series.of(label, centres, 100 * np.histogram(part, edges)[0] / len(part))
        for label, part in [("Known people", scores[known]), ("Strangers", scores[~known])]
    )
    used = float(np.median(np.asarray(scored.threshold)))
    mark = threshold, f"equal: {rate:.1%}"
    return Thresholds(
        **evaluation_fields(source, experiment, True),
        withheld=experiment.plan.strangers,
        known_total=int(known.sum()),
        strangers_total=int((~known).sum()),
        named_right=int((named & right).sum()),
        strangers_named=int((named & ~known).sum()),
        equal_error_rate=rate,
        equal_error_threshold=threshold,
        charts={
            "errors": Chart("The two errors", "Threshold", "Rate", errors, percent=True, mark=mark),
            "distances": Chart(
                "Distance to the nearest person",
                "Distance",
                "Share of photos",
                spreads,
                "steps",
                percent=True,
                mark=(used, "threshold") if np.isfinite(used) else None,
            ),
        },
    )
