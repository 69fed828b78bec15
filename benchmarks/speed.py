"""Speed beside the peers: `python -m benchmarks.speed [DATA]`.

Both sides start from the same 8-bit photos, run on one thread and take turns. The best time counts.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import repeat

import cv2
import numpy as np
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from threadpoolctl import threadpool_limits

import eigenweb
from benchmarks import accuracy, face_sets
from benchmarks.face_sets import FaceSet
from eigenweb.core import fit
from eigenweb.core.arrays import Bytes, Floats
from eigenweb.core.evaluation.scoring import Inputs, score
from eigenweb.core.evaluation.sweeps import correct_by_components
from eigenweb.core.model import train
from eigenweb.core.recipe import Recipe

Work = Callable[[], object]

_LISTING = """
import glob, sys, numpy as np
paths = sorted(glob.glob(sys.argv[1] + "/*/*.pgm"))
y, first = np.arange(400, dtype=np.int32) // 10, np.arange(400) % 10 < 5
"""
SCRIPTS = {
    "OpenCV": _LISTING
    + """
import cv2
cv2.setNumThreads(1)
x = np.array([cv2.imread(path, 0) for path in paths])
model = cv2.face.EigenFaceRecognizer_create(50)
model.train(list(x[first]), y[first])
print('{"correct": %d}' % sum([model.predict(face)[0] for face in x[~first]] == y[~first]))
""",
    "scikit-learn": _LISTING
    + """
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
x = np.array([np.ravel(Image.open(path)) for path in paths], np.float32)
pca = PCA(50, random_state=0)
model = KNeighborsClassifier(1).fit(pca.fit_transform(x[first]), y[first])
print('{"correct": %d}' % sum(model.predict(pca.transform(x[~first])) == y[~first]))
""",
}


# Faces over a sixth of the shorter side, then LBPH. Each person's first half trains.
PLAIN_FINDER = """
import cv2, glob, sys, numpy as np
cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt2.xml")
parts = [], []
for person, folder in enumerate(sorted(glob.glob(sys.argv[1] + "/*/"))):
    paths = sorted(glob.glob(folder + "*.jpg"))
    for number, path in enumerate(paths):
        grey = cv2.imread(path, 0)
        side = min(grey.shape) // 6
        found = cascade.detectMultiScale(grey, 1.2, 3, minSize=(side, side))
        if len(found):
            x, y, w, h = max(found, key=lambda box: box[2])
            face = cv2.resize(grey[y : y + h, x : x + w], (100, 100))
            parts[2 * number >= len(paths)].append((face, person))
model = cv2.face.LBPHFaceRecognizer_create()
model.train([face for face, _ in parts[0]], np.array([person for _, person in parts[0]]))
print('{"correct": %d}' % sum(model.predict(face)[0] == person for face, person in parts[1]))
"""


def race(name: str, target: float, ours: Work, peer: Work, within: float, rounds: int = 5) -> float:
    """Print one row and return our seconds. Results may differ by the share `within`."""
    best, results = [np.inf, np.inf], [None, None]
    for _ in range(rounds):
        for side, work in enumerate((ours, peer)):
            start = time.perf_counter()
            results[side] = work()
            best[side] = min(best[side], time.perf_counter() - start)
    agree = "yes" if np.allclose(*results, rtol=within) else "NO"
    times = " | ".join(f"{1000 * seconds:,.2f}" for seconds in best)
    print(f"| {name} | {times} | {best[1] / best[0]:.1f}x | {target}x | {agree} |", flush=True)
    return best[0]


def rows(faces: Bytes, dtype: str = "float32") -> Floats:
    return faces.reshape(len(faces), -1).astype(dtype)


def fastest_pca(faces: Bytes) -> tuple[PCA, str]:
    """`covariance_eigh` is left out: on photos it solves a matrix 10,000 wide."""
    options = [
        (PCA(50, svd_solver=solver, random_state=0), dtype)
        for solver in ("randomized", "arpack", "full")
        for dtype in ("float32", "float64")
    ]
    return min(
        options, key=lambda o: min(repeat(lambda: o[0].fit(rows(faces, o[1])), number=1, repeat=2))
    )


def pipeline() -> Pipeline:
    return make_pipeline(PCA(50, svd_solver="randomized", random_state=0), KNeighborsClassifier(1))


def opencv_eigenfaces(faces: Bytes) -> cv2.face.EigenFaceRecognizer:
    recogniser = cv2.face.EigenFaceRecognizer_create(50)
    recogniser.train(list(faces), np.arange(len(faces), dtype=np.int32))
    return recogniser


def fitting(faces: Bytes) -> float:
    n, ours = len(faces), lambda: fit(faces).eigenvalues
    name, (pca, dtype) = f"Fit {n}", fastest_pca(faces)
    race(
        f"{name}, OpenCV",
        20,
        ours,
        lambda: opencv_eigenfaces(faces).getEigenValues().ravel() * n / (n - 1),
        1e-6,
        5,
    )
    return race(
        f"{name}, scikit-learn ({pca.svd_solver}, {dtype})",
        2.5,
        ours,
        lambda: pca.fit(rows(faces, dtype)).explained_variance_,
        0.1,
        15,
    )


def fitting_thousands(faces: Bytes) -> None:
    pca = PCA(50, iterated_power=4, n_oversamples=70, random_state=0)
    race(
        f"Fit {len(faces):,}",
        2,
        lambda: fit(faces).eigenvalues,
        lambda: pca.fit(rows(faces)).explained_variance_,
        1e-4,
        5,
    )


def matching(orl: FaceSet) -> None:
    trains = orl.first(5)
    faces, labels, queries = orl.faces[trains], orl.labels[trains], orl.faces[~trains]
    model, opencv = train(faces, labels, Recipe()), opencv_eigenfaces(faces)
    exact = pipeline().set_params(pca__svd_solver="full").fit(rows(faces), labels)
    for some in (queries[:1], queries):
        peers = {
            "scikit-learn": lambda some=some: exact.predict(rows(some)),
            "OpenCV": lambda some=some: [labels[opencv.predict(face)[0]] for face in some],
        }
        for name, peer in peers.items():
            race(
                f"Match {len(some)}, {name}",
                2,
                lambda some=some: model.rank(some).people,
                peer,
                0,
                9,
            )


def sweeping(orl: FaceSet) -> None:
    fold = training, test = np.flatnonzero(orl.first(5)), np.flatnonzero(~orl.first(5))

    def peer() -> list[int]:
        pca = PCA(199, svd_solver="full")
        known, queries = (
            pca.fit_transform(rows(orl.faces[training])),
            pca.transform(rows(orl.faces[test])),
        )
        fitted = {
            k: KNeighborsClassifier(1).fit(known[:, :k], orl.labels[training])
            for k in range(1, 200)
        }
        return [
            (each.predict(queries[:, :k]) == orl.labels[test]).sum() for k, each in fitted.items()
        ]

    race(
        "Accuracy at every count",
        15,
        lambda: correct_by_components(Inputs(*orl, [fold]), Recipe())[1],
        peer,
        0.01,
        7,
    )


def cross_validating(orl: FaceSet, name: str, count: int, rounds: int) -> None:
    turns = np.arange(len(orl.labels)) % count
    folds = [
        (np.flatnonzero(turns != turn), np.flatnonzero(turns == turn)) for turn in range(count)
    ]
    race(
        name,
        5,
        lambda: (score(Inputs(*orl, folds), Recipe()).rank == 1).mean(),
        lambda: cross_val_score(pipeline(), rows(orl.faces), orl.labels, cv=folds).mean(),
        0.01,
        rounds,
    )


def recognising(orl: FaceSet) -> None:
    def right(name: str) -> float:
        return (accuracy.RECOGNISERS[name](*orl, orl.first(5)) == orl.labels[~orl.first(5)]).mean()

    # The methods differ, so their scores are only checked to be of one order.
    race("Robust against LBPH", 2, partial(right, "robust"), partial(right, "OpenCV LBPH"), 0.2, 2)


def folder_to_score(orl: FaceSet) -> None:
    def run(*words: str) -> object:
        one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            [sys.executable, *words], env=one_thread, capture_output=True, check=True
        )
        return json.loads(done.stdout)["correct"]

    compileall.compile_dir(Path(eigenweb.__file__).parent, quiet=1)  # as pip does for the peers
    with tempfile.TemporaryDirectory() as folder:
        for number, (face, label) in enumerate(zip(*orl, strict=True)):
            path = Path(folder, f"s{label}", f"{number % 10}.pgm")
            path.parent.mkdir(exist_ok=True)
            Image.fromarray(face).save(path)
        ours = partial(run, "-m", "eigenweb", "evaluate", folder, "--json")
        for name, script in SCRIPTS.items():
            race(f"Folder to score, {name}", 2, ours, partial(run, "-c", script, folder), 0.02, 7)


def ordinary_folder_to_score(folder: Path) -> None:
    """Whole processes, on all cores."""
    counts = {}

    def run(*words: str) -> int:
        done = subprocess.run([sys.executable, *words], capture_output=True, check=True)
        counts[words[0]] = json.loads(done.stdout)["correct"]
        return 0

    ours = partial(run, "-m", "eigenweb", "evaluate", str(folder), "--json")
    race(
        f"Folder to score, {folder.name}",
        2,
        ours,
        partial(run, "-c", PLAIN_FINDER, str(folder)),
        0,
        3,
    )
    print(f"| Of that, photos right | {counts['-m']} | {counts['-c']} | | | |")


def peak_flops() -> float:
    square, times = np.ones((2000, 2000), np.float32), []
    other = square.copy()
    for _ in range(3):
        start = time.perf_counter()
        square @ other
        times.append(time.perf_counter() - start)
    return 2 * 2000**3 / min(times)


def main(data: Path | None) -> None:
    orl = face_sets.orl(data)
    print("| Work | Ours, ms | Peer, ms | Ratio | Target | Results agree |\n" + "| --- " * 6 + "|")
    fitting(orl.faces[orl.first(5)])
    seconds = fitting(orl.faces)
    if data:
        fitting_thousands(face_sets.faces94(data).faces)
    matching(orl)
    sweeping(orl)
    recognising(orl)
    folder_to_score(orl)
    if data:
        ordinary_folder_to_score(data / "georgia-tech")
    cross_validating(orl, "10-fold", 10, 2)
    cross_validating(orl, "Leave-one-out", 400, 1)
    n, d = rows(orl.faces).shape
    share = (n * n * d + 2 * n * d * 50) / seconds / peak_flops()
    print(f"\nThe fit of {n} photos runs at {share:.0%} of the float32 matrix-multiply peak.")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main(Path(sys.argv[1]) if sys.argv[1:] else None)
