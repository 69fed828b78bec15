"""A collection in the store as a source, for the length of one job."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import TypeVar

from PIL import Image

from eigenweb.core.arrays import Array, Bytes
from eigenweb.core.recipe import Recipe
from eigenweb.errors import NotFoundError, TooManyError
from eigenweb.lab.access import SAMPLE
from eigenweb.lab.held_queries import HeldQuery
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models import stored_faces
from eigenweb.lab.models.likeness import pick_faces
from eigenweb.lab.models.snapshot import Dataset, Snapshot
from eigenweb.lab.models.source import Key, Source
from eigenweb.lab.ordering import in_order
from eigenweb.lab.params import Params
from eigenweb.runtime.jobs import Job
from eigenweb.runtime.scheduler import Owner
from eigenweb.store import collections, photos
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


class StoredSource(Source):
    def __init__(self, lab: Lab, collection_id: str, job: Job) -> None:
        super().__init__()
        self.lab, self.job = lab, job
        self.scope = lab.cache.scope(collection_id)
        collection = collections.get(lab.db, collection_id)
        if collection is None:
            raise NotFoundError("That collection was deleted a moment ago.")
        self.collection, self.name = collection, collection.name
        key = "snapshot", collection.revision
        self.snapshot = lab.cache.get(self.scope, key, self._read_snapshot, job.wait_for)
        if collection_id == SAMPLE:
            lab.sample_fingerprint = self.snapshot.fingerprint

    def working(self, title: str) -> AbstractContextManager[None]:
        return self.job.working(title)

    def derive(self, key: Key, title: str, compute: Callable[[], T], by_row: bool) -> T:
        def work() -> T:
            with self.working(title):
                return compute()

        # Or else a class's 100 copies of the sample take 7 s and 1.8 GB.
        if by_row and key.fingerprint == self.lab.sample_fingerprint:
            shared, key = self.lab.cache.scope(SAMPLE), key._replace(revision=0)
            return self.lab.cache.get(shared, key, work, self.job.wait_for)
        return self.lab.cache.get(self.scope, key, work, self.job.wait_for)

    def image(self, photo: Photo) -> Image.Image:
        return stored_faces.image_of(self.lab.db, photo)

    def thumbnail(self, photo: Photo) -> Image.Image:
        return stored_faces.image_of(self.lab.db, photo, thumbnail=True)

    def faces(self, photos: list[Photo]) -> Iterable[tuple[int, Bytes]]:
        return stored_faces.faces(self.lab.db, photos, self.framer)

    def query(self, params: Params) -> HeldQuery | None:
        if "query" not in params:
            return None
        return self.lab.queries.get(params["query"], self.job.student_id)

    def features(self, dataset: Dataset, recipe: Recipe) -> Array:
        if dataset.photos and (kind := recipe.estimator.features):
            return stored_faces.features(self.lab.db, dataset, recipe, kind)
        return super().features(dataset, recipe)

    def reframed(self) -> Snapshot:
        was = self.snapshot
        read = partial(self._framed, was.photos, was.framing, was.revision)
        key = Key(Snapshot, was.revision, was.fingerprint, self.own_framer, ())
        return self.lab.cache.get(self.scope, key, read, self.job.wait_for)

    def _read_snapshot(self) -> Snapshot:
        listed = photos.of_collection(self.lab.db, self.collection.id)
        return self._framed(listed, self.collection.framing, self.collection.revision)

    def _framed(self, listed: list[Photo], framing: str, revision: int) -> Snapshot:
        db = self.lab.db
        framer = stored_faces.framer_of(db, listed, framing, self.own_framer)
        sizes = stored_faces.prepare(db, listed, framer, self.job)
        picks = {}
        if groups := stored_faces.groups(db, listed, framer):
            with self.working("Choosing among the faces"):
                usable = in_order(photo for photo in listed if photo.id in sizes)
                picks = pick_faces(
                    usable, groups, lambda p: next(stored_faces.faces(db, [p], framer))[1]
                )
        return Snapshot(listed, sizes, picks, framing, revision)
