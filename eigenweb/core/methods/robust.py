"""The robust method: edge directions, then PCA, then a Fisher step that keeps every direction.

Two people have one textbook Fisher direction, and on it every stranger is near one of them. So this
step only shrinks the ways in which one person's photos vary.
"""

from dataclasses import dataclass, replace

import numpy as np

from eigenweb.core.arrays import Array, Bytes, Ints, count_people
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fisher import fisher_directions
from eigenweb.core.methods import edges
from eigenweb.core.methods.method import Features, Method, Panel, Spreads
from eigenweb.core.methods.principal import LARGEST_OWN_CHOICE, PcaStep
from eigenweb.core.methods.prior import NEUTRAL, Prior
from eigenweb.core.methods.projection import Projection
from eigenweb.core.parsing import Share

_RIDGE = 0.03
_STAGES = "A face", "Without shading", "Edges │", "Edges ╱", "Edges ─", "Edges ╲"


@dataclass(frozen=True)
class Robust(Method):
    components: int | Share | None = None
    skip: int = 0
    directions: int | None = None
    prior: Prior | None = None

    features = Features("edges", 1, edges.describe)
    distance = "cosine"
    axis_name = "Fisher direction"

    def adjust(self, features: Array) -> Array:
        return self.prior.apply(features) if self.prior else features

    def pca_step(self, labels: Ints) -> PcaStep:
        step = PcaStep(self.components or LARGEST_OWN_CHOICE, self.skip, None, bool(self.prior))
        # Its own 300 need only span most of the variance. Exact ones take 4 s for 3,600 photos.
        return step if self.components else replace(step, settled=np.inf)

    def fit(self, rows: Array, labels: Ints, pca: Eigenfaces | None) -> Projection:
        assert pca
        count, is_whole = len(pca.eigenvalues), self._keeps_all(len(rows))
        if not count:  # One photo has no components, so the features are compared.
            return Projection(None)
        if count_people(labels) < 2:
            return Projection(pca, None, 1.0 if is_whole else None)
        # Outside the gallery's space no person's photos vary, so only the ridge scales it.
        outside = float(np.sqrt(count / _RIDGE / np.sum(pca.weights**2)))
        directions = fisher_directions(pca.weights, labels, self.directions or count, _RIDGE)
        return Projection(pca, directions, outside if is_whole else None)

    def for_folds(self, photos: int) -> Method:
        is_cut = self._keeps_all(0) and not self._keeps_all(photos)
        return _OfLargeGallery(prior=self.prior) if is_cut else self

    def spreads(self, distance: str, photos: int) -> Spreads:
        if distance != "cosine" or not self._keeps_all(photos):
            return super().spreads(distance, photos)
        if self.prior:
            return Spreads(0.045, 0.16, chance=(0.051, 0.010), strictest=0.35, same_tail=0.8)
        return Spreads(0.12, 0.25, chance=(0.115, 0.005))

    def panels(self, learned: Projection, faces: Bytes, rows: Array) -> list[Panel]:
        seen = (
            "It drops the shading, and keeps only which way the edges run in each small region. "
            "That changes little with the light, or when the head moves."
        ) + " It then shrinks the ways in which one person's photos differ in the sample." * bool(
            self.prior
        )
        blended = (
            f"It takes {learned.components_used} principal components of those edges, and blends "
            "them into directions that tell people apart. Each picture shows how the photos "
            "change along one."
        )
        panels = [Panel("What robust sees", seen, [faces[0], *edges.stages(faces[0])], _STAGES)]
        pictures = list(learned.pictures(12, faces, of_pixels=False))
        return panels + [Panel("What it learned", blended, pictures)] * bool(pictures)

    def exported(self, arrays: dict[str, Array]) -> dict[str, Array]:
        if not self.prior or "mean" not in arrays:
            return arrays
        mean = self.prior.mean + self.prior.shrink(arrays["mean"] - NEUTRAL, power=-1)
        return arrays | {"mean": mean, "eigenfaces": self.prior.shrink(arrays["eigenfaces"])}

    def _keeps_all(self, photos: int) -> bool:
        """Whether the gallery's whole space is kept, with what lies outside as one more axis."""
        is_cut = self.components or self.skip or self.directions
        return not is_cut and photos <= LARGEST_OWN_CHOICE


class _OfLargeGallery(Robust):
    """On part of such a gallery, it drops what lies outside its space, as the whole model does."""

    def _keeps_all(self, photos: int) -> bool:
        return False
