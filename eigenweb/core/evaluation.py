"""Scoring a recipe on folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eigenweb.core.arrays import Bytes, Floats, Ints, Progress, report
from eigenweb.core.model import train
from eigenweb.core.recipe import Recipe
from eigenweb.core.verdict import calibrate, judge

Fold = tuple[Ints, Ints]


@dataclass(frozen=True, eq=False)
class Outcome:
    fold: Ints
    photo: Ints
    nearest: Ints
    distance: Floats
    predicted: Ints
    rank: Ints
    components_used: Ints
    verdict: NDArray[np.str_] | None = None
    score: Floats | None = None


def score(
    faces: Bytes,
    labels: Ints,
    folds: Sequence[Fold],
    recipe: Recipe,
    *,
    test_faces: Bytes | None = None,
    verdicts: bool = False,
    progress: Progress = None,
) -> Outcome:
    parts = []
    for number, (training, test) in enumerate(folds):
        model = train(faces[training], labels[training], recipe)
        queries = (faces if test_faces is None else test_faces)[test]
        ranking = model.rank(queries)
        orders = [list(dict.fromkeys(model.labels[row.argsort()])) for row in ranking.distances]
        ranks = [
            order.index(own) + 1 if own in order else 0
            for order, own in zip(orders, labels[test], strict=True)
        ]
        part = [
            np.full(len(test), number),
            test,
            training[ranking.distances.argmin(axis=1)],
            ranking.distances.min(axis=1),
            ranking.people,
            ranks,
            [model.components_used],
        ]
        if verdicts:
            said = judge(
                model,
                calibrate(model, faces[training]),
                queries,
                ranking,
                recipe.strictness,
                recipe.threshold,
            )
            part += [said.verdict, said.score]
        parts.append(part)
        report(progress, (number + 1) / len(folds))
    return Outcome(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def correct_by_components(
    faces: Bytes,
    labels: Ints,
    folds: Sequence[Fold],
    recipe: Recipe,
    counts: Sequence[int] | None = None,
    progress: Progress = None,
) -> tuple[Ints, Ints]:
    counts = counts or [1, 2, 5, 10, 20, 50]
    outcomes = [score(faces, labels, folds, replace(recipe, components=k)) for k in counts]
    return np.array(counts), np.array([(o.predicted == labels[o.photo]).sum() for o in outcomes])
