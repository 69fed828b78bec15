"""Faces in a group photo, found by their distance from face space and by the cascade."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from eigenweb.core import search
from eigenweb.core.arrays import Array, Floats, spread_out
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
_SCALE_STEP, _COMPONENTS, _MOST_PLACES = 1.15, 15, 40
MEASURES = {
    "scenery": "Against the scenery",
    "from": "From face space alone",
    "within": "From and within face space",
}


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
    measure: str
    scales: int
    widths: list[int]  # of the smallest and the largest face that was sought
    places: list[Place]  # the best first
    cascade: list[Box]
    agreed: int  # the cascade's faces that a place lies on
    by_measure: dict[str, tuple[int, int]]  # the same with no eigenfaces, and with k
    heat: Floats
    image: Image.Image = field(metadata=NOT_IN_JSON)


class Asked(NamedTuple):
    k: int
    measure: str
    top: int  # 0: as many as the cascade finds
    smallest: int  # a face's width, in the photo's pixels
    largest: int


def page(source: Source, params: Params) -> Search:
    recipe, query = fits.recipe_of(source, params), source.query(params)
    asked = Asked(
        params.count("k", _COMPONENTS, 0, _MOST_COMPONENTS),
        params.choice("measure", *MEASURES),
        params.count("top", 0, 1, _MOST_PLACES),
        params.count("smallest", 1, 1, 10**4),
        params.count("largest", 10**4, 1, 10**4),
    )
    if not query:
        return replace(_search_scene(source, recipe.only("faces"), asked), recipe=recipe)
    with source.working("Searching the photo"):
        return _search(source, recipe, asked, query.name, query.image.convert("L"))


@derived("Searching the scene")
def _search_scene(source: Source, recipe: Recipe, asked: Asked) -> Search:
    return _search(source, recipe, asked, "A scene made from sample faces", _scene())


def _search(source: Source, recipe: Recipe, asked: Asked, name: str, image: Image.Image) -> Search:
    space = _face_space(source, recipe.only("faces")).first(asked.k)
    cascade, pictures = find_faces(image, background=True), _pyramid(image, asked)
    levels, scales = [*map(np.asarray, pictures)], [image.width / each.width for each in pictures]
    scenery = search.scenery_space(levels, space.mean.shape, len(space.eigenvalues))
    pairs = [(search.distances(p, space), search.distances(p, scenery)) for p in steps(levels)]
    # For each measure: its maps with no eigenfaces, and with k.
    maps: dict[str, list[tuple[Floats, Floats]]] = {
        "scenery": [(f.from_mean / s.from_mean, f.from_space / s.from_space) for f, s in pairs],
        "from": [(f.from_mean, f.from_space) for f, _ in pairs],
        "within": [(f.from_mean, f.from_and_within) for f, _ in pairs],
    }
    count = asked.top or min(len(cascade), _MOST_PLACES) or 3

    def best(measure: str, column: int) -> Iterator[tuple[Box, float, Array]]:
        left = [np.sqrt(each[column]) for each in maps[measure]]
        for _ in range(count):
            level = int(np.argmin([each.min() for each in left]))
            top, side = map(int, np.unravel_index(left[level].argmin(), left[level].shape))
            if not np.isfinite(distance := float(left[level][top, side])):
                return
            x, y, scale = side + _WINDOW.width / 2, top + _WINDOW.height / 2, scales[level]
            box = Box(x * scale, y * scale, _WINDOW.width * scale, 0).rounded()
            yield box, distance, levels[level][top:, side:][: _WINDOW.height, : _WINDOW.width]
            for distances, each in zip(left, scales, strict=True):
                _rule_out(distances, box, each)

    def agreed(measure: str, column: int) -> int:
        boxes = [box for box, _, _ in best(measure, column)]
        return sum(any(_on(box, face) for box in boxes) for face in cascade)

    places = []
    for box, distance, window in best(asked.measure, 1):
        seen, agrees = search.standardised(window), any(_on(box, each) for each in cascade)
        rebuilt = space.reconstruct(space.project(seen))
        places.append(Place(box, distance, agrees, 128 + 50 * seen, 128 + 50 * rebuilt))
    return Search(
        recipe=recipe,
        name=name,
        k=len(space.eigenvalues),
        measure=asked.measure,
        scales=len(scales),
        widths=[round(_WINDOW.width * scales[end]) for end in (0, -1)],
        places=places,
        cascade=cascade,
        agreed=agreed(asked.measure, 1),
        by_measure={each: (agreed(each, 0), agreed(each, 1)) for each in MEASURES},
        heat=_heat(pictures, [np.sqrt(each[1]) for each in maps[asked.measure]]),
        image=image,
    )


@derived("Learning the faces")
def _face_space(source: Source, recipe: Recipe) -> Eigenfaces:
    faces = datasets.for_training(source, recipe).training_faces
    small = [fit_face(faces[row], _WINDOW) for row in spread_out(len(faces), _LEARNED_FROM)]
    small += [np.fliplr(face) for face in small]
    return fit(search.standardised(np.array(small)), _MOST_COMPONENTS)


def _pyramid(image: Image.Image, asked: Asked) -> list[Image.Image]:
    """The photo at ever smaller sizes, in which the window covers ever larger faces."""
    scale, pictures = min(1, _LONGEST_SIDE / max(image.size), _WINDOW.width / asked.smallest), []
    while image.width * scale >= _WINDOW.width and image.height * scale >= _WINDOW.height:
        if _WINDOW.width / scale < asked.largest + 0.5:
            pictures.append(image.resize((round(image.width * scale), round(image.height * scale))))
        scale /= _SCALE_STEP
    if not pictures:
        raise UnfitGalleryError(
            "No window of those sizes can be searched in this photo. Allow other sizes of face, "
            "or choose a larger photo."
        )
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
    ImageDraw.Draw(mask).ellipse((4, 2, 88, 112), 255)  # without the studio's dark backdrop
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
