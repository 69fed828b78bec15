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
    settled: bool = False  # The container has the last word, even where it names nobody.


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
        return Clue(self.name, self.person, self.gallery, self.settled)


class Skipped(NamedTuple):
    """A file that gave no photo, and one sentence on why."""

    file: str
    reason: str


class ShapeChoice(NamedTuple):
    """One way to read a matrix: the text to pass back as `shape`, and the faces it would give."""

    shape: str
    previews: list[NDArray[np.uint8]]


class AmbiguousShapeError(BadInputError):
    """A matrix whose faces could have several shapes, the likeliest first."""

    def __init__(self, file: str, choices: list[ShapeChoice]) -> None:
        shapes = " or ".join(choice.shape for choice in choices)
        super().__init__(
            f"The shape of the faces in {file} is not clear; give it with --shape: {shapes}."
        )
        self.file, self.choices = file, choices
