"""What a method learns from a gallery: a way to turn features into a few coordinates."""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import UNLABELLED, Array, Floats, Ints, count_people, unit_length
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.eigenpairs import component_limit
from eigenweb.core.fast.pca import fit, project_rows
from eigenweb.core.fisher import fisher_directions
from eigenweb.core.recipe import Recipe
from eigenweb.errors import UnfitGalleryError

LARGEST_OWN_CHOICE = 300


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
        return self.turn(project_rows(self.pca, features))

    def turn(self, weights: Floats) -> Floats:
        return weights if self.directions is None else weights @ self.directions

    def training_points(self, features: Array) -> Array:
        """The same as `embed` for the features that were learned from, at no cost."""
        return features if self.pca is None else self.turn(self.pca.weights)


def learn(features: Array, labels: Ints, recipe: Recipe) -> Projection:
    """The recipe's projection for training features (n, d)."""
    return add_fisher_step(principal_step(features, labels, recipe), labels, recipe)


def principal_step(features: Array, labels: Ints, recipe: Recipe) -> Eigenfaces | None:
    if len(features) == 0:
        raise UnfitGalleryError("There are no training photos: add some to the training gallery.")
    if not recipe.row.has_pca:
        return None
    is_textbook_fisher = recipe.row.fisher and not recipe.row.fisher.keeps_all
    wanted = LARGEST_OWN_CHOICE
    if is_textbook_fisher:
        _check_fisherfaces(labels)
        # S_within has this rank at most.
        wanted = min(int(np.count_nonzero(labels != UNLABELLED)) - count_people(labels), wanted)
    components = recipe.components or wanted
    n, d = features.shape
    _check_count(
        min(recipe.skip + (components if isinstance(components, int) else 1), n - 1, d), n, d
    )
    pca = fit(features[:, None], components, recipe.skip)
    _check_count(min(recipe.skip + len(pca.eigenvalues), n - 1), n, d)
    if len(pca.eigenvalues) == 0 and recipe.skip:
        raise UnfitGalleryError(
            f"Skipping {recipe.skip} components leaves none in this gallery: "
            "skip fewer, or add more photos."
        )
    if recipe.row.features and len(pca.eigenvalues) < 2:
        return None  # angles need two dimensions, so the features themselves are compared
    if len(pca.eigenvalues) == 0:
        raise UnfitGalleryError(
            f"{recipe.method.capitalize()} need at least two training photos that differ: "
            "add another, or use the robust or pixels method."
        )
    return pca


def add_fisher_step(pca: Eigenfaces | None, labels: Ints, recipe: Recipe) -> Projection:
    people, step = count_people(labels), recipe.row.fisher
    if pca is None or step is None or people < 2:
        return Projection(pca, None)
    count = len(pca.eigenvalues) if step.keeps_all else people - 1
    directions = fisher_directions(pca.weights, labels, count, step.ridge)
    return Projection(pca, directions if step.keeps_all else unit_length(directions.T).T)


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
    if components > (most := component_limit(n, d)):
        raise UnfitGalleryError(
            f"This recipe needs more than {most:,} components, which is the most for a "
            "gallery of this size: ask for fewer, or for a smaller share."
        )
