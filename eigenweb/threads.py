"""Work on several cores. Pillow, OpenCV and numpy let other threads run while they compute."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

CORES = max(2, min(4, os.cpu_count() or 2))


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
