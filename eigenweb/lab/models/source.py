"""A source: where a page gets a collection's photos, and keeps what it derives from them."""

import copy
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar, cast

from PIL import Image

from eigenweb.core.arrays import Array, Bytes
from eigenweb.core.methods import METHODS
from eigenweb.core.methods.method import Method
from eigenweb.core.model import features_of
from eigenweb.core.recipe import Recipe
from eigenweb.lab.held_queries import HeldQuery
from eigenweb.lab.models.framer import Framer
from eigenweb.lab.models.network_framer import NetworkFramer
from eigenweb.lab.models.snapshot import Dataset, Snapshot
from eigenweb.lab.params import Params
from eigenweb.network import weights
from eigenweb.store.photos import Photo

T = TypeVar("T")
P = ParamSpec("P")
FRAMERS = {"": Framer, "network": NetworkFramer}  # by `Method.framer`


class Key(NamedTuple):
    """Names a derived value: the function that made it, from which photos, with what."""

    function: object
    revision: int
    fingerprint: str
    framer: str
    arguments: tuple[Hashable, ...]


class Source(ABC):
    name: str
    snapshot: Snapshot
    own_framer = ""  # a method's, in place of the collection's
    address = "."  # of the collection, for a result that links to another page
    catching_up = False  # whether the collection has newer photos than the snapshot

    def __init__(self) -> None:
        self.in_use: dict[Key, Any] = {}  # a large value may leave the shared cache at any time
        self._by_framer: dict[str, Any] = {"": self}

    def for_method(self, method: str | None) -> Self:
        """The same photos, with the faces that this method takes."""
        own = METHODS.get((method or "").strip().lower(), Method).framer
        if own not in self._by_framer:
            weights.require()
            other = copy.copy(self._by_framer[""])
            other.own_framer = own
            vars(other).pop("framer", None)
            other.snapshot = other.reframed()
            self._by_framer[own] = other
        return cast(Self, self._by_framer[own])

    @functools.cached_property
    def framer(self) -> Framer:
        return FRAMERS[self.own_framer](self.snapshot.photos, self.snapshot.framing, self.image)

    @abstractmethod
    def reframed(self) -> Snapshot:
        """The snapshot under `own_framer`."""

    @abstractmethod
    def working(self, title: str) -> AbstractContextManager[None]:
        """Do heavy work inside this, which shows its progress."""

    @abstractmethod
    def image(self, photo: Photo) -> Image.Image: ...

    def thumbnail(self, photo: Photo) -> Image.Image:
        return self.image(photo)

    @abstractmethod
    def faces(self, photos: list[Photo]) -> Iterable[tuple[int, Bytes]]:
        """Each photo's id and its face at its own size, in any order."""

    @abstractmethod
    def query(self, params: Params) -> HeldQuery | None:
        """The uploaded photo that `query=` names."""

    def derive(self, key: Key, title: str, compute: Callable[[], T], by_row: bool) -> T:
        with self.working(title):
            return compute()

    def features(self, dataset: Dataset, recipe: Recipe) -> Array:
        return features_of(dataset.faces, recipe)


def derived(
    title: str,
    by_row: bool = False,
) -> Callable[[Callable[Concatenate[Source, P], T]], Callable[Concatenate[Source, P], T]]:
    """Compute a function of a source once for each snapshot and each set of arguments.

    So it may depend on nothing else. `title` heads the progress bar, and may name arguments as {0}.
    A value that is `by_row` holds no photo's id, so equal photos anywhere give an equal one.
    """

    def decorate(
        compute: Callable[Concatenate[Source, P], T],
    ) -> Callable[Concatenate[Source, P], T]:
        if compute.__closure__:
            raise TypeError(f"{compute.__name__} closes over values that its key would not hold.")

        @functools.wraps(compute)
        def once(source: Source, /, *args: P.args, **kwargs: P.kwargs) -> T:
            snapshot = source.snapshot
            key = Key(
                compute,
                snapshot.revision,
                snapshot.fingerprint,
                source.own_framer,
                (*args, *kwargs.items()),
            )
            if key not in source.in_use:
                work = partial(compute, source, *args, **kwargs)
                source.in_use[key] = source.derive(key, title.format(*args), work, by_row)
            return cast(T, source.in_use[key])

        return once

    return decorate
