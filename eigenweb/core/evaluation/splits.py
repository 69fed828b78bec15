"""Splits: which photos train and which test."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Ints, places
from eigenweb.core.parsing import parse_count, parse_number
from eigenweb.errors import BadInputError, TooLargeError

Fold = tuple[Ints, Ints]  # training photos, test photos

_PLAIN = ("half", "odd-even", "leave-one-out", "training")
_BOUNDS = {
    "first": (1, settings.PHOTOS_PER_COLLECTION),
    "random": (1, settings.PHOTOS_PER_COLLECTION),
    "folds": (2, settings.FOLDS),
}


@dataclass(frozen=True)
class Split:
    kind: str
    argument: str = ""

    @classmethod
    def parse(cls, text: str) -> "Split":
        kind, _, argument = text.strip().partition(":")
        kind = kind.lower()
        if kind in ("first", "random") and argument.endswith("%"):
            share = parse_number(f"The share in {kind}:P%", argument[:-1], 1, 99)
            return cls(kind, f"{share:g}%")
        if kind in _BOUNDS:
            return cls(kind, str(parse_count(f"The number in {kind}:N", argument, *_BOUNDS[kind])))
        if (kind == "pattern" and 0 < len(argument) <= 500) or (kind in _PLAIN and not argument):
            return cls(kind, argument)
        raise BadInputError(
            f"split is “{text[:40]}”, but must be first:N, half, odd-even, random:N, "
            "pattern:GLOB, folds:K, leave-one-out or training."
        )

    @staticmethod
    def typed(kind: str, count: str = "", glob: str = "") -> str:
        """A split's text, from a form that has a field for each kind of argument."""
        argument = count if kind in _BOUNDS else glob if kind == "pattern" else ""
        return f"{kind}:{argument}" if argument else kind

    def __str__(self) -> str:
        return f"{self.kind}:{self.argument}" if self.argument else self.kind

    def folds(self, labels: Ints, names: Sequence[str], seed: int, repeats: int) -> list[Fold]:
        """Split photos given in natural order, with `labels` (n,) and n file `names`."""
        everyone = np.arange(len(labels))
        place = places(labels)
        match self.kind:
            case "training":
                return [(everyone, everyone)]
            case "first":
                training = [place < self._counts(labels)]
            case "half":
                training = [2 * place < np.bincount(labels)[labels]]
            case "odd-even":
                training = [place % 2 == 0]
            case "random":
                random = np.random.default_rng(seed)
                shuffles = (random.permutation(everyone) for _ in range(repeats))
                training = [places(labels, order) < self._counts(labels) for order in shuffles]
            case "pattern":
                training = [np.array([self._matches(name) for name in names], dtype=bool)]
            case "folds":
                # Each person's photos go to the folds in turn, so every fold has some of them.
                count = min(int(self.argument), len(labels))
                shuffled = np.random.default_rng(seed).permutation(everyone)
                dealt = np.argsort(np.lexsort((shuffled, labels))) % count
                training = [dealt != fold for fold in range(count)]
            case _:
                if len(labels) > settings.LEAVE_ONE_OUT_PHOTOS:
                    raise TooLargeError(
                        f"Leave-one-out refits once for each photo and takes at most "
                        f"{settings.LEAVE_ONE_OUT_PHOTOS:,}, not {len(labels):,}. Use folds:10."
                    )
                training = [everyone != photo for photo in everyone]
        return [(everyone[chosen], everyone[~chosen]) for chosen in training]

    def _counts(self, labels: Ints) -> Ints | int:
        """How many of each photo's person train. A share is rounded, and leaves both sides one."""
        if not self.argument.endswith("%"):
            return int(self.argument)
        sizes = np.bincount(labels)[labels]
        counts = np.floor(sizes * float(self.argument[:-1]) / 100 + 0.5).astype(np.intp)
        return np.asarray(np.maximum(np.minimum(counts, sizes - 1), 1))

    def _matches(self, name: str) -> bool:
        """Whether the path, or the file's own name, fits one of the comma-separated globs."""
        spellings = name.lower(), name.lower().rpartition("/")[2]
        globs = [glob.strip() for glob in self.argument.lower().split(",")]
        return any(fnmatchcase(spelling, glob) for glob in globs for spelling in spellings)
