"""The order of people and photos."""

import functools
from collections.abc import Iterable
from typing import Any

from natsort import natsort_keygen, ns

from eigenweb import settings
from eigenweb.store.photos import Photo

_natural_key = natsort_keygen(alg=ns.IGNORECASE)


@functools.lru_cache(maxsize=2 * settings.PHOTOS_PER_COLLECTION)
def natural(text: str) -> Any:
    """A sort key under which s2 comes before s10."""
    return _natural_key(text), text


def in_order(photos: Iterable[Photo]) -> list[Photo]:
    """By person, then by file name, so that the order of upload changes no result."""

    def key(photo: Photo) -> Any:
        if photo.person is None:
            return 1, natural(photo.name), photo.digest
        stem = photo.name.rpartition("/")[2]
        return (
            0,
            natural(photo.person),
            natural(stem),
            photo.gallery == "test",
            photo.digest,
            photo.name,
        )

    return sorted(photos, key=key)
