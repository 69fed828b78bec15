"""The face that a page is about: an upload, or a photo of the collection."""

import math
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from eigenweb.core.distances import euclidean
from eigenweb.core.recipe import Recipe
from eigenweb.intake.framing import Box
from eigenweb.lab.bench import Bench, Progress
from eigenweb.lab.cropping import parse_box
from eigenweb.lab.params import Params
from eigenweb.lab.roster import Dataset, Faces, Shown
from eigenweb.store.photos import Photo

_CHOICES, _KNOWN = 20, 200


@dataclass(frozen=True)
class Subject:
    name: str
    face: Faces
    framed: str  # as-is, found, by-hand or missed
    person: str | None = None
    gallery: str | None = None
    photo_id: int | None = None
    token: str | None = None
    box: Box | None = None
    boxes: list[Box] = field(default_factory=list)
    image: Image.Image | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Picker:
    """A few photos to click."""

    gallery: str
    page: int
    pages: int
    photos: list[Shown]


def subject(bench: Bench, params: Params, recipe: Recipe) -> Subject:
    """What `query=` or `photo=` names; else a test photo, so that a page opens on a result."""
    dataset, roster = bench.training_set(recipe), bench.roster
    if query := bench.query(params):
        box = parse_box(params["box"]) if "box" in params else None
        framed = bench.framed(query, recipe, box)
        return Subject(
            query.name,
            framed.face,
            framed.how,
            token=query.token,
            box=framed.box,
            boxes=framed.boxes,
            image=query.image,
        )
    photo = roster.photo(params["photo"]) if "photo" in params else _opening(bench, dataset)
    face = dataset.faces[dataset.row_of(photo)].copy()
    how = "as-is" if roster.framing == "as-is" else "by-hand" if photo.crop else "found"
    return Subject(photo.name, face, how, photo.person, photo.gallery, photo.id)


def _opening(bench: Bench, dataset: Dataset) -> Photo:
    """An easy one to start with: of the first few to click, the nearest to a training photo."""
    offered = _page_of(bench.roster.test or bench.roster.training, 1)

    def easiest(_: Progress) -> Photo:
        faces = dataset.faces[[dataset.rows[photo.id] for photo in offered]]
        known = dataset.training_faces[:_KNOWN]
        distances = euclidean(
            *(each.reshape(len(each), -1).astype(np.float32) for each in (faces, known))
        )
        return offered[int(distances.min(axis=1).argmin())]

    return bench.derive(("opening", bench.roster.revision), "Choosing a photo", easiest)


def _page_of(photos: list[Photo], page: int) -> list[Photo]:
    """Every nth photo, so that each page shows many people."""
    return photos[page - 1 :: math.ceil(len(photos) / _CHOICES)]


def picker(bench: Bench, params: Params, recipe: Recipe) -> Picker:
    dataset, roster = bench.dataset(recipe), bench.roster
    gallery = params.choice("pick", *(["test", "training"] if roster.test else ["training"]))
    photos = roster.test if gallery == "test" else roster.training
    pages = math.ceil(len(photos) / _CHOICES)
    page = min(params.count("page", 1, 1, 10**6), pages)
    rows = [dataset.rows[photo.id] for photo in _page_of(photos, page)]
    return Picker(gallery, page, pages, [dataset.shown(row) for row in rows])
