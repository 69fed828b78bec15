"""The query, which is the face that a page is about: an upload, or a photo of the collection."""

import math
from dataclasses import dataclass, field

from PIL import Image

from eigenweb.core.arrays import Bytes
from eigenweb.core.recipe import Recipe
from eigenweb.framing.geometry import Box
from eigenweb.intake import images
from eigenweb.intake.photos import IncomingPhoto
from eigenweb.lab.access import Visitor
from eigenweb.lab.galleries import importer
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models import datasets
from eigenweb.lab.models.framer import ORDINARY_RATIO
from eigenweb.lab.models.snapshot import Shown
from eigenweb.lab.models.source import Source
from eigenweb.lab.params import Params, parse_box
from eigenweb.lab.results import NOT_IN_JSON
from eigenweb.lab.uploads import Choices
from eigenweb.store.collections import Collection
from eigenweb.store.photos import Photo

_CHOICES = 20


@dataclass(frozen=True)
class Query:
    name: str
    face: Bytes
    framed: str  # as-is, found, by-hand or missed
    size: tuple[int, int] = field(metadata=NOT_IN_JSON)  # of the whole photo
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
    """What `query=` or `photo=` names, or else the first test photo."""
    dataset, snapshot = datasets.for_training(source, recipe), source.snapshot
    if query := source.query(params):
        box = parse_box(params["box"]) if "box" in params else None
        framed = datasets.framed(source, query, recipe, box)
        return Query(
            query.name,
            framed.face,
            framed.how,
            query.image.size,
            token=query.token,
            box=framed.box,
            boxes=framed.boxes,
            image=query.image,
        )
    photo = (
        snapshot.photo(params["photo"])
        if "photo" in params
        else (snapshot.test or snapshot.training)[0]
    )
    face = dataset.faces[dataset.row_of(photo)].copy()
    how = "as-is" if snapshot.framing == "as-is" else "by-hand" if photo.crop else "found"
    return Query(photo.name, face, how, photo.size, photo.person, photo.gallery, photo.id)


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
    """Add an uploaded query to a gallery, framed as it was for a match at the usual size."""
    picture, crop = lab.queries.get(query.token or "", visitor.id).picture, query.box
    # Among ready-cropped photos, one of about their size would be used whole, and not by its crop.
    is_small = max(query.size) <= ORDINARY_RATIO * max(query.face.shape)
    if crop and collection.framing == "as-is" and is_small:
        picture, crop = images.Picture(Image.fromarray(query.face)), None
    photo = IncomingPhoto(query.name, picture, crop=crop, settled=True)
    return importer.add_now(lab, visitor, collection, [photo], choices)
