"""Lists that come with the photos: lines of path and label, or a table with a label column."""

import posixpath
import re
import unicodedata
from collections import Counter
from functools import partial

from eigenweb import settings
from eigenweb.intake.labels import words
from eigenweb.intake.members import IMAGE_SUFFIX, tidy_name
from eigenweb.intake.photos import Clue, Gallery, Listing, Skipped

_PARTITIONS: dict[str, Gallery] = {"0": "training", "1": "test", "2": "test"}


def apply(listings: list[Listing], clues: list[Clue]) -> tuple[list[Clue], list[Skipped]]:
    """The clues with what the lists state, and a note on each list or line that was not used."""
    clues, notes, index = list(clues), [], _index(clues) if listings else {}
    for name, rows in listings:
        find = partial(_find, index, posixpath.dirname(name))
        width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        rows = [[cell.strip() for cell in row] for row in rows if len(row) == width]
        columns = [list(column) for column in zip(*rows, strict=True)]
        at = max(
            range(width),
            key=lambda n: len({find(cell) for cell in columns[n][:200]} - {None}),
            default=0,
        )
        photos = [find(cell) for cell in columns[at]] if columns else []
        first = next((n for n, photo in enumerate(photos) if photo is not None), None)
        if first is None:
            notes.append(Skipped(name, f"{name} is not an image, nor a list of these photos."))
            continue
        has_header = first > 0 and not IMAGE_SUFFIX.search(rows[first - 1][at])
        others = {
            (rows[first - 1][n] if has_header else "", n): column[first:]
            for n, column in enumerate(columns)
            if n != at
        }
        people, galleries = _people(name, others), _galleries(name, others, len(rows) - first)
        if not people and not any(galleries):
            notes.append(
                Skipped(
                    name,
                    f"{name} lists photos, but no people or galleries; head its column “person”.",
                )
            )
            continue
        for row, photo in enumerate(photos[first:]):
            if photo is not None and not (clue := clues[photo]).settled:
                person = people[row][: settings.NAME_LENGTH] if people else None
                clues[photo] = clue._replace(
                    person=person or clue.person, gallery=galleries[row] or clue.gallery
                )
        if lost := [
            row[at]
            for row, photo in zip(rows, photos, strict=True)
            if photo is None and IMAGE_SUFFIX.search(row[at])
        ]:
            notes.append(
                Skipped(
                    name,
                    f"{name} lists {len(lost):,} photos that are missing or unclear, "
                    f"such as {lost[0][:80]}.",
                )
            )
    return clues, notes


def _index(clues: list[Clue]) -> dict[str, int | None]:
    """Each ending of each path, with and without its suffix. None where several photos share it."""
    index: dict[str, int | None] = {}
    for number, clue in enumerate(clues):
        for spelling in {clue.name, IMAGE_SUFFIX.sub("", clue.name)}:
            for ending in _endings(spelling):
                index[ending] = None if ending in index else number
    return index


def _find(index: dict[str, int | None], folder: str, listed: str) -> int | None:
    """A path is taken from the list's folder, or else by its longest ending that some photo has."""
    endings = [tidy_name(f"{folder}/{listed}").casefold(), *_endings(tidy_name(listed))]
    endings += [IMAGE_SUFFIX.sub("", each) for each in endings]  # converted to another format since
    return next((index[each] for each in endings if each in index), None)


def _endings(path: str) -> list[str]:
    parts = path.casefold().split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _people(name: str, columns: dict[tuple[str, int], list[str]]) -> list[str] | None:
    columns = {key: cells for key, cells in columns.items() if not _as_galleries(name, cells)}
    ranks = {key: rank for key in columns if (rank := words.rank_as_label(key[0])) is not None}
    flags = [key for key in columns if set(columns[key]) <= {"0", "1"}]
    hot = [
        [key for key, cell in zip(flags, row, strict=True) if cell == "1"]
        for row in zip(*(columns[key] for key in flags), strict=True)
    ]
    if len(flags) > 1 and all(len(keys) <= 1 for keys in hot):
        return [(keys[0][0] or str(keys[0][1])) if keys else "" for keys in hot]
    # A column of row numbers is no label, whatever it is called.
    best = sorted(ranks, key=lambda key: (len(set(columns[key])) == len(columns[key]), ranks[key]))
    if best and (ranks[best[0]] < words.UNNAMED or len(columns) == 1):
        return [
            unicodedata.normalize("NFC", re.sub(r"^(\d+)[.,]0+$", r"\1", cell))
            for cell in columns[best[0]]
        ]
    return None


def _galleries(
    name: str, columns: dict[tuple[str, int], list[str]], rows: int
) -> list[Gallery | None]:
    stated = (galleries for cells in columns.values() if (galleries := _as_galleries(name, cells)))
    return next(stated, [words.gallery_hint(posixpath.basename(name).rpartition(".")[0])[0]] * rows)


def _as_galleries(name: str, cells: list[str]) -> list[Gallery | None] | None:
    is_partition = re.search(r"(?i)partition[^/]*$", name)
    known = (
        _PARTITIONS if is_partition else {cell: words.gallery_hint(cell)[0] for cell in set(cells)}
    )
    galleries: list[Gallery | None] = [known.get(cell) for cell in cells]
    return galleries if all(galleries) else None
