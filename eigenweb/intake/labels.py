"""People and galleries from the layout of a whole upload."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from eigenweb import settings
from eigenweb.intake import words
from eigenweb.intake.members import tidy_name
from eigenweb.intake.photos import Clue, Gallery

_ARCHIVE_SUFFIX = re.compile(r"( \(\d+\))?\.(zip|tgz|tar|tar\.gz)$", re.IGNORECASE)
_IN_MATRIX = re.compile(r"\.(mat|np[yz])/([^/]+/)?\d+$", re.IGNORECASE)
_YEAR_OR_DAY = re.compile(r"(19|20)\d\d((0\d|1[0-2])([0-2]\d|3[01]))?")
# More photos than this in one uncapitalised folder are a data set sooner than a person.
_MOST_OF_ONE_PERSON = 100

Folders = tuple[str, ...]


class Placement(NamedTuple):
    """None where the layout does not say."""

    person: str | None
    gallery: Gallery | None


class _Spot(NamedTuple):
    """Where a photo lies, once the folders that name no people are taken out."""

    folders: Folders
    gallery: Gallery | None
    above_gallery: bool  # The last of `folders` holds the gallery folder, as in ada/train.


def place(photos: Sequence[Clue]) -> list[Placement]:
    """The person and gallery of each photo. What its container states has the last word."""
    names = [tidy_name(photo.name) for photo in photos]
    paths = [name.rpartition("/") for name in names]
    spots = _spots({folder for folder, _, _ in paths})
    stems = [words.stem_of(file) for _, _, file in paths]
    free = [
        index
        for index, photo in enumerate(photos)
        if not (photo.settled or photo.person or _IN_MATRIX.search(names[index]))
    ]
    found = _people([spots[paths[i][0]] for i in free], [stems[i] for i in free])
    people = dict(zip(free, _spelled_alike(found), strict=True))
    by_name = _galleries({s for s in stems if "train" in s.lower() or "test" in s.lower()}, True)
    return [
        Placement(
            photo.person or people.get(index),
            photo.gallery or spots[paths[index][0]].gallery or by_name.get(stems[index]),
        )
        for index, photo in enumerate(photos)
    ]


def _galleries(names: set[str], pairs_only: bool = False) -> dict[str, Gallery]:
    """The names that stand for a gallery. A doubtful one counts if its counterpart is there."""
    hints = {name: words.gallery_hint(name) for name in names}
    paired = {"training", "test"} <= {gallery for gallery, _ in hints.values()}
    return {
        name: gallery
        for name, (gallery, sure) in hints.items()
        if gallery and (paired or (sure and not pairs_only))
    }


def _spots(paths: set[str]) -> dict[str, _Spot]:
    split = {path: [_ARCHIVE_SUFFIX.sub("", p) for p in path.split("/")] for path in paths}
    names = {name for parts in split.values() for name in parts}
    galleries = _galleries(names)
    neutral = {name for name in names if not name.strip() or words.is_neutral(name)}
    numbers = {name for name in names if len(name) in (4, 8) and name.isdigit()}
    if all(_YEAR_OR_DAY.fullmatch(number) for number in numbers):
        neutral |= numbers
    spots = {}
    for path, parts in split.items():
        spot = _Spot((), None, False)
        for name in parts:
            # Inside a gallery, a doubtful name is a person: train/Val, or test/Test Pilot.
            if name in galleries and not (spot.gallery and _is_person_in(name, parts, split)):
                spot = _Spot(spot.folders, galleries[name], True)
            elif name not in neutral and spot.folders[-1:] != (name,):  # ada.zip/ada is one.
                spot = _Spot((*spot.folders, name), spot.gallery, False)
        spots[path] = spot
    return spots


def _is_person_in(name: str, parts: list[str], split: dict[str, list[str]]) -> bool:
    """Whether a doubtful gallery name ends its path, with no plain gallery folder beside it."""
    beside = (other[-1] for other in split.values() if other[:-1] == parts[:-1])
    return name == parts[-1] and not any(words.gallery_hint(other)[1] for other in beside)


def _people(spots: list[_Spot], stems: list[str]) -> list[str | None]:
    """Folders name people where they can, and file names elsewhere."""
    held: dict[Folders, list[str]] = defaultdict(list)
    for spot, stem in zip(spots, stems, strict=True):
        held[spot.folders].append(stem)
    owners = _owners(held)
    distinct = set(owners.values())
    if len(distinct) == 1:
        owned = [spot for spot in spots if spot.folders in owners]
        owned_stems = [stem for folders in owners for stem in held[folders]]
        if not _is_one_person(distinct.pop()[-1], owned, owned_stems):
            owners = {}
    elif _hold_many_people([held[folders] for folders in owners]):
        owners = {}
    labels = _labels({(owners[s.folders], s.gallery) for s in spots if s.folders in owners})
    loose = iter(_named([t for s, t in zip(spots, stems, strict=True) if s.folders not in owners]))
    return [labels[owners[s.folders]] if s.folders in owners else next(loose) for s in spots]


def _owners(held: dict[Folders, list[str]]) -> dict[Folders, Folders]:
    """For each folder of one person's photos, the folder that names the person."""
    candidates = {path for path in held if path and not words.is_group(path[-1])}
    below = Counter(path[:depth] for path in candidates for depth in range(1, len(path)))
    # A folder with photos of its own is a person with albums, unless it holds everybody.
    with_albums = {
        path
        for path in candidates
        if 0 < below[path] < len(candidates) - 1 and (below[path] == 1 or len(held[path]) > 1)
    }
    # The same few subfolders in each of many folders are occasions, not people.
    leaves = {path for path in candidates if not below[path]}
    parents, names = {path[:-1] for path in leaves}, {path[-1] for path in leaves}
    if len(parents) > len(names) and all(p and not words.is_group(p[-1]) for p in parents):
        with_albums |= parents
    owners = {}
    for path in candidates:
        above = (path[:depth] for depth in range(1, len(path) + 1))
        owner = next((folder for folder in above if folder in with_albums), None)
        if owner or path in leaves:
            owners[path] = owner or path
    return owners


def _is_one_person(folder: str, spots: list[_Spot], stems: list[str]) -> bool:
    """Whether an upload's only named folder is a person, or only the name of the upload."""
    if any(spot.gallery for spot in spots):
        return not any(spot.above_gallery for spot in spots)
    if words.suggests_data_set(folder):
        return False
    named = Counter(name for name in _named(stems) if name)
    if named.total() < 0.7 * len(stems):
        return folder[0].isupper() or len(stems) <= _MOST_OF_ONE_PERSON
    if all(_key(name).startswith(_key(folder)) for name in named):
        return True
    if len(named) > 1 and (_repeat(named) or any(map(words.code_in, stems))):
        return False
    # Ada/beach.jpg and ada/beach.jpg, but not choir/Ada Lovelace.jpg.
    full_names = all(len(words.words_of(name)) > 1 and name[0].isupper() for name in named)
    first_name = _key(folder).split()[:1]
    if len(named) == 1 or any(_key(name).split()[:1] == first_name for name in named):
        return folder.istitle() or not full_names
    return not full_names and not (folder.islower() and all(name.istitle() for name in named))


def _hold_many_people(folders: list[list[str]]) -> bool:
    """Whether folders only divide up files that are named for people, as disc1/m-001-01.bmp."""
    seen: Counter[str] = Counter()
    for stems in folders:
        named = Counter(name for name in _named(stems) if name)
        if len(named) < 2 or named.total() < 0.9 * len(stems) or not _repeat(named):
            return False
        seen.update(named.keys())
    # Names that recur from folder to folder, like beach_1 or cam2_1, are not people.
    return not _repeat(seen)


def _repeat(counts: Counter[str]) -> bool:
    return counts.total() >= 1.5 * len(counts)


def _labels(owners: set[tuple[Folders, Gallery | None]]) -> dict[Folders, str]:
    """Each folder's own name, or as much of its path as tells male/s1 from female/s1."""
    namesakes: dict[tuple[str, Gallery | None], list[Folders]] = defaultdict(list)
    for path, gallery in owners:
        namesakes[path[-1], gallery].append(path)
    depths: Counter[str] = Counter()
    for (name, _), paths in namesakes.items():
        while len({path[-1 - depths[name] :] for path in paths}) < len(paths):
            depths[name] += 1
    return {path: "/".join(path[-1 - depths[path[-1]] :]) for path, _ in owners}


def _named(stems: list[str]) -> list[str | None]:
    """The person that each file's name gives."""
    codes = [words.code_in(stem) for stem in stems]
    counts = Counter(code for code in codes if code)
    # A leading number that never recurs counts the files, as in 01 Ada Lovelace.jpg.
    counting = all(n == 1 for code, n in counts.items() if code.isdigit())
    return [
        (words.name_in(stem) or code) if not code or (counting and code.isdigit()) else code
        for code, stem in zip(codes, stems, strict=True)
    ]


def _spelled_alike(people: list[str | None]) -> list[str | None]:
    """Make Ada Lovelace and ada_lovelace one person, in a spelling that no order changes."""
    spellings: dict[str, str] = {}
    for person in sorted({person for person in people if person}):
        spellings.setdefault(_key(person), person.strip()[: settings.NAME_LENGTH])
    return [spellings[_key(person)] if person else None for person in people]


def _key(person: str) -> str:
    return " ".join(person.casefold().replace("_", " ").split())
