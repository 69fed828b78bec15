"""The query, which is the face that a page is about: an upload, or a photo of the collection."""

import math
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from eigenweb.core.arrays import Bytes
from eigenweb.core.distances import euclidean
from eigenweb.core.recipe import Recipe
from eigenweb.framing.geometry import Box
from eigenweb.intake import images
from eigenweb.intake.photos import IncomingPhoto
from eigenweb.lab.access import Visitor
from eigenweb.lab.galleries import importer
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models import datasets
from eigenweb.lab.models.snapshot import Shown
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.params import Params, parse_box
from eigenweb.lab.results import NOT_IN_JSON
from eigenweb.lab.uploads import Choices
from eigenweb.store.collections import Collection
from eigenweb.store.photos import Photo

_CHOICES, _KNOWN = 20, 200


@dataclass(frozen=True)
class Query:
    name: str
    face: Bytes
    framed: str  # as-is, found, by-hand or missed
    person: str | None = None
    gallery: str | None = None
    photo_id: int | None = None
    token: str | None = None
    box: Box | None = None
    boxes: list[Box] = field(default_factory=list)
    image: Image.Image | None = field(default=None, metadata=NOT_IN_JSON)


@dataclass(frozen=True)
class Picker:
    """A few photos to click."""

    gallery: str
    page: int
    pages: int
    photos: list[Shown]


def query_of(source: Source, params: Params, recipe: Recipe) -> Query:
    """What `query=` or `photo=` names; else a test photo, so that a page opens on a result."""
    dataset, snapshot = datasets.for_training(source, recipe), source.snapshot
    if query := source.query(params):
        box = parse_box(params["box"]) if "box" in params else None
        framed = datasets.framed(source, query, recipe, box)
        return Query(
            query.name,
            framed.face,
            framed.how,
            token=query.token,
            box=framed.box,
            boxes=framed.boxes,
            image=query.image,
        )
    photo = (
        snapshot.photo(params["photo"])
        if "photo" in params
        else _opening(source, Recipe(size=recipe.size))
    )
    face = dataset.faces[dataset.row_of(photo)].copy()
    how = "as-is" if snapshot.framing == "as-is" else "by-hand" if photo.crop else "found"
    return Query(photo.name, face, how, photo.person, photo.gallery, photo.id)


@derived("Choosing a photo")
def _opening(source: Source, recipe: Recipe) -> Photo:
    """An easy one to start with: of the first few to click, the nearest to a training photo."""
    dataset, offered = (
        datasets.load(source, recipe),
        _page_of(source.snapshot.test or source.snapshot.training, 1),
    )
    known = dataset.training_faces[:_KNOWN].reshape(-1, dataset.faces[0].size).astype(np.float32)
    return min(
        offered, key=lambda p: euclidean(dataset.faces[dataset.rows[p.id]].ravel(), known).min()
    )


def _page_of(photos: list[Photo], page: int) -> list[Photo]:
    """Every nth photo, so that each page shows many people."""
    return photos[page - 1 :: math.ceil(len(photos) / _CHOICES)]


def picker(source: Source, params: Params, recipe: Recipe) -> Picker:
    dataset, snapshot = datasets.load(source, recipe), source.snapshot
    gallery = params.choice("pick", *(["test", "training"] if snapshot.test else ["training"]))
    photos = snapshot.test if gallery == "test" else snapshot.training
    page, pages, _ = params.page(len(photos), _CHOICES)
    rows = [dataset.rows[photo.id] for photo in _page_of(photos, page)]
    return Picker(gallery, page, pages, [dataset.shown(row) for row in rows])


def keep(lab: Lab, visitor: Visitor, collection: Collection, query: Query, choices: Choices) -> str:
    """Add an uploaded query to a gallery, framed as it was for the match."""
    picture, crop = lab.queries.get(query.token or "", visitor.id).picture, query.box
    if crop and collection.framing == "as-is":
        picture, crop = images.Picture(Image.fromarray(query.face)), None
    photo = IncomingPhoto(query.name, picture, crop=crop, settled=True)
    return importer.add_now(lab, visitor, collection, [photo], choices)
