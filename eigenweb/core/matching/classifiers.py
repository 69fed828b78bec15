"""Ways to name the person, given where a query lies and how far it is from each training photo."""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import UNLABELLED, Array, Floats, Ints
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.pca import fit, project_rows
from eigenweb.core.matching.svm import fit_planes

# Whole photos are too long for the SVM, so it works on their leading eigenfaces. For a gallery of
# up to this many photos that loses nothing.
WIDEST_SVM = 400


def vote(distances: Floats, labels: Ints, votes: int) -> Ints:
    """The person (m,) with most of the `votes` nearest photos.

    A tie goes to the tied person whose photo is nearest. Each unlabelled photo stands alone.
    """
    voters = labels[np.argsort(distances, axis=1, kind="stable")[:, :votes]]  # (m, votes)
    support = (voters[:, :, None] == voters[:, None, :]).sum(axis=2)
    support[voters == UNLABELLED] = 1
    winners: Ints = voters[np.arange(len(voters)), support.argmax(axis=1)]
    return winners


@dataclass(frozen=True, eq=False)
class LinearSvm:
    reduction: Eigenfaces | None
    planes: Floats  # (p, k)
    offsets: Floats  # (p,)

    @classmethod
    def fit(cls, points: Array, labels: Ints) -> "LinearSvm":
        reduction = None
        if points.dtype == np.uint8 or points.shape[1] > len(points):
            reduction = fit(points[:, None], WIDEST_SVM)
            points = reduction.weights
        # Points are brought to a mean square length of 1, so that one C suits every method.
        scale = np.sqrt(np.vdot(points, points) / len(points)) or 1.0
        planes = fit_planes(points / scale, labels)
        return cls(reduction, planes[:, :-1] / scale, planes[:, -1])

    def margins(self, points: Array) -> Floats:
        """(m, p): how far each point is on each person's side of their plane."""
        if self.reduction is not None:
            points = project_rows(self.reduction, points)
        margins: Floats = points @ self.planes.T + self.offsets
        return margins
