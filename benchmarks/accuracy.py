"""Recognition beside the peers, strangers and non-faces: `python -m benchmarks.accuracy [DATA]`."""

import sys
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
from eigenweb.core.arrays import Bytes, Flags, Ints
from eigenweb.core.evaluation.scoring import Inputs, score
from eigenweb.core.recipe import Recipe

Recogniser = Callable[[Bytes, Ints, Flags], Ints]  # faces, labels, which train -> the others' names


def ours(method: str, faces: Bytes, labels: Ints, trains: Flags) -> Ints:
    return score(Inputs(faces, labels, _fold(trains)), Recipe.parse({}, method)).predicted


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


def named(photos: FaceSet, trains: Flags, method: str) -> Ints:
    """Known photos named rightly, known photos, strangers named, and strangers."""
    outcome = score(Inputs(*photos, _fold(trains)), Recipe.parse({}, method), verdicts=True)
    known, is_named = outcome.rank > 0, outcome.verdict == "known"
    right = is_named & (outcome.predicted == photos.labels[outcome.photo])
    return np.array([right.sum(), known.sum(), (is_named & ~known).sum(), (~known).sum()])


def friends(photos: FaceSet, people: int, method: str = "robust", galleries: int = 12) -> Ints:
    """`named` summed over seeded galleries, each against two photos of every other person."""
    rng, total = np.random.default_rng(people), np.zeros(4, int)
    for _ in range(galleries):
        chosen = np.isin(photos.labels, rng.choice(photos.labels.max() + 1, people, replace=False))
        used = chosen | photos.first(2)
        some = FaceSet(photos.faces[used], photos.labels[used])
        total += named(some, (chosen & photos.first(5))[used], method)
    return total


def non_face_row(photos: FaceSet, trains: Flags, method: str, seed: int, data: Path | None) -> str:
    others = face_sets.non_faces(photos.faces.shape[1:], seed, data)
    faces = np.concatenate([photos.faces, others])
    labels = np.r_[photos.labels, np.full(len(others), -1)]
    fold = _fold(np.r_[trains, np.zeros(len(others), bool)])
    verdict = score(Inputs(faces, labels, fold), Recipe.parse({}, method), verdicts=True).verdict
    real, other = np.split(verdict, [-len(others)])
    refused, known = (other == "not_a_face").mean(), (other == "known").sum()
    return f"{refused:.1%} | {known} | {(real == 'not_a_face').mean():.1%}"


def main(data: Path | None) -> None:
    orl = face_sets.orl(data)
    splits = {"orl, first 5": (orl, orl.first(5)), "orl, first 2": (orl, orl.first(2))}
    if data:
        found = face_sets.georgia_tech(data)
        splits["yale-b, lighting"] = face_sets.yale_b(data)
        splits["georgia-tech, first 3, faces found for all"] = found, found.first(3)
        splits["numbered, given labels"] = face_sets.numbered(data)
    _heading("Data", *RECOGNISERS)
    for name, (photos, trains) in splits.items():
        right = [run(*photos, trains) == photos.labels[~trains] for run in RECOGNISERS.values()]
        _row(name, *(f"{each.mean():.1%}" for each in right))
    if data:
        (faces, labels), trains = face_sets.numbered(data)
        unlabelled = np.full(len(labels), -1)
        nearest = score(
            Inputs(faces, unlabelled, _fold(trains)), Recipe.parse({}, "robust")
        ).nearest
        found_own = np.count_nonzero(labels[nearest] == labels[~trains])
        print(f"\nnumbered, unlabelled as it comes: robust finds {found_own} of {len(nearest)}.")

    _heading("Gallery", "Named rightly", "Strangers named")
    withheld = orl.first(6) & (orl.labels < 32)
    counts = {f"orl, 32 people, {m}": named(orl, withheld, m) for m in ("robust", "eigenfaces")}
    counts |= {f"orl, {people} friends, robust": friends(orl, people) for people in (2, 3, 5)}
    for name, (right, known, wrong, strangers) in counts.items():
        _row(name, f"{right} of {known}", f"{wrong} of {strangers}")

    _heading("Gallery", "Method", "Seed", "Non-faces refused", "Non-faces known", "Faces refused")
    splits["orl, 2 friends"] = orl, orl.first(5) & (orl.labels < 2)
    for name, split in splits.items():
        for method in ("robust", "eigenfaces"):
            for seed in (0, 1):
                _row(name, method, seed, non_face_row(*split, method, seed, data))


def _fold(trains: Flags) -> list[tuple[Ints, Ints]]:
    return [(np.flatnonzero(trains), np.flatnonzero(~trains))]


def _heading(*names: str) -> None:
    print()
    _row(*names)
    _row(*["---"] * len(names))


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
