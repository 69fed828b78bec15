"""What reading an upload yields."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from PIL import Image

from eigenweb.errors import BadInputError
from eigenweb.intake.faces import Box, Face
from eigenweb.intake.images import Picture

Gallery = Literal["training", "test"]
Framing = Literal["as-is", "find"]


class Clue(NamedTuple):
    """What a photo tells of its person and gallery, without its pixels."""

    name: str
    person: str | None = None
    gallery: Gallery | None = None
    settled: bool = False  # The container has the last word, even where it names nobody.


@dataclass(frozen=True)
class Photo:
    """A picture, its relative path, and whatever its container states about it."""

    name: str
    picture: Picture
    person: str | None = None
    gallery: Gallery | None = None
    crop: Box | None = None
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
    previews: list[Face]


class AmbiguousShapeError(BadInputError):
    """A matrix whose faces could have several shapes, the likeliest first."""

    def __init__(self, file: str, choices: list[ShapeChoice]) -> None:
        shapes = " or ".join(choice.shape for choice in choices)
        super().__init__(
            f"The shape of the faces in {file} is not clear; give it with --shape: {shapes}."
        )
        self.file, self.choices = file, choices
