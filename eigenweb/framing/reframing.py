"""Framing a query like the faces of an as-is gallery.

`outlines` loads OpenCV, so it is imported only where a query is not a ready crop.
"""

import math
from collections.abc import Iterator

import numpy as np
from PIL import Image

from eigenweb.framing.cropped_gallery import CroppedGallery
from eigenweb.framing.geometry import Box, Face, Framed, cut, fit_face, grey_face, whole_box

# How much a query must resemble its nearest gallery photo to pass for one of the same set: on
# that alone, and where the detector has nothing to say against it.
_SURELY_ALIKE, _ALIKE = 0.9, 0.5
_LOOSE_FRAME = 3  # Face widths. In so wide a frame, the face does not tell where the frame is.
# A frame that aligns this well with a gallery photo is better than the usual one.
_GOOD_FIT = 0.6
# One that aligns this well holds a face even if the detector sees none.
_GOOD_FIT_UNSEEN = 0.82


def frame_ready_crop(
    image: Image.Image, size: tuple[int, int], gallery: CroppedGallery
) -> Framed | None:
    """A query that is plainly a crop like the gallery's, framed without a detector; else None."""
    grey = grey_face(image)
    whole = fit_face(grey, gallery.size)
    as_is = Framed(fit_face(grey, size), [], None, "as-is")
    if gallery.holds(whole):
        return as_is
    if tilt := gallery.tilt_of(whole):
        from eigenweb.framing.outlines import best_fit

        pixels = np.asarray(image.convert("L"))
        start = whole_box(image.size, gallery.size)._replace(angle=tilt)
        copy, likeness = best_fit(pixels, gallery, [start])
        if _is_turned_copy(abs(copy.angle), likeness):
            return Framed(_cut_like(pixels, copy, size, gallery), [], copy.rounded(), "found")
    if (
        image.size in (gallery.photo_size, size)
        or gallery.resemblance([whole]).max() >= _SURELY_ALIKE
    ):
        return as_is
    return None


def _is_turned_copy(tilt: float, likeness: float) -> bool:
    """Strict, since the next photo of a head that leans aligns nearly as well as a copy.

    The further a copy is turned, the more its lost corners cost it.
    """
    return tilt > 3 and likeness >= 0.997 - 0.0006 * tilt


def frame_like(
    image: Image.Image,
    size: tuple[int, int],
    gallery: CroppedGallery,
    boxes: list[Box],
    face: Box | None,
) -> Framed:
    """Cut the outline of a gallery photo that the query shows, or else a frame about `face`."""
    from eigenweb.framing.outlines import COPY_LIKENESS, best_fit

    grey = grey_face(image)
    pixels = np.asarray(image.convert("L"))
    whole = whole_box(image.size, gallery.size)
    alike = gallery.resemblance([fit_face(grey, gallery.size)]).max() >= _ALIKE
    usual = face.place(gallery.frame) if face else None
    frame, likeness = best_fit(
        pixels, gallery, _starts(pixels, gallery, usual, alone=len(boxes) < 2)
    )
    if likeness >= COPY_LIKENESS:
        is_crop = _is_near(whole, frame, 0.05)
    elif usual:
        if likeness < _GOOD_FIT or not _is_near(usual, frame, 0.2):
            frame = usual
        loose = gallery.frame.width > _LOOSE_FRAME and len(boxes) == 1
        is_crop = _is_near(whole, frame, 0.1) or (loose and alike)
    elif alike or likeness < _GOOD_FIT_UNSEEN:
        return Framed(fit_face(grey, size), [], None, "as-is" if alike else "missed")
    else:
        is_crop = _is_near(whole, frame, 0.1)
    if is_crop:
        return Framed(fit_face(grey, size), boxes, None, "as-is")
    return Framed(_cut_like(pixels, frame, size, gallery), boxes, face or frame.rounded(), "found")


def _starts(pixels: Face, gallery: CroppedGallery, usual: Box | None, alone: bool) -> Iterator[Box]:
    """Where the frame might lie, the cheapest guess first. In a group, only about the one face."""
    from eigenweb.framing.outlines import inside_plain_border, sweeper_of

    if alone:
        yield from inside_plain_border(pixels, gallery)
    if usual:
        yield usual
        yield from sweeper_of(gallery).about(pixels, usual)
    if alone and (usual is None or gallery.frame.width > _LOOSE_FRAME):
        yield whole_box((pixels.shape[1], pixels.shape[0]), gallery.size)
        yield from sweeper_of(gallery).everywhere(pixels)


def _is_near(whole: Box, frame: Box, slack: float) -> bool:
    """Whether two frames differ by no more than `slack`, as a share of their width."""
    x, y, zoom, angle = whole.relate(frame)
    return max(math.hypot(x, y), abs(math.log(zoom)) / 2, abs(math.radians(angle)) / 2) <= slack


def _cut_like(pixels: Face, frame: Box, size: tuple[int, int], gallery: CroppedGallery) -> Face:
    """The frame's content. What lies outside the photo is the mean face, which favours nobody."""
    inside = np.pad(np.ones(pixels.shape, np.float32), 1)
    share = cut(inside, frame._replace(x=frame.x + 1, y=frame.y + 1), gallery.size)
    face = share * cut(pixels, frame, gallery.size) + (1 - share) * gallery.mean
    return fit_face(np.asarray(np.rint(face), np.uint8), size)
