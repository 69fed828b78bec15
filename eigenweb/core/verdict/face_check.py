"""Is it a face at all? Two tests, both learned from the training photos.

1. Turk and Pentland's distance from face space, ε = ‖face − its reconstruction‖. Eigenfaces can
   only draw faces, so they rebuild other pictures badly.
2. The edges. ε passes anything smooth, because a flat picture is close to the mean face. So the
   pattern of a picture's edge directions must also be like the gallery's mean pattern.
"""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import UNLABELLED, Bytes, Floats, Ints, spread_out, unit_length
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.pca import fit
from eigenweb.core.filters import resize
from eigenweb.core.methods.edges import DIRECTIONS, SIDE, edge_maps, fine_detail, pooled
from eigenweb.progress import blocks

GRID = 12
SAMPLE = 48
# Other pictures seldom reach this cosine with a mean face, whatever the gallery, so no more is
# asked of a face. A gallery whose own photos agree less well asks for a share of what they reach.
CHANCE_LIKENESS = 0.35
SHARE_OF_USUAL = 0.58
# ε may be this many times that of a usual face which the eigenfaces have not seen.
RESIDUAL_MARGIN = 2.2
MOST_PHOTOS = 400  # to set that limit from


@dataclass(frozen=True, eq=False)
class FaceCheck:
    usual_residuals: Floats  # the median ε of held-out training faces, at 0, 1, 2 … components
    pattern: Floats
    edge_threshold: float

    @classmethod
    def learn(cls, faces: Bytes, labels: Ints) -> "FaceCheck":
        patterns = _patterns(faces[spread_out(len(faces), SAMPLE)])
        total = patterns.sum(axis=0)
        held_out = np.vecdot(patterns, unit_length(total - patterns))
        usual = float(np.median(held_out)) if len(patterns) > 1 else 1.0
        edge_threshold = 1 - min(CHANCE_LIKENESS, SHARE_OF_USUAL * usual)
        return cls(_usual_residuals(faces, labels), unit_length(total), edge_threshold)

    def residual_threshold(self, components: int) -> float | None:
        """The largest ε of a face. None if the gallery has too few people to say."""
        usual = self.usual_residuals
        return RESIDUAL_MARGIN * float(usual[: components + 1][-1]) if len(usual) else None

    def edge_distances(self, faces: Bytes) -> Floats:
        """(m,): the cosine distance from the mean pattern. About 1 is no likeness at all."""
        parts = blocks(len(faces), SAMPLE)
        return np.concatenate([1 - _patterns(faces[part]) @ self.pattern for part in parts])


def distance_from_face_space(eigenfaces: Eigenfaces, faces: Bytes) -> Floats:
    """ε (m,) of faces (m, h, w), in grey levels."""
    rebuilt = eigenfaces.reconstruct(eigenfaces.project(faces))
    return np.asarray(np.linalg.norm(faces - rebuilt, axis=(1, 2)))


def _usual_residuals(faces: Bytes, labels: Ints) -> Floats:
    """Whole people are held out, because a stranger is a face too."""
    some = spread_out(len(faces), MOST_PHOTOS)
    owners = np.where(labels == UNLABELLED, -1 - np.arange(len(labels)), labels)[some]
    owners = np.unique(owners, return_inverse=True)[1]
    if owners.max() == 0:
        return np.empty(0)
    held_out = faces[some[owners % 4 == 1]]
    eigenfaces = fit(faces[some[owners % 4 != 1]], None)
    squares = np.square(held_out - eigenfaces.mean).sum(axis=(1, 2))
    explained = np.cumsum(np.pad(eigenfaces.project(held_out) ** 2, [(0, 0), (1, 0)]), axis=1)
    return np.asarray(np.median(np.sqrt(np.maximum(squares[:, None] - explained, 0)), axis=0))


def _patterns(faces: Bytes) -> Floats:
    cells = np.empty((len(faces), DIRECTIONS, GRID, GRID), np.float32)
    for part in blocks(len(faces), 8):
        cells[part] = pooled(edge_maps(fine_detail(resize(faces[part], SIDE))), GRID)
    cells -= cells.mean(axis=(2, 3), keepdims=True)
    cells -= cells.mean(axis=1, keepdims=True)
    cells[np.ptp(faces, axis=(1, 2)) == 0] = 0  # a flat picture has only rounding error left
    return unit_length(cells.reshape(len(faces), -1))
