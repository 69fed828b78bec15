"""From coordinates to a ranking and a name: the last step of every method."""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import UNLABELLED, Array, Floats, Ints, bytes_held, person_means
from eigenweb.core.classifiers import LinearSvm, vote
from eigenweb.core.fast.distances import pairwise, standard_deviations
from eigenweb.core.recipe import Recipe
from eigenweb.core.subspaces import Subspaces
from eigenweb.errors import UnfitGalleryError

# Projecting a training photo again lands this close to its stored weights, as a share of the
# gallery's width. Anything closer is reported as exactly 0.
ROUNDING = 2e-5


@dataclass(frozen=True, eq=False)
class Ranking:
    distances: Floats  # (m, n) from each query to each training photo
    people: Ints  # (m,) the classifier's answer


class Matcher:
    """Training photos as points (n, k), with the recipe's distance and classifier."""

    def __init__(self, points: Array, labels: Ints, recipe: Recipe) -> None:
        self.points, self.labels, self.recipe = points, labels, recipe
        whitens = recipe.distance == "mahalanobis"
        self.deviations = standard_deviations(points) if whitens else np.ones(0)
        width = self._measure(points[:1], points).max()
        self._rounding = ROUNDING**2 if recipe.distance == "cosine" else ROUNDING * width

        self._means: Floats | None = None
        self._svm: LinearSvm | None = None
        self._subspaces: Subspaces | None = None
        named = labels != UNLABELLED
        self._people = np.array(sorted(set(labels[named].tolist())), np.intp)
        if recipe.classifier in ("mean", "svm", "subspace") and not named.any():
            raise UnfitGalleryError(
                f"The {recipe.classifier} classifier needs photos with a person: "
                "name some training photos, or use the nearest photo."
            )
        if recipe.classifier == "mean":
            self._means = person_means(points, labels)[1][-len(self._people) :]
        if recipe.classifier == "svm":
            self._svm = LinearSvm.fit(points[named], labels[named])
        if recipe.classifier == "subspace":
            # A subspace that filled the whole space would rebuild every face.
            self._subspaces = Subspaces(
                points[named], labels[named], min(recipe.subspace, points.shape[1] - 1)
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
        if self.recipe.classifier == "vote":
            chosen = vote(distances, self.labels, self.recipe.votes)
        elif self._means is not None:
            chosen = self._people[self._measure(queries, self._means).argmin(axis=1)]
        elif self._svm is not None:
            chosen = self._people[self._svm.margins(queries).argmax(axis=1)]
        elif self._subspaces is not None:
            chosen = self._people[self._subspaces.squared_residuals(queries).argmin(axis=1)]
        return Ranking(distances, np.where(people == UNLABELLED, UNLABELLED, chosen))

    def _measure(self, queries: Array, gallery: Array) -> Floats:
        return pairwise(self.recipe.distance, queries, gallery, self.deviations)
