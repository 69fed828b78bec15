"""Scoring a recipe on folds. Each fold learns from its own training photos and nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from eigenweb.core.arrays import UNLABELLED, Array, Bytes, Flags, Floats, Ints
from eigenweb.core.evaluation.splits import Fold
from eigenweb.core.matching.matcher import Ranking
from eigenweb.core.model import describe, shortened, train
from eigenweb.core.recipe import Recipe
from eigenweb.core.verdict.judge import Verdicts, judge, learn_judge
from eigenweb.progress import blocks, steps

QUERIES_AT_ONCE = 256
FEW_FOLDS = 2  # up to here, shortening the rows costs more than it saves


class Inputs(NamedTuple):
    faces: Bytes  # (n, h, w)
    labels: Ints  # (n,)
    folds: Sequence[Fold]
    test_faces: Bytes | None = None  # (n, h, w), in place of `faces` on the test side
    features: Array | None = None  # (n, d), if `faces` have been described already


@dataclass(frozen=True, eq=False)
class Outcome:
    """One entry for each tested photo, fold after fold."""

    fold: Ints
    photo: Ints  # index into the faces
    nearest: Ints  # index into the faces: the named person's nearest photo
    distance: Floats  # to that photo
    predicted: Ints
    right: Flags
    rank: Ints  # of the right person, from 1; 0 if they are not among the training photos
    components_used: Ints  # one entry for each fold
    verdicts: list[Verdicts]  # in parts, if they were asked for

    @property
    def known(self) -> Flags:
        """Which photos are of people among the training photos."""
        return self.rank > 0

    def said(self, name: str) -> Array:
        """One field of the verdicts, for every photo."""
        return np.concatenate(
            [np.broadcast_to(getattr(each, name), len(each.score)) for each in self.verdicts]
        )


def score(inputs: Inputs, recipe: Recipe, detected: Callable[[int], bool] | None = None) -> Outcome:
    """Train and test on each fold. With `detected`, which takes a photo's index, also judge."""
    faces, labels, folds = inputs[:3]
    queries = faces if inputs.test_faces is None else inputs.test_faces
    # A verdict needs each fold's own features, so for one they are never shortened.
    rows, query_rows = described_rows(
        inputs._replace(folds=folds[:1] if detected else folds), recipe
    )
    parts, verdicts, components_used = [], [], []
    for number, (training, test) in enumerate(steps(folds)):
        own_rows, own_labels = rows[training], labels[training]
        model = train(faces[training], own_labels, recipe, own_rows)
        components_used.append(model.components_used)
        if detected:
            learned = learn_judge(model, faces[training], own_rows)
        for part in blocks(len(test), QUERIES_AT_ONCE):
            photos = test[part]
            ranking = model.rank(queries[photos], query_rows[photos])
            named = np.where(own_labels == ranking.people[:, None], ranking.distances, np.inf)
            ranks = _ranks(ranking, own_labels, labels[photos])
            fold, nearest = np.full(len(photos), number), training[named.argmin(axis=1)]
            parts.append(
                (fold, photos, nearest, named.min(axis=1), ranking.people, ranks == 1, ranks)
            )
            if detected:
                sees = partial(_is_detected, detected, photos)
                verdicts.append(judge(learned, recipe, queries[photos], ranking, sees))
    fold, photo, nearest, distance, predicted, right, rank = map(
        np.concatenate, zip(*parts, strict=True)
    )
    return Outcome(
        fold, photo, nearest, distance, predicted, right, rank, np.array(components_used), verdicts
    )


def claims(inputs: Inputs, recipe: Recipe) -> tuple[Floats, Floats]:
    """From each test photo to each person's nearest photo: its own person's, and the others'."""
    (faces, labels, folds), genuine, impostors = inputs[:3], [], []
    rows, query_rows = described_rows(inputs, recipe)
    for training, test in steps(folds):
        model = train(faces[training], labels[training], recipe, rows[training])
        order = np.argsort(model.labels, kind="stable")
        people, starts = np.unique(model.labels[order], return_index=True)
        for part in blocks(len(test), QUERIES_AT_ONCE):
            distances = model.matcher.distances(model.projection.embed(query_rows[test[part]]))
            nearest = np.minimum.reduceat(distances[:, order], starts, axis=1)
            is_own = labels[test[part], None] == people
            genuine.append(nearest[is_own])
            impostors.append(nearest[~is_own & (people != UNLABELLED)])
    return np.concatenate(genuine), np.concatenate(impostors)


def _is_detected(detected: Callable[[int], bool], photos: Ints, place: int) -> bool:
    return detected(int(photos[place]))


def described_rows(inputs: Inputs, recipe: Recipe) -> tuple[Array, Array]:
    """What is learned from, and what is tested, one row a photo."""
    rows: Array = describe(inputs.faces, recipe) if inputs.features is None else inputs.features
    if inputs.test_faces is not None:
        tested, queries = np.unique(np.concatenate([test for _, test in inputs.folds])), rows.copy()
        queries[tested] = describe(inputs.test_faces[tested], recipe)
        return rows, queries
    if len(inputs.folds) > FEW_FOLDS and min(len(training) for training, _ in inputs.folds) > 2:
        rows = shortened(rows, inputs.labels, recipe.estimator)
    return rows, rows


def _ranks(ranking: Ranking, labels: Ints, truths: Ints) -> Ints:
    """(m,): each true person's place. The named person is first, then the rest by nearest photo."""
    # Each unlabelled photo takes a place of its own.
    owners = np.where(labels == UNLABELLED, -2 - np.arange(len(labels)), labels)
    ranks: Ints = ((ranking.people == truths) & (truths != UNLABELLED)).astype(np.intp)
    for index in np.flatnonzero(ranks == 0):
        row, own = ranking.distances[index], owners == truths[index]
        if own.any():
            ahead = {*owners[(row < row[own].min()) & ~own].tolist(), ranking.people[index]}
            ranks[index] = max(len(ahead - {UNLABELLED}), 1) + 1
    return ranks
