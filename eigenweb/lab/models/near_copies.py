"""Photos that are one picture: the same pixels, or a copy that was resized or saved again."""

import functools

import numpy as np
from PIL import Image

from eigenweb.core.arrays import Floats
from eigenweb.core.fast.distances import pairwise
from eigenweb.core.filters import resize
from eigenweb.core.recipe import Recipe
from eigenweb.lab.models import datasets
from eigenweb.lab.models.source import Source, derived
from eigenweb.progress import blocks, steps
from eigenweb.store.photos import Photo

_SIDE = 8
# Sketches of a picture and its copy differ by less than this share of their contrast.
_ALIKE = 0.03
# Frames of one film have such sketches too. But saving a JPEG again moves the mean of each 8 × 8
# block by at most this many grey levels, and between two frames some block moves further.
_SAVED_AGAIN = 2.0
_NEIGHBOURS = 4


@derived("Looking for copies")
def originals(source: Source) -> dict[int, int]:
    """For each photo that has a copy, by id: an id that the whole group shares."""
    group: dict[int, int] = {}

    def root(photo_id: int) -> int:
        while group.setdefault(photo_id, photo_id) != photo_id:
            photo_id = group[photo_id] = group[group[photo_id]]
        return photo_id

    first: dict[str, Photo] = {}
    for photo in source.snapshot.photos:
        if (twin := first.setdefault(photo.digest, photo)) is not photo:
            group[root(photo.id)] = root(twin.id)
    # Every method gets the same split, whichever faces it finds.
    source = source.for_method(None) if source.snapshot.framing == "as-is" else source
    photos = _compared(source)
    for one, other in _pairs(source):
        group[root(photos[one].id)] = root(photos[other].id)
    return {photo_id: root(photo_id) for photo_id in group}


def _compared(source: Source) -> list[Photo]:
    return source.snapshot.usable if source.snapshot.framing == "as-is" else source.snapshot.photos


@derived("Looking for copies", by_row=True)
def _pairs(source: Source) -> list[tuple[int, int]]:
    """Places in `_compared` that hold one picture."""
    photos = _compared(source)

    @functools.lru_cache(maxsize=256)
    def block_means(photo: Photo) -> Floats:
        return np.asarray(source.image(photo).convert("L").convert("F").reduce(8))

    def is_copy(one: Photo, other: Photo) -> bool:
        return one.size != other.size or bool(
            np.abs(block_means(one) - block_means(other))[:-1, :-1].max(initial=0) <= _SAVED_AGAIN
        )

    return [(a, b) for a, b in _alike(_sketches(source, photos)) if is_copy(photos[a], photos[b])]


def _sketches(source: Source, photos: list[Photo]) -> Floats:
    """(n, 64): each whole photo, very small."""
    sketches = np.empty((len(photos), _SIDE, _SIDE), np.float32)
    if source.snapshot.framing == "as-is":
        faces = datasets.load(source, Recipe()).faces
        for part in blocks(len(photos), 16):
            sketches[part] = resize(faces[part], _SIDE)
    else:
        for row, photo in enumerate(steps(photos)):
            small = (
                source.thumbnail(photo).convert("L").resize((4 * _SIDE,) * 2, Image.Resampling.BOX)
            )
            sketches[row] = resize(np.asarray(small)[None], _SIDE)[0]
    return sketches.reshape(len(photos), _SIDE**2)


def _alike(sketches: Floats) -> list[tuple[int, int]]:
    """Pairs of rows. A copy is about as bright, so only photos of like brightness are compared."""
    order = np.argsort(sketches.mean(axis=1), kind="stable")
    ordered, pairs = sketches[order], set()
    means, reach = ordered.mean(axis=1), _ALIKE * ordered.std(axis=1)
    for part in blocks(len(order), 256):
        end = np.searchsorted(means, (means + reach)[part].max(), side="right")
        gaps = pairwise("euclidean", ordered[part], ordered[part.start : end], reach) / _SIDE
        gaps[np.tril_indices(len(gaps))] = np.inf
        for row in np.flatnonzero(gaps.min(axis=1) < reach[part]):
            nearest = np.argsort(gaps[row])[:_NEIGHBOURS]
            for column in nearest[gaps[row, nearest] < reach[part][row]]:
                pairs.add((int(order[part.start + row]), int(order[part.start + column])))
    return sorted(pairs)
