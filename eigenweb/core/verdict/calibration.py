"""How near strangers come and how far known people fall, from the training photos alone.

A model flatters the photos that it learned from. So this cross-validates: some people and some
photos are held out, the model is learned again, and they are matched. The limits rest on the
medians of those distances, which one misfiled photo does not move.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from eigenweb.core.arrays import (
    UNLABELLED,
    Array,
    Flags,
    Floats,
    Ints,
    count_people,
    places,
    spread_out,
)
from eigenweb.core.matching.matcher import Matcher
from eigenweb.core.methods.method import Spreads
from eigenweb.core.model import Model, learn, shortened
from eigenweb.errors import UnfitGalleryError
from eigenweb.progress import steps

FOLDS = 5
ENOUGH = 300  # held-out photos of each kind

# A few people say little about the spread of distances. So the gallery's own spread is averaged
# with a usual one, as if this many more people had shown that.
USUAL_WEIGHT = 6
# With fewer coordinates than this, a stranger lands beside somebody by chance.
FEWEST_COORDINATES = 4
# The limit for a stranger is never nearer than the limit for known at this times the strictness.
UNSURE = 2.5


@dataclass(frozen=True, eq=False)
class Calibration:
    same: Floats  # from held-out photos to the nearest photo of their own person
    different: Floats  # from held-out people's photos to the nearest photo of anyone
    people: int
    coordinates: int  # the fewest that a fold had
    usual: Spreads

    def limits(self, strictness: float) -> tuple[float | None, float | None]:
        """At most this share of strangers come within the first, and of known people's photos
        fall beyond the second. None where this gallery and model cannot say.
        """
        has_room = self.usual.chance[0] or self.coordinates >= FEWEST_COORDINATES
        if not (len(self.different) and has_room):
            return None, None
        near = self._reached_by(strictness)
        if len(self.same) < 2:
            return as_printed(near), None
        middle, spread = self._fitted(self.same, self.usual.same_person)
        far = math.exp(middle + self.usual.same_tail * _deviations(strictness) * spread)
        known = max(
            min(near, (near + far) / 2), self._reached_by(self.usual.strictest * strictness)
        )
        return as_printed(known), as_printed(max(far, self._reached_by(UNSURE * strictness)))

    def _reached_by(self, share: float) -> float:
        """The distance within which this share of strangers come."""
        if share == 0:
            return 0
        middle, spread = self._fitted(self.different, self.usual.stranger)
        distance, (a, b) = math.exp(middle - _deviations(share) * spread), self.usual.chance
        of_each_person = 1 - (1 - min(share, 1)) ** (1 / self.people)
        by_chance = 1 - (a + b * math.log(self.people)) * _deviations(of_each_person)
        return min(distance, by_chance) if a else distance

    def _fitted(self, distances: Floats, usual: float) -> tuple[float, float]:
        """The middle and the spread of their logarithms."""
        logs = np.log(np.maximum(distances, 1e-9))
        middle = float(np.median(logs))
        own = 1.4826 * float(np.median(np.abs(logs - middle)))  # σ, were they normal
        if self.usual.caution:  # A length varies more, the fewer coordinates it is made of.
            usual = max(usual, 0.75 / math.sqrt(self.coordinates))
        weight = self.people - 2
        spread = (weight * own + USUAL_WEIGHT * usual) / (weight + USUAL_WEIGHT)
        return middle, spread * (1 + self.usual.caution * (0.2 + 1 / (self.people - 1)))


def as_printed(value: float, rounding: Callable[[float], int] = round) -> float:
    """Rounded to the digits that a page shows, so that typing it in changes nothing."""
    decimals = max(0, 3 - math.floor(math.log10(value))) if value > 0 else 0
    return float(max(rounding(value * 10**decimals), 0) / 10**decimals)


def _deviations(share: float) -> float:
    """How many standard deviations leave this share of a normal distribution beyond them."""
    return -NormalDist().inv_cdf(min(max(share, 1e-9), 1 - 1e-9))


class HeldOut(NamedTuple):
    """Rows of the gallery: those to learn from, and two kinds to match."""

    kept: Ints
    probes: Ints  # of people who are kept
    strangers: Ints


def held_out_folds(labels: Ints) -> list[HeldOut]:
    """Each fold holds out a fifth of the people, and a fifth of the others' photos."""
    named = labels != UNLABELLED
    _, person, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    place, folds = places(labels), list[HeldOut]()
    while (
        count_people(labels) > 1
        and len(folds) < FOLDS
        and sum(len(t.strangers) for t in folds) < ENOUGH
    ):
        is_stranger = named & (person % FOLDS == len(folds))
        is_probe = named & ~is_stranger & (sizes[person] > 1) & (place % FOLDS == len(folds))
        folds.append(
            HeldOut(np.flatnonzero(~is_stranger & ~is_probe), _some(is_probe), _some(is_stranger))
        )
    return folds


def calibrate(model: Model, rows: Array) -> Calibration:
    """From the described faces (n, d) that the model was trained on."""
    labels, distance, method = model.labels, model.recipe.distance, model.recipe.estimator
    rows, folds = shortened(rows, labels, method), held_out_folds(labels)
    coordinates, same, others = rows.shape[1], [np.empty(0)], []
    # Where a model's space shrinks as it learns from more photos, a fold's distances are scaled by
    # how far apart people lie in the real model, against how far in the fold.
    whole_gap = _gap_between_people(model.matcher) if folds and method.shrinks_with_photos else 0
    for kept, probes, strangers in steps(folds):
        own_rows, own_labels = rows[kept], labels[kept]
        try:
            projection = learn(own_rows, own_labels, method.for_folds(len(rows)))
        except UnfitGalleryError:  # part of the gallery is too little for this recipe
            continue
        matcher = Matcher(projection.training_points(own_rows), own_labels, distance)
        distances = matcher.distances(projection.embed(rows[np.r_[probes, strangers]]))
        if whole_gap:
            distances *= min(1, whole_gap / (_gap_between_people(matcher) or whole_gap))
        coordinates = min(coordinates, matcher.points.shape[1])
        is_own = labels[probes, None] == own_labels
        same.append(distances[: len(probes)].min(axis=1, where=is_own, initial=np.inf))
        for photo, row in zip(strangers, distances[len(probes) :], strict=True):
            others.append(_two_nearest(int(labels[photo]), row, own_labels))
    own, usual = np.concatenate(same), method.spreads(distance, len(rows))
    return Calibration(own, _without_twins(others, own), count_people(labels), coordinates, usual)


def _gap_between_people(matcher: Matcher) -> float:
    """The usual distance from a training photo to the nearest one of another person."""
    some = _some(matcher.labels != UNLABELLED)
    is_other = matcher.labels[some, None] != matcher.labels
    distances = matcher.distances(matcher.points[some])
    return float(np.median(distances.min(axis=1, where=is_other, initial=np.inf)))


class _Neighbours(NamedTuple):
    pair: frozenset[int]  # a stranger, and the person who is nearest to their photo
    nearest: float
    next_person: float


def _two_nearest(stranger: int, distances: Floats, labels: Ints) -> _Neighbours:
    distances = np.where(labels == UNLABELLED, np.inf, distances)
    person = int(labels[distances.argmin()])
    after = distances.min(where=labels != person, initial=np.inf)
    return _Neighbours(frozenset([stranger, person]), float(distances.min()), float(after))


def _without_twins(others: list[_Neighbours], same: Floats) -> Floats:
    """Two names that are as near as one person's photos may be one person. Skip that one pair."""
    usual = np.quantile(same, 0.75) if len(same) else 0
    close = Counter(
        each.pair for each in others if each.nearest <= usual < each.next_person < np.inf
    )
    twins = [pair for pair, count in close.most_common(1) if count > 2]
    return np.array([each.next_person if each.pair in twins else each.nearest for each in others])


def _some(marked: Flags) -> Ints:
    indices = np.flatnonzero(marked)
    return indices[spread_out(len(indices), ENOUGH)]
