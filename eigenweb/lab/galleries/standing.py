"""What an import's photos are now, after any edits since. Its report shows this."""

import itertools
from dataclasses import dataclass

from eigenweb import settings
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.ordering import in_order
from eigenweb.store import photos
from eigenweb.store.collections import Collection
from eigenweb.store.photos import Photo


@dataclass(frozen=True)
class Standing:
    training: int
    test: int
    people: int
    unlabelled: int
    faceless: int
    untrained: list[str]  # its people who have no training photo with a face
    joined: list[str]


def of(source: StoredSource, import_id: str) -> Standing:
    snapshot = source.snapshot
    own = in_order(photo for photo, _ in photos.of_import(source.lab.db, import_id))
    people = [person for person in dict.fromkeys(photo.person for photo in own) if person]
    trained = {photo.person for photo in snapshot.training}
    return Standing(
        training=sum(photo.gallery == "training" for photo in own),
        test=sum(photo.gallery == "test" for photo in own),
        people=len(people),
        unlabelled=sum(photo.person is None for photo in own),
        faceless=sum(photo.id not in snapshot.rows for photo in own),
        untrained=[person for person in people if person not in trained],
        joined=joined(own, snapshot.photos),
    )


def joined(own: list[Photo], held: list[Photo]) -> list[str]:
    """The people of an import's photos who had photos here before it."""
    ids = {photo.id for photo in own}
    last = max(ids, default=0)
    earlier = {photo.person for photo in held if photo.id < last and photo.id not in ids}
    return [p for p in dict.fromkeys(photo.person for photo in own) if p and p in earlier]


def keep_apart(lab: Lab, collection: Collection, import_id: str) -> None:
    """Give those people names of their own, such as “s21 (2)”."""
    with lab.changing(collection.id):
        own = [photo for photo, _ in photos.of_import(lab.db, import_id)]
        held = photos.of_collection(lab.db, collection.id)
        taken, shared = {photo.person for photo in held}, joined(own, held)
        for number in itertools.count(2):
            names = {p: f"{p[: settings.NAME_LENGTH - 6]} ({number})" for p in shared}
            if taken.isdisjoint(names.values()):
                break
        photos.change(lab.db, "person", {p.id: names[p.person] for p in own if p.person in names})
