"""A source's faces at the size that a recipe asks for, and a query framed like them."""

import math

import numpy as np
from PIL import Image

from eigenweb import settings
from eigenweb.core.arrays import Bytes
from eigenweb.core.parsing import Size
from eigenweb.core.recipe import Recipe
from eigenweb.errors import TooLargeError, UnfitGalleryError
from eigenweb.framing.choice import uniform_size
from eigenweb.framing.cropped_gallery import CroppedGallery
from eigenweb.framing.faces import frame_query, frame_quickly
from eigenweb.framing.geometry import Box, Framed, fit_face, stretch_face
from eigenweb.lab.held_queries import HeldQuery
from eigenweb.lab.models.network_framer import NetworkFramer
from eigenweb.lab.models.snapshot import Dataset
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.params import parse_box
from eigenweb.progress import blocks

_FITS = {"crop": fit_face, "stretch": stretch_face}


def load(source: Source, recipe: Recipe) -> Dataset:
    snapshot = source.snapshot
    faces = _faces(source, recipe.size or snapshot.size, recipe.resize)
    return Dataset(snapshot, snapshot.usable, faces, snapshot.labels, snapshot.rows)


def for_training(source: Source, recipe: Recipe) -> Dataset:
    """The same, if there is something to train on."""
    if not source.snapshot.training:
        raise UnfitGalleryError(
            "No face was found in any training photo. Set their crops by hand, or use the "
            "as-is framing."
            if any(photo.gallery == "training" for photo in source.snapshot.faceless)
            else "The training gallery is empty. Add photos of a few people to it first."
        )
    return load(source, recipe)


@derived("Loading the faces", by_row=True)
def _faces(source: Source, size: Size, resize: str) -> Bytes:
    snapshot, pixels = source.snapshot, math.prod(size)
    photos = snapshot.usable
    if pixels > math.prod(snapshot.size) and len(photos) * pixels > settings.ENLARGED_BYTES:
        raise TooLargeError(
            f"{len(photos):,} faces are too many to enlarge. Use {snapshot.size} or less."
        )
    faces = np.empty((len(photos), size.height, size.width), np.uint8)
    for part in blocks(len(photos), 500):
        for photo_id, face in source.faces(photos[part]):
            pick = snapshot.picks.get(photo_id)
            faces[snapshot.rows[photo_id]] = _FITS[resize](pick.face if pick else face, size)
    return faces


@derived("Studying the gallery", by_row=True)
def _cropped_gallery(source: Source, size: Size) -> CroppedGallery:
    sizes = [photo.size for photo in source.snapshot.training]
    return CroppedGallery(load(source, Recipe(size=size)).training_faces, uniform_size(sizes))


def framed(source: Source, query: HeldQuery, recipe: Recipe, box: Box | None) -> Framed:
    """The query's face. A gallery's own photo gets exactly the face that it has there."""
    snapshot, size = source.snapshot, recipe.size or source.snapshot.size
    twin = snapshot.by_digest.get(query.digest) if box is None else None
    if twin and twin.id in snapshot.rows.keys() - snapshot.picks:
        own = load(source, recipe).faces[snapshot.rows[twin.id]].copy()
        if twin.crop and source.framer.is_ordinary(twin.size):  # Its other faces can be picked.
            return framed(source, query, recipe, parse_box(twin.crop))._replace(face=own)
        if snapshot.framing == "as-is":
            return Framed(own, [], None, "as-is")
    if recipe.resize == "stretch":
        usual = framed(source, query, Recipe(), box)
        return usual._replace(face=stretch_face(usual.face, size))
    key = size, box, source.own_framer, snapshot.fingerprint
    if (face := query.last_framing.get(key)) is None:
        with source.working("Finding the face"):
            if isinstance(source.framer, NetworkFramer):
                face = source.framer.query(query.image, box)
            else:
                face = frame_query(query.image, size, _like(source, size), box)
        query.last_framing = {key: face}
    return face


def framed_quickly(source: Source, frame: Image.Image, recipe: Recipe) -> Bytes | None:
    """The face in one frame of a video."""
    if isinstance(source.framer, NetworkFramer):
        return source.framer.frame(frame)
    size = recipe.size or source.snapshot.size
    cut = source.snapshot.size if recipe.resize == "stretch" else size
    face = frame_quickly(frame, cut, _like(source, cut))
    return None if face is None else stretch_face(face, size)


def _like(source: Source, size: Size) -> CroppedGallery | None:
    return _cropped_gallery(source, size) if source.snapshot.framing == "as-is" else None
