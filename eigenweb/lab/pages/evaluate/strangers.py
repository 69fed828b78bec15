"""False accepts against false rejects."""

import math
from dataclasses import dataclass
from urllib.parse import urlencode

import numpy as np

from eigenweb.core.evaluation import metrics
from eigenweb.core.verdict.calibration import as_printed
from eigenweb.errors import UnfitGalleryError
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.models import fits
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.evaluate.experiment import (
    Evaluation,
    Experiment,
    evaluation_fields,
    outcome,
)
from eigenweb.lab.params import Params
from eigenweb.lab.results import Fraction


@dataclass(frozen=True)
class Thresholds(Evaluation):
    withheld: int
    is_chosen: bool  # by the user, and not by this page
    known_total: int
    threshold: float | None
    known_called_strangers: int
    strangers_called_strangers: int
    strangers_total: int
    named_right: int
    named_wrongly: int  # photos of known people, under another's name
    strangers_named: int
    equal_error_rate: Fraction
    equal_error_threshold: float
    try_it: str  # Match, on the first run's model and this page's threshold
    strictness: float | None  # which gives about the equal-error threshold. It has no units


def page(source: Source, params: Params) -> Thresholds:
    """False accepts need strangers: if the plan has none, a fifth of the people are withheld."""
    if len(source.snapshot.people) == 1:
        raise UnfitGalleryError("Testing strangers needs at least two people. Add another.")
    is_chosen = bool(params.count("strangers", 0, 0, 10**6)) or not source.snapshot.people
    if not is_chosen:
        params = Params(params | {"strangers": str(max(1, len(source.snapshot.people) // 5))})
    experiment = Experiment.of(source, params)
    scored, (_, total) = outcome(source, experiment, True), experiment.count(source, True)
    known, right, scores, verdicts = (
        scored.known,
        scored.right,
        scored.distance,
        scored.said("verdict"),
    )
    named = verdicts == "known"
    # The curve is taken at thresholds that can be typed, and counts what no threshold would name.
    levels = np.unique([as_printed(score, math.ceil) for score in scores.tolist()])
    needed = np.where(scored.said("may_be_named"), scores, np.inf)
    of_known = np.pad(needed[known], (0, total - known.sum()), constant_values=np.inf)
    accepted, rejected = metrics.error_rates(of_known, needed[~known], levels)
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
    limits = [each.threshold for each in scored.verdicts if each.threshold is not None]
    used = as_printed(float(np.median(limits))) if limits else None
    mark = threshold, f"equal: {rate:.1%}"
    same_model = experiment.recipe.typed() | experiment.plan.typed() | {"fold": "0"}
    return Thresholds(
        **evaluation_fields(source, experiment, True),
        withheld=experiment.plan.strangers,
        is_chosen=is_chosen,
        known_total=total,
        threshold=used,
        known_called_strangers=int((known & (verdicts == "stranger")).sum()),
        strangers_called_strangers=int((~known & (verdicts == "stranger")).sum()),
        strangers_total=int((~known).sum()),
        named_right=int((named & right).sum()),
        named_wrongly=int((named & known & ~right).sum()),
        strangers_named=int((named & ~known).sum()),
        equal_error_rate=rate,
        equal_error_threshold=threshold,
        try_it=f"{source.address}/match?{urlencode(same_model, safe=':')}",
        strictness=_strictness_for(source, experiment, threshold),
        charts={
            "errors": Chart("The two errors", "Threshold", "Rate", errors, percent=True, mark=mark),
            "distances": Chart(
                "Distance to the nearest person",
                "Distance",
                "Share of photos",
                spreads,
                "steps",
                percent=True,
                mark=(used, "threshold") if used is not None else None,
            ),
        },
    )


def _strictness_for(source: Source, experiment: Experiment, threshold: float) -> float | None:
    learned = fits.judge(source, experiment.recipe, tuple(experiment.folds(source)[0][0].tolist()))
    shares = [float(f"{each:.2g}") for each in np.geomspace(1e-4, 0.99, 120)]
    gaps = {s: abs(known - threshold) for s in shares if (known := learned.limits(s)[0])}
    return min(gaps, key=gaps.__getitem__, default=None)
