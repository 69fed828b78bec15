"""A model: what a recipe learns from a training gallery, and how it ranks new faces."""

from dataclasses import dataclass

import numpy as np

from eigenweb.core import checks
from eigenweb.core.arrays import Array, Bytes, Floats, Ints, bytes_held
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.lighting import PREPARATIONS
from eigenweb.core.matching.matcher import Matcher, Ranking
from eigenweb.core.methods.method import Method
from eigenweb.core.methods.projection import Projection
from eigenweb.core.recipe import Recipe
from eigenweb.errors import UnfitGalleryError
from eigenweb.threads import in_blocks

FACES_AT_ONCE = 8  # few enough that their working arrays stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Model:
    recipe: Recipe
    shape: tuple[int, int]  # (h, w) of a face
    projection: Projection
    matcher: Matcher

    @property
    def labels(self) -> Ints:
        return self.matcher.labels

    @property
    def coordinates(self) -> Array:
        """(n, k): the training photos in the space where distances are taken."""
        return self.matcher.points

    @property
    def components_used(self) -> int:
        return self.projection.components_used

    @property
    def nbytes(self) -> int:
        return bytes_held(self.projection, self.projection.pca) + self.matcher.nbytes

    def embed(self, faces: Bytes, features: Array | None = None) -> Array:
        """The coordinates (m, k) of faces (m, h, w)."""
        checks.grey_faces(faces, self.shape)
        return self.projection.embed(describe(faces, self.recipe) if features is None else features)

    def rank(self, faces: Bytes, features: Array | None = None) -> Ranking:
        return self.matcher.rank(self.embed(faces, features))

    def pictures(self, count: int, faces: Bytes) -> Floats:
        """Up to `count` pictures (count, h, w) of what was learned from the training `faces`."""
        return self.projection.pictures(count, faces, not self.recipe.estimator.features)

    def arrays(self) -> dict[str, Array]:
        """The model as plain arrays. For x = describe(face), of length d, a match is

        point = (x - mean) @ eigenfaces.T    # where there are eigenfaces (c, d)
        point = point @ fisher               # where there is a Fisher step (c, k)
        nearest = np.linalg.norm(coordinates - point, axis=1).argmin()    # if Euclidean

        With a kernel, x is the face's likeness to each of the `kernel_rows` (n, d).
        """
        arrays: dict[str, Array] = {"coordinates": self.coordinates, "labels": self.labels}
        if (pca := self.projection.pca) is not None:
            arrays["mean"], arrays["eigenfaces"] = (
                pca.mean.ravel(),
                pca.components.reshape(-1, pca.mean.size),
            )
            arrays["coordinates"] = self.projection.coordinates(pca.weights)
            arrays["eigenvalues"], arrays["weights"] = pca.eigenvalues, pca.weights
        if self.projection.training is not None:
            arrays["kernel_rows"] = self.projection.training
        if self.projection.directions is not None:
            arrays["fisher"] = self.projection.directions
        return self.recipe.estimator.exported(arrays) | {"image_shape": np.array(self.shape)}


def describe(faces: Bytes, recipe: Recipe) -> Array:
    """What the method sees of faces (n, h, w): one row (n, d) from each face alone."""
    return recipe.estimator.adjust(features_of(faces, recipe))


def features_of(faces: Bytes, recipe: Recipe) -> Array:
    """The part of `describe` that is worth storing."""
    checks.grey_faces(faces)
    (n, h, w), features = faces.shape, recipe.estimator.features
    stages = [
        each for each in (PREPARATIONS.get(recipe.lighting), features and features.of_faces) if each
    ]
    if not stages or not n:
        return faces.reshape(n, h * w)

    def seen(part: slice) -> Array:
        pictures = faces[part]
        for stage in stages:
            pictures = stage(pictures)
        return pictures.reshape(len(pictures), -1)

    return np.concatenate(list(in_blocks(seen, n, FACES_AT_ONCE)))


def learn(rows: Array, labels: Ints, method: Method, pca: Eigenfaces | None = None) -> Projection:
    """From described faces (n, d). `pca` saves doing the method's PCA step again."""
    if not len(rows):
        raise UnfitGalleryError("There are no training photos: add some to the training gallery.")
    step = method.pca_step(labels)
    return method.fit(rows, labels, pca or (step.fit(rows, labels) if step else None))


def shortened(rows: Array, labels: Ints, method: Method) -> Array:
    """For many fits on parts of the same rows: see `PcaStep.shorten`."""
    step = method.pca_step(labels)
    return step.shorten(rows) if step else rows


def train(
    faces: Bytes,
    labels: Ints,
    recipe: Recipe,
    rows: Array | None = None,
    pca: Eigenfaces | None = None,
) -> Model:
    """Learn from faces (n, h, w) and labels (n,). `rows` and `pca` save those steps."""
    checks.grey_faces(faces)
    labels = checks.labels_for(labels, len(faces))
    rows = describe(faces, recipe) if rows is None else rows
    projection = learn(rows, labels, recipe.estimator, pca)
    matcher = Matcher(projection.training_points(rows), labels, recipe.distance, recipe.classifier)
    return Model(recipe, (faces.shape[1], faces.shape[2]), projection, matcher)
