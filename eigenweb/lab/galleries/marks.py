"""Photos that the user should look at: misses, copies and odd sizes."""

from collections import defaultdict
from typing import Literal, NamedTuple

from eigenweb.framing.choice import uniform_size
from eigenweb.lab.models.source import Source, derived
from eigenweb.store.photos import Photo


class Mark(NamedTuple):
    kind: Literal["no face", "copy", "odd size"]
    text: str


@derived("Checking the photos")
def of(source: Source) -> dict[int, Mark]:
    """By photo id. A photo shows only its most serious mark."""
    snapshot, marks = source.snapshot, {}
    # Photos whose faces are found may have any size.
    if snapshot.framing == "as-is" and (usual := uniform_size([p.size for p in snapshot.photos])):
        for photo in snapshot.photos:
            if photo.size != usual:
                text = "Odd size: {}×{} among {}×{}".format(*photo.size, *usual)
                marks[photo.id] = Mark("odd size", text)
    missed = {photo.id: Mark("no face", "No face found") for photo in snapshot.faceless}
    return marks | copies(snapshot.photos) | missed


def copies(photos: list[Photo]) -> dict[int, Mark]:
    """The same picture under two people, or in both galleries."""
    places: dict[str, dict[tuple[str | None, str], None]] = defaultdict(dict)
    for photo in photos:
        places[photo.digest][photo.person, photo.gallery] = None
    found = {}
    for photo in photos:
        for person, gallery in places[photo.digest]:
            if (person, gallery) != (photo.person, photo.gallery):
                where = f"under {person or 'no person'}"
                where = where if gallery == photo.gallery else f"in the {gallery} gallery"
                found[photo.id] = Mark("copy", f"Also {where}")
                break
    return found
