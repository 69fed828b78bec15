"""Finding faces in a photo, and framing a query like its gallery."""

import math

import numpy as np
from PIL import Image

from eigenweb.framing import reframing
from eigenweb.framing.cropped_gallery import CroppedGallery
from eigenweb.framing.geometry import Box, Face, Framed, cut_face, fit_face, grey_face


def find_faces(image: Image.Image, background: bool = False) -> list[Box]:
    """The aligned crop of each face, the main one first. `background` seeks small ones too."""
    from eigenweb.framing import detection  # loads OpenCV

    return detection.find(np.asarray(image.convert("L")), background)


def frame_query(
    image: Image.Image,
    size: tuple[int, int],
    gallery: CroppedGallery | None,
    box: Box | None = None,
) -> Framed:
    """Frame a query like an as-is `gallery`, or with None as `find` does."""
    if gallery and box is None and (ready := reframing.frame_ready_crop(image, size, gallery)):
        return ready
    boxes = find_faces(image, background=True)
    picked = box is None or any(math.dist(box, found) <= 1 for found in boxes)  # It may be rounded.
    box = box or next(iter(boxes), None)
    if gallery and picked:
        return reframing.frame_like(image, size, gallery, boxes, box)
    if box is None:
        return Framed(fit_face(grey_face(image), size), [], None, "missed")
    face = cut_face(image, box, size) if gallery else fit_face(cut_face(image, box), size)
    return Framed(face, boxes, box, "found" if picked else "by-hand")


def frame_quickly(
    image: Image.Image, size: tuple[int, int], gallery: CroppedGallery | None
) -> Face | None:
    """For video: only a large, upright face is sought, and it gets the gallery's usual frame."""
    from eigenweb.framing import detection

    box = detection.find_quickly(np.asarray(image.convert("L")))
    if box and gallery:
        return cut_face(image, box.place(gallery.frame), size)
    return fit_face(cut_face(image, box), size) if box else None
