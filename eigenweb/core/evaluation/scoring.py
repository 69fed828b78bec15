"""Scoring a recipe on folds. Each fold learns from its own training photos and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenweb.core.arrays import UNLABELLED, Array, Bytes, Flags, Floats, Ints
from eigenweb.core.evaluation.splits import Fold
from eigenweb.core.fast.short_rows import shorten
from eigenweb.core.matcher import Matcher
from eigenweb.core.model import describe, train
from eigenweb.core.projection import learn
from eigenweb.core.recipe import Recipe
from eigenweb.core.verdict import calibrate, judge
from eigenweb.progress import blocks, steps

QUERIES_AT_ONCE = 256
FEW_FOLDS = 2  # up to here, shortening the rows costs more than it saves


class Inputs(NamedTuple):
    faces: Bytes  # (n, h, w)
    labels: Ints  # (n,)
    folds: Sequence[Fold]
    test_faces: Bytes | None = None  # (n, h, w), in place of `faces` on the test side


@dataclass(frozen=True, eq=False)
class Outcome:
    """One entry for each tested photo, fold after fold."""

    fold: Ints
    photo: Ints  # index into the faces
    nearest: Ints  # index into the faces
    distance: Floats
    predicted: Ints
    right: Flags
    rank: Ints  # of the right person, from 1; 0 if they are not among the training photos
    components_used: Ints  # one entry for each fold
    verdict: NDArray[np.str_] | None = None
    score: Floats | None = None
    threshold: Floats | None = None  # NaN where the gallery is too small to judge

    @property
    def known(self) -> Flags:
        """Which photos are of people among the training photos."""
        return self.rank > 0


def score(inputs: Inputs, recipe: Recipe, *, verdicts: bool = False) -> Outcome:
    """Train and test on each fold."""
    faces, labels, folds, test_faces = inputs
    queries = faces if test_faces is None else test_faces
    # A verdict needs each fold's own features, so for one they are never shortened.
    shared = folds[:1] if verdicts else folds
    rows, query_rows = described_rows(inputs._replace(folds=shared), recipe)

    parts, said, components_used = [], [], []
    for number, (training, test) in enumerate(steps(folds)):
        own_rows, own_labels = rows[training], labels[training]
        if verdicts:
            own_faces = faces[training]
            model = train(own_faces, own_labels, recipe, own_rows)
            calibration = calibrate(model, own_faces, own_rows)
            projection, matcher = model.projection, model.matcher
        else:
            projection = learn(own_rows, own_labels, recipe)
            points = projection.training_points(own_rows)
            matcher = Matcher(points, own_labels, recipe)
        components_used.append(projection.components_used)
        for part in blocks(len(test), QUERIES_AT_ONCE):
            photos = test[part]
            ranking = matcher.rank(projection.embed(query_rows[photos]))
            distances = ranking.distances
            nearest = training[distances.argmin(axis=1)]
            ranks = _ranks(distances, own_labels, labels[photos])
            right = (ranks > 0) & (ranking.people == labels[photos])
            fold = np.full(len(photos), number)
            parts.append(
                (fold, photos, nearest, distances.min(axis=1), ranking.people, right, ranks)
            )
            if verdicts:
                limits = recipe.strictness, recipe.threshold
                said.append(judge(model, calibration, queries[photos], ranking, *limits))
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    columns.append(np.array(components_used))
    if verdicts:
        columns.append(np.concatenate([each.verdict for each in said]))
        columns.append(np.concatenate([each.score for each in said]))
        limits_used = [np.full(len(each.score), each.threshold, np.float64) for each in said]
        columns.append(np.concatenate(limits_used))
    return Outcome(*columns)


def described_rows(inputs: Inputs, recipe: Recipe) -> tuple[Array, Array]:
    """What is learned from, and what is tested, one row a photo."""
    faces, _, folds, test_faces = inputs
    rows: Array = describe(faces, recipe)
    if test_faces is not None:
        return rows, describe(test_faces, recipe)
    if len(folds) > FEW_FOLDS and min(len(training) for training, _ in folds) > 2:
        rows = shorten(rows, recipe)
    return rows, rows


def _ranks(distances: Floats, labels: Ints, truths: Ints) -> Ints:
    """(m,): the place of each true person when people are ordered by their nearest photo."""
    # Each unlabelled photo takes a place of its own.
    owners = np.where(labels == UNLABELLED, -2 - np.arange(len(labels)), labels)
    ranks = np.zeros(len(truths), np.intp)
    for index, (row, truth) in enumerate(zip(distances, truths, strict=True)):
        own = np.flatnonzero(owners == truth)
        if len(own):
            best = own[row[own].argmin()]
            ahead = row < row[best]
            ahead[:best] |= row[:best] == row[best]
            ranks[index] = len(set(owners[ahead].tolist())) + 1
    return ranks
