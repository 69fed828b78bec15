"""What the browser and the CLI both do with photos just read: place them, and drop repeats."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from PIL import Image

from eigenweb import settings
from eigenweb.framing.choice import choose_framing
from eigenweb.intake import labels
from eigenweb.intake.photos import Clue, IncomingPhoto, Skipped
from eigenweb.lab.ordering import in_order
from eigenweb.lab.params import crop_text
from eigenweb.store.photos import Photo

_PHOTOS_TO_JUDGE_FRAMING = 12


@dataclass
class Arrival:
    """One upload, read. There is one clue for each photo."""

    photos: list[Photo] = field(default_factory=list)
    clues: list[Clue] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    stated_framing: str | None = None

    def note(self, item: IncomingPhoto) -> Photo:
        """Keep the photo's clues, and return its record, which has no id or place yet."""
        self.clues.append(item.clue)
        self.stated_framing = self.stated_framing or item.framing
        crop = crop_text(item.crop) if item.crop else None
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
    sizes = [photo.size for photo in ordered]
    return choose_framing([image_of(p) for p in ordered[:_PHOTOS_TO_JUDGE_FRAMING]], sizes)


def without_repeats(
    new: Iterable[Photo], present: Iterable[Photo] = ()
) -> tuple[list[Photo], list[Skipped]]:
    """The same pixels for the same person and gallery count once."""
    seen = {(photo.digest, photo.person, photo.gallery): photo for photo in present}
    fresh, repeats = [], []
    for photo in in_order(new):
        first = seen.setdefault((photo.digest, photo.person, photo.gallery), photo)
        if first is photo:
            fresh.append(photo)
        else:
            reason = f"{photo.name} has the same pixels as {first.name}, which is already there."
            repeats.append(Skipped(photo.name, reason))
    return fresh, repeats
