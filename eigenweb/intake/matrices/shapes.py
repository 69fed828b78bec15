"""Which axes of a matrix are pixels, how they fold into a picture, and which way is up."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenweb import settings
from eigenweb.errors import BadInputError

_SHAPE = re.compile(r"(\d{1,5}) ?[x×] ?(\d{1,5})(?::(rows|columns))?")
_SMALLEST_SIDE = 8
_MOST_ELONGATED = 2.3
_SAMPLES = 48
# Neighbouring pixels differ by this share, at most, of what any two pixels differ by.
_SMOOTH = 0.62


class Layout(NamedTuple):
    """One reading of a matrix. `pictures` is a view of it, (..., height, width, channels)."""

    pictures: NDArray[Any]
    order: str  # Whether the pixels are stored by "rows" or by "columns".
    roughness: float
    symmetry: float

    @property
    def shape(self) -> str:
        return f"{self.pictures.shape[-2]}x{self.pictures.shape[-3]}:{self.order}"


def layouts(array: NDArray[Any], shape: str | None) -> tuple[list[Layout], bool]:
    """The ways to read an array as pictures, likeliest first, and whether the first is certain."""
    if array.dtype.kind not in "biuf" or not array.size:
        return [], False
    array = array.squeeze()
    if not 2 <= array.ndim <= 4:
        return [], False
    wanted = _parse(shape) if shape else None
    folds = [(_roughness(_samples(p)), p, flat) for p, flat in _folds(array, wanted)]
    folds.sort(key=lambda fold: fold[0])
    found = [
        layout
        for roughness, pictures, flat in folds[:3]
        for layout in _orientations(pictures, roughness, flat)
    ]
    if wanted:
        text = "{}x{}:{}".format(*wanted)
        chosen = [layout for layout in found if layout.shape.startswith(text)]
        if chosen or not folds or folds[0][2]:
            return chosen, bool(chosen)
    if not found or found[0].roughness > _SMOOTH:
        return found, False
    _, pictures, flat = folds[0]
    upright = found[0].symmetry - found[1].symmetry > 0.15
    return found, not flat or (upright and _lines_up(_samples(pictures)))


def single_picture(array: NDArray[Any]) -> NDArray[Any] | None:
    """An array that is itself one picture, as (1, height, width, channels)."""
    if array.dtype.kind not in "biuf" or not (array.ndim == 2 or array.shape[2:] == (3,)):
        return None
    pictures = np.atleast_3d(array)[None]
    if not _plausible(*array.shape[:2]) or (array.ndim == 3 and not _is_colour(pictures)):
        return None
    return pictures if _roughness(_samples(pictures)) < _SMOOTH * 0.8 else None


def are_eigenvectors(pictures: NDArray[Any]) -> bool:
    """Photos resemble one another. Eigenvectors are at right angles, and have negative values."""
    rows = _pick(pictures).reshape(-1, math.prod(pictures.shape[-3:]))
    rows = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-30)
    return len(rows) > 2 and rows.min() < 0 and np.abs(np.triu(rows @ rows.T, 1)).max() < 0.02


def _parse(shape: str) -> tuple[int, int, str]:
    parts = _SHAPE.fullmatch(shape.strip().lower())
    if not parts or min(int(parts[1]), int(parts[2])) < settings.SMALLEST_FACE_SIDE:
        raise BadInputError(
            f"The shape {shape!r} is not a width and a height; write it as 46x56, 46x56:rows or "
            "46x56:columns."
        )
    return int(parts[1]), int(parts[2]), parts[3] or ""


def _plausible(height: int, width: int) -> bool:
    short, long = sorted((height, width))
    return short >= _SMALLEST_SIDE and long <= _MOST_ELONGATED * short


def _folds(
    array: NDArray[Any], wanted: tuple[int, int, str] | None
) -> Iterator[tuple[NDArray[Any], bool]]:
    """Views (..., lines, line, channels), and whether a flat axis was folded to make each."""
    triples = [
        np.moveaxis(array, axis, -1) for axis in range(1, 4) if array.shape[axis:][:1] == (3,)
    ]
    coloured = [p for view in triples if view.ndim == 4 for p in _planes(view) if _is_colour(p)]
    if array.ndim >= 3:
        yield from ((p, False) for p in coloured or _planes(array[..., None]))
    if array.ndim == 4:
        return
    for axis in (0, -1):
        flat = np.moveaxis(array, axis, -1)
        *counts, length = flat.shape
        for channels in (1, 3) if length % 3 == 0 else (1,):
            for lines, line in _sides(length // channels, wanted):
                if channels == 1:
                    yield flat.reshape(*counts, lines, line, 1), True
                    continue
                woven = flat.reshape(*counts, lines, line, 3)
                stacked = np.moveaxis(flat.reshape(*counts, 3, lines, line), -3, -1)
                yield from ((p, True) for p in (woven, stacked) if _is_colour(p))


def _planes(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """The picture's two axes lie together, before or after those that count the photos."""
    for pair in ((-3, -2), (0, 1)):
        pictures = np.moveaxis(array, pair, (-3, -2))
        if _plausible(*pictures.shape[-3:-1]):
            yield pictures


def _sides(length: int, wanted: tuple[int, int, str] | None) -> list[tuple[int, int]]:
    if wanted:
        return list({wanted[:2], wanted[1::-1]}) if wanted[0] * wanted[1] == length else []
    short = (side for side in range(1, math.isqrt(length) + 1) if length % side == 0)
    pairs = {pair for s in short for pair in ((s, length // s), (length // s, s))}
    return sorted(pair for pair in pairs if _plausible(*pair))


@np.errstate(all="ignore")  # A damaged file may hold any number.
def _pick(pictures: NDArray[Any]) -> NDArray[np.float32]:
    """A spread of the pictures, small enough to measure many times over."""
    counts = pictures.shape[:-3]
    total = math.prod(counts)
    number = max(1, min(total, _SAMPLES, 2_000_000 // math.prod(pictures.shape[-3:])))
    picked = pictures[np.unravel_index(np.arange(number) * total // number, counts)]
    picked = np.nan_to_num(picked.astype(np.float64), posinf=0, neginf=0)
    return np.asarray(picked / (np.abs(picked).max() or 1), np.float32)


def _samples(pictures: NDArray[Any]) -> NDArray[np.float32]:
    return np.asarray(_pick(pictures).mean(axis=-1))


def _gap(a: NDArray[Any], b: NDArray[Any]) -> float:
    return float(np.abs(a - b).mean())


def _is_colour(pictures: NDArray[Any]) -> bool:
    """Whether the three channels show the same edges, as three photos or a wrong fold do not."""
    picked = _pick(pictures)
    first, last = (np.diff(picked[..., channel], axis=2).ravel() for channel in (0, 2))
    return float(first @ last) > 0.8 * float(np.linalg.norm(first) * np.linalg.norm(last))


def _roughness(samples: NDArray[np.float32]) -> float:
    """Near 0 for photos, and near 1 for noise or for a fold at the wrong length."""
    spread = _gap(samples, np.roll(samples, (samples.shape[1] // 3, samples.shape[2] // 3), (1, 2)))
    down, across = _gap(samples[:, 1:], samples[:, :-1]), _gap(samples[..., 1:], samples[..., :-1])
    return max(down, across) / spread if spread else 1.0


def _lines_up(samples: NDArray[np.float32]) -> bool:
    """Whether each line fits the next better as it lies than shifted by a pixel either way."""
    upper, lower = samples[:, :-1], samples[:, 1:]
    shifted = _gap(upper[..., 1:], lower[..., :-1]), _gap(upper[..., :-1], lower[..., 1:])
    return _gap(upper, lower) < min(shifted)


def _orientations(pictures: NDArray[Any], roughness: float, flat: bool) -> list[Layout]:
    """As stored and transposed, the one that stands upright first."""
    stored, turned = (
        Layout(view, order, roughness, _symmetry(_samples(view)))
        for view, order in ((pictures, "rows"), (pictures.swapaxes(-3, -2), "columns"))
    )
    # An array that has the picture's axes already is upright unless it clearly is not.
    doubt = 0 if flat else 0.22
    return [turned, stored] if turned.symmetry > stored.symmetry + doubt else [stored, turned]


def _symmetry(samples: NDArray[np.float32]) -> float:
    """How well the mean face's eyes, nostrils and mouth mirror from left to right."""
    mean = samples.mean(axis=0)
    # Slopes, since brightness itself follows the light more than the face.
    step = max(1, min(mean.shape) // 16)
    down, across = mean[step:] - mean[:-step], mean[:, step:] - mean[:, :-step]
    down, across = down - down.mean(), across - across.mean()
    agreement = (down * down[:, ::-1]).sum() - (across * across[:, ::-1]).sum()
    return float(agreement / ((down**2).sum() + (across**2).sum() + 1e-12))
