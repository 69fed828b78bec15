"""The network beside `robust` and a plain script: `python -m benchmarks.network DATA`."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.tables import heading, row
from eigenweb.core.arrays import places
from eigenweb.core.evaluation.scoring import Inputs, score
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.file_source import FileSource
from eigenweb.lab.params import Params
from eigenweb.network import weights

DRAWS = 40
PLAIN = """
import sys, cv2, numpy as np, pathlib
finder = cv2.FaceDetectorYN.create(sys.argv[2], "", (128, 128), 0.6)
network = cv2.FaceRecognizerSF.create(sys.argv[3], "")
rows, people, trains = [], [], []
for folder in sorted(p for p in pathlib.Path(sys.argv[1]).iterdir() if p.is_dir()):
    files = sorted(folder.glob("*.jpg"))
    for n, file in enumerate(files):
        photo = cv2.imread(str(file))
        scale = 128 / min(photo.shape[:2])
        small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        finder.setInputSize(small.shape[1::-1])
        faces = finder.detect(small)[1]
        if faces is not None:
            face = max(faces, key=lambda each: each[2]) / scale
            rows.append(network.feature(network.alignCrop(photo, face)).ravel().copy())
            people.append(folder.name), trains.append(n < (len(files) + 1) // 2)
rows, people, trains = np.array(rows), np.array(people), np.array(trains)
rows /= np.linalg.norm(rows, axis=1, keepdims=True)
named = people[trains][(rows[~trains] @ rows[trains].T).argmax(axis=1)]
print((named == people[~trains]).sum(), "of", len(named))
"""


def rates(source: FileSource, method: str, half: int) -> list[str]:
    """On every second person. A photo in which no face was found is wrong, and is not named."""
    source = source.for_method(method)
    recipe = fits.recipe_of(source, Params({"method": method}))
    dataset, rng = datasets.load(source, recipe), np.random.default_rng(0)
    labels, people = dataset.labels, source.snapshot.people[half::2]
    chosen = (labels >= 0) & (labels % 2 == half)
    found = chosen.sum() / sum(photo.person in people for photo in source.snapshot.photos)

    def scored(photos: int, friends: int, draws: int):
        folds = []
        for _ in range(draws):
            some = rng.choice(np.unique(labels[chosen]), min(friends, len(people)), replace=False)
            order = places(labels, rng.permutation(len(labels)))
            trains = np.isin(labels, some) & (order < photos)
            folds.append((np.flatnonzero(trains), np.flatnonzero(chosen & ~trains)))
        inputs = Inputs(dataset.faces, labels, folds, features=fits.features(source, recipe))
        return score(inputs, recipe, (lambda _: True) if friends == 3 else None)

    many, one, three = scored(5, 10**6, 5), scored(1, 10**6, 10), scored(1, 3, DRAWS)
    named, refused = (three.said("verdict") == each for each in ("known", "stranger"))
    shares = [many.right, one.right, (named & three.right)[three.known]]
    shares += [named[~three.known], refused[~three.known]]
    return [str(len(people)), *(f"{found * each.mean():.1%}" for each in shares)]


def timed(*words: object) -> tuple[float, str]:
    began = time.perf_counter()
    run = subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True)
    return time.perf_counter() - began, run.stdout.strip() or run.stderr


def main(data: Path, half: int = 1) -> None:
    heading(
        *("Set", "Method", "People", "Right, five photos each", "Right, one photo each"),
        *("Three friends named", "Strangers named", "Strangers called strangers"),
    )
    for name in ("lfw", "georgia-tech", "orl", "yale-b"):
        source = FileSource(
            {"training": data / name}, Params({}), lambda _: contextlib.nullcontext(lambda _: None)
        )
        for method in ("robust", "network"):
            row(name, method, *rates(source, method, half))
    heading("Folder to score", "Eigenweb", "Right", "Plain script", "Right", "Ratio")
    for name in ("lfw", "georgia-tech"):
        ours, said = timed("app.py", "evaluate", data / name, "--method", "network", "--json")
        files = (weights.folder() / file.name for file in weights.FILES)
        theirs, right = timed("-c", PLAIN, data / name, *files)
        own = "{correct} of {total}".format(**json.loads(said))
        row(name, f"{ours:.1f} s", own, f"{theirs:.1f} s", right, f"{theirs / ours:.1f}x")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
