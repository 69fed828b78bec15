"""The names of array types, and the means of working through arrays a piece at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
# Told the share of the work that is done. It may raise, which cancels the work.
Progress = Callable[[float], None] | None

UNLABELLED = -1


def report(progress: Progress, share: float) -> None:
    if progress is not None:
        progress(share)


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one step, which takes the whole from `start` to `end`."""
    return lambda share: report(progress, start + share * (end - start))


def blocks(count: int, size: int, progress: Progress = None) -> Iterator[slice]:
    """Slices of at most `size` that cover `count` items, reporting after each."""
    size = max(size, 1)
    for start in range(0, count, size):
        end = min(start + size, count)
        yield slice(start, end)
        report(progress, end / count)


def spread_out(count: int, most: int) -> Ints:
    """At most `most` evenly spaced indices below `count`: a sample that needs no chance."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def unit_length(vectors: Array) -> Floats:
    """Each vector along the last axis scaled to length 1. Zero vectors stay zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    scaled: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return scaled


def person_means(points: Array, labels: Ints) -> tuple[Ints, Floats]:
    """The labels (p,) that occur, in order, and the mean (p, k) of each one's points (n, k)."""
    order = np.argsort(labels, kind="stable")
    people, starts = np.unique(labels[order], return_index=True)
    groups = np.split(order, starts[1:])
    return people, np.array([points[group].mean(axis=0, dtype=np.float64) for group in groups])


def count_people(labels: Ints) -> int:
    return len(np.unique(labels[labels != UNLABELLED]))


def bytes_held(*holders: object) -> int:
    """The size of the arrays among the attributes of `holders`, some of which may be None."""
    values = [value for holder in holders for value in getattr(holder, "__dict__", {}).values()]
    return sum(value.nbytes for value in values if isinstance(value, np.ndarray))
