"""The order of people and photos."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from eigenweb import settings
from eigenweb.store.photos import Photo

_NUMBER = re.compile(r"(\d{1,100})")


@functools.lru_cache(maxsize=2 * settings.PHOTOS_PER_COLLECTION)
def natural(text: str) -> Any:
    """A sort key under which s2 comes before s10."""
    parts = _NUMBER.split(unicodedata.normalize("NFD", text).casefold())
    return tuple(
        int(part) if n % 2 else part for n, part in enumerate(parts if parts[-1] else parts[:-1])
    ), text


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
