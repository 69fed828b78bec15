"""What is known of faces before any gallery: the usual face, and how one person's photos vary.

Three friends with five photos each show too little of either. So `robust` learns both from the
features of other people first, and removes them from every face that it describes.
"""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import Array, Bytes, Floats, Ints, person_means
from eigenweb.core.lighting import to_bytes
from eigenweb.threads import fill

RIDGE = 0.2  # of the mean variance. A direction with less variance than this hardly shrinks
NEUTRAL = 128  # the usual face, in the bytes that `apply` gives
# Photos of other people stay under this cosine with every photo that the prior learned from.
SAME_PHOTO = 0.35


@dataclass(frozen=True, eq=False)
class Prior:
    mean: Floats  # (d,)
    directions: Floats  # (k, d) unit rows, along which one person's photos vary
    kept: Floats  # (k,) the share of each that is left

    @classmethod
    def learn(cls, features: Bytes, labels: Ints) -> "Prior":
        rows = features.astype(np.float32)
        people, means = person_means(rows, labels)
        within = rows - means[np.searchsorted(people, labels)].astype(np.float32)
        # As in `eigenfaces.pca`. Each person's mean has taken one direction away.
        variances, vectors = (
            each[..., len(people) :] for each in np.linalg.eigh(within @ within.T)
        )
        ridge = RIDGE * variances.mean()
        directions = (vectors / np.sqrt(variances)).T @ within
        return cls(rows.mean(axis=0), directions, np.sqrt(ridge / (variances + ridge)))

    def shrink(self, rows: Array, power: int = 1) -> Floats:
        """Rows (n, d) with each direction scaled by `kept`. A `power` of −1 undoes that."""
        lost = (rows @ self.directions.T) * (1 - self.kept**power)
        return np.asarray(rows - lost @ self.directions)

    def apply(self, features: Bytes) -> Bytes:
        applied = np.empty_like(features)
        fill(applied, lambda rows: to_bytes(NEUTRAL + self.shrink(features[rows] - self.mean)), 128)
        return applied

    def __str__(self) -> str:
        return "yes"


def origin(neutral: Floats | float, rows: Array, people: int) -> Floats:
    """The point (d,) from which angles are measured.

    The mean of many people is the better centre. The mean of two lies between them, where every
    stranger would seem to lean towards one. So with few people it stays nearer the usual face.
    """
    return np.asarray(neutral + people / (people + 2) * (rows.mean(axis=0) - neutral))
