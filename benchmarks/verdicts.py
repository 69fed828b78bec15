"""Friends, strangers and non-faces: `python -m benchmarks.verdicts DATA`."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import face_sets
from benchmarks.face_sets import FaceSet
from benchmarks.tables import heading, row
from eigenweb.core.arrays import Flags, places
from eigenweb.core.evaluation.scoring import Inputs, score
from eigenweb.core.recipe import Recipe
from eigenweb.framing.faces import find_faces
from eigenweb.lab.models.likeness import sample_prior

GALLERIES, PHOTOS = 40, 5


def friends(photos: FaceSet, people: int, recipe: Recipe, are_found: bool) -> list[str]:
    """Seeded galleries. All other photos of the set are queries: of friends, or of strangers."""
    rng, folds = np.random.default_rng(people), []
    for _ in range(GALLERIES):
        chosen = np.isin(photos.labels, rng.choice(photos.labels.max() + 1, people, replace=False))
        trains = chosen & (places(photos.labels, rng.permutation(len(chosen))) < PHOTOS)
        folds.append((np.flatnonzero(trains), np.flatnonzero(~trains)))
    scored = score(Inputs(*photos, folds), recipe, lambda _: are_found)
    named, refused = (scored.said("verdict") == each for each in ("known", "stranger"))
    shares = (
        (named & scored.right)[scored.known],
        refused[scored.known],
        named[~scored.known],
        refused[~scored.known],
    )
    # As if half of the queries were strangers.
    right = shares[0].mean() / (named[scored.known].mean() + shares[2].mean() or np.nan)
    return [*(f"{each.mean():.1%}" for each in shares), "" if np.isnan(right) else f"{right:.1%}"]


def non_faces(photos: FaceSet, trains: Flags, seed: int, data: Path) -> list[str]:
    others = face_sets.non_faces(photos.faces.shape[1:], seed, data)
    faces, labels = np.concatenate([photos.faces, others]), np.r_[photos.labels, [-1] * len(others)]
    fold = np.flatnonzero(trains), np.flatnonzero(np.r_[~trains, [True] * len(others)])
    scored = score(
        Inputs(faces, labels, [fold]),
        Recipe(),
        lambda n: bool(find_faces(Image.fromarray(faces[n]))),
    )
    real, other = np.split(scored.said("verdict"), [-len(others)])
    return [
        f"{each.mean():.1%}"
        for each in (other == "not_a_face", other == "known", real == "not_a_face")
    ]


def main(data: Path) -> None:
    orl = face_sets.orl(data)
    odd = FaceSet(orl.faces[orl.labels % 2 == 1], orl.labels[orl.labels % 2 == 1] // 2)
    heading(
        "Set",
        "People",
        "Friends named rightly",
        "Friends called strangers",
        "Strangers named",
        "Strangers called strangers",
        "Names that are right",
    )
    for name, sizes in [("georgia-tech", (2, 3, 5, 8)), ("lfw", (2, 3, 5, 10, 30))]:
        photos = face_sets.found(data, name)
        for people in sizes:
            row(
                name, people, *friends(photos, people, Recipe("robust", prior=sample_prior()), True)
            )
    for method in ("robust", "eigenfaces", "fisherfaces"):
        for people in (3, 10, 30):
            photos = odd if people < 20 else orl
            row(f"orl, {method}", people, *friends(photos, people, Recipe(method), False))
    found = face_sets.found(data, "georgia-tech")
    row("georgia-tech, eigenfaces", 5, *friends(found, 5, Recipe(), True))

    heading("Gallery", "Non-faces refused", "Non-faces named", "Faces refused")
    two = orl.first(5) & (orl.labels < 2)
    for name, split in {
        "orl": (orl, orl.first(5)),
        "orl, 2 people": (orl, two),
        "yale-b": face_sets.yale_b(data),
    }.items():
        row(name, *non_faces(*split, 1, data))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
