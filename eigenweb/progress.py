"""Loops that report how far they are, so that no function has to pass progress on.

Outside `reporting`, they are plain loops.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")
# Told the share of the outermost loop that is done. It may raise, which cancels the work.
Listener = Callable[[float], None]


@dataclass
class _Bar:
    listener: Listener
    start: float = 0  # the part of the bar that the current step fills
    width: float = 1


_bar: ContextVar[_Bar | None] = ContextVar("bar", default=None)


@contextmanager
def reporting(listener: Listener) -> Iterator[None]:
    token = _bar.set(_Bar(listener))
    try:
        yield
    finally:
        _bar.reset(token)


def steps(items: Sequence[T]) -> Iterator[T]:
    """The items in turn. A loop inside a step divides that step's part of the bar."""
    return _reported(items, bar) if (bar := _bar.get()) else iter(items)


def _reported(items: Sequence[T], bar: _Bar) -> Iterator[T]:
    start, width = bar.start, bar.width
    try:
        for done, item in enumerate(items):
            bar.start, bar.width = start + width * done / len(items), width / len(items)
            bar.listener(bar.start)
            yield item
    finally:
        bar.start, bar.width = start, width


def blocks(count: int, size: int) -> Iterator[slice]:
    """Slices of at most `size` that cover `count` items."""
    size = max(size, 1)
    return steps([slice(start, min(start + size, count)) for start in range(0, count, size)])
