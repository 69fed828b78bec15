"""Scoring a recipe on folds. Each fold learns from its own training photos and nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eigenweb.core import checks
from eigenweb.core.arrays import UNLABELLED, Array, Bytes, Floats, Ints, Progress, blocks, stage
from eigenweb.core.eigenpairs import LARGEST_FULL
from eigenweb.core.folding import shorten
from eigenweb.core.matching import Matcher
from eigenweb.core.methods import add_fisher_step, learn, principal_step
from eigenweb.core.model import describe, train
from eigenweb.core.recipe import DISTANCES, Recipe
from eigenweb.core.splits import Fold
from eigenweb.core.verdict import calibrate, judge
from eigenweb.errors import UnfitGalleryError

QUERIES_AT_ONCE = 256
FEW_FOLDS = 2  # up to here, shortening the rows costs more than it saves
MOST_REFITS = 24
MOST_IN_A_LARGE_GALLERY = 200


@dataclass(frozen=True, eq=False)
class Outcome:
    """One entry for each tested photo, fold after fold."""

    fold: Ints
    photo: Ints  # index into the faces
    nearest: Ints  # index into the faces
    distance: Floats
    predicted: Ints
    rank: Ints  # of the right person, from 1; 0 if they are not among the training photos
    components_used: Ints  # one entry for each fold
    verdict: NDArray[np.str_] | None = None
    score: Floats | None = None
    threshold: Floats | None = None  # NaN where the gallery is too small to judge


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
    """Train and test on each fold of faces (n, h, w). `test_faces` stand in on the test side."""
    labels = _checked(faces, labels, folds)
    queries = faces if test_faces is None else test_faces
    checks.grey_faces(queries, faces.shape[1:])
    # A verdict needs each fold's own features, so for one they are never shortened.
    shared = folds[:1] if verdicts else folds
    rows, query_rows = _rows(faces, test_faces, shared, recipe, stage(progress, 0, 0.15))

    parts, said, components_used = [], [], []
    for number, (training, test), step in _each(folds, stage(progress, 0.15, 1)):
        learning, own_rows, own_labels = stage(step, 0, 0.4), rows[training], labels[training]
        if verdicts:
            own_faces = faces[training]
            model = train(own_faces, own_labels, recipe, own_rows, learning)
            calibration = calibrate(model, own_faces, own_rows, stage(step, 0.4, 0.7))
            projection, matcher = model.projection, model.matcher
        else:
            projection = learn(own_rows, own_labels, recipe, learning)
            points = projection.training_points(own_rows)
            matcher = Matcher(points, own_labels, recipe, stage(step, 0.4, 0.7))
        components_used.append(projection.components_used)
        for part in blocks(len(test), QUERIES_AT_ONCE, stage(step, 0.7, 1)):
            photos = test[part]
            waiting = stage(step, *[0.7 + 0.3 * part.start / len(test)] * 2)
            ranking = matcher.rank(projection.embed(query_rows[photos]), waiting)
            distances = ranking.distances
            nearest = training[distances.argmin(axis=1)]
            ranks = _ranks(distances, own_labels, labels[photos])
            fold = np.full(len(photos), number)
            parts.append((fold, photos, nearest, distances.min(axis=1), ranking.people, ranks))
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


def correct_by_components(
    faces: Bytes,
    labels: Ints,
    folds: Sequence[Fold],
    recipe: Recipe,
    counts: Sequence[int] | None = None,
    progress: Progress = None,
    *,
    test_faces: Bytes | None = None,
) -> tuple[Ints, Ints]:
    """Component counts (c,) in rising order, and the test photos (c,) named rightly with each.

    A fold with fewer components than a count uses all it has. Without `counts`, every count is
    tried where one pass serves them all, and a spread of counts elsewhere.
    """
    labels = _checked(faces, labels, folds)
    if recipe.method == "pixels":
        raise UnfitGalleryError("The pixels method has no components: choose another method.")
    for count in counts or ():
        checks.component_choice(count, recipe.skip)
    rows, query_rows = _rows(faces, test_faces, folds, recipe, stage(progress, 0, 0.15))
    one_pass = recipe.method == "eigenfaces" and recipe.classifier == "nearest"
    tried = np.unique(counts) if counts else _usual_counts(rows, folds, recipe, one_pass)
    widest = replace(recipe, components=int(tried[-1]))

    correct = np.zeros(len(tried), np.intp)
    for _, (training, test), step in _each(folds, stage(progress, 0.15, 1)):
        own_labels, test = labels[training], test[labels[test] != UNLABELLED]
        pca = principal_step(rows[training], own_labels, widest, stage(step, 0, 0.4))
        if pca is None:
            raise UnfitGalleryError("There are too few different training photos: add some more.")
        used = np.minimum(tried, len(pca.eigenvalues))
        weights = pca.project(query_rows[test][:, None])
        if one_pass:
            for part in blocks(len(test), 2**16 // len(training), stage(step, 0.4, 1)):
                nearest = _nearest_by_count(weights[part], pca.weights, recipe.distance)
                correct += (own_labels[nearest[used - 1]] == labels[test[part]]).sum(axis=1)
            continue
        for index, k in enumerate(used):
            turn = stage(step, *(0.4 + 0.6 * done / len(used) for done in (index, index + 1)))
            projection = add_fisher_step(pca.first(k), own_labels, recipe)
            points = projection.turn(pca.weights[:, :k])
            matcher = Matcher(points, own_labels, recipe, stage(turn, 0, 0.5))
            queries = projection.turn(weights[:, :k])
            correct[index] += _count_right(matcher, queries, labels[test], stage(turn, 0.5, 1))
    return tried, correct


def correct_by_distance(
    faces: Bytes,
    labels: Ints,
    folds: Sequence[Fold],
    recipe: Recipe,
    progress: Progress = None,
    *,
    test_faces: Bytes | None = None,
) -> dict[str, int]:
    """The test photos named rightly under each distance. One projection serves them all."""
    labels = _checked(faces, labels, folds)
    rows, query_rows = _rows(faces, test_faces, folds, recipe, stage(progress, 0, 0.15))
    correct = dict.fromkeys(DISTANCES, 0)
    for _, (training, test), step in _each(folds, stage(progress, 0.15, 1)):
        own_rows, test = rows[training], test[labels[test] != UNLABELLED]
        projection = learn(own_rows, labels[training], recipe, stage(step, 0, 0.6))
        points, queries = projection.training_points(own_rows), projection.embed(query_rows[test])
        for index, distance in enumerate(DISTANCES):
            turn = stage(step, 0.6 + 0.1 * index, 0.7 + 0.1 * index)
            matcher = Matcher(points, labels[training], replace(recipe, distance=distance), turn)
            correct[distance] += _count_right(matcher, queries, labels[test], turn)
    return correct


def _count_right(matcher: Matcher, queries: Array, truths: Ints, progress: Progress) -> int:
    right = 0
    for part in blocks(len(queries), QUERIES_AT_ONCE):
        turn = stage(progress, part.start / len(queries), part.stop / len(queries))
        right += int((matcher.rank(queries[part], turn).people == truths[part]).sum())
    return right


def _rows(
    faces: Bytes,
    test_faces: Bytes | None,
    folds: Sequence[Fold],
    recipe: Recipe,
    progress: Progress,
) -> tuple[Array, Array]:
    """What is learned from, and what is tested, one row a photo."""
    rows: Array = describe(faces, recipe, stage(progress, 0, 0.6))
    if test_faces is not None:
        return rows, describe(test_faces, recipe, stage(progress, 0.6, 1))
    if len(folds) > FEW_FOLDS and min(len(training) for training, _ in folds) > 2:
        rows = shorten(rows, recipe, stage(progress, 0.6, 1))
    return rows, rows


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


def _each(folds: Sequence[Fold], progress: Progress) -> Iterator[tuple[int, Fold, Progress]]:
    for number, (training, test) in enumerate(folds):
        step = stage(progress, number / len(folds), (number + 1) / len(folds))
        yield number, (np.asarray(training, np.intp), np.asarray(test, np.intp)), step


def _checked(faces: Bytes, labels: Ints, folds: Sequence[Fold]) -> Ints:
    checks.grey_faces(faces)
    if not any(len(test) for _, test in folds):
        raise UnfitGalleryError("There are no test photos: add some, or choose another split.")
    return checks.labels_for(labels, len(faces))
