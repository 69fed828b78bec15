"""How near strangers come and how far known people fall, from the training photos alone.

A model flatters the photos that it learned from. So some people and some photos are held out, the
model is learned again, and they are matched. The limits rest on the medians of those distances,
which one misfiled photo does not move.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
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
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.matcher import Matcher
from eigenweb.core.projection import LARGEST_OWN_CHOICE, keeps_whole_space, learn
from eigenweb.core.recipe import Recipe
from eigenweb.errors import UnfitGalleryError
from eigenweb.progress import steps

TURNS = 5
ENOUGH = 300  # held-out photos of each kind

# A few people say little about the spread of distances. So the gallery's own spread is averaged
# with a usual one, as if this many more people had shown that.
USUAL_WEIGHT = 6
# With fewer coordinates than this, a stranger lands beside somebody by chance.
FEWEST_COORDINATES = 4
# The limit for a stranger is never nearer than the limit for known at this times the strictness.
UNSURE = 2.5


class Usual(NamedTuple):
    """Spreads are standard deviations of the logarithm of a distance."""

    stranger_spread: float
    same_spread: float
    # With p people, the spreads grow by this × (0.2 + 1 / (p − 1)), to be safe.
    caution: float = 0
    # For angles: a stranger's cosine with one of p people spreads by at least a + b·ln p.
    chance: tuple[float, float] = (0, 0)
    # If known people all lie well inside the first limit, it moves half way to them: at most to
    # this share of the strictness, or a burst from one sitting would make it far too strict.
    strictest: float = 0
    # How long the far tail of known people is, beside a normal one. Later photos differ more than
    # the gallery's do among themselves; but a cosine distance seldom passes 1.
    same_tail: float = 1.2


LENGTHS = Usual(0.16, 0.34, caution=1.5)
ANGLES = Usual(0.12, 0.25, chance=(0.115, 0.005))
ANGLES_WITH_PRIOR = Usual(0.045, 0.16, chance=(0.051, 0.010), strictest=0.35, same_tail=0.8)


@dataclass(frozen=True, eq=False)
class Calibration:
    same: Floats  # from held-out photos to the nearest photo of their own person
    different: Floats  # from held-out people's photos to the nearest photo of anyone
    people: int
    coordinates: int  # the fewest that a rehearsal had
    usual: Usual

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
        middle, spread = self._fitted(self.same, self.usual.same_spread)
        far = math.exp(middle + self.usual.same_tail * _deviations(strictness) * spread)
        known = max(
            min(near, (near + far) / 2), self._reached_by(self.usual.strictest * strictness)
        )
        return as_printed(known), as_printed(max(far, self._reached_by(UNSURE * strictness)))

    def _reached_by(self, share: float) -> float:
        """The distance within which this share of strangers come."""
        if share == 0:
            return 0
        middle, spread = self._fitted(self.different, self.usual.stranger_spread)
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


class Rehearsal(NamedTuple):
    """Rows of the gallery: those to learn from, and two kinds to match."""

    kept: Ints
    probes: Ints  # of people who are kept
    strangers: Ints


def rehearsals(labels: Ints) -> list[Rehearsal]:
    """Each turn holds out a fifth of the people, and a fifth of the others' photos."""
    named = labels != UNLABELLED
    _, person, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    place, turns = places(labels), list[Rehearsal]()
    while (
        count_people(labels) > 1
        and len(turns) < TURNS
        and sum(len(t.strangers) for t in turns) < ENOUGH
    ):
        is_stranger = named & (person % TURNS == len(turns))
        is_probe = named & ~is_stranger & (sizes[person] > 1) & (place % TURNS == len(turns))
        turns.append(
            Rehearsal(np.flatnonzero(~is_stranger & ~is_probe), _some(is_probe), _some(is_stranger))
        )
    return turns


def calibrate(
    rows: Array,
    labels: Ints,
    recipe: Recipe,
    pca_of: Callable[[int | None], Eigenfaces | None] = lambda _: None,
) -> Calibration:
    """From the training features (n, d). `pca_of` may know the PCA step of each turn already."""
    is_whole = keeps_whole_space(recipe, len(rows))
    if not is_whole and keeps_whole_space(recipe, 0):  # nor may a smaller rehearsal keep it
        recipe = replace(recipe, components=LARGEST_OWN_CHOICE)
    recipe, same, others = replace(recipe, classifier="nearest"), [np.empty(0)], []
    coordinates, turns, whole_gap = rows.shape[1], rehearsals(labels), 0.0
    # Fisher's space shrinks as it learns from more photos. So a rehearsal's distances are scaled
    # by how far apart people lie in the real model, against how far in the rehearsal.
    if turns and recipe.row.fisher and not recipe.row.fisher.keeps_all:
        points = learn(rows, labels, recipe, pca_of(None)).training_points(rows)
        whole_gap = _gap_between_people(Matcher(points, labels, recipe))
    for turn, (kept, probes, strangers) in enumerate(steps(turns)):
        own_rows, own_labels = rows[kept], labels[kept]
        try:
            projection = learn(own_rows, own_labels, recipe, pca_of(turn))
        except UnfitGalleryError:  # part of the gallery is too little for this recipe
            continue
        matcher = Matcher(projection.training_points(own_rows), own_labels, recipe)
        distances = matcher.distances(projection.embed(rows[np.r_[probes, strangers]]))
        if whole_gap:
            distances *= min(1, whole_gap / (_gap_between_people(matcher) or whole_gap))
        coordinates = min(coordinates, matcher.points.shape[1])
        is_own = labels[probes, None] == own_labels
        same.append(distances[: len(probes)].min(axis=1, where=is_own, initial=np.inf))
        for photo, row in zip(strangers, distances[len(probes) :], strict=True):
            others.append(_two_nearest(int(labels[photo]), row, own_labels))
    own = np.concatenate(same)
    usual = LENGTHS
    if is_whole and recipe.distance == "cosine":
        usual = ANGLES_WITH_PRIOR if recipe.uses_prior else ANGLES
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
