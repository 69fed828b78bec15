"""The laboratory of one data folder: its store, cache and jobs."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenweb import settings
from eigenweb.lab.held_queries import HeldQueries
from eigenweb.lab.uploads import Upload
from eigenweb.runtime.cache import Cache
from eigenweb.runtime.frames import FrameGate
from eigenweb.runtime.jobs import Jobs
from eigenweb.store import collections
from eigenweb.store.collections import Collection
from eigenweb.store.database import Database


class Lab:
    def __init__(self, folder: Path, *, classroom: bool = False) -> None:
        self.folder, self.classroom = folder, classroom
        self.db = Database(folder)
        # Temporary files may hold faces, and this folder is emptied at each start.
        tempfile.tempdir = str(self.db.temporary)
        self.cache = Cache(settings.CLASS_CACHE_BYTES if classroom else settings.CACHE_BYTES)
        self.jobs, self.frames = Jobs(), FrameGate()
        self.sample_fingerprint = ""  # once the sample has been read
        self.queries = HeldQueries()
        self.undecided: dict[str, Upload] = {}  # by import: matrices that wait for their shape
        self.after_import: list[Callable[[Collection], None]] = []
        self.closed = threading.Event()

    def close(self) -> None:
        self.closed.set()
        self.jobs.stop(lambda _: True)
        self.db.close()
        if tempfile.tempdir == str(self.db.temporary):
            tempfile.tempdir = None

    @contextmanager
    def changing(self, collection_id: str, *, keep_derived: bool = False) -> Iterator[None]:
        """One transaction on a collection, after which nothing made from its old state is left."""
        self.db.reserve.release_if_needed()
        with self.db.write():
            yield
            collections.advance(self.db, collection_id)
        if not keep_derived:
            self.forget(collection_id)
            self.db.scrub()

    def forget(self, collection_id: str) -> None:
        self.cache.forget(collection_id)
        self.jobs.forget(collection_id)
        self.drop_undecided(lambda upload: upload.collection_id == collection_id)

    def drop_undecided(self, wanted: Callable[[Upload], bool]) -> None:
        for import_id, upload in list(self.undecided.items()):
            if wanted(upload):
                self.undecided.pop(import_id, upload).discard()
