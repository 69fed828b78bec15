"""Whole collections: listing, creating, renaming, copying, framing and deleting them."""

import hashlib
import secrets
from collections.abc import Iterator
from dataclasses import dataclass

from eigenweb import settings
from eigenweb.errors import TooLargeError
from eigenweb.intake import bundle
from eigenweb.lab import access
from eigenweb.lab.access import Right, Visitor
from eigenweb.lab.galleries import quotas
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.ordering import in_order
from eigenweb.lab.params import parse_box
from eigenweb.store import collections, photos
from eigenweb.store.collections import Collection


@dataclass(frozen=True)
class Card:
    id: str
    name: str
    kind: str  # sample, own, shared or class
    framing: str
    training: int
    test: int
    people: int
    cover: list[int]


def kind(collection: Collection, rights: Right) -> str:
    if collection.id == access.SAMPLE:
        return "sample"
    return "class" if collection.class_id else "own" if Right.EDIT in rights else "shared"


def visible(lab: Lab, visitor: Visitor) -> list[Card]:
    return [
        Card(
            each.id,
            each.name,
            kind(each, rights),
            each.framing,
            *collections.counts(lab.db, each.id),
        )
        for each in collections.every(lab.db)
        if (rights := access.rights(lab, visitor, each))
    ]


def new_id() -> str:
    return secrets.token_hex(6)


def create(lab: Lab, visitor: Visitor, name: str, once: str = "") -> Collection:
    """A form that is sent twice has the same `once`, and makes one collection."""
    own_id = hashlib.sha256(ascii((visitor.id, name, once or new_id())).encode()).hexdigest()[:12]
    collection = Collection(own_id, name, student_id=visitor.id)
    with lab.db.write():
        if made := collections.get(lab.db, own_id):
            return made
        theirs = sum(each.student_id == visitor.id for each in collections.every(lab.db))
        if visitor.student and theirs >= settings.STUDENT_COLLECTIONS:
            raise TooLargeError(
                f"A student may keep {settings.STUDENT_COLLECTIONS} collections. Delete one first."
            )
        collections.add(lab.db, collection)
    return collection


def copy(lab: Lab, visitor: Visitor, source: Collection, once: str = "") -> Collection:
    with lab.db.write():
        name = f"Copy of {source.name}"[: settings.NAME_LENGTH]
        target = create(lab, visitor, name, once and once + source.id)
        if photos.usage(lab.db, "collection_id", target.id).photos:
            return target
        quotas.check_student(lab, visitor, *photos.usage(lab.db, "collection_id", source.id))
        fixed = source.framing_fixed and source.id != access.SAMPLE
        collections.set_framing(lab.db, target.id, source.framing, fixed)
        photos.copy(lab.db, source.id, target.id, visitor.id)
    return target


def rename(lab: Lab, collection: Collection, name: str) -> None:
    collections.rename(lab.db, collection.id, name)


def set_framing(lab: Lab, collection: Collection, framing: str) -> None:
    with lab.changing(collection.id):
        collections.set_framing(lab.db, collection.id, framing, fixed=True)


def delete(lab: Lab, collection: Collection) -> None:
    with lab.changing(collection.id):
        collections.delete(lab.db, collection.id)
    lab.jobs.stop(lambda job: job.scope == collection.id)


def as_zip(lab: Lab, collection: Collection) -> Iterator[bytes]:
    entries = (
        bundle.Entry(p.name, p.person, p.gallery, parse_box(p.crop) if p.crop else None, data)
        for p in in_order(photos.of_collection(lab.db, collection.id))
        if (data := photos.picture(lab.db, p.id))
    )
    return bundle.write_bundle(entries, collection.framing)
