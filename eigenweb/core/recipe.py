"""The recipe: every choice that affects a result, as one frozen value."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

from eigenweb import settings
from eigenweb.core.kernels import Kernel
from eigenweb.core.lighting import PREPARATIONS
from eigenweb.core.methods import DEFAULT_METHODS, METHODS, Method
from eigenweb.core.prior import Prior
from eigenweb.errors import BadInputError

DISTANCES = ("euclidean", "manhattan", "cosine", "mahalanobis")
LIGHTINGS = ("none", *PREPARATIONS)
NAMES = (
    "method",
    "components",
    "skip",
    "directions",
    "kernel",
    "distance",
    "size",
    "lighting",
    "classifier",
    "strictness",
    "threshold",
)
CLASSIFIERS = ("nearest", "vote", "mean", "svm", "subspace")


@dataclass(frozen=True)
class Share:
    """A share of the variance, above 0 and at most 1."""

    fraction: float

    def __str__(self) -> str:
        return f"{self.fraction * 100:.10g}%"


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


@dataclass(frozen=True)
class Recipe:
    method: str = DEFAULT_METHODS["as-is"]
    components: int | Share | None = None  # None: the method's default
    skip: int = 0
    distance: str = ""  # blank: the method's default
    size: Size | None = None  # None: the gallery's own
    lighting: str = "none"
    classifier: str = "nearest"
    votes: int = 1
    strictness: float = 0.05
    threshold: float | None = None  # a raw distance, which overrules `strictness`
    directions: int | None = None  # of Fisher's. None: as many as there are
    kernel: Kernel | None = None  # None: the linear kernel, which is plain PCA
    subspace: int = 0  # each person's components, for that classifier
    prior: Prior | None = None  # the lab sets it for found faces; nobody types it

    def __post_init__(self) -> None:
        parse_choice("method", self.method, METHODS)
        for name in ("components", "distance"):
            if getattr(self, name) in (None, ""):
                object.__setattr__(self, name, getattr(self.row, name))
        check_components(self.components, self.skip)
        parse_choice("distance", self.distance, DISTANCES)
        parse_choice("lighting", self.lighting, LIGHTINGS)
        parse_choice("classifier", self.classifier, CLASSIFIERS)
        if self.directions and not self.row.fisher:
            raise BadInputError(f"The {self.method} method has no directions. Use fisherfaces.")
        if self.kernel and not self.row.takes_kernel:
            raise BadInputError(f"The {self.method} method takes no kernel. Use eigenfaces.")

    @property
    def row(self) -> Method:
        """The method's row in the table of methods."""
        return METHODS[self.method]

    @property
    def is_plain_pca(self) -> bool:
        """Whether its coordinates are the weights on the gallery's own eigenfaces."""
        return self.row.takes_kernel and not self.row.fisher and not self.kernel

    @property
    def uses_prior(self) -> bool:
        return bool(self.prior and self.row.features)

    @classmethod
    def parse(cls, typed: Mapping[str, str | None], method: str = "") -> "Recipe":
        """Read URL parameters or CLI flags. What is missing or blank takes its default."""
        texts = {name: (typed.get(name) or "").strip().lower() for name in NAMES}
        texts["method"] = texts["method"] or method
        values: dict[str, Any] = {
            name: _PARSERS.get(name, str)(text) for name, text in texts.items() if text
        }
        kind, _, count = texts["classifier"].partition(":")
        if kind == "vote":
            votes = parse_count("K in vote:K", count, 1, settings.VOTES)
            values |= {"classifier": kind, "votes": votes}
        if kind == "subspace":
            own = parse_count("K in subspace:K", count, 0, settings.VOTES)
            values |= {"classifier": kind, "subspace": own}
        return cls(**values)

    def typed(self) -> dict[str, str]:
        """The text that `parse` turns back into this recipe."""
        values = {name: getattr(self, name) for name in NAMES}
        if self.classifier == "vote":
            values["classifier"] = f"vote:{self.votes}"
        if self.classifier == "subspace":
            values["classifier"] = f"subspace:{self.subspace}"
        return {name: str(value) for name, value in values.items() if value is not None}


def check_components(components: int | Share | None, skip: int) -> None:
    is_count = isinstance(components, Integral) and int(components) >= 1
    is_share = isinstance(components, Share) and 0 < components.fraction <= 1
    if not (components is None or is_count or is_share):
        raise BadInputError(
            f"components is {components}, but must be a whole number from 1, "
            "a Share above 0 and at most 1, or None."
        )
    if not isinstance(skip, Integral) or skip < 0:
        raise BadInputError(f"skip is {skip}, but must be a whole number from 0.")


def parse_choice(name: str, text: str, choices: Iterable[str]) -> str:
    if text not in choices:
        raise BadInputError(f"{name} is “{text[:40]}”, but must be one of {', '.join(choices)}.")
    return text


def parse_count(name: str, text: str, least: int, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text.strip()) or not least <= int(text) <= most:
        raise BadInputError(
            f"{name} is “{text[:40]}”, but must be a whole number from {least} to {most:,}."
        )
    return int(text)


def parse_number(name: str, text: str, least: float, most: float) -> float:
    try:
        # As the pages print it: with commas between thousands, and a real minus sign.
        grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text.strip())
        number = float(text.replace(",", "" if grouped else ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not least <= number <= most:
        raise BadInputError(
            f"{name} is “{text[:40]}”, but must be a number from {least:g} to {most:g}."
        )
    return number


def parse_size(text: str) -> Size:
    sides = re.split(r"[x×]", text)
    if len(sides) != 2:
        raise BadInputError(
            f"size is “{text[:40]}”, but must be a width and height such as 92x112."
        )
    bounds = settings.SMALLEST_FACE_SIDE, settings.FACE_SIDE
    return Size(*(parse_count("A side of size", side, *bounds) for side in sides))


def _parse_components(text: str) -> int | Share:
    if text.endswith("%"):
        return Share(parse_number("The percentage in components", text[:-1], 0.01, 100) / 100)
    if not text.isdecimal():
        raise BadInputError(
            f"components is “{text[:40]}”, but must be a count such as 50 or a share such as 95%."
        )
    return parse_count("components", text, 1, 1_000_000)


def _parse_kernel(text: str) -> Kernel | None:
    match text.partition(":"):
        case "linear", "", "":
            return None
        case "rbf", _, number:
            return Kernel("rbf", parse_number("G in rbf:G", number, 0.001, 10_000))
        case "poly", _, number:
            return Kernel("poly", parse_count("D in poly:D", number, 1, 20))
    raise BadInputError(f"kernel is “{text[:40]}”, but must be linear, rbf:G or poly:D.")


def _parse_strictness(text: str) -> float:
    if text.endswith("%"):
        return parse_number("The percentage in strictness", text[:-1], 0, 100) / 100
    return parse_number("strictness", text, 0, 1)


_PARSERS: dict[str, Callable[[str], object]] = {
    "components": _parse_components,
    "skip": lambda text: parse_count("skip", text, 0, settings.COMPONENTS),
    "directions": lambda text: parse_count("directions", text, 1, settings.COMPONENTS),
    "kernel": _parse_kernel,
    "size": parse_size,
    "strictness": _parse_strictness,
    "threshold": lambda text: parse_number("threshold", text, 0, 1e12),
}
