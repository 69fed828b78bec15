"""What the browser and the CLI both do with photos just read: place them, and drop repeats."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from PIL import Image

from eigenweb import settings
from eigenweb.intake import framing, labels
from eigenweb.intake import photos as incoming
from eigenweb.lab.cropping import box_text
from eigenweb.lab.roster import in_order
from eigenweb.store.photos import Photo

_PHOTOS_TO_JUDGE_FRAMING = 12


@dataclass
class Arrival:
    """One upload, read. `photos` and `clues` run in step."""

    photos: list[Photo] = field(default_factory=list)
    clues: list[incoming.Clue] = field(default_factory=list)
    skipped: list[incoming.Skipped] = field(default_factory=list)
    stated_framing: str | None = None

    def note(self, item: incoming.Photo) -> Photo:
        """Keep the photo's clues, and return its record, which has no id or place yet."""
        self.clues.append(item.clue)
        self.stated_framing = self.stated_framing or item.framing
        crop = box_text(item.crop) if item.crop else None
        return Photo(0, item.name, None, "training", item.picture.digest, *item.image.size, crop)

    def placed(self, gallery: str, person: str | None = None) -> list[Photo]:
        """A typed person overrules the layout; the layout's galleries overrule the chosen one."""
        return [
            photo._replace(
                person=person or (place.person and place.person[: settings.NAME_LENGTH]),
                gallery=place.gallery or gallery,
            )
            for photo, place in zip(self.photos, labels.place(self.clues), strict=True)
        ]


def framing_for(photos: list[Photo], image_of: Callable[[Photo], Image.Image]) -> str:
    """Judged from a few of the photos, picked by their content so that order plays no part."""
    ordered = sorted({photo.digest: photo for photo in photos}.values(), key=lambda p: p.digest)
    sizes = Counter((photo.width, photo.height) for photo in ordered)
    return framing.choose_framing([image_of(p) for p in ordered[:_PHOTOS_TO_JUDGE_FRAMING]], sizes)


def without_repeats(
    new: Iterable[Photo], present: Iterable[Photo] = ()
) -> tuple[list[Photo], list[incoming.Skipped]]:
    """The same pixels for the same person and gallery count once."""
    seen = {(photo.digest, photo.person, photo.gallery): photo for photo in present}
    fresh, repeats = [], []
    for photo in in_order(new):
        first = seen.setdefault((photo.digest, photo.person, photo.gallery), photo)
        if first is photo:
            fresh.append(photo)
        else:
            reason = f"{photo.name} has the same pixels as {first.name}, which is already there."
            repeats.append(incoming.Skipped(photo.name, reason))
    return fresh, repeats


def doubts(photos: list[Photo]) -> dict[int, str]:
    """By photo id: copies that falsify scores, and odd sizes in a uniform set."""
    usual = framing.common_size(Counter((photo.width, photo.height) for photo in photos))
    found = {
        photo.id: f"Odd size: {photo.width}×{photo.height} among {usual[0]}×{usual[1]}"
        for photo in photos
        if usual and (photo.width, photo.height) != usual
    }
    return found | twins(photos)


def twins(photos: list[Photo]) -> dict[int, str]:
    """By photo id: the same picture under two people, or in both galleries."""
    copies: dict[str, dict[tuple[str | None, str], Photo]] = {}
    for photo in photos:
        copies.setdefault(photo.digest, {})[photo.person, photo.gallery] = photo
    found = {}
    for photo in photos:
        for person, gallery in copies[photo.digest]:
            if (person, gallery) != (photo.person, photo.gallery):
                found[photo.id] = (
                    f"Also in the {gallery} gallery"
                    if gallery != photo.gallery
                    else f"Also under {person or 'no person'}"
                )
                break
    return found
