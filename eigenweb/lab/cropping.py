"""A gallery photo's face under a framing, and crops as text."""

from PIL import Image

from eigenweb.core.recipe import parse_number
from eigenweb.errors import BadInputError
from eigenweb.intake import framing
from eigenweb.intake.framing import Box
from eigenweb.lab.roster import Faces


def parse_box(text: str) -> Box:
    numbers = text.split(",")
    if len(numbers) != 4:
        raise BadInputError(f"box is “{text[:40]}”, but must be four numbers: x,y,width,angle.")
    return Box(*(parse_number("A number in box", each, -1e4, 1e4) for each in numbers)).checked()


def box_text(box: Box) -> str:
    return ",".join(str(float(number)) for number in box)


def face_of(image: Image.Image, framing_name: str, crop: str | None) -> Faces | None:
    """A gallery photo's face, or None where one had to be found and was not."""
    if framing_name == "as-is":
        return framing.grey_face(image)
    boxes = [parse_box(crop)] if crop else framing.find_faces(image)
    return framing.cut_face(image, boxes[0]) if boxes else None
