"""The score of an experiment, and its mistakes."""

from dataclasses import dataclass, replace

import numpy as np

from eigenweb.core.evaluation import metrics
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.galleries import marks
from eigenweb.lab.models.snapshot import Shown
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.evaluate.experiment import (
    Evaluation,
    Experiment,
    evaluation_fields,
    outcome,
)
from eigenweb.lab.params import Params
from eigenweb.lab.results import file_name

MISTAKES_A_PAGE = 24


@dataclass(frozen=True)
class Mistake:
    query: Shown
    named: str | None
    nearest: Shown
    rank: int  # of the right person
    fold: int


@dataclass(frozen=True)
class Score(Evaluation):
    correct: int
    total: int
    accuracy: float
    interval: tuple[float, float]
    people: int
    command: str
    folds: int
    fold_deviation: float | None
    in_top_5: int
    left_out: int  # photos with no person or no face, and people with nothing to train on
    unlabelled_tests: int
    copies: int  # pictures that appear twice
    named_right: int | None
    strangers_named: int | None
    strangers_total: int | None
    mistakes: list[Mistake]
    page: int
    pages: int


def page(source: Source, params: Params) -> Score:
    experiment = Experiment.of(source, params)
    dataset, (training, test) = experiment.dataset(source), experiment.folds(source)[0]
    unmet = not np.isin(dataset.labels[test], dataset.labels[training]).all()
    judged = bool(experiment.plan.strangers) or (unmet and len(experiment.folds(source)) == 1)
    scored = outcome(source, experiment, judged)
    known, right = scored.known, scored.right
    correct, total = int(right.sum()), int(known.sum())
    # Repeats test the same photos again, which does not make the score any surer.
    distinct = len(np.unique(scored.photo[known]))
    tested = np.bincount(scored.fold, known)
    by_fold = np.bincount(scored.fold, right)[tested > 0] / tested[tested > 0]
    named = np.asarray(scored.verdict) == "known"
    wrong = np.flatnonzero(known & ~right)
    page, pages, shown = params.page(len(wrong), params.count("top", MISTAKES_A_PAGE, 1, 10**6))
    fields = evaluation_fields(source, experiment, judged)
    curve = metrics.rank_curve(scored.rank[known], max(2, int(scored.rank.max())))
    ranks = (Series.of("Found", range(1, len(curve) + 1), 100 * curve),)
    used = np.union1d(training, scored.photo[known | judged])
    queries = experiment.queries(source)
    return Score(
        **fields,
        correct=correct,
        total=total,
        accuracy=correct / total,
        interval=metrics.wilson_interval(distinct * correct / total, distinct),
        people=len({*dataset.labels[np.union1d(training, scored.photo[known])].tolist()} - {-1}),
        command=fields["protocol"].command(file_name(source.name, "zip")),
        folds=len(experiment.folds(source)),
        fold_deviation=float(by_fold.std(ddof=1)) if 1 < len(by_fold) < total else None,
        in_top_5=int((known & (scored.rank <= 5)).sum()),
        left_out=len(source.snapshot.photos) - len(used)
        if len(experiment.folds(source)) == 1
        else 0,
        unlabelled_tests=sum(photo.person is None for photo in source.snapshot.test),
        copies=len(marks.copies(source.snapshot.photos)),
        named_right=int((right & named).sum()) if judged else None,
        strangers_named=int((~known & named).sum()) if judged else None,
        strangers_total=int((~known).sum()) if judged else None,
        mistakes=[
            Mistake(
                replace(dataset.shown(scored.photo[each]), face=queries[scored.photo[each]].copy()),
                dataset.person(scored.predicted[each]),
                dataset.shown(scored.nearest[each]),
                int(scored.rank[each]),
                int(scored.fold[each]),
            )
            for each in wrong[shown]
        ],
        page=page,
        pages=pages,
        charts={
            "rank": Chart(
                "The rank curve", "Among the first … people", "Right person", ranks, percent=True
            )
        },
    )


def galleries_of(source: Source, params: Params) -> dict[int, str | None]:
    """Each photo's gallery under the plan's split (its first fold, if it has several)."""
    experiment = Experiment.of(source, params)
    return {
        experiment.dataset(source).photos[row].id: gallery
        for gallery, rows in zip(("training", "test"), experiment.folds(source)[0], strict=True)
        for row in rows
    }
