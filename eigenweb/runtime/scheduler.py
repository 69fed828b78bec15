"""Which heavy work runs now: first come, with a cap for each owner and one for the class."""

import enum
import threading
from collections import Counter


class Service(enum.Enum):
    """Work that the server does by itself. It shares the class's cap."""

    REFITS = enum.auto()
    WARMING = enum.auto()


Owner = str | None | Service  # a student's id, None for whoever runs the server, or a service

_TEACHERS_CAP = 2  # so that a page need not wait for an import


class Scheduler:
    def __init__(self, cores: int) -> None:
        self.cores = cores
        self._lock = threading.Lock()
        self._waiting: dict[threading.Event, tuple[float, Owner]] = {}
        self._running: Counter[Owner] = Counter()

    def join(self, owner: Owner, arrived: float) -> threading.Event:
        """A place behind those who arrived earlier. It is set when the work may run."""
        with self._lock:
            self._waiting[place := threading.Event()] = arrived, owner
            self._admit()
        return place

    def leave(self, owner: Owner, place: threading.Event) -> None:
        with self._lock:
            self._waiting.pop(place, None)
            self._running[owner] -= place.is_set()
            self._admit()

    def is_wanted(self) -> bool:
        return bool(self._waiting)

    def _admit(self) -> None:
        for place, (_, owner) in sorted(self._waiting.items(), key=lambda each: each[1][0]):
            of_class = self._running.total() - self._running[None]
            has_room = not self._running[owner] and of_class < self.cores
            if self._running[None] < _TEACHERS_CAP if owner is None else has_room:
                del self._waiting[place]
                self._running[owner] += 1
                place.set()
