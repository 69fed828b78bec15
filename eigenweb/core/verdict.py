"""Known, stranger or not a face."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenweb.core.arrays import Bytes, Flags, Floats, Progress, bytes_held
from eigenweb.core.model import Model, Ranking


@dataclass(frozen=True, eq=False)
class Calibration:
    same: Floats
    different: Floats
    face_threshold: float

    @property
    def nbytes(self) -> int:
        return bytes_held(self)

    def threshold(self, strictness: float) -> float | None:
        return float(np.quantile(self.different, strictness)) if len(self.different) else None


@dataclass(frozen=True, eq=False)
class Verdicts:
    score: Floats
    face_distance: Floats
    is_face: Flags
    identity: NDArray[np.str_]
    verdict: NDArray[np.str_]
    threshold: float | None


def calibrate(
    model: Model, faces: Bytes, features: Bytes | None = None, progress: Progress = None
) -> Calibration:
    distances = model.matcher.distances(model.coordinates[:500])
    np.fill_diagonal(distances, np.inf)
    is_same = model.labels[:500, None] == model.labels
    same = np.where(is_same, distances, np.inf).min(axis=1)
    different = np.where(is_same, np.inf, distances).min(axis=1)
    return Calibration(same[np.isfinite(same)], different[np.isfinite(different)], 0.5)


def judge(
    model: Model,
    calibration: Calibration,
    faces: Bytes,
    ranking: Ranking,
    strictness: float,
    threshold: float | None = None,
) -> Verdicts:
    score = ranking.distances.min(axis=1)
    limit = calibration.threshold(strictness) if threshold is None else threshold
    identity = (
        np.full(len(faces), "unsure")
        if limit is None
        else np.where(score <= limit, "known", "stranger")
    )
    is_face = faces.std(axis=(1, 2)) > 1
    return Verdicts(
        score, 1.0 - is_face, is_face, identity, np.where(is_face, identity, "not_a_face"), limit
    )
