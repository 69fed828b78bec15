"""Derived values in memory: bounded in bytes, computed once, and forgotten with their data."""

import dataclasses
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent import futures
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache

from eigenweb.errors import CancelledError

T = TypeVar("T")


class Scope(NamedTuple):
    """The data that values come from, between two calls of `Cache.forget`."""

    name: str
    epoch: int


class Cache:
    def __init__(self, budget: int) -> None:
        self._lock = threading.Lock()
        self._values: LRUCache[tuple[Scope, Hashable], tuple[Any, int]] = LRUCache(
            budget, getsizeof=lambda entry: min(budget, entry[1])
        )
        self._flights: dict[tuple[Scope, Hashable], futures.Future[Any]] = {}
        self._epochs: Counter[str] = Counter()

    def scope(self, name: str) -> Scope:
        """Take this before reading the data, so that nothing stale is ever kept."""
        return Scope(name, self._epochs[name])

    def get(
        self,
        scope: Scope,
        key: Hashable,
        compute: Callable[[], T],
        wait_for: Callable[[futures.Future[Any]], None],
    ) -> T:
        """The first caller computes the value. The others `wait_for` it."""
        mine: futures.Future[T] = futures.Future()
        while True:
            with self._lock:
                if (scope, key) in self._values:
                    value: T = self._values[scope, key][0]
                    return value
                flight: futures.Future[T] = self._flights.setdefault((scope, key), mine)
            if flight is mine:
                break
            wait_for(flight)
            if not isinstance(flight.exception(), CancelledError):
                return flight.result()
        try:
            value = compute()
            self.put(scope, key, value)
            mine.set_result(value)
        except Exception as error:
            mine.set_exception(error)
        with self._lock:
            del self._flights[scope, key]
        return mine.result()

    def peek(self, scope: Scope, key: Hashable) -> Any:
        with self._lock:
            return self._values.get((scope, key), (None,))[0]

    def put(self, scope: Scope, key: Hashable, value: object) -> None:
        weight = weigh(value) + 1000
        with self._lock:
            if scope == self.scope(scope.name):
                self._values[scope, key] = value, weight

    def drop(self, scope: Scope, wanted: Callable[[Any], bool]) -> None:
        """Make room by letting go of values that are still right, but no longer needed."""
        with self._lock:
            for key in [key for key in self._values if key[0] == scope and wanted(key[1])]:
                del self._values[key]

    def forget(self, name: str) -> None:
        with self._lock:
            self._epochs[name] += 1
            for key in [key for key in self._values if key[0].name == name]:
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
