"""Changing photos: their people, galleries and crops."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from eigenweb import settings
from eigenweb.errors import BadInputError, ForbiddenError, NotFoundError
from eigenweb.framing.geometry import Box
from eigenweb.lab import arrivals
from eigenweb.lab.access import Right, Visitor
from eigenweb.lab.galleries.photo import may_crop, stored_photo
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models import stored_faces
from eigenweb.lab.ordering import natural
from eigenweb.lab.params import Params, crop_text
from eigenweb.store import collections, photos
from eigenweb.store.collections import Collection
from eigenweb.store.photos import Photo


def edit(lab: Lab, collection: Collection, chosen: list[Photo], params: Params) -> None:
    action = params.choice("action", "person", "training", "test", "every", "delete")
    if action == "delete":
        gone = {photo.id for photo in chosen}
        with reframing(lab, collection, lambda held: [p for p in held if p.id not in gone]):
            photos.delete(lab.db, gone)
        return
    with lab.changing(collection.id):
        if action == "every":
            photos.change(lab.db, "person", _in_runs(lab, collection, chosen, params))
        else:
            # A name that was typed counts, whichever button was pressed.
            if action == "person" or "person" in params:
                person = spelled(lab, collection, params.label("person"))
                photos.change(lab.db, "person", {photo.id: person for photo in chosen})
            if action != "person":
                photos.change(lab.db, "gallery", {photo.id: action for photo in chosen})


def spelled(lab: Lab, collection: Collection, person: str | None) -> str | None:
    return arrivals.spelling(photos.of_collection(lab.db, collection.id))(person)


def suitable_framing(lab: Lab, collection: Collection, held: list[Photo]) -> str:
    """The one that a user has set, or else the one that suits these photos."""
    now = collections.get(lab.db, collection.id) or collection
    if now.framing_fixed:
        return now.framing
    return arrivals.framing_for(held, partial(stored_faces.image_of, lab.db))


@contextmanager
def reframing(
    lab: Lab,
    collection: Collection,
    after: Callable[[list[Photo]], list[Photo]],
    *,
    keep_derived: bool = False,
) -> Iterator[str]:
    """A transaction that adds or deletes photos, with the framing for those there are `after` it.

    Choosing that may run the detector, so it is done first, and again if the photos have changed.
    """
    while True:
        held = photos.of_collection(lab.db, collection.id)
        framing = suitable_framing(lab, collection, after(held))
        with lab.changing(collection.id, keep_derived=keep_derived):
            now = collections.get(lab.db, collection.id) or collection
            if now.framing_fixed or photos.of_collection(lab.db, collection.id) == held:
                framing = now.framing if now.framing_fixed else framing
                yield framing
                collections.set_framing(lab.db, collection.id, framing)
                return


def has_person(lab: Lab, collection: Collection, person: str) -> bool:
    return any(photo.person == person for photo in photos.of_collection(lab.db, collection.id))


def rename_person(lab: Lab, collection: Collection, old: str, new: str) -> None:
    """Giving someone another person's name merges the two."""
    with lab.changing(collection.id):
        theirs = [p for p in photos.of_collection(lab.db, collection.id) if p.person == old]
        if not theirs:
            raise NotFoundError(f"Nobody here is called “{old[:80]}”.")
        photos.change(lab.db, "person", {photo.id: new for photo in theirs})


def set_galleries(lab: Lab, collection: Collection, galleries: dict[int, str | None]) -> None:
    with lab.changing(collection.id):
        photos.change(lab.db, "gallery", galleries)


def crop(
    lab: Lab,
    visitor: Visitor,
    collection: Collection,
    rights: Right,
    photo_id: int,
    box: Box | None,
) -> None:
    """Set a photo's crop by hand, or with None leave it to the detector again."""
    if not may_crop(stored_photo(lab, collection, photo_id), visitor.id, rights):
        raise ForbiddenError("Only the person who added a photo may crop it.")
    with lab.changing(collection.id):
        photos.change(lab.db, "crop", {photo_id: crop_text(box) if box else None})


def _in_runs(
    lab: Lab, collection: Collection, chosen: list[Photo], params: Params
) -> dict[int, str | None]:
    """Every N photos in a row are one person, numbered past the gallery's other people."""
    if "every" not in params:
        raise BadInputError("Type how many photos in a row are one person, then try again.")
    length = params.count("every", 1, 1, settings.PHOTOS_PER_COLLECTION)
    ids, galleries = {p.id for p in chosen}, {p.gallery for p in chosen}
    others = photos.of_collection(lab.db, collection.id)
    taken = {p.person for p in others if p.id not in ids and p.gallery in galleries}
    names = (name for n in itertools.count(1) if (name := f"Person {n}") not in taken)
    ordered = sorted(chosen, key=lambda photo: natural(photo.name))
    return {
        photo.id: name
        for start, name in zip(range(0, len(ordered), length), names, strict=False)
        for photo in ordered[start : start + length]
    }
