"""The laboratory of one data folder: its store, caches and jobs, and the bench on them."""

import functools
import hashlib
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from eigenweb import settings
from eigenweb.core.recipe import Recipe
from eigenweb.errors import NotFoundError, StorageError, TooManyError
from eigenweb.lab import preparing, saving
from eigenweb.lab.bench import Bench, Progress
from eigenweb.lab.cache import Cache, weigh
from eigenweb.lab.jobs import Job, Jobs, Owner
from eigenweb.lab.params import Params
from eigenweb.lab.queries import Queries, Query
from eigenweb.lab.roster import Dataset, Faces, Roster
from eigenweb.store import collections, derived, photos
from eigenweb.store.database import Database
from eigenweb.store.photos import Photo

if TYPE_CHECKING:
    from eigenweb.lab.importing import Upload

T = TypeVar("T")

_SLOW_SECONDS = 1.0
_ATTEMPTS = 20
# A refit rests this many times as long as it worked, so that arriving photos share the next.
_REST, _LONGEST_REST_SECONDS = 5, 6


class Lab:
    def __init__(self, folder: Path, *, classroom: bool = False) -> None:
        self.folder, self.classroom = folder, classroom
        self.db = Database(folder)
        self.cache = Cache(settings.CLASS_CACHE_BYTES if classroom else settings.CACHE_BYTES)
        self.jobs = Jobs()
        self.queries = Queries()
        self.undecided: dict[str, Upload] = {}  # by import: matrices that wait for their shape
        self.closed = threading.Event()
        self._starting_refit = threading.Lock()

    def close(self) -> None:
        self.closed.set()
        self.jobs.stop(lambda _: True)
        self.db.close()

    def at_bench(
        self,
        owner: Owner,
        collection_id: str,
        key: Hashable,
        work: Callable[["StoredBench"], T],
        patience: float | None = None,
    ) -> T:
        """Do `work` on a collection as it is now. See `Jobs.answer` for `key` and `patience`."""

        def attempt(job: Job) -> T:
            for _ in range(_ATTEMPTS):
                with suppress(preparing.ChangedError):
                    bench = StoredBench(self, collection_id, job)
                    result = work(bench)
                    # Once a student has withdrawn, not even an answer under way may show them.
                    if not bench.collection.class_id or bench.scope == self.cache.scope(
                        collection_id
                    ):
                        return result
                job.progress(0)
            raise TooManyError("This collection keeps changing. Try again in a moment.")

        return self.jobs.answer(owner, collection_id, key, attempt, patience)

    @contextmanager
    def changing(self, collection_id: str, *, adding_to_class: bool = False) -> Iterator[None]:
        """One transaction on a collection, after which nothing made from its old state is left."""
        with self.db.write():
            yield
            collections.advance(self.db, collection_id)
        if not adding_to_class:
            self.forget(collection_id)
            self.db.scrub()

    def forget(self, collection_id: str) -> None:
        self.cache.forget(collection_id)
        self.jobs.forget(collection_id)
        self.drop_undecided(lambda upload: upload.collection_id == collection_id)

    def drop_undecided(self, wanted: Callable[["Upload"], bool]) -> None:
        for import_id, upload in list(self.undecided.items()):
            if wanted(upload):
                self.undecided.pop(import_id, upload).discard()

    def refit(self, collection_id: str) -> None:
        """Bring a class collection's model up to date in the background, one refit at a time."""

        def catch_up(job: Job) -> None:
            while True:
                bench = StoredBench(self, collection_id, job)
                roster = bench.current_roster
                if self.cache.peek(bench.scope, "settled") is roster:
                    return
                bench.roster, began = roster, time.thread_time()
                recipe = bench.recipe(Params({}))
                bench.trained(recipe)
                bench.basis(recipe, 1)
                self.cache.put(bench.scope, "settled", roster)
                bench.drop_older()
                job.rest(min(_REST * (time.thread_time() - began), _LONGEST_REST_SECONDS))

        with self._starting_refit:
            if not self.refitting(collection_id):
                self.jobs.start("refits", collection_id, "refit", catch_up)

    def refitting(self, collection_id: str) -> bool:
        return bool(self.jobs.find(lambda job: job.scope == collection_id and job.key == "refit"))


class StoredBench(Bench):
    """A stored collection, for the length of one job."""

    def __init__(self, lab: Lab, collection_id: str, job: Job) -> None:
        self.lab, self.job = lab, job
        self.scope = lab.cache.scope(collection_id)
        collection = collections.get(lab.db, collection_id)
        if collection is None:
            raise NotFoundError("That collection was deleted a moment ago.")
        self.collection, self.name = collection, collection.name
        self.current_roster = lab.cache.get(
            self.scope, ("roster", collection.revision), job, self._read_roster
        )
        self._roster: Roster | None = None

    @property
    def roster(self) -> Roster:
        """Chosen on first use, since it may mean waiting, and Galleries never needs to."""
        if self._roster is None:
            settled = self._last_complete() if self.collection.class_id else None
            self._roster = settled or self.current_roster
            self.catching_up = self._roster.revision < self.current_roster.revision
        return self._roster

    @roster.setter
    def roster(self, roster: Roster) -> None:
        self._roster = roster

    def derive(
        self, key: Hashable, title: str, compute: Callable[[Progress], T], *, save: bool = False
    ) -> T:
        def in_turn() -> T:
            with self.job.turn(title):
                return compute(self.job.progress)

        if key is None:
            return in_turn()
        key = self.roster.fingerprint, key
        make = functools.partial(self._saved, key, in_turn) if save else in_turn
        return self.lab.cache.get(self.scope, key, self.job, make)

    def stored_faces(self, photos: list[Photo]) -> Iterable[tuple[int, Faces]]:
        framer = preparing.framer_of(self.lab.db, self.roster.photos, self.roster.framing)
        return preparing.faces(self.lab.db, photos, framer)

    def query(self, params: Params) -> Query | None:
        return self.lab.queries.get(params["query"], self.job.owner) if "query" in params else None

    def describe(self, dataset: Dataset, recipe: Recipe, progress: Progress) -> Faces:
        if recipe.method == "robust":
            return preparing.robust_features(self.lab.db, dataset, recipe, progress)
        return super().describe(dataset, recipe, progress)

    def drop_older(self) -> None:
        """A hundred revisions of a class's photos would push all else out of the cache."""
        cache, revisions = self.lab.cache, range(self.roster.revision)
        rosters = (cache.peek(self.scope, ("roster", each)) for each in revisions)
        older = {each.fingerprint for each in rosters if each} - {self.roster.fingerprint}
        cache.drop(self.scope, lambda key: key[0] in older)

    def _read_roster(self) -> Roster:
        db, collection = self.lab.db, self.collection
        listed = photos.of_collection(db, collection.id)
        sizes = preparing.prepare(
            db, listed, preparing.framer_of(db, listed, collection.framing), self.job
        )
        return Roster(listed, sizes, collection.framing, collection.revision)

    def _last_complete(self) -> Roster | None:
        """While a class's new photos are being learned, the roster that was learned last.

        Any change but adding makes the cache forget it, so it never holds a deleted photo.
        A student whose own photos are not in it yet waits for the next.
        """
        mine = {p.id for p in self.current_roster.photos if p.student_id == self.job.owner}
        while self.lab.refitting(self.collection.id):
            settled: Roster | None = self.lab.cache.peek(self.scope, "settled")
            if settled is None or mine <= settled.by_id.keys():
                return settled
            self.job.title = "Learning your photos"
            self.job.rest(0.05)
        return None

    def _saved(self, key: Hashable, compute: Callable[[], T]) -> T:
        db, collection_id = self.lab.db, self.collection.id
        name = hashlib.sha256(ascii((saving.code_stamp(), key)).encode()).hexdigest()
        value: T | None = saving.load(derived.result(db, collection_id, name))
        if value is None:
            began = time.thread_time()
            value = compute()
            slow = time.thread_time() - began > _SLOW_SECONDS
            if slow and weigh(value) <= settings.SAVED_MODEL_BYTES:
                with suppress(StorageError):  # a full disk should not stop a page
                    data = saving.dump(value)
                    derived.keep_result(db, collection_id, self.roster.revision, name, data)
        return value
