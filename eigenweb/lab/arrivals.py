"""What the browser and the CLI both do with photos just read: place them, and drop repeats."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from PIL import Image

from eigenweb import settings
from eigenweb.framing.choice import choose_framing
from eigenweb.intake.labels import lists, readings
from eigenweb.intake.labels.layout import IN_MATRIX
from eigenweb.intake.photos import Clue, IncomingPhoto, Listing, Skipped
from eigenweb.lab.ordering import in_order
from eigenweb.lab.params import crop_text
from eigenweb.lab.uploads import Choices
from eigenweb.store.photos import Photo

_PHOTOS_TO_JUDGE_FRAMING = 12


@dataclass
class Arrival:
    """One upload, read. There is one clue for each photo."""

    photos: list[Photo] = field(default_factory=list)
    clues: list[Clue] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    listings: list[Listing] = field(default_factory=list)
    rule: str = "nobody"  # by which `placed` read the people

    @property
    def exact(self) -> set[int]:
        """The ids of photos that a downloaded collection lists. They come back unchanged."""
        return {p.id for p, clue in zip(self.photos, self.clues, strict=True) if clue.settled}

    def note(self, item: IncomingPhoto) -> Photo:
        """Keep the photo's clues, and return its record, which has no id or place yet."""
        self.clues.append(item.clue)
        crop = crop_text(item.crop) if item.crop else None
        digest, size = item.picture.digest, item.image.size
        return Photo(0, item.name, None, "training", digest, *size, crop, framing=item.framing)

    def take(self, item: Skipped | Listing) -> None:
        if isinstance(item, Skipped):
            self.skipped.append(item)
        else:
            self.listings.append(item)

    def placed(self, choices: Choices, present: Sequence[Photo] = ()) -> list[Photo]:
        """A typed person overrules the layout; the layout's galleries overrule the chosen one."""
        self.clues, notes = lists.apply(self.listings, self.clues)
        self.skipped += notes
        galleries = [each or choices.gallery for each in readings.read_galleries(self.clues)]
        if choices.person:
            self.clues = [clue._replace(person=choices.person) for clue in self.clues]
        reading = readings.read_people(self.clues, "stated" if choices.person else choices.people)
        if (
            reading.rule == "stated"
            and not (choices.person or choices.people)
            and "training" in galleries
            and self._numbers_are_taken(present)
        ):
            reading = readings.read_people(self.clues, "apart")
        self.rule, spelled = "typed" if choices.person else reading.rule, spelling(present)
        return [
            photo._replace(
                person=person
                if clue.settled and not choices.person
                else spelled(person and person[: settings.NAME_LENGTH]),
                gallery=gallery,
            )
            for photo, clue, person, gallery in zip(
                self.photos, self.clues, reading.people, galleries, strict=True
            )
        ]

    def _numbers_are_taken(self, present: Sequence[Photo]) -> bool:
        """Whether another data set's person 1 is training there already."""
        numbers = {
            clue.person for clue in self.clues if not clue.settled and str(clue.person).isdigit()
        }
        digests = {photo.digest for photo in self.photos}
        taken = [
            photo for photo in present if photo.person in numbers and photo.gallery == "training"
        ]
        return bool(taken) and not any(photo.digest in digests for photo in taken)


def framing_for(photos: list[Photo], image_of: Callable[[Photo], Image.Image]) -> str:
    """What half of the photos state, or else what suits them. Their order plays no part."""
    for stated in ("find", "as-is"):
        if photos and 2 * sum(photo.framing == stated for photo in photos) >= len(photos):
            return stated
    ordered = sorted({photo.digest: photo for photo in photos}.values(), key=lambda p: p.digest)
    some = map(image_of, ordered[:_PHOTOS_TO_JUDGE_FRAMING])
    return choose_framing(some, [photo.size for photo in ordered])


def spelling(present: Iterable[Photo]) -> Callable[[str | None], str | None]:
    """A function that turns “ben” into “Ben”, if Ben is there already."""
    people = sorted({photo.person for photo in present if photo.person})
    known = {person.casefold(): person for person in reversed(people)}
    exact = {*people, None}
    return lambda person: person if person in exact else known.get(str(person).casefold(), person)


def without_repeats(
    new: Iterable[Photo], exact: set[int], present: Iterable[Photo] = ()
) -> tuple[list[Photo], list[Skipped]]:
    """The same pixels for the same person and gallery count once. So does a copy with no person.

    The `exact` photos may repeat one another, as they did in the collection that they come from.
    """
    seen = {_place(photo): photo for photo in present}
    fresh, repeats = [], []
    labelled: dict[tuple[str, str], Photo] = {}
    for photo in in_order(new):  # Those with no person come last.
        first = seen.setdefault(_place(photo), photo)
        if photo.person:
            labelled.setdefault((photo.digest, photo.gallery), photo)
        elif not IN_MATRIX.search(photo.name):  # A matrix is a data set, and keeps all its rows.
            first = labelled.get((photo.digest, photo.gallery), first)
        if first is photo or {first.id, photo.id} <= exact:
            fresh.append(photo)
        else:
            reason = f"{photo.name} has the same pixels as {first.name}, which is already there."
            repeats.append(Skipped(photo.name, reason))
    return fresh, repeats


def brought_again(new: Iterable[Photo], present: Iterable[Photo]) -> list[int]:
    """The ids of the present photos that the new ones repeat."""
    places = set(map(_place, new))
    return [photo.id for photo in present if _place(photo) in places]


def _place(photo: Photo) -> tuple[str | None, ...]:
    return photo.digest, photo.person, photo.gallery


def without_classmates(new: list[Photo], present: list[Photo]) -> tuple[list[Photo], list[Skipped]]:
    """In a class collection, one picture belongs to one student."""
    owners = {photo.digest: photo.student_id for photo in present}
    taken = [
        photo for photo in new if owners.get(photo.digest, photo.student_id) != photo.student_id
    ]
    reason = "A classmate has added that picture already. Add only photos of yourself."
    return [p for p in new if p not in taken], [Skipped(photo.name, reason) for photo in taken]
