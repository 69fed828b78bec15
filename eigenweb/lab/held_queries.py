"""Uploaded queries. They are held in memory only, for their owner, and soon forgotten."""

import secrets
import threading
from collections.abc import Callable, Hashable

from cachetools import TTLCache

from eigenweb import settings
from eigenweb.errors import NotFoundError
from eigenweb.framing.geometry import Framed
from eigenweb.intake.images import Picture


class QueryGoneError(NotFoundError):
    def __init__(self) -> None:
        super().__init__(
            "That uploaded photo is not held here: an upload is private, and forgotten after "
            f"{settings.QUERY_SECONDS // 60} minutes. Choose the photo again."
        )


class HeldQuery:
    def __init__(self, name: str, picture: Picture, owner: str | None = None) -> None:
        self.token = secrets.token_urlsafe(12)
        self.name, self.picture, self.owner = name, picture, owner
        self.image, self.digest = picture.image, picture.digest
        self.last_framing: dict[Hashable, Framed] = {}


class HeldQueries:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: TTLCache[str, HeldQuery] = TTLCache(
            settings.QUERY_CACHE_BYTES,
            settings.QUERY_SECONDS,
            getsizeof=lambda query: 5 * query.image.width * query.image.height + 100_000,
        )

    def hold(self, query: HeldQuery) -> None:
        with self._lock:
            theirs = [token for token, each in self._held.items() if each.owner == query.owner]
            for token in theirs[: 1 - settings.QUERIES_PER_VISITOR]:
                del self._held[token]
            self._held[query.token] = query

    def get(self, token: str, owner: str | None) -> HeldQuery:
        with self._lock:
            query = self._held.get(token)
        if query is None or query.owner != owner:
            raise QueryGoneError
        return query

    def forget(self, wanted: Callable[[HeldQuery], bool] = lambda _: False) -> None:
        """Drop those that have expired, and those that are `wanted`."""
        with self._lock:
            self._held.expire()
            for token in [token for token, query in self._held.items() if wanted(query)]:
                del self._held[token]
