"""Checks on what callers hand to the mathematics, each failing with one plain sentence."""

import numpy as np
from numpy.typing import ArrayLike

from eigenweb.core.arrays import UNLABELLED, Array, Floats, Ints
from eigenweb.core.recipe import Share
from eigenweb.errors import BadInputError


def image_stack(images: ArrayLike) -> Array:
    """`images` as an array (n, h, w) with no empty side."""
    pixels = _real_numbers(images, "images")
    if pixels.ndim != 3 or pixels.size == 0:
        raise BadInputError(
            f"The images have shape {pixels.shape}, but must be (count, height, width), "
            "each at least 1."
        )
    return pixels


def images_like(images: ArrayLike, example: Array) -> Array:
    """`images` as one image or a stack of them, of the size of `example` (h, w)."""
    pixels = _real_numbers(images, "images")
    if pixels.ndim not in (2, 3) or pixels.shape[-2:] != example.shape:
        raise BadInputError(
            f"The images have shape {pixels.shape}, but each must be {example.shape} "
            "like the training images."
        )
    return pixels


def weights_up_to(weights: ArrayLike, most: int) -> Floats:
    values = _real_numbers(weights, "weights")
    if values.ndim not in (1, 2) or values.shape[-1] > most:
        raise BadInputError(
            f"The weights have shape {values.shape}, but must be one or more rows "
            f"of at most {most}, one for each eigenface."
        )
    return values.astype(np.float64)


def component_choice(components: int | Share | None, skip: int) -> None:
    is_share = isinstance(components, Share) and 0 < components.fraction <= 1
    if not (components is None or is_share or _is_count(components, least=1)):
        raise BadInputError(
            f"components is {components}, but must be a whole number from 1, "
            "a Share above 0 and at most 1, or None for all."
        )
    if not _is_count(skip, least=0):
        raise BadInputError(f"skip is {skip}, but must be a whole number from 0.")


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


def _is_count(value: object, least: int) -> bool:
    return isinstance(value, int | np.integer) and int(value) >= least


def _real_numbers(values: ArrayLike, name: str) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise BadInputError(f"The {name} differ in size, but must all have one shape.") from None
    if array.dtype.kind not in "buif":
        raise BadInputError(f"The {name} are of type {array.dtype}, but must be real numbers.")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise BadInputError(f"The {name} hold NaN or infinity, but must be finite numbers.")
    return array
