"""Which arrays of a file hold photos, and why the others that look like pictures do not."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenweb.intake.labels import words
from eigenweb.intake.levels import to_levels
from eigenweb.intake.matrices import shapes
from eigenweb.intake.matrices.variables import Variable, whole_numbers
from eigenweb.intake.photos import Choice, Skipped, UnclearError

_PREVIEWS = _CHOICES = 4
# What a saved workspace holds beside the photos.
_DERIVED = re.compile(r"eig.*|mean.*|av(era)?g.*|components?|basis|recon.*|cov|covariance|[uvw]")


class Stack(NamedTuple):
    """A variable that holds photos, as (..., height, width, channels)."""

    variable: Variable
    pictures: NDArray[Any]
    columns: tuple[Variable, ...] = ()  # that stood beside its pixels

    @property
    def photos(self) -> int:
        return math.prod(self.pictures.shape[:-3])

    def previews(self, among: Sequence[int] = ()) -> list[NDArray[np.uint8]]:
        rows = among or range(self.photos)
        places = (
            np.unravel_index(row, self.pictures.shape[:-3])
            for row in rows[:: max(1, len(rows) // _PREVIEWS)][:_PREVIEWS]
        )
        return [to_levels(self.pictures[place][..., 0], brighten=True) for place in places]


class _Folded(NamedTuple):
    layouts: list[shapes.Layout]
    certain: bool
    columns: tuple[Variable, ...] = ()


def find(
    variables: list[Variable], shape: str | None
) -> tuple[list[Stack], list[Skipped], UnclearError | None]:
    """The stacks among one folder's variables, those left out, and any question about a shape."""
    stacks, singles, left_out, question = list[Stack](), list[Stack](), [], None
    for variable in variables:
        own = _fold(variable, shape)
        single = shapes.single_picture(variable.array)
        if single is not None and not (own.certain and variable.array.ndim == 2):
            singles.append(Stack(variable, single))
        elif own.certain or (own.layouts and _is_derived(variable)):
            stack = Stack(variable, own.layouts[0].pictures, own.columns)
            if reason := _why_not(stack, stacks):
                left_out.append(_left_out(variable, reason))
            else:
                stacks.append(stack)
        elif own.layouts and not _is_one_hot(variable.array):
            choices = {
                each.shape: Stack(variable, each.pictures).previews()
                for each in own.layouts[:_CHOICES]
            }
            question = question or UnclearError(
                variable.file, "shape", [Choice(*each) for each in choices.items()]
            )
            left_out.append(
                _left_out(
                    variable, "does not fold clearly into faces; if it holds some, add it alone"
                )
            )
    sizes = {stack.pictures.shape[-3:-1] for stack in stacks}
    for lone in singles:
        fits = not sizes or lone.pictures.shape[1:3] in sizes or "{" in lone.variable.key
        if fits and not _is_derived(lone.variable):
            stacks.append(lone)
        else:
            why = "is one picture, computed or of another size; add a photo as an image"
            left_out.append(_left_out(lone.variable, why))
    return stacks, left_out, question


def _fold(variable: Variable, shape: str | None) -> _Folded:
    """As it is, or else less a label in its first or last column or row."""
    array = variable.array
    whole = _Folded(*shapes.layouts(array, shape))
    if whole.certain or array.ndim != 2 or array.dtype.kind not in "iuf" or min(array.shape) < 3:
        return whole
    for rows in sorted((array, array.T), key=len):
        with np.errstate(all="ignore"):  # A damaged file may hold any number.
            steps = [
                np.abs(rows[:, a].astype(float) - rows[:, b]).mean() for a, b in ((0, 1), (-1, -2))
            ]
        first, last = (0, slice(1, None)), (-1, slice(-1))
        for end, rest in [first, last] if steps[0] > steps[1] else [last, first]:
            if (
                whole_numbers(rows[:, end])
                and (part := _Folded(*shapes.layouts(rows[:, rest], shape))).certain
            ):
                return part._replace(
                    columns=(variable._replace(key="label column", array=rows[:, end]),)
                )
    return whole


def _why_not(stack: Stack, before: list[Stack]) -> str | None:
    if _is_derived(stack.variable) or shapes.are_eigenvectors(stack.pictures):
        return "holds eigenvectors or other results, and not photos"
    # scikit-learn's data sets hold the same faces twice, flat and folded.
    same = (
        each
        for each in before[-3:]
        if each.variable.file == stack.variable.file
        and np.array_equal(each.pictures, stack.pictures)
    )
    return next((f"holds the same faces as {each.variable.key}" for each in same), None)


def _left_out(variable: Variable, reason: str) -> Skipped:
    name = f"{variable.file}/{variable.key}".rstrip("/")
    return Skipped(name, f"{name} {reason}.")


def _is_derived(variable: Variable) -> bool:
    return any(map(_DERIVED.fullmatch, words.words_of(variable.title)))


def _is_one_hot(array: NDArray[Any]) -> bool:
    return array.ndim == 2 and np.count_nonzero(array) in array.shape
