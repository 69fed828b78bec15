"""What a user asked for, as text: a URL's parameters, a form, the CLI's flags."""

import math
import re
import unicodedata
from collections.abc import Mapping

from eigenweb import settings
from eigenweb.core.parsing import parse_choice, parse_count, parse_number
from eigenweb.errors import BadInputError
from eigenweb.framing.geometry import Box
from eigenweb.intake.photos import Crop


class Params(dict[str, str]):
    """Blank values count as missing. Each reader refuses a bad value with the reason."""

    def __init__(self, typed: Mapping[str, str | None]) -> None:
        given = {name: (text or "").strip() for name, text in typed.items()}
        super().__init__({name: text for name, text in given.items() if text})

    def count(self, name: str, default: int, least: int, most: int) -> int:
        return parse_count(name, self[name], least, most) if name in self else default

    def number(self, name: str, default: float, least: float, most: float) -> float:
        return parse_number(name, self[name], least, most) if name in self else default

    def choice(self, name: str, *choices: str) -> str:
        """The first choice is the default."""
        return parse_choice(name, self.get(name, choices[0]), choices)

    def counts(self, name: str, least: int, most: int) -> list[int]:
        """A typed list such as "1, 5, 20", in rising order."""
        items = re.findall(r"[^\s,;]+", self.get(name, ""))
        if len(items) > settings.LIST_LENGTH:
            raise BadInputError(
                f"{name} lists {len(items)} numbers, but takes at most {settings.LIST_LENGTH}."
            )
        return sorted({parse_count(f"A number in {name}", item, least, most) for item in items})

    def page(self, items: int, each: int) -> tuple[int, int, slice]:
        """The page asked for, or else the last; how many there are; and the items on it."""
        pages = max(1, math.ceil(items / each))
        page = min(self.count("page", 1, 1, 10**6), pages)
        return page, pages, slice((page - 1) * each, page * each)

    def seed(self) -> int:
        return self.count("seed", 0, 0, 2**32 - 1)

    def label(self, name: str) -> str | None:
        """A name that people will read, in one spelling and on one line."""
        printable = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", self.get(name, ""))
        text = " ".join(unicodedata.normalize("NFC", printable).split())
        if len(text) > settings.NAME_LENGTH:
            raise BadInputError(
                f"The {name} has {len(text):,} characters. Shorten it to {settings.NAME_LENGTH}."
            )
        return text or None

    def required_label(self, name: str) -> str:
        text = self.label(name)
        if text is None:
            raise BadInputError(f"The {name} is empty. Type one, then try again.")
        return text


def parse_box(text: str) -> Box:
    numbers = text.split(",")
    if len(numbers) != 4:
        raise BadInputError(f"box is “{text[:40]}”, but must be four numbers: x,y,width,angle.")
    return Box(*(parse_number("A number in box", each, -1e4, 1e4) for each in numbers)).checked()


def crop_text(box: Crop) -> str:
    return ",".join(str(float(number)) for number in box)
