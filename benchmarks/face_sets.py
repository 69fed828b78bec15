"""The face sets and the seeded non-faces that the accuracy and speed benchmarks share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from sklearn.datasets import load_sample_images

from eigenweb.core.arrays import Bytes, Flags, Ints
from eigenweb.framing.faces import find_faces
from eigenweb.framing.geometry import FOUND_SIZE, cut_face, fit_face
from eigenweb.intake.sample import read_sample
from eigenweb.lab.ordering import natural

FRONTAL_LIGHTS = (
    "A+000E+00",
    "A+005E+10",
    "A+005E-10",
    "A-005E+10",
    "A-005E-10",
    "A+010E+00",
    "A-010E+00",
)


class FaceSet(NamedTuple):
    faces: Bytes  # (n, h, w)
    labels: Ints  # (n,) with each person's photos together

    def first(self, count: int) -> Flags:
        """Which photos are among the first `count` of their person."""
        return np.arange(len(self.labels)) - np.searchsorted(self.labels, self.labels) < count


def natsorted(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: natural(str(path)))


def orl(data: Path | None) -> FaceSet:
    if data is not None:
        return _read(natsorted(data.glob("orl/*/*.pgm")), np.asarray)
    return FaceSet(np.array([photo.image for photo in read_sample()]), np.arange(400) // 10)


def yale_b(data: Path) -> tuple[FaceSet, Flags]:
    """The photos, and which of them are frontally lit."""
    paths = [path for path in natsorted(data.glob("yale-b/*/*.pgm")) if "Ambient" not in path.name]
    return _read(paths, np.asarray), np.array([p.stem.endswith(FRONTAL_LIGHTS) for p in paths])


def held_out(data: Path, name: str) -> list[Path]:
    """The photos of the 2nd, 4th, 6th… person. The constants were chosen on the others."""
    people = natsorted(path for path in (data / name).iterdir() if path.is_dir())[1::2]
    return [path for person in people for path in natsorted(person.glob("*.jpg"))]


def found(data: Path, name: str) -> FaceSet:
    """The held-out people of an ordinary set. A miss is a black face, and so is wrong."""

    def face(image: Image.Image) -> Bytes:
        boxes = find_faces(image)
        return cut_face(image, boxes[0]) if boxes else np.zeros(FOUND_SIZE[::-1], np.uint8)

    return _read(held_out(data, name), face)


def faces94(data: Path) -> FaceSet:
    paths = sorted(path for path in data.glob("faces94/*/*/*.jpg") if path.parent.name != "gotone")
    return _read(paths, lambda image: fit_face(np.asarray(image), (90, 100)))


def numbered(data: Path) -> tuple[FaceSet, Flags]:
    """Twenty training photos in pairs, then one test photo for each pair."""
    paths = [natsorted(data.glob(f"numbered/{part}Database/*.jpg")) for part in ("Train", "Test")]
    faces = _read(paths[0] + paths[1], np.asarray).faces
    return FaceSet(faces, np.r_[np.arange(20) // 2, np.arange(10)]), np.arange(30) < 20


def non_faces(shape: tuple[int, ...], seed: int, data: Path | None, each: int = 40) -> Bytes:
    """`each` pictures (h, w) of five kinds, in this order: flat, gradient, noise, text, scenery."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[-1:1:112j, -1:1:92j]
    scenes = [Image.fromarray(scene).convert("L") for scene in load_sample_images().images]
    names = ("Portrait_1.jpg", "frozenpond.mpo")
    scenes += [Image.open(data / "formats" / name).convert("L") for name in names if data]

    def flat() -> np.ndarray:
        return np.full(x.shape, rng.uniform(0, 255))

    def gradient() -> np.ndarray:
        angle = rng.uniform(0, 2 * np.pi)
        return rng.uniform(80, 170) + rng.uniform(20, 80) * (x * np.cos(angle) + y * np.sin(angle))

    def noise() -> np.ndarray:
        return rng.normal(rng.uniform(60, 190), rng.uniform(5, 70), x.shape)

    def text() -> np.ndarray:
        paper = int(rng.choice([20, 200, 255]))
        page = Image.new("L", (92, 112), paper)
        lines = ["".join(rng.choice(list("etaoin shrdlu ETAOIN 0123"), 20)) for _ in range(12)]
        font = ImageFont.load_default(int(rng.integers(9, 40)))
        ImageDraw.Draw(page).multiline_text((2, 2), "\n".join(lines), 255 - paper, font)
        return np.asarray(page)

    def scenery() -> np.ndarray:
        scene = scenes[rng.integers(len(scenes))]
        side = rng.uniform(0.25, 1) * min(scene.size)
        left, top = (rng.uniform(0, length - side) for length in scene.size)
        return np.asarray(scene.resize((92, 112), box=(left, top, left + side * 0.82, top + side)))

    pictures = [kind() for kind in (flat, gradient, noise, text, scenery) for _ in range(each)]
    size = (shape[1], shape[0])
    return np.array([fit_face(p.clip(0, 255).astype(np.uint8), size) for p in pictures])


def _read(paths: Iterable[Path], frame: Callable[[Image.Image], Bytes]) -> FaceSet:
    people: dict[Path, int] = {}
    faces, labels = [], []
    for path in paths:
        with Image.open(path) as image:
            faces.append(frame(image.convert("L")))
        labels.append(people.setdefault(path.parent, len(people)))
    return FaceSet(np.array(faces), np.array(labels))
