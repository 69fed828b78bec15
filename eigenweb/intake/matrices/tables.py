"""Faces in a text table -> arrays: the pixels, and each column or row that may label them."""

import itertools
import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenweb.errors import BadInputError
from eigenweb.intake.labels import words
from eigenweb.intake.matrices.variables import Variable
from eigenweb.intake.members import IMAGE_SUFFIX
from eigenweb.intake.text_tables import Rows, is_number

_FEWEST_PIXELS = 64
_SAMPLED = 30


def holds_pixels(rows: list[list[str]]) -> bool:
    """From a file's first rows: whether it is a block of numbers, and not a list of photos."""
    row = rows[len(rows) // 2] if rows else []
    if any(map(_is_pixels, row[:40])):
        return True
    is_numbers = 2 * sum(map(is_number, row)) > len(row)
    # A list may have a column of noughts and ones for each person.
    return (
        is_numbers
        and not (any(map(IMAGE_SUFFIX.search, row)) and len(set(row)) < 12)
        and len(row) > 2
    )


def _is_pixels(cell: str) -> bool:
    numbers = cell.strip("[] ").split(maxsplit=_FEWEST_PIXELS)
    return len(numbers) > _FEWEST_PIXELS and all(
        is_number(each.rstrip(",")) for each in numbers[:-1]
    )


def variables(data: bytes, name: str) -> list[Variable]:
    rows = Rows(data, name)
    sample = [cells for _, cells in itertools.islice(rows, _SAMPLED)]
    width = Counter(map(len, sample)).most_common(1)[0][0]
    # Titles and notes above the table are shorter than its rows, or mostly empty.
    is_full = [len(cells) == width and 2 * sum(map(bool, cells)) > width for cells in sample]
    top = is_full.index(True) if True in is_full else 0
    body = [cells for cells in sample[top + 1 :] if len(cells) == width] or [sample[top]]
    packed = next((n for n in range(width) if _is_pixels(body[0][n])), None)
    numeric = {n for n in range(width) if 2 * sum(is_number(row[n]) for row in body) > len(body)}
    header = sample[top] if _is_header(sample[top], numeric, packed) else None
    titles = header or [""] * width
    is_wide = width > _FEWEST_PIXELS
    labelled = {
        n
        for n in {0, 1, 2, width - 3, width - 2, width - 1} & numeric
        if header and is_wide and _is_title(titles, n)
    }
    pixel_columns = [] if packed is not None else sorted(numeric - labelled)
    others: dict[int, list[str]] = {
        n: [] for n in sorted(set(range(width)).difference([packed], pixel_columns))
    }
    pixels = []
    for line, cells in itertools.islice(rows, top + bool(header), None):
        try:
            text = (
                cells[packed].strip("[] ").replace(", ", " ").split()
                if packed is not None
                else [cells[n] for n in pixel_columns]
            )
            pixels.append(_numbers(text))
            if len(pixels[-1]) != len(pixels[0]) or any(cells[width:]):
                raise ValueError("another length")
            for n, column in others.items():
                column.append(cells[n].strip())
        except (ValueError, IndexError):
            raise BadInputError(
                f"{name} has a cell that is no number, or a row of another length, "
                f"in line {line:,}; mend or delete that line."
            ) from None
    found = [Variable(name, "", np.array(pixels), False)]
    found += [
        Variable(name, titles[n].strip() or f"column {n + 1}", _vector(cells), False)
        for n, cells in others.items()
    ]
    if header and packed is None:  # pandas writes Ada, Ada.1, Ada.2
        names = [re.sub(r"[._ -]\d+$", "", header[n].strip()) for n in pixel_columns]
        found += [Variable(name, "header", np.array(names), False)]
    return found


def _is_header(cells: list[str], numeric: set[int], packed: int | None) -> bool:
    if packed is not None:
        return not _is_pixels(cells[packed])
    values = [cells[n].strip() for n in sorted(numeric)]
    counts = any(values == [str(n + start) for n in range(len(values))] for start in (0, 1))
    return counts or not all(map(is_number, values))


def _is_title(titles: list[str], n: int) -> bool:
    """Whether a column is headed unlike the pixels in the middle: “label” beside “pixel99”."""
    own, usual = words.words_of(titles[n]), words.words_of(titles[len(titles) // 2])
    repeats = sum(words.words_of(title) == own for title in titles[max(n - 1, 0) : n + 2]) > 1
    return not titles[n].strip() or (own != usual and not repeats)


def _numbers(cells: list[str]) -> NDArray[np.float32]:
    try:
        return np.array(cells, np.float32)
    except ValueError:
        return np.array([cell.replace(",", ".") for cell in cells], np.float32)


def _vector(cells: list[str]) -> NDArray[Any]:
    return np.array(
        [float(c.replace(",", ".")) for c in cells] if all(map(is_number, cells)) else cells
    )
