"""Fisherfaces: eigenfaces first, then the p − 1 directions that best part p people."""

from dataclasses import dataclass, replace

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import UNLABELLED, Array, Bytes, Ints, count_people, unit_length
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fisher import fisher_directions
from eigenweb.core.methods.eigenfaces import KERNEL_CAPTION, EigenfaceMethod
from eigenweb.core.methods.method import Panel
from eigenweb.core.methods.principal import LARGEST_OWN_CHOICE, PcaStep
from eigenweb.core.methods.projection import Projection
from eigenweb.core.parsing import Share
from eigenweb.errors import UnfitGalleryError

_RIDGE = 1e-4  # only enough to keep duplicate photos from dividing by zero


@dataclass(frozen=True)
class Fisherfaces(EigenfaceMethod):
    components: int | Share | None = None
    directions: int | None = None

    axis_name = "Fisher direction"
    shrinks_with_photos = True

    @property
    def is_plain_pca(self) -> bool:
        return False

    def pca_step(self, labels: Ints) -> PcaStep:
        """By default, as many components as the scatter within people can have rank."""
        if (people := count_people(labels)) < 2:
            raise UnfitGalleryError(
                "Fisherfaces need at least two named people to train on: "
                "add or name more people, or use another method."
            )
        if not (rank := int(np.count_nonzero(labels != UNLABELLED)) - people):
            raise UnfitGalleryError(
                "Fisherfaces need two or more photos of at least one person: "
                "add more training photos, or use another method."
            )
        return PcaStep(self.components or min(rank, LARGEST_OWN_CHOICE), self.skip, self.kernel)

    def fit(self, rows: Array, labels: Ints, pca: Eigenfaces | None) -> Projection:
        plain = super().fit(rows, labels, pca)
        directions = fisher_directions(
            plain.training_points(rows), labels, count_people(labels) - 1, _RIDGE
        )
        return replace(plain, directions=unit_length(directions.T[: self.directions]).T)

    def panels(self, learned: Projection, faces: Bytes, rows: Array) -> list[Panel]:
        caption = (
            f"These blends of {learned.components_used} eigenfaces keep one person's photos "
            "together and different people apart. They look noisier because they ignore what "
            "varies within a person, such as light."
        )
        pictures = list(learned.pictures(settings.FIGURE_PICTURES, faces))
        return [Panel("The Fisherfaces", KERNEL_CAPTION if self.kernel else caption, pictures)]

    def scatter_space(self, learned: Projection, whole: Eigenfaces | None) -> Eigenfaces | None:
        return whole if whole and not self.kernel else learned.pca
