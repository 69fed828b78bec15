"""People and galleries from the folders of a whole upload.

Sibling folders of photos are people, whatever they are called. A matrix counts as a folder.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from eigenweb.intake.labels import file_names, words
from eigenweb.intake.photos import Clue, Gallery

_SUFFIX = re.compile(r"( \(\d+\))?\.(zip|tgz|tar(\.\w+)?|mat|np[yz]|csv|tsv|txt)$", re.IGNORECASE)
IN_MATRIX = re.compile(r"([^/]+)\.(mat|np[yz]|csv|tsv|txt|dat|data)(/[^/]+)?/\d+$", re.IGNORECASE)
# More photos than this in one matrix, or in an upload's only folder, are a data set.
_MOST_OF_ONE_PERSON = 100

Folders = tuple[str, ...]


class Spot(NamedTuple):
    """Where a photo lies, with the folders of its gallery taken out."""

    folders: Folders
    gallery: Gallery | None
    in_gallery: bool  # The last of `folders` is inside the gallery's folder, as in train/ada.


def spots(paths: Sequence[str]) -> list[Spot]:
    folders = [path.rpartition("/")[0] for path in paths]
    split = {each: [_SUFFIX.sub("", part).strip() for part in each.split("/")] for each in folders}
    galleries = galleries_among({name for parts in split.values() for name in parts})
    inside, found = defaultdict[Folders, set[str]](set), {}
    for parts in split.values():
        for depth, name in enumerate(parts):
            inside[tuple(parts[:depth])].add(name)
    for folder, parts in split.items():
        spot = Spot((), None, False)
        for depth, name in enumerate(parts, start=1):
            # Inside a gallery, a doubtful name is a person: train/Val.
            is_person = spot.gallery and depth == len(parts) and not words.gallery_hint(name)[1]
            if name in galleries and not (is_person and name.istitle()):
                owner = re.sub(r"(?i)[-_. ]*(train|test)(ing)?[-_. ]*", "", name)  # Ada_train
                is_named = owner != name and not all(map(words.is_container, words.words_of(owner)))
                spot = Spot(spot.folders + (owner,) * is_named, galleries[name], False)
            # ada.zip/ada is one folder, unless others stand beside it.
            elif name and (
                spot.folders[-1:] != (name,) or len(inside[tuple(parts[: depth - 1])]) > 1
            ):
                spot = Spot((*spot.folders, name), spot.gallery, bool(spot.gallery))
        found[folder] = spot
    return [found[folder] for folder in folders]


def galleries_among(names: set[str], pairs_only: bool = False) -> dict[str, Gallery]:
    """The names that stand for a gallery. A doubtful one counts if its counterpart is there."""
    hints = {name: words.gallery_hint(name) for name in names}
    paired = {"training", "test"} <= {gallery for gallery, _ in hints.values()}
    return {
        name: gallery
        for name, (gallery, sure) in hints.items()
        if gallery and (paired or (sure and not pairs_only))
    }


def people_of_folders(clues: Sequence[Clue]) -> dict[int, str | None]:
    """By index, for the photos whose folder says who they are, or that they are nobody."""
    where, held = spots([clue.name for clue in clues]), defaultdict[Folders, list[int]](list)
    for index, spot in enumerate(where):
        held[spot.folders].append(index)
    people: dict[int, str | None] = {}
    for folder, inside in list(held.items()):
        is_large_matrix = len(inside) > _MOST_OF_ONE_PERSON and IN_MATRIX.search(
            clues[inside[0]].name
        )
        if not folder or words.NOBODY.fullmatch(folder[-1]) or "DCIM" in folder or is_large_matrix:
            del held[folder]
    if len(held) > 2 and (album := _album_of_everyone(held, clues)):
        people |= dict.fromkeys(held.pop(album))
    owners = _owners(held)
    if len(set(owners.values())) == 1:
        inside = [index for folder in owners for index in held[folder]]
        name = next(iter(owners.values()))[-1]
        if not _is_one_person(name, [clues[n].name for n in inside], [where[n] for n in inside]):
            return people
    labels = _labels({(owner, where[n].gallery) for f, owner in owners.items() for n in held[f]})
    return people | {n: labels[owner] for folder, owner in owners.items() for n in held[folder]}


def _album_of_everyone(held: dict[Folders, list[int]], clues: Sequence[Clue]) -> Folders | None:
    """A folder that holds nearly all the other folders' photos again."""
    largest = max(held, key=lambda folder: len(held[folder]))
    pictures = {clues[index].digest for index in held[largest]} - {""}
    again = [
        clues[n].digest in pictures for folder in held if folder != largest for n in held[folder]
    ]
    return largest if sum(again) >= 0.8 * len(again) else None


def _owners(held: dict[Folders, list[int]]) -> dict[Folders, Folders]:
    """For each folder of one person's photos, the folder that names the person."""
    below = Counter(path[:depth] for path in held for depth in range(1, len(path)))
    # A folder with photos of its own is a person with albums, unless it holds everybody.
    with_albums = {
        p for p in held if 0 < below[p] < len(held) - 1 and (below[p] == 1 or len(held[p]) > 1)
    }
    leaves = {path for path in held if not below[path]}
    parents, names = {path[:-1] for path in leaves}, {path[-1] for path in leaves}
    # The same few subfolders in each of many folders are occasions, and not people. So is a date
    # or a pose where no sibling folders speak against it.
    recurring = len(names) < len(parents) and not all(map(words.CODE.fullmatch, names))
    occasions = all(map(words.OCCASION.fullmatch, names)) and (len(parents) > 1 or len(names) == 1)
    if () not in parents and (recurring or occasions):
        with_albums |= parents
    owners = {}
    for path in held:
        above = (path[:depth] for depth in range(1, len(path) + 1))
        if owner := next((f for f in above if f in with_albums), path if path in leaves else None):
            owners[path] = owner
    return owners


def _is_one_person(folder: str, paths: list[str], where: list[Spot]) -> bool:
    """Whether an upload's only folder is a person, or only the name of the upload."""
    stems = [file_names.stem_of(path) for path in paths]
    if any(map(words.is_container, words.words_of(folder))) or IN_MATRIX.search(paths[0]):
        return False
    if any(spot.gallery for spot in where):  # train/ada, or ada/Testing, but not set/TrainDatabase
        return all(spot.in_gallery for spot in where if spot.gallery) or bool(
            all(re.search(rf"(?i)(^|/){re.escape(folder)}/(train|test)(ing)?/", p) for p in paths)
        )
    named = Counter(name for name in file_names.people_in(stems) if name)
    if named and all(key(name).startswith(key(folder)) for name in named):
        return True
    # Names with several fields, such as 25_0_3_2017, are those of a data set.
    fielded = sum(
        (len(re.findall(r"\d+", s)) > 1 and not words.BY_A_DEVICE.match(s))
        or bool(re.match(r"(\d+_){3}", s))
        for s in stems
    )
    if 2 * fielded >= len(stems):
        return False
    if named.total() < 0.7 * len(stems):
        return folder[0].isupper() or len(stems) <= _MOST_OF_ONE_PERSON
    # Ada/beach.jpg and Ada/party.jpg, but neither choir/Alan Turing.jpg nor choir/bob_1.jpg.
    repeated = len(named) > 1 and named.total() >= 1.5 * len(named)
    full_names = all(len(name.split()) > 1 and name.istitle() for name in named)
    return not (repeated or full_names or any(map(words.CODE.match, stems)))


def _labels(owners: set[tuple[Folders, Gallery | None]]) -> dict[Folders, str]:
    """Each folder's own name, or as much of its path as tells male/s1 from female/s1."""
    plain = {
        p: (*(name for name in p[:-1] if not words.OCCASION.fullmatch(name)), p[-1])
        for p, _ in owners
    }
    # One name in the two galleries is one person, wherever each lies.
    namesakes: dict[tuple[str, Gallery | None], set[Folders]] = defaultdict(set)
    for owner, gallery in owners:
        namesakes[owner[-1], gallery].add(plain[owner])
    depths: Counter[str] = Counter()
    for (name, _), paths in namesakes.items():
        while len({path[-1 - depths[name] :] for path in paths}) < len(paths):
            depths[name] += 1
    return {owner: "/".join(path[-1 - depths[path[-1]] :]) for owner, path in plain.items()}


def key(person: str) -> str:
    return " ".join(person.casefold().replace("_", " ").split())
