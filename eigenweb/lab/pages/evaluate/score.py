"""The score of an experiment, and its mistakes."""

from dataclasses import dataclass, replace

import numpy as np

from eigenweb.core.arrays import count_people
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
from eigenweb.lab.results import Fraction, file_name

MISTAKES_A_PAGE = 24


@dataclass(frozen=True)
class Mistake:
    query: Shown
    named: str | None
    nearest: Shown  # the named person's nearest photo
    rank: int  # of the right person
    fold: int


@dataclass(frozen=True)
class Score(Evaluation):
    correct: int
    total: int
    accuracy: Fraction
    interval: tuple[Fraction, Fraction]
    people: int
    command: str
    folds: int
    fold_deviation: Fraction | None
    in_top_5: int
    no_face: int  # test photos that count as wrong because no face was found
    left_out: int  # photos with no person, and training photos with no face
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
    dataset, parts, judged = (
        experiment.dataset(source),
        experiment.parts(source),
        experiment.meets_strangers(source),
    )
    fields, scored = (
        evaluation_fields(source, experiment, judged),
        outcome(source, experiment, judged),
    )
    known, right, (correct, total) = scored.known, scored.right, experiment.count(source, judged)
    # Repeats test the same photos again, which does not make the score any surer.
    distinct = len({*scored.photo[known].tolist()}) + len({photo for _, photo in parts.missed})
    tested = np.bincount(
        [*scored.fold[known], *(fold for fold, _ in parts.missed)], minlength=len(parts.folds)
    )
    by_fold = np.bincount(scored.fold, right, len(tested))[tested > 0] / tested[tested > 0]
    named = scored.said("verdict") == "known" if judged else known
    wrong = np.flatnonzero(known & ~right)
    page, pages, shown = params.page(len(wrong), params.count("top", MISTAKES_A_PAGE, 1, 10**6))
    curve = metrics.rank_curve(scored.rank[known], max(2, int(scored.rank.max())), total)
    ranks = (Series.of("Found", range(1, len(curve) + 1), 100 * curve),)
    queries, learned = (
        experiment.queries(source),
        np.concatenate([parts.folds[0][0], scored.photo[known]]),
    )
    return Score(
        **fields,
        correct=correct,
        total=total,
        accuracy=correct / total,
        interval=metrics.wilson_interval(distinct * correct / total, distinct),
        people=count_people(dataset.labels[learned]),
        command=fields["protocol"].command(file_name(source.name, "zip")),
        folds=len(parts.folds),
        fold_deviation=float(by_fold.std(ddof=1)) if 1 < len(by_fold) < total else None,
        in_top_5=int((known & (scored.rank <= 5)).sum()),
        no_face=len(parts.missed),
        left_out=parts.left_out,
        unlabelled_tests=sum(photo.person is None for photo in source.snapshot.test),
        copies=len(marks.copies(source)),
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
