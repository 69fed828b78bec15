"""What reading an upload yields."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eigenweb import settings
from eigenweb.errors import BadInputError
from eigenweb.intake.images import Picture

Gallery = Literal["training", "test"]
Framing = Literal["as-is", "find"]
Crop = tuple[float, float, float, float]  # its centre's x and y, its width, and its tilt


def checked_crop(numbers: Iterable[float]) -> Crop:
    """The crop, if it can be cut: for numbers that come from a form or a file."""
    x, y, width, angle = crop = tuple(map(float, numbers))
    if width >= 1 and all(abs(value) <= 8 * settings.STORED_SIDE for value in crop):
        return x, y, width, angle
    raise BadInputError("The crop is empty or far outside the photo; draw it again.")


class Clue(NamedTuple):
    """What a photo tells of its person and gallery, without its pixels."""

    name: str
    person: str | None = None
    gallery: Gallery | None = None
    settled: bool = False  # A downloaded collection states it, even where it names nobody.
    digest: str = ""


@dataclass(frozen=True)
class IncomingPhoto:
    """A picture, its relative path, and whatever its container states about it."""

    name: str
    picture: Picture
    person: str | None = None
    gallery: Gallery | None = None
    crop: Crop | None = None
    framing: Framing | None = None
    settled: bool = False

    @property
    def image(self) -> Image.Image:
        return self.picture.image

    @property
    def clue(self) -> Clue:
        return Clue(self.name, self.person, self.gallery, self.settled, self.picture.digest)


class Skipped(NamedTuple):
    """A file that gave no photo, and one sentence on why."""

    file: str
    reason: str


class Listing(NamedTuple):
    """A text file that may list the photos beside it."""

    file: str
    rows: list[list[str]]


class Answers(NamedTuple):
    """What the user has said about the matrices of an upload."""

    shape: str | None = None
    labels: str | None = None


class Choice(NamedTuple):
    """One way to read a matrix: the answer to give for it, and some faces that it would give."""

    answer: str
    previews: list[NDArray[np.uint8]]


class UnclearError(BadInputError):
    """A matrix that can be read in several ways. `field` names the answer that settles it."""

    def __init__(self, file: str, field: str, choices: list[Choice]) -> None:
        self.file, self.field, self.choices = file, field, choices
        what = (
            "what shape its faces have"
            if field == "shape"
            else "which labels belong to which faces"
        )
        self.question = f"{file} does not say {what}."
        answers = " or ".join(choice.answer for choice in choices)
        super().__init__(f"{self.question} Give it with --{field}: {answers}.")
