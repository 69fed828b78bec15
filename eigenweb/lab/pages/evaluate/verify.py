"""Verification, one to one: each test photo claims to be each person of the gallery."""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import Floats
from eigenweb.core.evaluation import metrics, scoring
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.pages.evaluate.experiment import Evaluation, Experiment, evaluation_fields
from eigenweb.lab.params import Params
from eigenweb.lab.results import Fraction

_POINTS = 200


@dataclass(frozen=True)
class Verification(Evaluation):
    genuine: int
    impostors: int
    no_face: int  # test photos that make no claim
    auc: float
    equal_error_rate: Fraction
    equal_error_threshold: float


def page(source: Source, params: Params) -> Verification:
    experiment = Experiment.of(source, params)
    fields = evaluation_fields(source, experiment)
    genuine, impostors = _claims(source, experiment)
    levels = np.unique(np.concatenate([genuine, impostors]))
    threshold, rate = metrics.equal_error(levels, *metrics.error_rates(genuine, impostors, levels))
    drawn = np.unique(
        [np.quantile(each, np.linspace(0, 1, _POINTS)) for each in (genuine, impostors)]
    )
    accepted, rejected = metrics.error_rates(genuine, impostors, drawn)
    roc = (Series.of("ROC", 100 * accepted, 100 - 100 * rejected),)
    mark = 100 * rate, f"equal: {rate:.1%}"
    chart = Chart(
        "The ROC curve", "False accepts (%)", "True accepts", roc, percent=True, mark=mark
    )
    return Verification(
        **fields,
        genuine=len(genuine),
        impostors=len(impostors),
        no_face=len(experiment.parts(source).missed),
        auc=metrics.area_under_roc(genuine, impostors),
        equal_error_rate=rate,
        equal_error_threshold=threshold,
        charts={"roc": chart},
    )


@derived("Testing every claim")
def _claims(source: Source, experiment: Experiment) -> tuple[Floats, Floats]:
    return scoring.claims(experiment.inputs(source), experiment.recipe)
