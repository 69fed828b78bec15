"""A student's mean face."""

from collections.abc import Iterator

import numpy as np

from eigenweb.core.arrays import Array, Floats, Ints
from eigenweb.lab.pages.check.findings import SCALE, Earlier, Finding, shaped
from eigenweb.lab.pages.check.reference import Reference

_GREY_LEVELS = 0.05  # by which a pixel may be off


def judge(theirs: Floats, lab: Reference, earlier: Earlier) -> Finding:
    scale = 255 if 0 < theirs.max() <= 1 and lab.mean.max() > 1 else 1
    values = theirs.ravel() * scale

    def equals(mean: Array) -> bool:
        return mean.size == values.size and np.abs(mean - values).max() < _GREY_LEVELS

    if equals(lab.mean):
        return Finding(conventions=[SCALE * (scale > 1)])
    is_face = values.size == lab.mean.size
    earlier.mean = values.astype(np.float32) if is_face else None
    if cause := next((cause for cause, mean in _mistakes(lab) if equals(mean)), None):
        return Finding(cause)
    if not is_face:
        return shaped(theirs.shape, f"The mean must have {lab.mean.size:,} values.")
    gap = np.abs(values - lab.mean).max()
    return Finding(
        measured=f"It is up to {gap:.3g} grey levels from the mean of the training photos. "
        "Check that you used this task's data."
    )


def pixel_orders(lab: Reference) -> list[Ints]:
    """Each way to take a face's pixels column by column."""
    shape = lab.data.shape
    return [np.arange(lab.mean.size).reshape(sides).T.ravel() for sides in (shape, shape[::-1])]


def _mistakes(lab: Reference) -> Iterator[tuple[str, Array]]:
    X, T, mean = lab.data.X_train, lab.data.X_test, lab.basis.mean.ravel()
    yield from (("wrong-axis", each) for each in (X.mean(axis=1), mean.mean(keepdims=True)))
    yield from (("pixel-order", mean[order]) for order in pixel_orders(lab))
    yield from (("rounded", each) for each in (np.floor(mean), np.rint(mean), np.floor(mean + 0.5)))
    yield "overflow", X.sum(axis=0, dtype=np.uint8) / len(X)
    if len(T):
        yield "fitted-on-test-too", (len(X) * mean + T.sum(axis=0)) / (len(X) + len(T))
        yield "fitted-on-test", T.mean(axis=0)
