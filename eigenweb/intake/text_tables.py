"""Rows of cells from a text file, as programs and spreadsheets save them in any country."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator

from eigenweb.errors import BadInputError
from eigenweb.intake.members import IMAGE_SUFFIX

_SAMPLED = 40
# A comma may be a decimal point, so it is tried after the others.
_DELIMITERS = "\t;|,"
csv.field_size_limit(2**24)  # One cell may hold all the pixels of a face.


class Rows:
    """Iterating gives each line's number and cells, less the empty lines."""

    def __init__(self, data: bytes, name: str, *, at_spaces: bool = True) -> None:
        """`at_spaces` splits there the lines of a file that has no other delimiter."""
        from charset_normalizer import from_bytes

        best = from_bytes(data).best()
        if best is None:
            raise BadInputError(f"{name} is not text that can be read; save it as UTF-8.")
        self._text, self._at_spaces = str(best), at_spaces
        sample = list(itertools.islice((line for line in self._lines() if line.strip()), _SAMPLED))
        shares = {
            each: sum(each in line for line in sample) / max(len(sample), 1) for each in _DELIMITERS
        }
        self._delimiter = next((each for each in _DELIMITERS if shares[each] >= 0.6), None)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        rows: Iterable[list[str]] = map(_split_at_spaces, self._lines())
        if self._delimiter or not self._at_spaces:
            delimiter = self._delimiter or "\t"
            rows = csv.reader(self._lines(), delimiter=delimiter, skipinitialspace=True)
        for number, cells in enumerate(rows, start=1):
            if any(cells) and not cells[0].startswith(("sep=", "# ")):
                yield number, cells

    def _lines(self) -> Iterator[str]:
        return (line[1] for line in re.finditer(r"([^\r\n]*)(\r\n?|\n|$)", self._text))


def _split_at_spaces(line: str) -> list[str]:
    """A photo's path may hold spaces, and so may the name after it."""
    found = len(line) < 1000 and re.match(
        r"(.*?\.(?:jpe?g|png|p[gp]m|bmp|gif|tiff?))\s+(.*)", line, re.IGNORECASE
    )
    if not found:
        return (
            [line.strip()]
            if IMAGE_SUFFIX.search(line.strip()) and not re.match(r"\d+\s", line)
            else line.split()
        )
    return [
        found[1].strip(),
        *(found[2].split() if re.search(r"\d\s", found[2]) else [found[2].strip()]),
    ]


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*", cell))
