"""The training photos as points, with a distance and a classifier."""

from dataclasses import dataclass

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import UNLABELLED, Array, Floats, Ints, bytes_held, person_means
from eigenweb.core.fast.distances import pairwise, standard_deviations
from eigenweb.core.matching.classifiers import LinearSvm, vote
from eigenweb.core.matching.subspaces import Subspaces
from eigenweb.core.parsing import parse_choice, parse_count
from eigenweb.errors import UnfitGalleryError

DISTANCES = ("euclidean", "manhattan", "cosine", "mahalanobis")
# Projecting a training photo again lands this close to its stored weights, as a share of the
# gallery's width. Anything closer is reported as exactly 0.
ROUNDING = 2e-5


@dataclass(frozen=True, eq=False)
class Ranking:
    distances: Floats  # (m, n) from each query to each training photo
    people: Ints  # (m,) the classifier's answer


class Matcher:
    def __init__(
        self, points: Array, labels: Ints, distance: str, classifier: str = "nearest"
    ) -> None:
        self.points, self.labels, self.distance = points, labels, distance
        kind, _, count = classifier.partition(":")
        self.votes = int(count) if kind == "vote" else 0
        whitens = distance == "mahalanobis"
        self.deviations = standard_deviations(points) if whitens else np.ones(0)
        width = self._measure(points[:1], points).max()
        self._rounding = ROUNDING**2 if distance == "cosine" else ROUNDING * width

        self._means: Floats | None = None
        self._svm: LinearSvm | None = None
        self._subspaces: Subspaces | None = None
        named = labels != UNLABELLED
        self._people = np.array(sorted(set(labels[named].tolist())), np.intp)
        if kind in ("mean", "svm", "subspace") and not named.any():
            raise UnfitGalleryError(
                f"The {kind} classifier needs photos with a person: "
                "name some training photos, or use the nearest photo."
            )
        if kind == "mean":
            self._means = person_means(points, labels)[1][-len(self._people) :]
        if kind == "svm":
            self._svm = LinearSvm.fit(points[named], labels[named])
        if kind == "subspace":
            # A subspace that filled the whole space would rebuild every face.
            self._subspaces = Subspaces(
                points[named], labels[named], min(int(count), points.shape[1] - 1)
            )

    @property
    def nbytes(self) -> int:
        return bytes_held(self, self._subspaces, self._svm, self._svm and self._svm.reduction)

    def distances(self, queries: Array) -> Floats:
        """(m, n) from queries (m, k) to the training photos."""
        distances = self._measure(queries, self.points)
        distances[distances <= self._rounding] = 0
        return distances

    def rank(self, queries: Array) -> Ranking:
        distances = self.distances(queries)
        people = self.labels[distances.argmin(axis=1)]
        chosen = people
        if self.votes:
            chosen = vote(distances, self.labels, self.votes)
        elif self._means is not None:
            chosen = self._people[self._measure(queries, self._means).argmin(axis=1)]
        elif self._svm is not None:
            chosen = self._people[self._svm.margins(queries).argmax(axis=1)]
        elif self._subspaces is not None:
            chosen = self._people[self._subspaces.squared_residuals(queries).argmin(axis=1)]
        return Ranking(distances, np.where(people == UNLABELLED, UNLABELLED, chosen))

    def _measure(self, queries: Array, gallery: Array) -> Floats:
        return pairwise(self.distance, queries, gallery, self.deviations)


def parse_classifier(text: str) -> str:
    kind, _, count = text.partition(":")
    if kind in ("vote", "subspace"):
        return f"{kind}:{parse_count(f'K in {kind}:K', count, int(kind == 'vote'), settings.VOTES)}"
    return parse_choice("classifier", text, ("nearest", "vote:K", "mean", "svm", "subspace:K"))
