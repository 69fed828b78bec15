"""What a method learns from a gallery: a way to turn features into a few coordinates."""

from dataclasses import dataclass, replace

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import UNLABELLED, Array, Floats, Ints, count_people, unit_length
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.eigenpairs import component_limit
from eigenweb.core.fast.pca import fit, project_rows
from eigenweb.core.fisher import fisher_directions
from eigenweb.core.kernels import Kernel, kernel_pca
from eigenweb.core.lighting import to_bytes
from eigenweb.core.prior import neutral_of, origin
from eigenweb.core.recipe import Recipe, Share
from eigenweb.errors import UnfitGalleryError

LARGEST_OWN_CHOICE = 300


@dataclass(frozen=True, eq=False)
class Projection:
    """features (d,) → weights (c,) → coordinates (k,). Either step may be absent."""

    pca: Eigenfaces | None
    directions: Floats | None = None  # (c, k)
    # A few photos span a small space, and a stranger differs mostly outside it. With this, the
    # length of that part, times this number, is one more coordinate.
    residual_scale: float | None = None
    kernel: Kernel | None = None
    training: Array | None = None  # (n, d): what the kernel compares a photo with

    @property
    def components_used(self) -> int:
        return 0 if self.pca is None else len(self.pca.eigenvalues)

    def embed(self, features: Array) -> Array:
        """The coordinates (m, k) of features (m, d)."""
        if self.pca is None:
            return features
        weights = self.weigh(features)
        if self.residual_scale is None:
            return self.turn(weights)
        lengths = self.residual_scale * residuals(self.pca, features, weights)
        return np.column_stack([self.turn(weights), lengths])

    def weigh(self, features: Array) -> Floats:
        assert self.pca
        if self.kernel and self.training is not None:
            features = self.kernel.likeness(features, self.training)
        return project_rows(self.pca, features)

    def turn(self, weights: Floats) -> Floats:
        return weights if self.directions is None else weights @ self.directions

    def training_points(self, features: Array) -> Array:
        """The same as `embed` for the features that were learned from, at no cost."""
        if self.pca is None:
            return features
        points = self.turn(self.pca.weights)
        return points if self.residual_scale is None else np.pad(points, [(0, 0), (0, 1)])


def residuals(pca: Eigenfaces, rows: Array, weights: Floats) -> Floats:
    """‖x − its reconstruction‖ for rows (m, d) with these weights (m, k), by Pythagoras."""
    squares = np.array([np.sum(np.square(row - pca.mean.ravel())) for row in rows])
    left = squares - np.vecdot(weights, weights)
    return np.sqrt(np.where(left > 1e-5 * squares, left, 0))  # less is rounding error


def learn(
    features: Array, labels: Ints, recipe: Recipe, pca: Eigenfaces | None = None
) -> Projection:
    """The recipe's projection for training features (n, d). `pca` saves doing that step again."""
    pca = pca or principal_step(features, labels, recipe)
    people, step = count_people(labels), recipe.row.fisher
    plain = Projection(pca, kernel=recipe.kernel, training=features if recipe.kernel else None)
    if pca is None or step is None:
        return plain
    if not step.keeps_all:
        directions = fisher_directions(pca.weights, labels, people - 1, step.ridge)
        return replace(plain, directions=unit_length(directions.T[: recipe.directions]).T)
    count, is_whole = len(pca.eigenvalues), keeps_whole_space(recipe, len(features))
    if count + is_whole < 2:
        return Projection(None)  # angles need two dimensions, so the features are compared
    if people < 2:
        return Projection(pca, None, 1.0 if is_whole else None)
    # Outside the gallery's space no person's photos vary, so only the ridge scales it.
    outside = float(np.sqrt(count / step.ridge / np.sum(pca.weights**2)))
    directions = fisher_directions(pca.weights, labels, recipe.directions or count, step.ridge)
    return Projection(pca, directions, outside if is_whole else None)


def keeps_whole_space(recipe: Recipe, photos: int) -> bool:
    keeps_all = bool(recipe.row.fisher and recipe.row.fisher.keeps_all)
    is_cut = recipe.components or recipe.skip or recipe.directions
    return keeps_all and not is_cut and photos <= LARGEST_OWN_CHOICE


def components_wanted(labels: Ints, recipe: Recipe) -> int | Share:
    if not recipe.row.fisher or recipe.row.fisher.keeps_all:
        return recipe.components or LARGEST_OWN_CHOICE
    _check_fisherfaces(labels)
    rank_within = int(np.count_nonzero(labels != UNLABELLED)) - count_people(labels)
    return recipe.components or min(rank_within, LARGEST_OWN_CHOICE)


def principal_step(features: Array, labels: Ints, recipe: Recipe) -> Eigenfaces | None:
    if len(features) == 0:
        raise UnfitGalleryError("There are no training photos: add some to the training gallery.")
    if not recipe.row.has_pca:
        return None
    wanted, (n, d) = components_wanted(labels, recipe), features.shape
    _check_count(min(recipe.skip + (wanted if isinstance(wanted, int) else 1), n - 1, d), n, d)
    if recipe.uses_prior:
        # Fit with the origin as one more row, then measure every weight from that row.
        centre: Array = origin(neutral_of(features), features, count_people(labels))
        centre = to_bytes(centre) if features.dtype == np.uint8 else centre
        pca = fit(np.vstack([features, centre])[:, None], wanted, recipe.skip, rough=True)
        pca = replace(
            pca, mean=centre[None].astype(float), weights=pca.weights[:-1] - pca.weights[-1]
        )
    elif recipe.kernel:
        pca = _kernel_step(features, recipe.kernel, wanted, recipe.skip)
    else:
        pca = fit(features[:, None], wanted, recipe.skip, rough=bool(recipe.row.features))
    _check_count(min(recipe.skip + len(pca.eigenvalues), n - 1), n, d)
    if len(pca.eigenvalues) == 0 and recipe.skip:
        raise UnfitGalleryError(
            f"Skipping {recipe.skip} components leaves none in this gallery: "
            "skip fewer, or add more photos."
        )
    if len(pca.eigenvalues) == 0 and not recipe.row.features:
        raise UnfitGalleryError(
            f"{recipe.method.capitalize()} need at least two training photos that differ: "
            "add another, or choose another method."
        )
    return pca


def _kernel_step(features: Array, kernel: Kernel, wanted: int | Share, skip: int) -> Eigenfaces:
    if len(features) > settings.KERNEL_PHOTOS:
        raise UnfitGalleryError(
            f"A kernel compares every pair of photos, and takes at most {settings.KERNEL_PHOTOS:,}"
            " for training: use fewer, or the linear kernel."
        )
    whole = kernel_pca(kernel.likeness(features, features))
    left = whole.eigenvalues[skip:]
    if isinstance(wanted, Share):
        wanted = int(np.count_nonzero(np.cumsum(left) < wanted.fraction * left.sum())) + 1
    kept = np.arange(skip, skip + min(wanted, len(left)))
    U, W = whole.components[kept], whole.weights[:, kept]
    return replace(whole, components=U, eigenvalues=whole.eigenvalues[kept], weights=W)


def _check_fisherfaces(labels: Ints) -> None:
    people = count_people(labels)
    if people < 2:
        raise UnfitGalleryError(
            "Fisherfaces need at least two named people to train on: "
            "add or name more people, or use another method."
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
