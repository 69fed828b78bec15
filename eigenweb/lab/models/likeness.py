"""How alike faces are, without any recipe: for choosing among faces, and for checking labels."""

import heapq
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from cachetools import LRUCache

from eigenweb import settings
from eigenweb.core.arrays import Bytes, Floats, unit_length
from eigenweb.core.methods import DEFAULT_METHODS
from eigenweb.core.methods.prior import SAME_PHOTO, Prior, origin
from eigenweb.core.model import describe
from eigenweb.core.recipe import Recipe
from eigenweb.framing.geometry import FOUND_SIZE, fit_face
from eigenweb.intake.sample import read_sample
from eigenweb.lab.models.snapshot import Pick
from eigenweb.progress import reporting, steps
from eigenweb.store.photos import Photo
from eigenweb.threads import CORES, using

_learning, _remembering = threading.Lock(), threading.Lock()
# This outlasts a change to a collection. It holds only hashes, and nothing of a face.
_chosen: LRUCache[int, int] = LRUCache(settings.PHOTOS_PER_COLLECTION)
# Another face replaces the main one only if it is this much more like the person.
_CLEARLY = 0.03
_REFERENCES, _FOR_THE_CENTRE = 12, 60


def sample_prior() -> Prior:
    # A job must not give way while it holds a lock.
    with _learning, reporting(lambda _: None), using(CORES):
        return _sample()[0]


def is_mostly_the_sample(features: Bytes) -> bool:
    """Whether most of the found faces with these features (n, d) are photos of the sample."""
    prior = sample_prior()
    rows = unit_length(prior.shrink(features - prior.mean))
    return 2 * int(np.count_nonzero((rows @ _sample()[1].T).max(axis=1) > SAME_PHOTO)) > max(
        len(rows), 2
    )


@cache
def _sample() -> tuple[Prior, Floats]:
    from eigenweb.framing.detection import sample_faces  # loads OpenCV

    features = features_of(sample_faces())
    labels = np.unique([str(photo.person) for photo in read_sample()], return_inverse=True)[1]
    prior = Prior.learn(features, labels)
    return prior, unit_length(prior.shrink(features - prior.mean))


def features_of(faces: Sequence[Bytes] | Bytes) -> Bytes:
    alike = np.array([fit_face(face, FOUND_SIZE) for face in faces])
    return describe(alike, Recipe(DEFAULT_METHODS["find"]))


def directions(features: Bytes, people: int, centre_of: Bytes | None = None) -> Floats:
    """Unit rows whose dot products are high for two photos of one person."""
    prior = sample_prior()
    centre = origin(prior.mean, features if centre_of is None else centre_of, people)
    return unit_length(prior.shrink(features - centre.astype(np.float32)))


def pick_faces(
    photos: list[Photo], groups: dict[int, list[Bytes]], main_face: Callable[[Photo], Bytes]
) -> dict[int, Pick]:
    """For each photo with several faces, the one most like that person's other photos.

    `photos` are in order, and `groups` holds the faces of those that have several, by id.
    """
    by_person: dict[str | None, list[Photo]] = defaultdict(list)
    # Training photos with one face are the surest examples, so they come first.
    for photo in sorted(photos, key=lambda p: (p.id in groups, p.gallery == "test")):
        by_person[photo.person].append(photo)
    picks = {each: Pick(0, len(faces), faces[0]) for each, faces in groups.items()}
    open_to_choice = [p for p in photos if p.id in groups and p.person and by_person[p.person][1:]]
    if not open_to_choice:
        return picks
    # These few change seldom as photos are added, so most choices are remembered.
    typical = heapq.nsmallest(_FOR_THE_CENTRE, photos, key=lambda photo: photo.digest)
    people = min(len(by_person), _FOR_THE_CENTRE)
    centre = features_of([main_face(photo) for photo in typical])

    @cache
    def faces_in(photo: Photo) -> Floats:
        return directions(features_of(groups.get(photo.id) or [main_face(photo)]), people, centre)

    setting = hash((centre.tobytes(), people))
    for photo in steps(open_to_choice):
        others = [each for each in by_person[photo.person][:_REFERENCES] if each != photo]
        key = hash((setting, *((each.digest, each.crop) for each in (photo, *others))))
        with _remembering:
            best = _chosen.get(key)
        if best is None:
            alike = np.mean([(faces_in(photo) @ faces_in(o).T).max(axis=1) for o in others], axis=0)
            best = int(alike.argmax()) if alike.max() > alike[0] + _CLEARLY else 0
            with _remembering:
                _chosen[key] = best
        picks[photo.id] = Pick(best, len(groups[photo.id]), groups[photo.id][best])
    return picks
