"""Who is taken for whom."""

from collections import Counter
from dataclasses import dataclass

from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.evaluate.experiment import (
    Evaluation,
    Experiment,
    evaluation_fields,
    outcome,
)
from eigenweb.lab.params import Params
from eigenweb.lab.results import Fraction

_GRID_PEOPLE = 40


@dataclass(frozen=True)
class PersonScore:
    person: str
    correct: int
    tested: int
    named: int
    precision: Fraction | None
    recall: Fraction


@dataclass(frozen=True)
class Confusion(Evaluation):
    people: list[PersonScore]  # the worst first
    mixed_up: list[tuple[str, str, int]]  # who it was, who was named, how often
    grid_names: list[str]
    grid: list[list[int]]


def page(source: Source, params: Params) -> Confusion:
    experiment = Experiment.of(source, params)
    judged = experiment.meets_strangers(source)
    dataset, scored = experiment.dataset(source), outcome(source, experiment, judged)
    known, missed = scored.known, Counter(p.person for _, p in experiment.parts(source).missed)
    truths, guesses = dataset.labels[scored.photo[known]], scored.predicted[known]
    names = [*dataset.snapshot.people, "Unlabelled"]  # label -1 is the last
    cells = Counter(sorted(zip(truths.tolist(), guesses.tolist(), strict=True)))
    tested, named = Counter(truths.tolist()), Counter(guesses.tolist())
    tested.update({label: missed[name] for label, name in enumerate(names) if missed[name]})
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
        **evaluation_fields(source, experiment, judged),
        people=sorted(people, key=lambda each: (each.recall, each.precision or 0)),
        mixed_up=[(names[truth], names[guess], count) for (truth, guess), count in errors],
        grid_names=[names[label] for label in shown],
        grid=[[cells[truth, guess] for guess in shown] for truth in shown],
        charts={
            "confusion": Chart("The confusion table", "Who was named", "Photos", table, "grid")
        },
    )
