"""Framing a query like the faces of an as-is gallery."""

import math
from collections.abc import Iterator

import numpy as np
from PIL import Image

from eigenweb.intake.faces import Box, Face, Framed, Size, cut, fit_face, grey_face, whole_box
from eigenweb.intake.look import Look

# How much a query must resemble its nearest gallery photo to pass for one of the same set: on
# that alone, and where the detector has nothing to say against it.
_SURELY_ALIKE, _ALIKE = 0.9, 0.5
_LOOSE_FRAME = 3  # Face widths. In so wide a frame, the face does not tell where the frame is.
# A head that leans less than this, before a plain wall, passes for a turned copy of its photos.
_LEAST_TILT = 4.5


def frame_ready_crop(image: Image.Image, size: Size, look: Look) -> Framed | None:
    """A query that is plainly a crop like the gallery's, framed without a detector; else None."""
    grey = grey_face(image)
    whole = fit_face(grey, look.size)
    as_is = Framed(fit_face(grey, size), [], None, "as-is")
    if look.holds(whole):
        return as_is
    if tilt := look.tilt_of(whole):
        from eigenweb.intake.copies import find_copy

        pixels = np.asarray(image.convert("L"))
        copy = find_copy(pixels, look, [whole_box(image.size, look.size)._replace(angle=tilt)])
        if copy and abs(copy.angle) > _LEAST_TILT:
            return Framed(_cut_like(pixels, copy, size, look), [], copy.rounded(), "found")
    if image.size in (look.photo_size, size) or look.resemblance([whole]).max() >= _SURELY_ALIKE:
        return as_is
    return None


def frame_like(
    image: Image.Image, size: Size, look: Look, boxes: list[Box], face: Box | None
) -> Framed:
    """Cut the outline of a gallery photo that the query shows, or else a frame about `face`."""
    from eigenweb.intake.copies import find_copy

    grey = grey_face(image)
    pixels = np.asarray(image.convert("L"))
    whole = whole_box(image.size, look.size)
    alike = look.resemblance([fit_face(grey, look.size)]).max() >= _ALIKE
    # Among several faces, a copy that is found elsewhere would be the wrong one.
    starts = [face.place(look.frame)] if face and len(boxes) > 1 else _starts(pixels, look, face)
    if frame := find_copy(pixels, look, starts):
        is_crop = _is_near(whole, frame, 0.02)
    elif face:
        frame = face.place(look.frame)
        loose = look.frame.width > _LOOSE_FRAME and len(boxes) == 1
        is_crop = _is_near(whole, frame, 0.12) or (loose and alike)
    else:
        return Framed(fit_face(grey, size), [], None, "as-is" if alike else "missed")
    if is_crop:
        return Framed(fit_face(grey, size), boxes, None, "as-is")
    return Framed(_cut_like(pixels, frame, size, look), boxes, face or frame.rounded(), "found")


def _starts(pixels: Face, look: Look, face: Box | None) -> Iterator[Box]:
    """Where a gallery photo might lie, the cheapest guess first."""
    from eigenweb.intake.copies import inside_plain_border, sweep

    yield from inside_plain_border(pixels, look)
    if face:
        yield face.place(look.frame)
    if not face or look.frame.width > _LOOSE_FRAME:
        yield from sweep(pixels, look)


def _is_near(whole: Box, frame: Box, slack: float) -> bool:
    """Whether two frames differ by no more than `slack`, as a share of their width."""
    x, y, zoom, angle = whole.relate(frame)
    return max(math.hypot(x, y), abs(math.log(zoom)) / 2, abs(math.radians(angle)) / 2) <= slack


def _cut_like(pixels: Face, frame: Box, size: Size, look: Look) -> Face:
    """The frame's content. What lies outside the photo is the mean face, which favours nobody."""
    inside = np.pad(np.ones(pixels.shape, np.float32), 1)
    share = cut(inside, frame._replace(x=frame.x + 1, y=frame.y + 1), look.size)
    face = share * cut(pixels, frame, look.size) + (1 - share) * look.mean
    return fit_face(np.asarray(np.rint(face), np.uint8), size)
