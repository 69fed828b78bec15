"""Recognition beside the peers: `python -m benchmarks.accuracy [DATA]`."""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from benchmarks import face_sets
from benchmarks.face_sets import FaceSet
from benchmarks.tables import heading, row
from eigenweb.core.arrays import Bytes, Flags, Ints
from eigenweb.core.evaluation.scoring import Inputs, score
from eigenweb.core.methods.prior import Prior
from eigenweb.core.recipe import Recipe
from eigenweb.errors import UnfitGalleryError
from eigenweb.lab.models.likeness import sample_prior

Recogniser = Callable[[Bytes, Ints, Flags], Ints]  # faces, labels, which train -> the others' names


def ours(
    method: str, faces: Bytes, labels: Ints, trains: Flags, prior: Prior | None = None
) -> Ints:
    return score(Inputs(faces, labels, _fold(trains)), Recipe(method, prior=prior)).predicted


def opencv(create: Callable, faces: Bytes, labels: Ints, trains: Flags) -> Ints:
    recogniser = create()
    recogniser.train(list(faces[trains]), labels[trains].astype(np.int32))
    return np.array([recogniser.predict(face)[0] for face in faces[~trains]])


def whitened_pca(classifier: object, faces: Bytes, labels: Ints, trains: Flags) -> Ints:
    rows = faces.reshape(len(faces), -1).astype(np.float32)
    pca = PCA(min(50, trains.sum() - 1), whiten=True, random_state=0)
    return make_pipeline(pca, classifier).fit(rows[trains], labels[trains]).predict(rows[~trains])


RECOGNISERS: dict[str, Recogniser] = {
    **{method: partial(ours, method) for method in ("robust", "eigenfaces", "fisherfaces")},
    "OpenCV Eigen": partial(opencv, cv2.face.EigenFaceRecognizer_create),
    "OpenCV Fisher": partial(opencv, cv2.face.FisherFaceRecognizer_create),
    "OpenCV LBPH": partial(opencv, cv2.face.LBPHFaceRecognizer_create),
    "PCA + nearest": partial(whitened_pca, KNeighborsClassifier(1)),
    "PCA + SVM": partial(whitened_pca, SVC(kernel="linear")),
}


def main(data: Path | None) -> None:
    orl = face_sets.orl(data)
    splits = {"orl, first 5": (orl, orl.first(5)), "orl, first 2": (orl, orl.first(2))}
    ordinary = {}
    if data:
        splits["yale-b, lighting"] = face_sets.yale_b(data)
        splits["numbered, given labels"] = face_sets.numbered(data)
        for name, count in [("georgia-tech", 3), ("lfw", 5)]:
            found = face_sets.found(data, name)
            ordinary |= {f"{name}, first {n}": (found, found.first(n)) for n in (count, 1)}
    heading("Data", *RECOGNISERS)
    for name, (photos, trains) in (splits | ordinary).items():
        runs = RECOGNISERS | {
            "robust": partial(ours, "robust", prior=sample_prior() if name in ordinary else None)
        }
        row(name, *(_share_right(run, photos, trains) for run in runs.values()))
    if data:
        (faces, labels), trains = face_sets.numbered(data)
        unlabelled = np.full(len(labels), -1)
        nearest = score(
            Inputs(faces, unlabelled, _fold(trains)), Recipe.parse({}, "robust")
        ).nearest
        found_own = np.count_nonzero(labels[nearest] == labels[~trains])
        print(f"\nnumbered, unlabelled as it comes: robust finds {found_own} of {len(nearest)}.")


def _share_right(run: Recogniser, photos: FaceSet, trains: Flags) -> str:
    try:
        return f"{(run(*photos, trains) == photos.labels[~trains]).mean():.1%}"
    except (UnfitGalleryError, cv2.error):  # Fisher's method needs two photos of someone
        return ""


def _fold(trains: Flags) -> list[tuple[Ints, Ints]]:
    return [(np.flatnonzero(trains), np.flatnonzero(~trains))]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")  # one photo a person looks odd to it
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
