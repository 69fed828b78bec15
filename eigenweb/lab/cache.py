"""Derived values in memory: bounded in bytes, computed once, and forgotten with their photos."""

import dataclasses
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent import futures
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache

from eigenweb.lab.jobs import CancelledError, Job

T = TypeVar("T")


class Scope(NamedTuple):
    """A collection, between two calls of `Cache.forget`."""

    collection_id: str
    epoch: int


class Cache:
    def __init__(self, budget: int) -> None:
        self._lock = threading.Lock()
        self._values: LRUCache[tuple[Scope, Hashable], tuple[Any, int]] = LRUCache(
            budget, getsizeof=lambda entry: min(budget, entry[1])
        )
        self._flights: dict[tuple[Scope, Hashable], tuple[Job, futures.Future[Any]]] = {}
        self._epochs: Counter[str] = Counter()

    def scope(self, collection_id: str) -> Scope:
        """Take this before reading the collection, so that nothing stale is ever kept."""
        return Scope(collection_id, self._epochs[collection_id])

    def get(self, scope: Scope, key: Hashable, job: Job, compute: Callable[[], T]) -> T:
        flight: futures.Future[T]
        while True:
            with self._lock:
                if (scope, key) in self._values:
                    value: T = self._values[scope, key][0]
                    return value
                leader, flight = self._flights.get((scope, key), (job, futures.Future()))
                # Nobody waits behind another owner's queue of work.
                if leader is job or (leader.held_back and leader.owner != job.owner):
                    flight = futures.Future()
                    self._flights[scope, key] = job, flight
                    break
            if not futures.wait([flight], 0.1).done:
                job.follow(leader)
            elif not isinstance(flight.exception(), CancelledError):
                return flight.result()
        try:
            value = compute()
            self.put(scope, key, value)
            flight.set_result(value)
        except Exception as error:
            flight.set_exception(error)
            raise
        finally:
            with self._lock:
                if self._flights.get((scope, key)) == (job, flight):
                    del self._flights[scope, key]
        return value

    def peek(self, scope: Scope, key: Hashable) -> Any:
        with self._lock:
            return self._values.get((scope, key), (None,))[0]

    def put(self, scope: Scope, key: Hashable, value: object) -> None:
        weight = weigh(value) + 1000
        with self._lock:
            if scope == self.scope(scope.collection_id):
                self._values[scope, key] = value, weight

    def drop(self, scope: Scope, wanted: Callable[[Any], bool]) -> None:
        """Make room by letting go of values that are still right, but no longer needed."""
        with self._lock:
            for key in [key for key in self._values if key[0] == scope and wanted(key[1])]:
                del self._values[key]

    def forget(self, collection_id: str) -> None:
        with self._lock:
            self._epochs[collection_id] += 1
            for key in [key for key in self._values if key[0].collection_id == collection_id]:
                del self._values[key]


def weigh(value: object) -> int:
    """Roughly the bytes that a value holds."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if isinstance(value, bytes | str):
        return len(value)
    if dataclasses.is_dataclass(value):
        return sum(weigh(getattr(value, field.name)) for field in dataclasses.fields(value))
    if isinstance(value, tuple | list):
        return sum(map(weigh, value))
    return 32
