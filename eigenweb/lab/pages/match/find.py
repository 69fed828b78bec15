"""Faces in a group photo, found by their distance from face space and by the cascade."""

import functools
import math
from dataclasses import dataclass, field

import numpy as np
from PIL import Image, ImageFilter

from eigenweb.core import search
from eigenweb.core.arrays import Floats, spread_out
from eigenweb.core.eigenfaces import Eigenfaces, fit
from eigenweb.core.parsing import Size
from eigenweb.core.recipe import Recipe
from eigenweb.errors import UnfitGalleryError
from eigenweb.framing.faces import find_faces
from eigenweb.framing.geometry import Box, fit_face
from eigenweb.intake.sample import read_sample
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Result
from eigenweb.progress import steps

# These bound the work, whatever the size of the photo and of the gallery.
_WINDOW, _LONGEST_SIDE, _LEARNED_FROM, _MOST_COMPONENTS = Size(23, 28), 400, 400, 50
_SCALE_STEP = 1.15


@dataclass(frozen=True)
class Place:
    box: Box
    distance: float
    cascade_agrees: bool
    window: Floats
    rebuilt: Floats


@dataclass(frozen=True)
class Search(Result):
    name: str
    k: int
    scales: int
    places: list[Place]  # the best first
    cascade: list[Box]
    agreed: int  # the cascade's faces that a place lies on
    heat: Floats
    image: Image.Image = field(metadata=NOT_IN_JSON)


def page(source: Source, params: Params) -> Search:
    recipe, query = fits.recipe_of(source, params), source.query(params)
    space = _face_space(source, recipe.only("faces"))
    space = space.first(params.count("k", 10, 0, _MOST_COMPONENTS))
    image = (query.image if query else _scene()).convert("L")
    with source.working("Searching the photo"):
        cascade = find_faces(image, background=True)
        pictures = _pyramid(image)
        maps = [search.distance_map(np.asarray(each), space) for each in steps(pictures)]
        heat, places = _heat(pictures, maps), list[Place]()
        for _ in range(params.count("top", min(len(cascade), 40) or 3, 1, 40)):
            level = int(np.argmin([each.min() for each in maps]))
            top, left = np.unravel_index(maps[level].argmin(), maps[level].shape)
            if not np.isfinite(distance := float(maps[level][top, left])):
                break
            scale = image.width / pictures[level].width
            x, y = float(left + _WINDOW.width / 2), float(top + _WINDOW.height / 2)
            box = Box(x * scale, y * scale, _WINDOW.width * scale, 0).rounded()
            window = np.asarray(pictures[level])[top:, left:][: _WINDOW.height, : _WINDOW.width]
            seen, agrees = search.standardised(window), any(_on(box, each) for each in cascade)
            rebuilt = space.reconstruct(space.project(seen))
            places.append(Place(box, distance, agrees, 128 + 50 * seen, 128 + 50 * rebuilt))
            for picture, distances in zip(pictures, maps, strict=True):
                _rule_out(distances, box, image.width / picture.width)
    return Search(
        recipe=recipe,
        name=query.name if query else "A scene made from sample faces",
        k=len(space.eigenvalues),
        scales=len(maps),
        places=places,
        cascade=cascade,
        agreed=sum(any(_on(place.box, face) for place in places) for face in cascade),
        heat=heat,
        image=image,
    )


@derived("Learning the faces")
def _face_space(source: Source, recipe: Recipe) -> Eigenfaces:
    faces = datasets.for_training(source, recipe).training_faces
    small = [fit_face(faces[row], _WINDOW) for row in spread_out(len(faces), _LEARNED_FROM)]
    return fit(search.standardised(np.array(small)), _MOST_COMPONENTS)


def _pyramid(image: Image.Image) -> list[Image.Image]:
    """The photo at ever smaller sizes, in which the window covers ever larger faces."""
    scale, pictures = min(1, _LONGEST_SIDE / max(image.size)), []
    while image.width * scale >= _WINDOW.width and image.height * scale >= _WINDOW.height:
        pictures.append(image.resize((round(image.width * scale), round(image.height * scale))))
        scale /= _SCALE_STEP
    if not pictures:
        raise UnfitGalleryError("That photo is too small or too narrow to search. Choose another.")
    return pictures


def _heat(pictures: list[Image.Image], maps: list[Floats]) -> Floats:
    """At each window's centre, the least distance over all scales, as −1 (far) to 1 (near)."""
    far, layers = max(each.max() for each in maps), []
    for picture, distances in zip(pictures, maps, strict=True):
        layer = Image.new("F", picture.size, float(far))
        layer.paste(
            Image.fromarray(distances.astype("f4")), (_WINDOW.width // 2, _WINDOW.height // 2)
        )
        layers.append(np.asarray(layer.resize(pictures[0].size, Image.Resampling.BILINEAR)))
    least = np.min(layers, axis=0)
    usual = np.median(least)
    return np.asarray(
        np.clip((usual - least) / (usual - least.min() + 1e-9), -0.5, 1) * 4 / 3 - 1 / 3
    )


def _rule_out(distances: Floats, box: Box, scale: float) -> None:
    """Windows that overlap a chosen one by much are the same face again."""
    y, x = (np.arange(n) + side / 2 for n, side in zip(distances.shape, _WINDOW[::-1], strict=True))
    reach = 0.4 * (box.width / scale + _WINDOW.width)
    distances[np.ix_(abs(y - box.y / scale) < 1.2 * reach, abs(x - box.x / scale) < reach)] = np.inf


def _on(place: Box, face: Box) -> bool:
    return (
        math.dist(place[:2], face[:2]) < 0.3 * face.width and 0.6 < place.width / face.width < 1.8
    )


@functools.cache
def _scene() -> Image.Image:
    """Eight of the sample's test photos, some tilted or lit from one side, among clouds."""
    # As in real scenery, coarse detail is stronger than fine detail.
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(720), np.fft.fftfreq(440))) + 1 / 720
    grain = np.fft.rfft2(np.random.default_rng(0).normal(size=(440, 720)))
    clouds = search.standardised(np.fft.irfft2(grain / frequency**1.3))
    scene = Image.fromarray((95 + 45 * clouds).clip(0, 255).astype(np.uint8))
    mask = Image.new("L", (92, 112))
    mask.paste(255, (4, 4, 88, 108))
    mask = mask.filter(ImageFilter.GaussianBlur(2))
    changes = [(1.2, 0, 0), (0.8, 22, 0), (1, 0, 0.8), (1.3, 0, 0)]  # scale, tilt, shade
    changes += [(0.9, 0, -0.8), (1.1, 0, 0), (1.2, -24, 0), (0.75, 0, 0)]
    for place, (scale, tilt, shade) in enumerate(changes):
        face = np.asarray(read_sample()[50 * place + 7].image) * (
            1 + shade * np.linspace(-1, 1, 92)
        )
        size, layer = (round(92 * scale), round(112 * scale)), face.clip(0, 255).astype(np.uint8)
        both = Image.merge("LA", [Image.fromarray(layer), mask]).resize(size)
        both = both.rotate(tilt, Image.Resampling.BICUBIC, expand=True)
        at = 90 + 180 * (place % 4) - both.width // 2, 115 + 210 * (place // 4) - both.height // 2
        scene.paste(both.getchannel("L"), at, both.getchannel("A"))
    return scene
