"""Work on several cores. Pillow, OpenCV and numpy let other threads run while they compute."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from eigenweb.progress import blocks

T = TypeVar("T")
R = TypeVar("R")

CORES = max(2, min(4, os.cpu_count() or 2))
_allowed: ContextVar[int] = ContextVar("cores", default=1)


@contextmanager
def using(cores: int) -> Iterator[None]:
    """Let `in_blocks` use so many. Outside this it uses one, and leaves the rest to BLAS."""
    token = _allowed.set(cores)
    try:
        yield
    finally:
        _allowed.reset(token)


def in_blocks(work: Callable[[slice], R], count: int, size: int) -> Iterator[R]:
    """The work on each of `progress.blocks`, in order."""
    return mapped(work, blocks(count, size), _allowed.get() if count > 3 * size else 1)


def mapped(work: Callable[[T], R], items: Iterable[T], cores: int = CORES) -> Iterator[R]:
    """Like `map`. It reads only a few items ahead, so a long stream is never all in memory."""
    if cores == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(cores) as pool:
        begun: deque[Future[R]] = deque()
        for item in items:
            begun.append(pool.submit(work, item))
            if len(begun) > 2 * cores:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()


def fill(target: Any, work: Callable[[slice], Any], size: int) -> None:
    """Set each block of an array's rows to the work on that block."""

    def put(part: slice) -> None:
        target[part] = work(part)

    deque(in_blocks(put, len(target), size), maxlen=0)
