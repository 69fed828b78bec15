"""Sharing the processor among streams of frames. A frame is done at once, or else dropped."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from cachetools import TTLCache

from eigenweb.runtime.scheduler import Owner

_SHARE_OF_A_CORE = 0.5  # for all the students together
_IDLE_SECONDS = 10


class FrameGate:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._teachers, self._students = threading.Lock(), threading.Lock()
        self._due: TTLCache[Owner, float] = TTLCache(10_000, _IDLE_SECONDS)

    @contextmanager
    def admit(self, owner: Owner) -> Iterator[bool]:
        """Whether this frame may be worked on."""
        lane = self._students if owner else self._teachers
        if self.wait(owner) > 0 or not lane.acquire(blocking=False):
            yield False
            return
        began = time.monotonic()
        try:
            yield True
        finally:
            lane.release()
            with self._lock:
                cost, others = min(time.monotonic() - began, 0.05), self._due.keys() - {owner}
                if owner:
                    self._due[owner] = began + cost * (len(others) + 1) / _SHARE_OF_A_CORE

    def wait(self, owner: Owner) -> float:
        """The seconds until this owner's next frame is welcome."""
        with self._lock:
            return max(0, self._due.get(owner, 0) - time.monotonic())
