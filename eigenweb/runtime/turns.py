"""Handing the cores to heavy work.

With equal slices, everyone would finish last. So work that has hardly begun goes first, because it
may be short, and the rest runs to its end in the order of arrival. Only an owner who has had a
second or more gives way to those who have had less.
"""

import itertools
import math
import threading
import time
from collections import defaultdict

Owner = str | None  # None is whoever runs the server
BACKGROUND = "background"  # an owner who gives way to every other

_BRIEF_SECONDS, _LONG_SECONDS = 0.03, 1.0
# Work that has begun holds its memory while it waits for another turn.
_BEGUN_PER_OWNER = 2


class Turns:
    """A turn belongs to the thread that took it."""

    def __init__(self, cores: int) -> None:
        self.cores = cores
        self._lock = threading.Lock()
        self._waiting: dict[threading.Event, Owner] = {}
        self._free = cores
        self._held = threading.local()
        self._spent: defaultdict[Owner, float] = defaultdict(float)
        self._arrivals: defaultdict[Owner, int] = defaultdict(itertools.count().__next__)
        self._places: dict[Owner, threading.Semaphore] = {}

    def places_of(self, owner: Owner) -> threading.Semaphore:
        with self._lock:
            return self._places.setdefault(owner, threading.Semaphore(_BEGUN_PER_OWNER))

    def forgive(self, owner: Owner, is_long: bool) -> None:
        """Forget an owner's time and place. Work that `is_long` for sure gets no early turn."""
        with self._lock:
            self._spent[owner] = _BRIEF_SECONDS * is_long
            self._arrivals.pop(owner, None)

    def take(self, owner: Owner) -> None:
        granted = threading.Event()
        with self._lock:
            self._waiting[granted] = owner
            self._grant()
        granted.wait()
        self._held.since = time.monotonic()

    def give_back(self, owner: Owner) -> None:
        with self._lock:
            self._spent[owner] += time.monotonic() - self._held.since
            self._free += 1
            self._grant()

    def share(self, owner: Owner) -> None:
        """Give way, if somebody who waits should go first."""
        if self._waiting and (now := time.monotonic()) - self._held.since > _BRIEF_SECONDS:
            with self._lock:
                self._spent[owner] += now - self._held.since
                self._held.since = now
                must_wait = any(self._rank(o) < self._rank(owner) for o in self._waiting.values())
            if must_wait:
                self.give_back(owner)
                self.take(owner)

    def _grant(self) -> None:
        while self._free and self._waiting:
            first = min(self._waiting, key=lambda each: self._rank(self._waiting[each]))
            del self._waiting[first]
            self._free -= 1
            first.set()

    def _rank(self, owner: Owner) -> tuple[int, int]:
        spent = self._spent[owner]
        level = 0 if spent < _BRIEF_SECONDS else math.floor(1 + spent / _LONG_SECONDS)
        return 10**6 if owner == BACKGROUND else level, self._arrivals[owner]
