"""Ways to even out the light. Each turns faces uint8 (n, h, w) into faces of the same kind."""

from collections.abc import Callable

import numpy as np

from eigenweb.core.arrays import Bytes, Floats
from eigenweb.core.filters import blur

TAN_TRIGGS_LIMIT = 10


def standardise(faces: Bytes) -> Bytes:
    """Give every face a mean of 128 and a standard deviation of 32 grey levels."""
    centred = faces - faces.mean(axis=(1, 2), keepdims=True)
    deviations = np.sqrt(_mean(centred**2))
    return to_bytes(128 + 32 * centred / np.maximum(deviations, 1e-9))


def equalise(faces: Bytes) -> Bytes:
    """Replace each grey level by the share of the face that is darker, counting ties as half."""
    result = np.empty_like(faces)
    for face, equalised in zip(faces, result, strict=True):
        counts = np.bincount(face.ravel(), minlength=256)
        equalised[:] = to_bytes(255 * (np.cumsum(counts) - counts / 2) / face.size)[face]
    return result


def tan_triggs(faces: Bytes) -> Bytes:
    """Tan and Triggs (2010), with the paper's settings."""
    detail = local_contrast(faces.astype(np.float32), inner=1, outer=2)
    return to_bytes(128 + 127 / TAN_TRIGGS_LIMIT * detail)


def local_contrast(images: Floats, inner: float, outer: float) -> Floats:
    """The Tan-Triggs chain on grey levels (n, h, w), giving values within ±TAN_TRIGGS_LIMIT."""
    # A low power lifts the shadows; the difference of two blurs then removes slow shading.
    lifted = (images + 1) ** 0.2
    detail = blur(lifted, inner) - blur(lifted, outer)
    # Scale by a mean that highlights cannot dominate. The floor keeps a flat picture flat.
    detail /= np.maximum(_mean(np.abs(detail) ** 0.1) ** 10, 1e-4)
    detail /= np.maximum(_mean(np.minimum(np.abs(detail), TAN_TRIGGS_LIMIT) ** 0.1) ** 10, 0.5)
    return TAN_TRIGGS_LIMIT * np.tanh(detail / TAN_TRIGGS_LIMIT)


def to_bytes(values: Floats) -> Bytes:
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def _mean(images: Floats) -> Floats:
    means: Floats = images.reshape(len(images), -1).mean(axis=1)
    return means[:, None, None]


PREPARATIONS: dict[str, Callable[[Bytes], Bytes]] = {
    "standardise": standardise,
    "equalise": equalise,
    "tan-triggs": tan_triggs,
}
