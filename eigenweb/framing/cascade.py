"""OpenCV's Viola-Jones cascade, run over any level or tilted view of a photo."""

import queue
from importlib import resources
from typing import NamedTuple

import cv2
import numpy as np

from eigenweb.framing.geometry import Box, Face

WINDOW = 20  # The side, in pixels, of the smallest face that the cascade sees.

# A cascade keeps state while it scans, so each thread borrows one of its own.
_idle: queue.SimpleQueue[cv2.CascadeClassifier] = queue.SimpleQueue()


class Sighting(NamedTuple):
    """The square about a face, and how many neighbouring windows took it for one."""

    square: Box
    votes: int


def sight(
    picture: Face, view: Box, growth: float, sides: tuple[int, int] = (WINDOW, 0)
) -> list[Sighting]:
    """The faces in a `picture` of the photo's part `view`, in the photo's own coordinates.

    Windows grow by the factor `growth` between the two `sides`, where 0 is no limit.
    """
    try:
        cascade = _idle.get_nowait()
    except queue.Empty:
        cascade = _load()
    squares, votes = cascade.detectMultiScale2(
        picture, growth, 1, minSize=(sides[0], sides[0]), maxSize=(sides[1], sides[1])
    )
    _idle.put(cascade)
    height, width = picture.shape
    sightings = []
    for (left, top, side, _), count in zip(np.asarray(squares).tolist(), votes, strict=True):
        x, y = left + (side - width) / 2, top + (side - height) / 2
        sightings.append(
            Sighting(view.place(Box(x / width, y / width, side / width, 0)), int(count))
        )
    # OpenCV's threads report in any order.
    return sorted(sightings)


def _load() -> cv2.CascadeClassifier:
    # Read by Python, because OpenCV cannot open every Unicode path on Windows.
    text = (resources.files("cv2.data") / "haarcascade_frontalface_alt2.xml").read_text("utf-8")
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade
