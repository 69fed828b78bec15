"""Known, stranger or not a face: two thresholds, set from the training photos alone.

A model flatters the photos it learned from, so the threshold for strangers comes from rehearsals:
some people and some photos are withheld, the model is learned again, and they are matched.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eigenweb.core.arrays import (
    UNLABELLED,
    Array,
    Bytes,
    Flags,
    Floats,
    Ints,
    bytes_held,
    count_people,
    spread_out,
)
from eigenweb.core.edge_check import face_distance, learn_face_pattern
from eigenweb.core.fast.short_rows import shorten
from eigenweb.core.matcher import Matcher, Ranking
from eigenweb.core.model import Model, describe
from eigenweb.core.projection import learn
from eigenweb.core.recipe import Recipe
from eigenweb.errors import UnfitGalleryError
from eigenweb.progress import steps

REHEARSALS = 5
MOST_PROBES = 300  # of each kind in a rehearsal; this many strangers end the rehearsals early
# A space learned from fewer people has too few directions in which a stranger could differ.
FEWEST_TO_REHEARSE = 8
# How far the threshold steps back. Grey levels of strangers are more often alike than edges are.
CAUTION_ON_PIXELS, CAUTION_ON_EDGES, CAUTION_AMONG_FEW = 0.3, 0.25, 0.9
EDGES = Recipe(method="robust", distance="euclidean")
NEARLY_BLACK = 8  # mean grey level


@dataclass(frozen=True, eq=False)
class Calibration:
    same: Floats  # from withheld photos to the nearest photo of their own person
    different: Floats  # from withheld people's photos to the nearest photo of anyone
    face_threshold: float
    face_pattern: Floats
    coverage: float  # the share of the gallery that those strangers were compared with
    people: int
    caution: float
    # In a small gallery the score is the distance between robust's features, under any method.
    feature_matcher: Matcher | None

    @property
    def nbytes(self) -> int:
        return bytes_held(self, self.feature_matcher)

    def threshold(self, strictness: float) -> float | None:
        """The score that at most this share of strangers should reach. None: too few to judge."""
        is_small = self.people < FEWEST_TO_REHEARSE
        if len(self.different) == 0 or (is_small and len(self.same) == 0):
            return None
        # The whole gallery gives a stranger more photos to resemble than a rehearsal did.
        limit = float(np.quantile(self.different, 1 - (1 - strictness) ** self.coverage))
        # That rate holds on average, but one look-alike brings many photos, and a few friends may
        # be more unlike each other than the next stranger is. So step back towards the usual
        # distance within one person: the fewer the people, the further.
        usual = float(np.median(self.same)) if len(self.same) else limit
        step_back = max(self.caution, CAUTION_AMONG_FEW / self.people) * (1 - strictness)
        return limit - step_back * max(limit - usual, 0)


@dataclass(frozen=True, eq=False)
class Verdicts:
    score: Floats  # (m,) held against `threshold`
    face_distance: Floats  # (m,) held against the calibration's `face_threshold`
    is_face: Flags  # (m,)
    identity: NDArray[np.str_]  # (m,) known, stranger or unsure, taking it for a face
    verdict: NDArray[np.str_]  # (m,) one of those, or not_a_face
    threshold: float | None


def judge(
    model: Model,
    calibration: Calibration,
    faces: Bytes,
    ranking: Ranking,
    strictness: float,
    threshold: float | None = None,
) -> Verdicts:
    """The verdicts on faces (m, h, w). A raw `threshold` overrules `strictness`."""
    # 1. Is it near enough to the person whom the classifier named?
    distances = ranking.distances  # (m, n)
    if calibration.feature_matcher is not None and threshold is None:
        distances = calibration.feature_matcher.distances(describe(faces, EDGES))
    score = distances.min(axis=1, where=model.labels == ranking.people[:, None], initial=np.inf)
    if threshold is None:
        threshold = calibration.threshold(strictness)
    if threshold is None:
        identity = np.full(len(faces), "unsure")
    else:
        identity = np.where(score <= threshold, "known", "stranger")

    # 2. Is it near enough to face space? A training photo is, and a dark frame may hide a face.
    away = face_distance(faces, calibration.face_pattern)
    is_face = (away <= calibration.face_threshold) | (score == 0)
    is_dark = (faces.mean(axis=(1, 2)) < NEARLY_BLACK) & (np.ptp(faces, axis=(1, 2)) > 0)
    verdict = np.where(is_face, identity, np.where(is_dark, "unsure", "not_a_face"))
    return Verdicts(score, away, is_face, identity, verdict, threshold)


@dataclass(frozen=True, eq=False)
class Groundwork:
    """The part of calibrating that no choice of components or distance changes."""

    face_pattern: Floats
    face_threshold: float
    rows: Array | None  # the features, shortened for the rehearsals where that helps


def groundwork(faces: Bytes, features: Bytes, recipe: Recipe) -> Groundwork:
    rows = shorten(features, recipe)
    return Groundwork(*learn_face_pattern(faces), None if rows is features else rows)


def calibrate(
    model: Model,
    faces: Bytes,
    features: Bytes | None = None,
    ground: Groundwork | None = None,
) -> Calibration:
    """Set both thresholds from the faces (n, h, w) that `model` was trained on."""
    labels, people = model.labels, count_people(model.labels)
    recipe = replace(model.recipe, classifier="nearest")
    if features is None:
        features = describe(faces, recipe)
    ground = ground or groundwork(faces, features, recipe)
    pattern, face_threshold = ground.face_pattern, ground.face_threshold
    rows = features if ground.rows is None else ground.rows
    if people >= FEWEST_TO_REHEARSE:
        with suppress(UnfitGalleryError):  # part of the gallery may be too little for the recipe
            same, different, coverage = _rehearse(rows, labels, recipe)
            caution = CAUTION_ON_EDGES if recipe.row.features else CAUTION_ON_PIXELS
            return Calibration(
                same, different, face_threshold, pattern, coverage, people, caution, None
            )

    if people < 2:  # nobody can stand in for a stranger
        return Calibration(np.empty(0), np.empty(0), face_threshold, pattern, 1, people, 0, None)

    # Nothing is learned here, so leaving a photo out of its own row is rehearsal enough.
    if (recipe.method, recipe.lighting) != (EDGES.method, EDGES.lighting):
        features = describe(faces, EDGES)
    matcher = Matcher(features, labels, EDGES)
    probes = _some(labels != UNLABELLED)
    distances = matcher.distances(features[probes])
    distances[np.arange(len(probes)), probes] = np.inf
    is_own = labels[probes, None] == labels
    same, different = _nearest(distances, is_own), _nearest(distances, ~is_own & (labels >= 0))
    coverage = 1 - 1 / people
    return Calibration(
        same, different, face_threshold, pattern, coverage, people, CAUTION_ON_EDGES, matcher
    )


def _rehearse(rows: Array, labels: Ints, recipe: Recipe) -> tuple[Floats, Floats, float]:
    """Same-person scores, strangers' scores, and the share of the gallery that each one met."""
    named = labels != UNLABELLED
    _, person, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    place = np.argsort(np.argsort(labels, kind="stable"))  # one person's photos are consecutive
    same, different, coverages = [], [], []
    for turn in steps(range(REHEARSALS)):
        is_stranger = named & (person % REHEARSALS == turn)
        # People repeat every 5 turns and photos every 7, so every turn has some of both.
        is_probe = named & ~is_stranger & (sizes[person] > 1) & (place % (REHEARSALS + 2) == turn)
        kept = ~is_stranger & ~is_probe
        own_rows = rows[kept]
        projection = learn(own_rows, labels[kept], recipe)
        matcher = Matcher(projection.training_points(own_rows), labels[kept], recipe)
        probes, strangers = _some(is_probe), _some(is_stranger)
        points = projection.embed(rows[np.r_[probes, strangers]])
        distances = matcher.distances(points)
        same.append(_nearest(distances[: len(probes)], labels[probes, None] == labels[kept]))
        different.append(_nearest(distances[len(probes) :], named[kept]))
        coverages.append(kept.mean())
        if sum(map(len, different)) >= MOST_PROBES:
            break
    return np.concatenate(same), np.concatenate(different), float(np.mean(coverages))


def _nearest(distances: Floats, among: Flags) -> Floats:
    """Each row's least distance among the marked ones, for the rows that have any."""
    least: Floats = distances.min(axis=1, where=among, initial=np.inf)
    return least[np.isfinite(least)]


def _some(marked: Flags) -> Ints:
    indices = np.flatnonzero(marked)
    return indices[spread_out(len(indices), MOST_PROBES)]
