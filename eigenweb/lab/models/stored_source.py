"""A collection in the store as a source, for the length of one job."""

import hashlib
import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager, suppress
from functools import cached_property, partial
from typing import TypeVar, cast

import numpy as np
from PIL import Image

from eigenweb import settings
from eigenweb.core.arrays import Bytes
from eigenweb.core.recipe import Recipe
from eigenweb.errors import NotFoundError, StorageError, TooManyError
from eigenweb.lab.held_queries import HeldQuery
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models import saved_results, stored_faces
from eigenweb.lab.models.framer import Framer
from eigenweb.lab.models.likeness import pick_faces
from eigenweb.lab.models.snapshot import Dataset, Snapshot
from eigenweb.lab.models.source import Key, Source
from eigenweb.lab.ordering import in_order
from eigenweb.lab.params import Params
from eigenweb.runtime.cache import weigh
from eigenweb.runtime.jobs import Job
from eigenweb.runtime.turns import Owner
from eigenweb.store import collections, derived, photos
from eigenweb.store.collections import Collection
from eigenweb.store.photos import Photo

T = TypeVar("T")

_ATTEMPTS = 20


def work_on(
    lab: Lab,
    owner: Owner,
    collection_id: str,
    key: Hashable,
    work: Callable[["StoredSource"], T],
    patience: float | None = None,
    has_left: Callable[[], bool] = lambda: False,
) -> T:
    """Do `work` on a collection as it is now. See `Jobs.answer` for `key` and `patience`."""

    def attempt(job: Job) -> T:
        for _ in range(_ATTEMPTS):
            with suppress(stored_faces.ChangedError):
                source = StoredSource(lab, collection_id, job)
                result = work(source)
                # Once a student has withdrawn, not even an answer under way may show them.
                if not source.collection.class_id or source.scope == lab.cache.scope(collection_id):
                    return result
            job.progress(0)
        raise TooManyError("This collection keeps changing. Try again in a moment.")

    return lab.jobs.answer(owner, collection_id, key, attempt, patience, has_left)


def _snapshot_key(collection: Collection) -> Key:
    return Key("snapshot", collection.revision, "", ())


class StoredSource(Source):
    def __init__(self, lab: Lab, collection_id: str, job: Job) -> None:
        super().__init__()
        self.lab, self.job = lab, job
        self.scope = lab.cache.scope(collection_id)
        collection = collections.get(lab.db, collection_id)
        if collection is None:
            raise NotFoundError("That collection was deleted a moment ago.")
        self.collection, self.name = collection, collection.name
        key = _snapshot_key(collection)
        self.snapshot = lab.cache.get(self.scope, key, self._read_snapshot, job.wait_for)
        self.original = self._find_original()

    def working(self, title: str) -> AbstractContextManager[None]:
        return self.job.turn(title)

    def derive(self, key: Key, title: str, compute: Callable[[], T], saved: bool) -> T:
        if (value := self.lab.cache.peek(self.scope, key)) is not None:
            return cast(T, value)
        # The turn comes first. So a job that others wait for is never waiting in its owner's queue.
        with self.working(title):
            make = partial(self._saved, key, compute) if saved else compute
            return self.lab.cache.get(self.scope, key, make, self.job.wait_for)

    def image(self, photo: Photo) -> Image.Image:
        return stored_faces.image_of(self.lab.db, photo)

    def thumbnail(self, photo: Photo) -> Image.Image:
        return stored_faces.image_of(self.lab.db, photo, thumbnail=True)

    def faces(self, photos: list[Photo]) -> Iterable[tuple[int, Bytes]]:
        return stored_faces.faces(self.lab.db, photos, self.framer)

    def query(self, params: Params) -> HeldQuery | None:
        return self.lab.queries.get(params["query"], self.job.owner) if "query" in params else None

    def describe(self, dataset: Dataset, recipe: Recipe) -> Bytes:
        if recipe.row.features:
            return stored_faces.features(self.lab.db, dataset, recipe)
        return super().describe(dataset, recipe)

    def _find_original(self) -> Source | None:
        """Only one whose snapshot is at hand: a copy must never wait for its original."""
        lab, first = self.lab, self.snapshot.photos[:1]
        collection_id = photos.copied_from(lab.db, first[0].id) if first else None
        if collection_id and (other := collections.get(lab.db, collection_id)):
            held = lab.cache.peek(lab.cache.scope(other.id), _snapshot_key(other))
            if held and held.fingerprint == self.snapshot.fingerprint:
                with suppress(NotFoundError):
                    found = StoredSource(lab, other.id, self.job)
                    return found if found.snapshot is held else None
        return None

    @cached_property
    def framer(self) -> Framer:
        return stored_faces.framer_of(self.lab.db, self.snapshot.photos, self.snapshot.framing)

    def _read_snapshot(self) -> Snapshot:
        db, collection = self.lab.db, self.collection
        listed = photos.of_collection(db, collection.id)
        framer = stored_faces.framer_of(db, listed, collection.framing)
        sizes = stored_faces.prepare(db, listed, framer, self.job)
        picks = {}
        if groups := stored_faces.groups(db, listed, framer):
            with self.working("Choosing among the faces"):
                usable = in_order(photo for photo in listed if photo.id in sizes)
                picks = pick_faces(
                    usable, groups, lambda p: next(stored_faces.faces(db, [p], framer))[1]
                )
        return Snapshot(listed, sizes, picks, collection.framing, collection.revision)

    def _saved(self, key: Key, compute: Callable[[], T]) -> T:
        db, collection_id = self.lab.db, self.collection.id
        made_by = saved_results.code_stamp(""), np.__version__
        name = hashlib.sha256(ascii((made_by, key)).encode()).hexdigest()
        value: T | None = saved_results.load(derived.result(db, collection_id, name))
        if value is None:
            # A student's job also waits for turns, and the owner's also works in other threads.
            clock = time.thread_time if self.job.cores == 1 else time.monotonic
            began = clock()
            value = compute()
            slow = clock() - began > settings.SAVED_MODEL_SECONDS
            if slow and weigh(value) <= settings.SAVED_MODEL_BYTES:
                with suppress(StorageError):  # a full disk should not stop a page
                    data = saved_results.dump(value)
                    derived.keep_result(db, collection_id, key.revision, name, data)
        return value
