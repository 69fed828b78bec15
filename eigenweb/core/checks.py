"""Checks on what callers hand to the mathematics, each failing with one plain sentence."""

import numpy as np
from numpy.typing import ArrayLike

from eigenweb.core.arrays import UNLABELLED, Array, Ints
from eigenweb.errors import BadInputError


def image_stack(images: ArrayLike) -> Array:
    """`images` as an array (n, h, w) of finite numbers, with no empty side."""
    try:
        pixels = np.asarray(images)
    except ValueError:
        raise BadInputError("The images differ in size, but must all have one shape.") from None
    if pixels.ndim != 3 or pixels.size == 0:
        raise BadInputError(f"The images have shape {pixels.shape}, not (count, height, width).")
    if pixels.dtype.kind not in "bui" and not (
        pixels.dtype.kind == "f" and np.isfinite(pixels).all()
    ):
        raise BadInputError("The images must hold real numbers, with no NaN or infinity.")
    return pixels


def grey_faces(faces: Array, shape: tuple[int, ...] | None = None) -> None:
    """Faces are uint8 (n, h, w), and of the given (h, w) if there is one."""
    if faces.dtype != np.uint8 or faces.ndim != 3 or shape not in (None, faces.shape[1:]):
        sides = f"{shape[0]}, {shape[1]}" if shape else "height, width"
        raise BadInputError(
            f"The faces are {faces.dtype} {faces.shape}, but must be uint8 (count, {sides})."
        )


def labels_for(labels: ArrayLike, count: int) -> Ints:
    values = np.asarray(labels)
    whole = values.size == 0 or (values.dtype.kind in "iu" and values.min() >= UNLABELLED)
    if values.shape != (count,) or not whole:
        raise BadInputError(
            f"The labels must be {count} whole numbers, one for each face, "
            f"with {UNLABELLED} where the person is not known."
        )
    return values.astype(np.intp)
