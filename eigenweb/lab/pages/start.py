"""Start here: from two pixels to eigenfaces. Every figure's numbers come from the core."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from eigenweb.core import eigenfaces
from eigenweb.core.arrays import Array, Bytes, Floats, Ints, spread_out
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.pca import fit
from eigenweb.core.fisher import fisher_directions
from eigenweb.core.parsing import parse_number
from eigenweb.core.recipe import Recipe
from eigenweb.errors import BadInputError, UnfitGalleryError
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.snapshot import Dataset, Shown
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.pages.match import result
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result

_TWO_PIXELS = 1, 2  # the top half and the bottom half
_SIZES = [_TWO_PIXELS, (2, 3), (5, 6), (12, 14), (23, 28), (46, 56)]
_COUNTS = [0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 70, 100, 140]
_LAMPS = 0.8, 0.9, 1.0, 1.1, 1.2
_FEW_POINTS, _MOST_POINTS, _MAPPED_PEOPLE = 40, 200, 5


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    photo_id: int = 0
    person: str | None = None


@dataclass(frozen=True)
class Line:
    """The first principal component of some points. The angle is in degrees."""

    angle: float
    variance: float
    error: float


@dataclass(frozen=True)
class Growth:
    pixels: int
    face: Array
    direction: Floats


@dataclass(frozen=True)
class Term:
    count: int
    weight: float
    eigenface: Floats
    face: Floats


@dataclass(frozen=True)
class Blend:
    share: int  # per cent of the other picture
    picture: Floats
    rebuilt: Floats
    distance: float


@dataclass(frozen=True)
class Story(Result):
    cloud: list[Dot]
    few: list[Dot]
    line: Line
    growth: list[Growth]
    subject: Shown
    terms: list[Term]
    mean: Floats
    axes: Floats
    mapped: list[Dot]
    query: Dot
    blends: list[Blend]
    face_space: int
    face_threshold: float | None
    lit: list[Dot]
    pca_angle: float
    fisher_angle: float


def page(source: Source, params: Params) -> Story:
    return _story(source)


def best_line(params: Params) -> Line:
    """For `points`, given as x,y,x,y and so on."""
    typed = params.get("points", "").split(",")
    if len(typed) % 2 or not 4 <= len(typed) <= 2 * _MOST_POINTS:
        raise BadInputError(f"points must be 2 to {_MOST_POINTS} pairs of numbers, with commas.")
    return _line(np.reshape([parse_number("A point", each, -1e4, 1e4) for each in typed], (-1, 2)))


@derived("Drawing the figures")
def _story(source: Source) -> Story:
    recipe = Recipe(size=source.snapshot.size)
    dataset = datasets.for_training(source, recipe)
    faces, labels = dataset.training_faces, dataset.labels[: len(dataset.training_faces)]
    basis = fits.varied_basis(source, recipe, _COUNTS[-1])
    people = np.unique(labels[labels >= 0])[:_FEW_POINTS]
    if len(people) < 2 or len(basis.eigenvalues) < 2:
        raise UnfitGalleryError("This page needs photos of several people. Open it on the sample.")
    rows = spread_out(len(faces), _MOST_POINTS)
    pairs, mapped = _reduced(faces, _TWO_PIXELS)[..., 0], people[:_MAPPED_PEOPLE]
    few = rows[:: math.ceil(len(rows) / _FEW_POINTS)]
    subject, query = dataset.shown(0), min(len(faces), len(dataset.faces) - 1)
    judge, counts = fits.judge(source, recipe), len(basis.eigenvalues)
    lit, lit_labels = _under_lamps(pairs, labels, people)
    return Story(
        recipe=recipe,
        cloud=_dots(dataset, rows, pairs[rows]),
        few=_dots(dataset, few, pairs[few]),
        line=_line(pairs[few]),
        growth=[_growth(faces[rows], size, basis.components[0]) for size in _SIZES]
        + [Growth(faces[0].size, subject.face, basis.components[0])],
        subject=subject,
        terms=[
            _term(basis, subject.face, k) for k in sorted({min(k, counts) for k in [*_COUNTS, 199]})
        ],
        mean=basis.mean,
        axes=basis.components[:2],
        mapped=_dots(
            dataset, on := np.flatnonzero(np.isin(labels, mapped))[:30], basis.weights[on]
        ),
        query=_dots(dataset, [query], basis.project(dataset.faces[[query]]))[0],
        blends=[_blend(judge.face_space, dataset.faces[query], n) for n in range(0, 101, 10)],
        face_space=len(judge.face_space.eigenvalues),
        face_threshold=result.page(source, Params({"method": recipe.method})).face_threshold,
        lit=[
            Dot(x, y, 0, dataset.person(p))
            for (x, y), p in zip(lit.tolist(), lit_labels, strict=True)
        ],
        pca_angle=_line(lit).angle,
        fisher_angle=_angle(fisher_directions(lit - lit.mean(axis=0), lit_labels, 1, 1e-6)[:, 0]),
    )


def _reduced(faces: Array, size: tuple[int, int]) -> Floats:
    """Each new pixel is the mean of the old ones under it."""
    pictures = (Image.fromarray(face.astype(np.float32)) for face in faces)
    return np.array([each.resize(size, Image.Resampling.BOX) for each in pictures], float)


def _dots(dataset: Dataset, rows: Iterable[int], places: Array) -> list[Dot]:
    photos = [dataset.photos[row] for row in rows]
    return [
        Dot(x, y, p.id, p.person) for p, (x, y) in zip(photos, places[:, :2].tolist(), strict=True)
    ]


def _angle(direction: Array) -> float:
    return math.degrees(math.atan2(direction[1], direction[0])) % 180


def _line(points: Array) -> Line:
    found = eigenfaces.fit(points[:, None], 1)
    if not len(found.eigenvalues):
        return Line(0, 0, 0)
    variance = float(found.eigenvalues[0])
    return Line(_angle(found.components[0, 0]), variance, found.total_variance - variance)


def _growth(faces: Bytes, size: tuple[int, int], eigenface: Floats) -> Growth:
    small = _reduced(faces, size)
    direction = next(iter(fit(small, 1).components), np.zeros(size[::-1]))
    # A direction may point either way. Turn each to agree with the last picture.
    sign = np.sign(np.sum(direction * _reduced(eigenface[None], size)))
    return Growth(small[0].size, small[0], sign * direction)


def _term(basis: Eigenfaces, face: Bytes, count: int) -> Term:
    weights = basis.project(face)[:count]
    rebuilt, last = basis.reconstruct(weights), max(count - 1, 0)
    return Term(count, float(weights[last:].sum()), basis.components[last], rebuilt)


def _blend(space: Eigenfaces, face: Bytes, share: int) -> Blend:
    y, x = np.indices(face.shape) * 5 // face.shape[1]
    picture = face + (35.0 + 170 * ((x + y) % 2) - face) * share / 100
    rebuilt = space.reconstruct(space.project(picture))
    return Blend(share, picture, rebuilt, float(np.linalg.norm(picture - rebuilt)))


def _under_lamps(pairs: Floats, labels: Ints, people: Ints) -> tuple[Floats, Ints]:
    """Two people who differ in more than brightness, each photo made dimmer and brighter."""

    def unsuitability(two: tuple[int, int]) -> float:
        top, bottom = pairs[labels == two[0]].mean(axis=0) - pairs[labels == two[1]].mean(axis=0)
        return float(abs(abs(top - bottom) - 30) + abs(top + bottom))

    two = min(itertools.combinations(people.tolist(), 2), key=unsuitability)
    rows = np.concatenate([np.flatnonzero(labels == person)[:5] for person in two])
    return np.concatenate([pairs[rows] * lamp for lamp in _LAMPS]), np.tile(
        labels[rows], len(_LAMPS)
    )
