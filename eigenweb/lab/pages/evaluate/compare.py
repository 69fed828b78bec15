"""Every method and distance on one split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from eigenweb.core.arrays import Bytes, spread_out
from eigenweb.core.evaluation import sweeps
from eigenweb.core.matching.matcher import DISTANCES
from eigenweb.core.methods import METHODS
from eigenweb.errors import UnfitGalleryError
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.models import fits
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.pages.evaluate.experiment import Evaluation, Experiment, evaluation_fields
from eigenweb.lab.params import Params


@dataclass(frozen=True)
class Row:
    method: str
    distance: str  # the method's own
    correct: dict[str, int]  # by distance
    undisturbed: int | None
    need: str | None  # why the method could not run
    cost: sweeps.Cost | None


@dataclass(frozen=True)
class Comparison(Evaluation):
    total: int
    methods: list[Row]
    examples: list[Bytes]  # of the disturbed test photos


def page(source: Source, params: Params) -> Comparison:
    experiment, rows = Experiment.of(source, params), []
    plan, total = experiment.plan, experiment.total(source)
    for method in METHODS:
        correct, undisturbed, need, cost = dict[str, int](), None, None, None
        try:
            theirs = source.for_method(method)
            own = fits.with_method(theirs, experiment.recipe, method)
            correct, cost = _by_distance(theirs, replace(experiment, recipe=own))
            if plan.disturb:
                clean = Experiment(own, replace(plan, disturb=None, amount=0))
                undisturbed = clean.count(theirs)[0]
        except UnfitGalleryError as error:
            need = str(error)
        rows.append(
            Row(
                method,
                METHODS[method].distance if need else own.distance,
                correct,
                undisturbed,
                need,
                cost,
            )
        )
    (chosen,) = (row.cost for row in rows if row.method == experiment.recipe.method)
    ran = [row for row in rows if row.distance in row.correct]
    bars = {plan.disturb or "Accuracy": [row.correct[row.distance] for row in ran]}
    examples = []
    if plan.disturb:
        bars = {"as taken": [row.undisturbed or 0 for row in ran]} | bars
        tested = experiment.folds(source)[0][1]
        examples = list(experiment.queries(source)[tested[spread_out(len(tested), 6)]])
    series = tuple(
        Series.of(label, [row.method for row in ran], [100 * n / total for n in counts])
        for label, counts in bars.items()
    )
    costs = [row.cost for row in ran if row.cost]
    columns: dict[str, Sequence[float]] = {
        f"Right of {total}, {d}": [row.correct[d] for row in ran] for d in DISTANCES
    }
    columns |= {
        "Seconds to learn": [cost.learn_seconds for cost in costs],
        "Seconds to match": [cost.match_seconds for cost in costs],
        "Bytes in the model": [cost.model_bytes for cost in costs],
    }
    more = tuple(Series.of(label, series[0].x, values) for label, values in columns.items())
    chart = Chart("Methods compared", "Method", "Accuracy", series, "bars", True, columns=more)
    return Comparison(
        **evaluation_fields(source, experiment, used=chosen.components if chosen else None),
        total=total,
        methods=rows,
        examples=examples,
        charts={"methods": chart},
    )


@derived("Testing {0.recipe.method}")
def _by_distance(source: Source, experiment: Experiment) -> tuple[dict[str, int], sweeps.Cost]:
    return sweeps.correct_by_distance(experiment.inputs(source), experiment.recipe)
