"""Scores at many values of one choice, from one fit for each fold."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eigenweb.core.arrays import UNLABELLED, Array, Floats, Ints
from eigenweb.core.evaluation.scoring import FEW_FOLDS, QUERIES_AT_ONCE, Inputs, described_rows
from eigenweb.core.evaluation.splits import Fold
from eigenweb.core.fast.eigenpairs import LARGEST_FULL
from eigenweb.core.matching.matcher import DISTANCES, Matcher
from eigenweb.core.model import Model, describe, learn, train
from eigenweb.core.parsing import check_components
from eigenweb.core.recipe import Recipe
from eigenweb.errors import UnfitGalleryError
from eigenweb.progress import blocks, steps

MOST_REFITS = 24
MOST_IN_A_LARGE_GALLERY = 200


def correct_by_components(
    inputs: Inputs, recipe: Recipe, counts: Sequence[int] | None = None
) -> tuple[Ints, Ints]:
    """Component counts (c,) in rising order, and the test photos (c,) named rightly with each.

    A fold with fewer components than a count uses all it has. Without `counts`, every count is
    tried where one pass serves them all, and a spread of counts elsewhere.
    """
    labels, folds = inputs.labels, inputs.folds
    if not recipe.takes("components"):
        raise UnfitGalleryError(f"The {recipe.method} method has no components: choose another.")
    for count in counts or ():
        check_components(count, recipe.skip)
    rows, query_rows = described_rows(inputs, recipe)
    # With no step after PCA, each further component only adds a term to every distance.
    one_pass = not recipe.takes("directions") and recipe.classifier == "nearest"
    most = max(min(max(len(training) for training, _ in folds) - 1, rows.shape[1]) - recipe.skip, 1)
    tried = (
        np.unique(np.minimum(counts, most))
        if counts
        else _usual_counts(rows, folds, recipe, one_pass)
    )
    widest = replace(recipe, components=int(tried[-1])).estimator

    correct = np.zeros(len(tried), np.intp)
    for training, test in steps(folds):
        own_labels, test = labels[training], test[labels[test] != UNLABELLED]
        own_rows = rows[training]
        whole = learn(own_rows, own_labels, widest)
        if (pca := whole.pca) is None:
            raise UnfitGalleryError("There are too few different training photos: add some more.")
        used, weights = np.minimum(tried, whole.components_used), whole.weigh(query_rows[test])
        # At one component, cosines tie, and only the matcher breaks ties as it does for a score.
        is_summed = (used > 1) & one_pass
        for part in blocks(len(test) * one_pass, 2**16 // len(training)):
            nearest = _nearest_by_count(weights[part], pca.weights, recipe.distance)
            correct += (own_labels[nearest[used - 1]] == labels[test[part]]).sum(axis=1) * is_summed
        for index in steps(np.flatnonzero(~is_summed).tolist()):
            projection = widest.fit(own_rows, own_labels, pca.first(k := used[index]))
            points = projection.training_points(own_rows)
            matcher = Matcher(points, own_labels, recipe.distance, recipe.classifier)
            queries = projection.coordinates(weights[:, :k])
            correct[index] += _count_right(matcher, queries, labels[test])
    return tried, correct


class Cost(NamedTuple):
    learn_seconds: float
    match_seconds: float  # for one photo
    model_bytes: int
    components: int


def correct_by_distance(inputs: Inputs, recipe: Recipe) -> tuple[dict[str, int], Cost]:
    """The test photos named rightly under each distance, and what the first fold's model costs."""
    faces, labels, folds = inputs[:3]
    short = described_rows(inputs, recipe)
    # Shortened rows would not show the cost of the real model.
    whole = described_rows(inputs._replace(folds=folds[:1]), recipe) if folds[FEW_FOLDS:] else short
    correct, costs = dict.fromkeys(DISTANCES, 0), list[Cost]()
    for training, test in steps(folds):
        rows, query_rows = short if costs else whole
        own_faces, own_rows, test = (
            faces[training],
            rows[training],
            test[labels[test] != UNLABELLED],
        )
        began = time.perf_counter()
        model = train(own_faces, labels[training], recipe, own_rows)
        costs = costs or [_cost(model, own_faces[:16], time.perf_counter() - began)]
        queries = model.projection.embed(query_rows[test])
        for distance in steps(DISTANCES):
            matcher = Matcher(model.coordinates, model.labels, distance, recipe.classifier)
            correct[distance] += _count_right(matcher, queries, labels[test])
    return correct, costs[0]


def _cost(model: Model, faces: Array, fit_seconds: float) -> Cost:
    """Features are computed once and kept, so their time is measured on a few `faces`."""
    began = time.perf_counter()
    describe(faces, model.recipe)
    described = time.perf_counter()
    model.rank(faces[:1])
    describing = (described - began) / len(faces) * len(model.labels)
    size = sum(array.nbytes for name, array in model.arrays().items() if name != "weights")
    return Cost(
        fit_seconds + describing, time.perf_counter() - described, size, model.components_used
    )


def _count_right(matcher: Matcher, queries: Array, truths: Ints) -> int:
    right = 0
    for part in blocks(len(queries), QUERIES_AT_ONCE):
        right += int((matcher.rank(queries[part]).people == truths[part]).sum())
    return right


def _nearest_by_count(queries: Floats, gallery: Floats, distance: str) -> Ints:
    """(k, m): each query's nearest photo under the first 1, 2, … k components, by running sums."""
    if distance == "mahalanobis":
        deviations = gallery.std(axis=0)
        queries, gallery = queries / deviations, gallery / deviations
    nearest = np.empty((gallery.shape[1], len(queries)), np.intp)
    q, g = np.ascontiguousarray(queries.T), np.ascontiguousarray(gallery.T)  # (k, m), (k, n)
    total = np.zeros((len(queries), len(gallery)))
    # (q − g)² is [q, 1]·[−2g, g²] plus q², which is the same for every photo.
    lefts, rights = np.stack([q, np.ones_like(q)], axis=2), np.stack([-2 * g, g * g], axis=1)
    lengths = np.sqrt(np.cumsum(g * g, axis=0) + 1e-300)
    for k in range(len(q)):
        if distance == "cosine":
            total -= q[k, :, None] * g[k]
        else:
            total += (
                np.abs(q[k, :, None] - g[k]) if distance == "manhattan" else lefts[k] @ rights[k]
            )
        nearest[k] = (total / lengths[k] if distance == "cosine" else total).argmin(axis=1)
    return nearest


def _usual_counts(rows: Array, folds: Sequence[Fold], recipe: Recipe, one_pass: bool) -> Ints:
    rank = min(max(len(training) for training, _ in folds) - 1, rows.shape[1])
    most = min(rank - recipe.skip, rank if rank < LARGEST_FULL else MOST_IN_A_LARGE_GALLERY)
    most = max(most, 1)
    if one_pass:
        return np.arange(1, most + 1)
    return np.unique(np.geomspace(1, most, MOST_REFITS).round().astype(np.intp))
