"""The ways to read who is who in an upload. What is stated comes first, and a guess is named."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from eigenweb import settings
from eigenweb.intake.labels import file_names, layout
from eigenweb.intake.members import tidy_name
from eigenweb.intake.photos import Clue, Gallery

# The rules that have a name. Any other rule is a pattern.
RULES = {
    "stated": "the labels that came with the photos",
    "apart": "the labels that came with the photos, kept apart for each file",
    "folders": "the folder",
    "names": "the start of the file's name",
    "nobody": "nobody",
}
_MOST_OTHERS = 6


class Reading(NamedTuple):
    rule: str
    people: list[str | None]  # one for each photo

    @property
    def count_of_people(self) -> int:
        return len(set(self.people) - {None})


class Placement(NamedTuple):
    """None where nothing says."""

    person: str | None
    gallery: Gallery | None


def words_for(rule: str) -> str:
    return RULES.get(rule, f"the pattern {rule}")


def check_rule(rule: str | None) -> None:
    if rule and rule not in RULES:
        file_names.matcher(rule)


def read_people(clues: Sequence[Clue], rule: str | None = None) -> Reading:
    """By the given rule, or else by the likeliest one."""
    paths = [tidy_name(clue.name) for clue in clues]
    if rule == "nobody":
        return Reading(rule, [None] * len(clues))
    if rule and rule not in RULES:
        return Reading(rule, _spelled_alike(list(map(file_names.matcher(rule), paths))))
    # Where only some photos are labelled, the layout names the others.
    stated = {n: clue.person for n, clue in enumerate(clues) if clue.settled or clue.person}
    stated = {} if rule in ("folders", "names") else stated
    free = [n for n in range(len(clues)) if n not in stated]
    by_folder = (
        {}
        if rule == "names"
        else layout.people_of_folders([clues[n]._replace(name=paths[n]) for n in free])
    )
    loose = [at for at in range(len(free)) if at not in by_folder]
    by_name = dict(
        zip(
            loose,
            file_names.people_in([file_names.stem_of(paths[free[at]]) for at in loose]),
            strict=True,
        )
    )
    guessed = _spelled_alike([by_folder.get(at) or by_name.get(at) for at in range(len(free))])
    if rule == "apart" or (rule is None and _numbers_collide(clues)):
        rule = "apart"
        stated = {n: _apart(person, paths[n]) for n, person in stated.items()}
    people = stated | dict(zip(free, guessed, strict=True))
    shares = {"stated": stated, "folders": by_folder, "names": by_name}
    used = max(shares, key=lambda each: sum(map(bool, shares[each].values())))
    return Reading(
        rule or (used if any(people.values()) else "nobody"), [people[n] for n in range(len(clues))]
    )


def other_readings(clues: Sequence[Clue], current: list[str | None]) -> list[Reading]:
    """The readings that group the photos differently from `current` and from one another."""
    paths, is_stated = [clue.name for clue in clues], any(clue.person for clue in clues)
    rules = ["stated", "apart"] * is_stated + ["folders", "names"]
    if not all(map(layout.IN_MATRIX.search, paths)):  # A row's number is no name.
        rules += ["{person}/*", "{person}/*/*", *file_names.patterns_for(paths)]
    readings, seen = [], {_grouping(current)}
    for rule in [*rules, "nobody"]:
        reading = read_people(clues, rule)
        # A rule that names only a few photos, or each photo differently, is seldom what is meant.
        named = sum(map(bool, reading.people))
        is_likely = 2 * named >= len(clues) and (reading.count_of_people < named or rule in RULES)
        is_new = (
            reading.people != current if rule == "stated" else _grouping(reading.people) not in seen
        )
        if is_new and (is_likely or rule == "nobody"):
            seen.add(_grouping(reading.people))
            readings.append(reading)
    return readings[:_MOST_OTHERS] + [
        each for each in readings[_MOST_OTHERS:] if each.rule == "nobody"
    ]


def read_galleries(clues: Sequence[Clue]) -> list[Gallery | None]:
    paths = [tidy_name(clue.name) for clue in clues]
    stems = [file_names.stem_of(path) for path in paths]
    by_name = layout.galleries_among({s for s in stems if re.search("(?i)train|test", s)}, True)
    return [
        clue.gallery or spot.gallery or by_name.get(stem)
        for clue, spot, stem in zip(clues, layout.spots(paths), stems, strict=True)
    ]


def place(clues: Sequence[Clue]) -> list[Placement]:
    return list(map(Placement, read_people(clues).people, read_galleries(clues)))


def _numbers_collide(clues: Sequence[Clue]) -> bool:
    """Whether two matrices, other than a training and a test one, each have a person 1."""
    owners: dict[tuple[str | None, Gallery | None], set[str]] = defaultdict(set)
    for clue, gallery in zip(
        clues, read_galleries(clues) if any(c.person for c in clues) else [], strict=False
    ):
        if (
            _is_number(clue.person)
            and not clue.settled
            and (found := layout.IN_MATRIX.search(clue.name))
        ):
            owners[clue.person, gallery].add(clue.name[: found.end(2)])
    return any(len(files) > 1 for files in owners.values())


def _apart(person: str | None, path: str) -> str | None:
    found = layout.IN_MATRIX.search(path)
    return (
        f"{found[1] if found else path.partition('/')[0]} {person}"
        if _is_number(person)
        else person
    )


def _is_number(person: str | None) -> bool:
    return bool(person and person.isdigit())


def _grouping(people: list[str | None]) -> tuple[int, ...]:
    numbers: dict[str | None, int] = {None: -1}
    return tuple(numbers.setdefault(person, len(numbers)) for person in people)


def _spelled_alike(people: list[str | None]) -> list[str | None]:
    """Make Ada Lovelace and ada_lovelace one person, in a spelling that no order changes."""
    spellings: dict[str, str] = {}
    for person in sorted({person for person in people if person}):
        spellings.setdefault(layout.key(person), person.strip()[: settings.NAME_LENGTH])
    return [spellings[layout.key(person)] or None if person else None for person in people]
