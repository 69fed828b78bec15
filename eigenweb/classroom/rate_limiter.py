"""Slowing down guesses at class codes, without locking out a class that shares one address."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from cachetools import TTLCache

from eigenweb import settings
from eigenweb.classroom.joining import WrongCodeError
from eigenweb.errors import TooManyError

_PACE_SECONDS = 0.1
_LONGEST_WAIT_SECONDS = 5
_WAIT = "Too many wrong codes. Wait a minute, or scan the QR code on the teacher's screen."


class CodeRateLimiter:
    """A browser that keeps guessing is stopped, and its address is slowed down.

    Once an address has made many wrong guesses, it gets ten tries a second. A right code still
    gets in, and guessing one of a billion codes takes years.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._wrong: TTLCache[str, int] = TTLCache(100_000, 60)
        self._next_try: TTLCache[str, float] = TTLCache(100_000, 60)

    @contextmanager
    def attempt(self, browser: str, address: str) -> Iterator[None]:
        with self._lock:
            if self._wrong.get(browser, 0) >= settings.WRONG_CODES_A_MINUTE:
                raise TooManyError(_WAIT)
            crowded = self._wrong.get(address, 0) >= 3 * settings.WRONG_CODES_A_MINUTE
            now = time.monotonic()
            wait = max(0, self._next_try.get(address, now) - now) if crowded else 0
            if wait > _LONGEST_WAIT_SECONDS:
                raise TooManyError(_WAIT)
            self._next_try[address] = now + wait + _PACE_SECONDS
        time.sleep(wait)
        try:
            yield
        except WrongCodeError:
            with self._lock:
                for who in (browser, address):
                    self._wrong[who] = self._wrong.get(who, 0) + 1
            if crowded:
                raise TooManyError(f"That code is wrong. {_WAIT}") from None
            raise
