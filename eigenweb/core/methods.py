"""What each method learns from a gallery: a way to turn features into a few coordinates.

pixels        nothing
eigenfaces    principal components
fisherfaces   principal components, then Fisher's directions
robust        the same two steps, on other features
"""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import UNLABELLED, Array, Floats, Ints, Progress, count_people
from eigenweb.core.eigenfaces import Eigenfaces, fit
from eigenweb.core.eigenpairs import most_components
from eigenweb.core.fisher import fisher_directions
from eigenweb.core.recipe import Recipe
from eigenweb.errors import UnfitGalleryError

FISHER_METHODS = ("fisherfaces", "robust")
LARGEST_OWN_CHOICE = 300
ROBUST_RIDGE = 0.03
FISHERFACES_RIDGE = 1e-4  # only enough to keep duplicate photos from dividing by zero


@dataclass(frozen=True, eq=False)
class Projection:
    """features (d,) → weights (c,) → coordinates (k,). Either step may be absent."""

    pca: Eigenfaces | None
    directions: Floats | None  # (c, k)

    @property
    def components_used(self) -> int:
        return 0 if self.pca is None else len(self.pca.eigenvalues)

    def embed(self, features: Array) -> Array:
        """The coordinates (m, k) of features (m, d)."""
        if self.pca is None:
            return features
        return self.turn(self.pca.project(features[:, None]))

    def turn(self, weights: Floats) -> Floats:
        return weights if self.directions is None else weights @ self.directions

    def training_points(self, features: Array) -> Array:
        """The same as `embed` for the features that were learned from, at no cost."""
        return features if self.pca is None else self.turn(self.pca.weights)


def learn(features: Array, labels: Ints, recipe: Recipe, progress: Progress = None) -> Projection:
    """The recipe's projection for training features (n, d)."""
    return add_fisher_step(principal_step(features, labels, recipe, progress), labels, recipe)


def principal_step(
    features: Array, labels: Ints, recipe: Recipe, progress: Progress = None
) -> Eigenfaces | None:
    if len(features) == 0:
        raise UnfitGalleryError("There are no training photos: add some to the training gallery.")
    if recipe.method == "pixels":
        return None
    if recipe.method == "fisherfaces":
        _check_fisherfaces(labels)
    wanted = recipe.components or _own_choice(labels, recipe.method)
    n, d = features.shape
    _check_count(min(recipe.skip + (wanted if isinstance(wanted, int) else 1), n - 1, d), n, d)
    pca = fit(features[:, None], wanted, recipe.skip, progress)
    _check_count(min(recipe.skip + len(pca.eigenvalues), n - 1), n, d)
    if len(pca.eigenvalues) == 0 and recipe.skip:
        raise UnfitGalleryError(
            f"Skipping {recipe.skip} components leaves none in this gallery: "
            "skip fewer, or add more photos."
        )
    if recipe.method == "robust" and len(pca.eigenvalues) < 2:
        return None  # angles need two dimensions, so the features themselves are compared
    if len(pca.eigenvalues) == 0:
        raise UnfitGalleryError(
            f"{recipe.method.capitalize()} need at least two training photos that differ: "
            "add another, or use the robust or pixels method."
        )
    return pca


def add_fisher_step(pca: Eigenfaces | None, labels: Ints, recipe: Recipe) -> Projection:
    people = count_people(labels)
    if pca is None or recipe.method not in FISHER_METHODS or people < 2:
        return Projection(pca, None)
    if recipe.method == "robust":
        # Every direction is kept. The first p − 1 alone would leave two friends a line to
        # stand on, and a stranger nowhere else to go.
        count = len(pca.eigenvalues)
        return Projection(pca, fisher_directions(pca.weights, labels, count, ROBUST_RIDGE))
    directions = fisher_directions(pca.weights, labels, people - 1, FISHERFACES_RIDGE)
    return Projection(pca, directions / np.linalg.norm(directions, axis=0))


def _own_choice(labels: Ints, method: str) -> int:
    if method != "fisherfaces":
        return LARGEST_OWN_CHOICE
    spare = np.count_nonzero(labels != UNLABELLED) - count_people(labels)
    return min(int(spare), LARGEST_OWN_CHOICE)


def _check_fisherfaces(labels: Ints) -> None:
    people = count_people(labels)
    if people < 2:
        raise UnfitGalleryError(
            "Fisherfaces need photos of at least two named people: "
            "name more training photos, or use another method."
        )
    if np.count_nonzero(labels != UNLABELLED) == people:
        raise UnfitGalleryError(
            "Fisherfaces need two or more photos of at least one person: "
            "add more training photos, or use another method."
        )


def _check_count(components: int, n: int, d: int) -> None:
    if components > (most := most_components(n, d)):
        raise UnfitGalleryError(
            f"This recipe needs more than {most:,} components, which is the most for a "
            "gallery of this size: ask for fewer, or for a smaller share."
        )
