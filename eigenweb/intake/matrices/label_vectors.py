"""The vectors beside a stack of faces that say who is in each photo, and in which gallery."""

import itertools
import re
import unicodedata
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenweb import settings
from eigenweb.intake.labels import words
from eigenweb.intake.matrices.stacks import Stack
from eigenweb.intake.matrices.variables import Variable, whole_numbers
from eigenweb.intake.photos import Choice, Gallery, UnclearError

_MOST_CHOICES = 6


def pair(stacks: list[Stack], others: list[Variable], answer: str | None) -> list[Variable | None]:
    """The vector that labels each stack. `answer` names the vectors where that is not clear."""
    candidates = [_candidates(stack, stacks, others) for stack in stacks]
    unclear = [n for n, found in enumerate(candidates) if len(found) > 1]
    chosen = [found[0] if found else None for found in candidates]
    if not unclear:
        return chosen
    # Two stacks take different vectors, if there are enough.
    every = list(itertools.islice(itertools.product(*(candidates[n] for n in unclear)), 1000))
    ways = [way for way in every if len({each.title for each in way}) == len(way)] or every
    named = {",".join(each.title for each in way): way for way in ways}
    if answer not in named:
        first = stacks[unclear[0]]
        choices = []
        for text, way in list(named.items())[:_MOST_CHOICES]:
            people = people_of(first, way[0], others)
            choices.append(
                Choice(text, first.previews([n for n, p in enumerate(people) if p == people[0]]))
            )
        raise UnclearError(first.variable.file, "labels", choices)
    for n, vector in zip(unclear, named[answer], strict=True):
        chosen[n] = vector
    return chosen


def people_of(stack: Stack, vector: Variable, others: list[Variable]) -> list[str]:
    labels = _labels(vector, stack.photos)
    beside = [each for each in others if each.file == vector.file]
    return [] if labels is None else [_text(each) for each in _with_names(labels, beside).tolist()]


def person_of_cell(stack: Stack, cells: int, others: list[Variable]) -> str | None:
    """For facedat{3} of several such cells: the third of a list of names, or else 3."""
    number = re.search(r"\{(\d+)\}", stack.variable.key)
    if not number:
        return None
    lists = [
        each
        for each in others
        if each.array.shape == (cells,) and words.rank_as_label(each.title) is not None
    ]
    best = min(lists, key=lambda each: words.rank_as_label(each.title) or 0, default=None)
    if (
        best
        and (best.array.dtype.kind == "U" or words.rank_as_label(best.title) != words.UNNAMED)
        and int(number[1]) <= cells
    ):
        return _text(best.array[int(number[1]) - 1].item())
    return number[1] if stack.photos > 1 else None


def galleries_of(stack: Stack, others: list[Variable]) -> list[Gallery | None]:
    """From the stack's own name, a flag such as isTest, a column of words, or trainIdx."""
    count, galleries = stack.photos, [words.gallery_hint(stack.variable.key)[0]] * stack.photos
    for other in others if galleries[0] is None else []:
        if stated := _as_galleries(other, count):
            return stated
        gallery, rows = words.gallery_hint(other.title)[0], other.array.ravel()
        is_index = re.search(r"(?i)idx|ind(ex|ices|s)?\b", other.title) and whole_numbers(rows)
        rows = rows - float(other.from_matlab) if is_index else rows  # MATLAB counts from 1.
        if gallery and is_index and np.isin(rows, range(count)).all():
            galleries = [each or _other(gallery) for each in galleries]
            for row in rows:
                galleries[int(row)] = gallery
    return galleries


def _as_galleries(variable: Variable, count: int) -> list[Gallery | None] | None:
    values, gallery = variable.array.ravel(), words.gallery_hint(variable.title)[0]
    if values.shape != (count,):
        return None
    if values.dtype.kind == "U":
        known = {text: words.gallery_hint(text)[0] for text in set(values.tolist())}
        return [known[text] for text in values.tolist()] if all(known.values()) else None
    is_label = words.rank_as_label(variable.title) not in (None, words.UNNAMED)
    if gallery and not is_label and values.dtype.kind in "biuf" and np.isin(values, (0, 1)).all():
        return [gallery if flag else _other(gallery) for flag in values]
    return None


def _other(gallery: Gallery) -> Gallery:
    return "test" if gallery == "training" else "training"


def _candidates(stack: Stack, stacks: list[Stack], others: list[Variable]) -> list[Variable]:
    """The vectors that fit best, of which no two group the photos alike."""
    faces, files = stack.variable, {each.variable.file for each in stacks}
    gallery, ranked = (
        words.gallery_hint(faces.title)[0],
        defaultdict[tuple[int, ...], dict[bytes, Variable]](dict),
    )
    is_cell = "{" in faces.key.removesuffix("{}")
    for other in (*stack.columns, *others):
        rank, its_gallery = words.rank_as_label(other.title), words.gallery_hint(other.title)[0]
        if (
            rank is None
            or (other.file != faces.file and other.file in files)
            or (gallery and its_gallery not in (gallery, None))
        ):
            continue
        if is_cell and re.findall(r"\{\d+", other.key) != re.findall(r"\{\d+", faces.key):
            continue
        if (labels := _labels(other, stack.photos)) is not None and not _as_galleries(
            other, stack.photos
        ):
            # X1 goes with y1. Where the names say less than that, the user is asked.
            is_its_own = re.findall(r"\d+", faces.title) == re.findall(r"\d+", other.title)
            is_beside, is_named = other.file == faces.file, rank != words.UNNAMED
            fit = not is_beside, its_gallery != gallery, not is_named, not is_its_own, rank
            ranked[fit].setdefault(labels.tobytes(), other)
    return list(ranked[min(ranked)].values()) if ranked else []


def _labels(variable: Variable, count: int) -> NDArray[Any] | None:
    """One label a photo, from a vector of them, a one-hot matrix or each person's count."""
    array = np.atleast_1d(variable.array.squeeze())
    array = array.ravel() if variable.key.endswith("{}") and array.size == count else array
    if array.ndim > 2 or not (array.dtype.kind in "US" or count in array.shape or array.ndim == 1):
        return None
    if array.dtype.kind not in "US" and not whole_numbers(array):
        return None
    if array.ndim == 2:
        rows = array if len(array) == count else array.T
        hot = array.dtype.kind not in "US" and (np.count_nonzero(rows, axis=1) == 1).all()
        return np.asarray(rows.argmax(axis=1) + variable.from_matlab) if hot else None
    if len(array) == count:
        named = words.rank_as_label(variable.title) != words.UNNAMED
        return array if named or 1 < len(np.unique(array)) < count else None
    if array.dtype.kind in "iuf" and len(array) > 1 and array.min() > 0 and array.sum() == count:
        return np.repeat(np.arange(1, len(array) + 1), array.astype(int))
    return None


def _with_names(labels: NDArray[Any], beside: list[Variable]) -> NDArray[Any]:
    """Numbers replaced by names, where a table such as scikit-learn's target_names lists them."""
    if labels.dtype.kind in "US":
        return labels
    for table in beside:
        if table.array.dtype.kind in "US" and "names" in words.words_of(table.title):
            rows = labels.astype(float) - table.from_matlab
            if rows.min() >= 0 and rows.max() < table.array.size < len(labels):
                return np.asarray(table.array.ravel()[rows.astype(int)])
    return labels


def _text(label: str | bytes | float) -> str:
    if isinstance(label, bytes):
        label = label.decode(errors="replace")
    if not isinstance(label, str):
        return str(int(label))
    name = unicodedata.normalize("NFC", label.encode(errors="replace").decode())
    return name.strip()[: settings.NAME_LENGTH]
