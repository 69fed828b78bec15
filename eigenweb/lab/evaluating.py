"""The score of a trial, its mistakes, and who is taken for whom."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from eigenweb.core import metrics
from eigenweb.core.eigenpairs import most_components
from eigenweb.core.evaluation import Outcome
from eigenweb.errors import UnfitGalleryError
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab import arranging
from eigenweb.lab.bench import Bench
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result, file_name
from eigenweb.lab.roster import Shown
from eigenweb.lab.trials import Plan, Protocol, Trial

MISTAKES_A_PAGE = 24
_GRID_PEOPLE = 40


@dataclass(frozen=True, kw_only=True)
class Tried(Result):
    protocol: Protocol
    plan: Plan = field(repr=False)
    components_used: int
    available: int


def tried(trial: Trial, outcome: Outcome) -> dict[str, Any]:
    """The fields of `Tried`."""
    training = max(len(rows) for rows, _ in trial.folds)
    return {
        "recipe": trial.recipe,
        "protocol": trial.protocol,
        "plan": trial.plan,
        "components_used": int(outcome.components_used.max()),
        "available": min(training - 1, most_components(training, trial.dataset.faces[0].size)),
    }


@dataclass(frozen=True)
class Mistake:
    query: Shown
    named: str | None
    nearest: Shown
    rank: int  # of the right person
    fold: int


@dataclass(frozen=True)
class Score(Tried):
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


@dataclass(frozen=True)
class PersonScore:
    person: str
    correct: int
    tested: int
    named: int
    precision: float | None
    recall: float


@dataclass(frozen=True)
class Confusion(Tried):
    people: list[PersonScore]  # the worst first
    mixed_up: list[tuple[str, str, int]]  # who it was, who was named, how often
    grid_names: list[str]
    grid: list[list[int]]


@dataclass(frozen=True)
class Thresholds(Tried):
    withheld: int
    known_total: int
    strangers_total: int
    named_right: int
    strangers_named: int
    equal_error_rate: float
    equal_error_threshold: float


def score(bench: Bench, params: Params) -> Score:
    trial = Trial.of(bench, params)
    dataset, (training, test) = trial.dataset, trial.folds[0]
    unmet = not np.isin(dataset.labels[test], dataset.labels[training]).all()
    judged = bool(trial.plan.strangers) or (unmet and len(trial.folds) == 1)
    outcome = trial.outcome(verdicts=judged)
    known, right = trial.marks(outcome)
    correct, total = int(right.sum()), int(known.sum())
    # Repeats test the same photos again, which does not make the score any surer.
    distinct = len(np.unique(outcome.photo[known]))
    tested = np.bincount(outcome.fold, known)
    by_fold = np.bincount(outcome.fold, right)[tested > 0] / tested[tested > 0]
    named = np.asarray(outcome.verdict) == "known"
    wrong = np.flatnonzero(known & ~right)
    per_page = params.count("top", MISTAKES_A_PAGE, 1, 10**6)
    pages = max(1, -(-len(wrong) // per_page))
    page = min(params.count("page", 1, 1, 10**6), pages)
    curve = metrics.rank_curve(outcome.rank[known], max(2, int(outcome.rank.max())))
    ranks = (Series.of("Found", range(1, len(curve) + 1), 100 * curve),)
    used = np.union1d(training, outcome.photo[known | judged])
    queries = trial.queries()
    return Score(
        **tried(trial, outcome),
        correct=correct,
        total=total,
        accuracy=correct / total,
        interval=metrics.wilson_interval(distinct * correct / total, distinct),
        people=len({*dataset.labels[np.union1d(training, outcome.photo[known])].tolist()} - {-1}),
        command=trial.protocol.command(file_name(bench.name, "zip")),
        folds=len(trial.folds),
        fold_deviation=float(by_fold.std(ddof=1)) if 1 < len(by_fold) < total else None,
        in_top_5=int((known & (outcome.rank <= 5)).sum()),
        left_out=len(bench.roster.photos) - len(used) if len(trial.folds) == 1 else 0,
        unlabelled_tests=sum(photo.person is None for photo in bench.roster.test),
        copies=len(arranging.twins(bench.roster.photos)),
        named_right=int((right & named).sum()) if judged else None,
        strangers_named=int((~known & named).sum()) if judged else None,
        strangers_total=int((~known).sum()) if judged else None,
        mistakes=[
            Mistake(
                replace(
                    dataset.shown(outcome.photo[each]), face=queries[outcome.photo[each]].copy()
                ),
                dataset.person(outcome.predicted[each]),
                dataset.shown(outcome.nearest[each]),
                int(outcome.rank[each]),
                int(outcome.fold[each]),
            )
            for each in wrong[(page - 1) * per_page : page * per_page]
        ],
        page=page,
        pages=pages,
        charts={
            "rank": Chart(
                "The rank curve", "Among the first … people", "Right person", ranks, percent=True
            )
        },
    )


def confusion(bench: Bench, params: Params) -> Confusion:
    trial = Trial.of(bench, params)
    dataset, outcome = trial.dataset, trial.outcome()
    known = outcome.rank > 0
    truths, guesses = dataset.labels[outcome.photo[known]], outcome.predicted[known]
    names = [*dataset.roster.people, "Unlabelled"]  # label -1 is the last
    cells = Counter(sorted(zip(truths.tolist(), guesses.tolist(), strict=True)))
    tested, named = Counter(truths.tolist()), Counter(guesses.tolist())
    people = [
        PersonScore(
            names[label],
            correct=cells[label, label],
            tested=tested[label],
            named=named[label],
            precision=cells[label, label] / named[label] if named[label] else None,
            recall=cells[label, label] / tested[label],
        )
        for label in sorted(tested)
    ]
    errors = [(pair, count) for pair, count in cells.most_common() if pair[0] != pair[1]]
    # A large table is nearly all empty, so it keeps only the people in the worst mix-ups.
    shown = sorted({*tested, *named})
    if len(shown) > _GRID_PEOPLE:
        involved = dict.fromkeys(label for pair, _ in errors for label in pair)
        shown = sorted(list(involved)[:_GRID_PEOPLE])
    rows: dict[int, dict[str, int]] = {}
    for (truth, guess), count in cells.items():
        rows.setdefault(truth, {})[names[guess]] = count
    table = tuple(Series.of(names[label], row, row.values()) for label, row in rows.items())
    return Confusion(
        **tried(trial, outcome),
        people=sorted(people, key=lambda each: (each.recall, each.precision or 0)),
        mixed_up=[(names[truth], names[guess], count) for (truth, guess), count in errors],
        grid_names=[names[label] for label in shown],
        grid=[[cells[truth, guess] for guess in shown] for truth in shown],
        charts={
            "confusion": Chart("The confusion table", "Who was named", "Photos", table, "grid")
        },
    )


def thresholds(bench: Bench, params: Params) -> Thresholds:
    """False accepts need strangers: if the plan has none, a fifth of the people are withheld."""
    if len(bench.roster.people) == 1:
        raise UnfitGalleryError("Testing strangers needs at least two people. Add another.")
    if not params.count("strangers", 0, 0, 10**6) and bench.roster.people:
        params = Params(params | {"strangers": str(max(1, len(bench.roster.people) // 5))})
    trial = Trial.of(bench, params)
    outcome = trial.outcome(verdicts=True)
    known, right = trial.marks(outcome)
    scores = np.asarray(outcome.score, dtype=np.float64)
    named = np.asarray(outcome.verdict) == "known"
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
    used = float(np.median(np.asarray(outcome.threshold)))
    mark = threshold, f"equal: {rate:.1%}"
    return Thresholds(
        **tried(trial, outcome),
        withheld=trial.plan.strangers,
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


def galleries_of(bench: Bench, params: Params) -> dict[int, str | None]:
    """Each photo's gallery under the plan's split (its first fold, if it has several)."""
    trial = Trial.of(bench, params)
    return {
        trial.dataset.photos[row].id: gallery
        for gallery, rows in zip(("training", "test"), trial.folds[0], strict=True)
        for row in rows
    }
