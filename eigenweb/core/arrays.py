"""The names of array types, and small helpers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

UNLABELLED = -1


def spread_out(count: int, most: int) -> Ints:
    """At most `most` evenly spaced indices below `count`: a sample that is the same every time."""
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
    return len(set(labels.tolist()) - {UNLABELLED})


def bytes_held(*holders: object) -> int:
    """The size of the arrays among the attributes of `holders`, some of which may be None."""
    values = [value for holder in holders for value in getattr(holder, "__dict__", {}).values()]
    return sum(value.nbytes for value in values if isinstance(value, np.ndarray))


def places(labels: Ints, order: Ints | None = None) -> Ints:
    """Each photo's place, from 0, among its person's photos when all are taken in `order`."""
    order = np.arange(len(labels)) if order is None else order
    grouped = order[np.argsort(labels[order], kind="stable")]
    first_of_person = np.searchsorted(labels[grouped], labels[grouped])
    place = np.empty(len(labels), dtype=np.intp)
    place[grouped] = np.arange(len(labels)) - first_of_person
    return place
