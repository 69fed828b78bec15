"""The recipe: every choice that affects a result, as one frozen value."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from eigenweb import settings
from eigenweb.errors import BadInputError

METHODS = ("eigenfaces", "fisherfaces", "robust", "pixels")
DISTANCES = ("euclidean", "manhattan", "cosine", "mahalanobis")
LIGHTINGS = ("none", "standardise", "equalise", "tan-triggs")
NAMES = (
    "method",
    "components",
    "skip",
    "distance",
    "size",
    "lighting",
    "classifier",
    "strictness",
    "threshold",
)
DEFAULT_COMPONENTS = 50
DEFAULT_STRICTNESS = 0.05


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
    method: str = "eigenfaces"
    components: int | Share | None = DEFAULT_COMPONENTS  # None: the method chooses
    skip: int = 0
    distance: str = "euclidean"
    size: Size | None = None  # None: the gallery's own
    lighting: str = "none"
    classifier: str = "nearest"
    votes: int = 1
    strictness: float = DEFAULT_STRICTNESS
    threshold: float | None = None  # a raw distance, which overrules `strictness`

    @classmethod
    def parse(cls, typed: Mapping[str, str | None], method: str = "eigenfaces") -> "Recipe":
        """Read URL parameters or CLI flags. What is missing or blank takes its default."""
        text = {name: (typed.get(name) or "").strip().lower() for name in NAMES}
        method = parse_choice("method", text["method"] or method, METHODS)
        usual_distance = "cosine" if method == "robust" else "euclidean"
        classifier, votes = _parse_classifier(text["classifier"] or "nearest")
        return cls(
            method=method,
            components=_parse_components(text["components"], method),
            skip=parse_count("skip", text["skip"] or "0", 0, settings.COMPONENTS),
            distance=parse_choice("distance", text["distance"] or usual_distance, DISTANCES),
            size=parse_size(text["size"]) if text["size"] else None,
            lighting=parse_choice("lighting", text["lighting"] or "none", LIGHTINGS),
            classifier=classifier,
            votes=votes,
            strictness=_parse_strictness(text["strictness"] or str(DEFAULT_STRICTNESS)),
            threshold=parse_number("threshold", text["threshold"], 0, 1e12)
            if text["threshold"]
            else None,
        )

    def typed(self) -> dict[str, str]:
        """The text that `parse` turns back into this recipe."""
        values = {name: getattr(self, name) for name in NAMES}
        if self.classifier == "vote":
            values["classifier"] = f"vote:{self.votes}"
        return {name: str(value) for name, value in values.items() if value is not None}

    def with_method(self, method: str) -> "Recipe":
        """Another method on the same faces, with that method's own components and distance."""
        usual = Recipe.parse({}, method)
        return replace(
            self,
            method=method,
            components=usual.components,
            skip=0,
            distance=usual.distance,
            threshold=None,
        )


def parse_choice(name: str, text: str, choices: tuple[str, ...]) -> str:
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
        number = float(text)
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


def _parse_components(text: str, method: str) -> int | Share | None:
    if not text:
        return DEFAULT_COMPONENTS if method == "eigenfaces" else None
    if text.endswith("%"):
        return Share(parse_number("The percentage in components", text[:-1], 0.01, 100) / 100)
    if not text.isdecimal():
        raise BadInputError(
            f"components is “{text[:40]}”, but must be a count such as 50 or a share such as 95%."
        )
    return parse_count("components", text, 1, 1_000_000)


def _parse_classifier(text: str) -> tuple[str, int]:
    if text.startswith("vote:"):
        return "vote", parse_count("K in vote:K", text.removeprefix("vote:"), 1, settings.VOTES)
    return parse_choice("classifier", text, ("nearest", "vote:K", "mean", "svm")), 1


def _parse_strictness(text: str) -> float:
    if text.endswith("%"):
        return parse_number("The percentage in strictness", text[:-1], 0, 100) / 100
    return parse_number("strictness", text, 0, 1)
