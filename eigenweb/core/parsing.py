"""Values as people type them. Each reader refuses a bad one with the reason."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from eigenweb import settings
from eigenweb.errors import BadInputError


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


def check_components(components: int | Share | None, skip: int) -> None:
    is_count = isinstance(components, Integral) and int(components) >= 1
    is_share = isinstance(components, Share) and 0 < components.fraction <= 1
    if not (components is None or is_count or is_share):
        raise BadInputError(
            f"components is {components}, but must be a whole number from 1, or a share of the "
            "variance above 0% and at most 100%."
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


def parse_components(text: str) -> int | Share:
    if text.endswith("%"):
        return Share(parse_number("The percentage in components", text[:-1], 0.01, 100) / 100)
    if not text.isdecimal():
        raise BadInputError(
            f"components is “{text[:40]}”, but must be a count such as 50 or a share such as 95%."
        )
    return parse_count("components", text, 1, 1_000_000)


def parse_strictness(text: str) -> float:
    if text.endswith("%"):
        return parse_number("The percentage in strictness", text[:-1], 0, 100) / 100
    return parse_number("strictness", text, 0, 1)
