"""What an import took for people, and the other ways to read it."""

from collections import defaultdict
from dataclasses import dataclass

from eigenweb.errors import BadInputError
from eigenweb.intake.labels import readings
from eigenweb.intake.photos import Clue
from eigenweb.lab.arrivals import spelling
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.ordering import in_order
from eigenweb.store import imports, photos
from eigenweb.store.collections import Collection
from eigenweb.store.photos import Photo

_PEOPLE, _PHOTOS = 12, 3
People = dict[int, str | None]  # by photo id


@dataclass(frozen=True)
class Option:
    rule: str  # to send as `people`
    words: str
    people: int
    examples: list[str]


@dataclass(frozen=True)
class WhoIsWho:
    rule: str
    words: str
    people: int
    shown: list[tuple[str, int, list[int]]]  # a person, their photos, and the ids of a few
    readings: list[Option]
    by_hand: int  # photos whose person was changed since. Another reading leaves them alone


def of(source: StoredSource, import_id: str, rule: str) -> WhoIsWho:
    listed, clues = _read(source.lab, import_id)
    theirs: dict[str, list[int]] = defaultdict(list)
    for photo in in_order(photo for photo in listed if photo.person):
        theirs[str(photo.person)].append(photo.id)
    with source.working("Reading the names"):
        now = _people(listed, clues, rule, source.snapshot.photos)
        others = readings.other_readings(clues, [*now.values()]) if listed else []
    options = [
        Option(
            each.rule,
            readings.words_for(each.rule),
            each.count_of_people,
            [p for p in dict.fromkeys(each.people) if p][:3],
        )
        for each in others
    ]
    shown = [(person, len(ids), ids[:_PHOTOS]) for person, ids in list(theirs.items())[:_PEOPLE]]
    words = "the name that you typed" if rule == "typed" else readings.words_for(rule)
    return WhoIsWho(rule, words, len(theirs), shown, options, len(_by_hand(listed, now)))


def relabel(lab: Lab, collection: Collection, import_id: str, rule: str, keep: bool) -> None:
    """With `keep`, a person that was set by hand stays."""
    with lab.changing(collection.id):
        (listed, clues), held = _read(lab, import_id), photos.of_collection(lab.db, collection.id)
        people = _people(listed, clues, rule, held)
        if not any(people.values()) and rule != "nobody":
            raise BadInputError(
                f"“{rule[:60]}” fits none of these paths, such as {clues[0].name}."
                if clues
                else "This import has no photos left."
            )
        if keep and (record := imports.get(lab.db, import_id)):
            before = _people(listed, clues, record.report.get("rule") or "stated", held)
            people |= _by_hand(listed, before)
        photos.change(lab.db, "person", people)
        names = [each for each in dict.fromkeys(people.values()) if each]
        counts = {"people": len(names), "unlabelled": [*people.values()].count(None)}
        imports.amend(lab.db, import_id, {"rule": rule, "names": names[:3], **counts})


def _people(listed: list[Photo], clues: list[Clue], rule: str, held: list[Photo]) -> People:
    ids = [photo.id for photo in listed]
    spelled = spelling({*held} - {*listed})
    reading = readings.read_people(clues, "stated" if rule == "typed" else rule)
    return dict(zip(ids, map(spelled, reading.people), strict=True))


def _by_hand(listed: list[Photo], read: People) -> People:
    return {photo.id: photo.person for photo in listed if photo.person != read[photo.id]}


def _read(lab: Lab, import_id: str) -> tuple[list[Photo], list[Clue]]:
    rows = photos.of_import(lab.db, import_id)
    return [photo for photo, _ in rows], [
        Clue(p.name, stated, digest=p.digest) for p, stated in rows
    ]
