"""A model: what a recipe learns from a training gallery, and how it ranks new faces."""

from dataclasses import dataclass

import numpy as np

from eigenweb.core import checks
from eigenweb.core.arrays import Array, Bytes, Floats, Ints, bytes_held
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.centred import Centred
from eigenweb.core.lighting import PREPARATIONS
from eigenweb.core.matcher import Matcher, Ranking
from eigenweb.core.prior import NEUTRAL
from eigenweb.core.projection import Projection, learn
from eigenweb.core.recipe import Recipe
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

    def embed(self, faces: Bytes, features: Bytes | None = None) -> Array:
        """The coordinates (m, k) of faces (m, h, w)."""
        checks.grey_faces(faces, self.shape)
        return self.projection.embed(describe(faces, self.recipe) if features is None else features)

    def rank(self, faces: Bytes, features: Bytes | None = None) -> Ranking:
        return self.matcher.rank(self.embed(faces, features))

    def pictures(self, count: int, faces: Bytes) -> Floats:
        """Up to `count` pictures (count, h, w) of what was learned from the training `faces`."""
        pca, directions = self.projection.pca, self.projection.directions
        if pca is None:
            return np.empty((0, *self.shape))
        if self.recipe.row.features or self.recipe.kernel:
            # Its axes are not pictures, so show how the photos change along each of them.
            axes = Centred(faces.reshape(len(faces), -1)).blend(
                self.projection.turn(pca.weights)[:, :count]
            )
        else:
            axes = pca.components.reshape(len(pca.components), -1)  # (c, d)
            axes = axes[:count] if directions is None else directions[:, :count].T @ axes
        return axes.reshape(-1, *self.shape)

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
            arrays["coordinates"] = self.projection.turn(pca.weights)
            if (prior := self.recipe.prior) and self.recipe.uses_prior:  # fold it into both
                arrays["mean"] = prior.mean + prior.shrink(arrays["mean"] - NEUTRAL, power=-1)
                arrays["eigenfaces"] = prior.shrink(arrays["eigenfaces"])
            arrays["eigenvalues"], arrays["weights"] = pca.eigenvalues, pca.weights
        if self.projection.training is not None:
            arrays["kernel_rows"] = self.projection.training
        if self.projection.directions is not None:
            arrays["fisher"] = self.projection.directions
        return arrays | {"image_shape": np.array(self.shape)}


def describe(faces: Bytes, recipe: Recipe) -> Bytes:
    """What the method sees of faces (n, h, w): one row of bytes (n, d) from each face alone."""
    checks.grey_faces(faces)
    n, h, w = faces.shape
    stages = [each for each in (PREPARATIONS.get(recipe.lighting), recipe.row.features) if each]
    if not stages or not n:
        return faces.reshape(n, h * w)

    def seen(part: slice) -> Bytes:
        pictures = faces[part]
        for stage in stages:
            pictures = stage(pictures)
        return pictures.reshape(len(pictures), -1)

    features = np.concatenate(list(in_blocks(seen, n, FACES_AT_ONCE)))
    return recipe.prior.apply(features) if recipe.prior and recipe.uses_prior else features


def train(
    faces: Bytes,
    labels: Ints,
    recipe: Recipe,
    features: Array | None = None,
    pca: Eigenfaces | None = None,
) -> Model:
    """Learn from faces (n, h, w) and labels (n,). `features` and `pca` save those steps."""
    checks.grey_faces(faces)
    labels = checks.labels_for(labels, len(faces))
    features = describe(faces, recipe) if features is None else features
    projection = learn(features, labels, recipe, pca)
    matcher = Matcher(projection.training_points(features), labels, recipe)
    return Model(recipe, (faces.shape[1], faces.shape[2]), projection, matcher)
