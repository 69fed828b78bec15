"""Photos that the user should look at: misses, copies, doubtful labels and odd sizes."""

from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import UNLABELLED, person_means, unit_length
from eigenweb.core.methods import DEFAULT_METHODS
from eigenweb.core.parsing import Size
from eigenweb.core.recipe import Recipe
from eigenweb.framing.choice import uniform_size
from eigenweb.framing.geometry import FOUND_SIZE
from eigenweb.lab.models import fits, likeness, near_copies
from eigenweb.lab.models.framer import ORDINARY_RATIO
from eigenweb.lab.models.source import Source, derived

# A photo is doubted if its likeness to another person exceeds that to its own by this much.
_FAR_MORE_ALIKE = 0.15


class Mark(NamedTuple):
    kind: Literal["no face", "copy", "misfiled", "several faces", "odd size"]
    text: str


@derived("Checking the photos")
def of(source: Source) -> dict[int, Mark]:
    """By photo id. A photo shows only its most serious mark."""
    snapshot, marks = source.snapshot, {}
    # Photos whose faces are found may have any size.
    if snapshot.framing == "as-is" and (usual := uniform_size([p.size for p in snapshot.photos])):
        for photo in snapshot.photos:
            if photo.size != usual and max(photo.size) <= ORDINARY_RATIO * max(usual):
                text = "Odd size: {}×{} among {}×{}".format(*photo.size, *usual)
                marks[photo.id] = Mark("odd size", text)
    missed = {photo.id: Mark("no face", "No face found") for photo in snapshot.faceless}
    for photo_id, pick in snapshot.picks.items():
        marks[photo_id] = Mark("several faces", f"{pick.among} faces: is this the right one?")
    marks |= {snapshot.usable[row].id: mark for row, mark in _misfiled(source).items()}
    return marks | copies(source) | missed


@derived("Checking the photos", by_row=True)
def _misfiled(source: Source) -> dict[int, Mark]:
    """By row: photos far more like another person's photos than like the rest of their own."""
    snapshot = source.snapshot
    if len(snapshot.people) < 2 or len(snapshot.photos) > settings.LABEL_CHECK_PHOTOS:
        return {}
    named = np.flatnonzero(snapshot.labels != UNLABELLED)
    features = fits.features(source, Recipe(DEFAULT_METHODS["find"], size=Size(*FOUND_SIZE)))
    labels, rows = (
        snapshot.labels[named],
        likeness.directions(features[named], len(snapshot.people)),
    )
    counts = np.bincount(labels)
    sums = person_means(rows, labels)[1] * counts[:, None]
    own = np.vecdot(rows, unit_length(sums[labels] - rows))
    others = rows @ unit_length(sums).T
    others[np.arange(len(labels)), labels] = -1
    doubted = (others.max(axis=1) > np.maximum(own, 0) + _FAR_MORE_ALIKE) & (counts[labels] > 2)
    return {
        int(row): Mark("misfiled", f"Looks more like {snapshot.people[other]}")
        for row, other in zip(named[doubted], others.argmax(axis=1)[doubted], strict=True)
    }


def copies(source: Source) -> dict[int, Mark]:
    """The same picture under two people, or in both galleries."""
    groups = near_copies.originals(source)
    photos = [photo for photo in source.snapshot.photos if photo.id in groups]
    places: dict[int, dict[tuple[str | None, str], None]] = defaultdict(dict)
    for photo in photos:
        places[groups[photo.id]][photo.person, photo.gallery] = None
    found = {}
    for photo in photos:
        for person, gallery in places[groups[photo.id]]:
            if (person, gallery) != (photo.person, photo.gallery):
                where = f"under {person or 'no person'}"
                where = where if gallery == photo.gallery else f"in the {gallery} gallery"
                found[photo.id] = Mark("copy", f"Also {where}")
                break
    return found
