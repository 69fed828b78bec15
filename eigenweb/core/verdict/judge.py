"""Known, unsure, stranger or not a face. Every verdict is made here."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import Array, Bytes, Flags, Floats
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.pca import fit
from eigenweb.core.matching.matcher import Ranking
from eigenweb.core.methods.principal import DEFAULT_COMPONENTS
from eigenweb.core.model import Model
from eigenweb.core.recipe import Recipe
from eigenweb.core.verdict.calibration import Calibration, calibrate
from eigenweb.core.verdict.face_check import FaceCheck, distance_from_face_space

NEARLY_BLACK = 8  # mean grey level

# Why a query got its verdict. The first reason that holds decides.
REASONS = {
    "dark": "unsure",  # it fails a test of being a face, but a dark frame may hide one
    "residual": "not_a_face",  # it is far from face space
    "edges": "not_a_face",
    "missed": "unsure",  # no face was found, so the whole frame was ranked
    "untested": "unsure",  # this gallery and method cannot tell a stranger
    "far": "stranger",
    "outvoted": "unsure",  # the classifier's person is not the nearest one
    "near": "known",
    "between": "unsure",
}


@dataclass(frozen=True, eq=False)
class Judge:
    """All that verdicts need, learned from the training photos."""

    model: Model
    calibration: Calibration
    face_check: FaceCheck
    face_space: Eigenfaces  # of the plain grey levels, under every method

    def limits(self, strictness: float) -> tuple[float | None, float | None]:
        recipe = self.model.recipe
        own = recipe.estimator.limits(
            recipe.distance, strictness, self.model.labels, self.calibration.different
        )
        return own or self.calibration.limits(strictness)


@dataclass(frozen=True, eq=False)
class Verdicts:
    verdict: Array  # (m,)
    reason: Array  # (m,)
    score: Floats  # (m,) the distance to the named person's nearest photo
    may_be_named: Flags  # (m,) whether a high enough threshold would call it known
    threshold: float | None  # known up to here
    stranger_threshold: float | None  # a stranger beyond here
    face_distance: Floats  # (m,) ε
    face_threshold: float | None
    edge_distance: Floats  # (m,)
    edge_threshold: float


def judge(
    learned: Judge,
    recipe: Recipe,
    faces: Bytes,
    ranking: Ranking,
    detected: Callable[[int], bool],
    missed: bool = False,
) -> Verdicts:
    """The verdicts on faces (m, h, w). `detected` says whether the detector sees one of them."""
    # 1. How near is the person whom the classifier named?
    named = learned.model.labels == ranking.people[:, None]
    score = ranking.distances.min(axis=1, where=named, initial=np.inf)
    nearest = ranking.distances.min(axis=1)

    # 2. Few strangers come within one limit, and few known people fall beyond the other.
    #    A typed threshold is both.
    known = stranger = recipe.threshold
    if recipe.threshold is None:
        known, stranger = learned.limits(recipe.strictness)

    # 3. Is it a face? A training photo is, and so is anything that the detector sees.
    check, space = learned.face_check, learned.face_space
    residual, edges = distance_from_face_space(space, faces), check.edge_distances(faces)
    most_residual = check.residual_threshold(len(space.eigenvalues))
    is_unlike = residual > (most_residual or np.inf)
    is_no_face = (is_unlike | (edges > check.edge_threshold)) & (nearest > 0)
    is_no_face[is_no_face] = [not detected(int(each)) for each in np.flatnonzero(is_no_face)]
    is_dark = (faces.mean(axis=(1, 2)) < NEARLY_BLACK) & (np.ptp(faces, axis=(1, 2)) > 0)

    holds = {
        "dark": is_no_face & is_dark,
        "residual": is_no_face & is_unlike,
        "edges": is_no_face,
        "missed": missed,
        "untested": known is None,
        "far": nearest > (np.inf if stranger is None else stranger),
        "outvoted": score > nearest,
        "near": score <= (known or 0),
        "between": True,
    }
    conditions = [np.broadcast_to(holds[reason], len(faces)) for reason in REASONS]
    return Verdicts(
        np.select(conditions, list(REASONS.values()), ""),
        np.select(conditions, list(REASONS), ""),
        score,
        ~is_no_face & (score == nearest) & (not missed),
        known,
        stranger,
        residual,
        most_residual,
        edges,
        check.edge_threshold,
    )


def face_space_size(model: Model) -> int:
    """How many eigenfaces ε is measured from."""
    return model.components_used if model.recipe.estimator.is_plain_pca else DEFAULT_COMPONENTS


def learn_judge(
    model: Model,
    faces: Bytes,
    rows: Array,
    check: FaceCheck | None = None,
    space: Eigenfaces | None = None,
) -> Judge:
    """From the faces (n, h, w) that `model` was trained on, and their described `rows`.

    `check` and `space` depend on the faces alone, so a caller may have them already.
    """
    check, count = check or FaceCheck.learn(faces, model.labels), face_space_size(model)
    return Judge(model, calibrate(model, rows), check, (space or fit(faces, count)).first(count))
