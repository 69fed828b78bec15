"""Finding the faces in a photo: a quick scan proposes, a close look confirms, then alignment."""

import functools
import math
import queue
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from typing import NamedTuple

import cv2
import numpy as np

from eigenweb.intake.aligning import Template
from eigenweb.intake.faces import Box, Face, cut
from eigenweb.intake.sample import read_sample

_WINDOW = 20  # The side of the smallest face that the cascade sees.
_TILTS = (0, -15, 15, -30, 30)
_ENOUGH_VOTES = 12
# The crop in the sample's 92x112 frame, and as seen from the cascade's square.
_SAMPLE_CROP = Box(46, 62, 72, 0)
_CROP = Box(0, 0.02, 0.85, 0)

_idle_cascades: queue.SimpleQueue[cv2.CascadeClassifier] = queue.SimpleQueue()


class _Sighting(NamedTuple):
    square: Box
    votes: int


def find(grey: Face) -> list[Box]:
    """The aligned crop of every face, the main one first."""
    with _cascade() as cascade:
        proposals = _scan(cascade, grey, 400, 0)
        for tilt in (-25, 25):
            proposals += _scan(cascade, grey, 160, tilt)
        found = [_confirm(cascade, grey, square) for square, _ in _distinct(proposals)]
    found = _distinct([s for s in found if s.votes >= _ENOUGH_VOTES])
    return [_template().align(grey, s.square.place(_CROP))[0] for s in found]


@contextmanager
def _cascade() -> Iterator[cv2.CascadeClassifier]:
    """A cascade for this thread alone: it keeps state while it scans."""
    try:
        cascade = _idle_cascades.get_nowait()
    except queue.Empty:
        # Read by Python, because OpenCV cannot open every Unicode path on Windows.
        text = (resources.files("cv2.data") / "haarcascade_frontalface_alt2.xml").read_text("utf-8")
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        cascade = cv2.CascadeClassifier()
        cascade.read(storage.getFirstTopLevelNode())
    yield cascade
    _idle_cascades.put(cascade)


def _sightings(cascade, grey, view, size, growth, smallest=_WINDOW, largest=0):  # type: ignore
    squares, votes = cascade.detectMultiScale2(
        cut(grey, view, size), growth, 1, minSize=(smallest,) * 2, maxSize=(largest,) * 2
    )
    return [
        _Sighting(
            view.place(
                Box(
                    (x + s / 2 - size[0] / 2) / size[0],
                    (y + s / 2 - size[1] / 2) / size[0],
                    s / size[0],
                    0,
                )
            ),
            int(n),
        )
        for (x, y, s, _), n in zip(np.asarray(squares).tolist(), votes, strict=True)
    ]


def _scan(cascade, grey, side, tilt):  # type: ignore
    height, width = grey.shape
    margin = 0.2 * min(width, height)
    scale = min(side / (max(width, height) + margin), 1.5)
    size = math.ceil((width + margin) * scale), math.ceil((height + margin) * scale)
    return _sightings(cascade, grey, Box(width / 2, height / 2, width + margin, tilt), size, 1.2)


def _confirm(cascade, grey, square):  # type: ignore
    seen = [_Sighting(square, 0)]
    for tilt in _TILTS:
        view = square._replace(width=square.width * 1.7, angle=tilt)
        seen += _sightings(cascade, grey, view, (64, 64), 1.1, 26, 52)
    return max(seen, key=lambda s: s.votes)


def _distinct(sightings: list[_Sighting]) -> list[_Sighting]:
    kept: list[_Sighting] = []
    for one in sorted(sightings, key=lambda s: -s.votes * s.square.width):
        if all(math.dist(one.square[:2], k.square[:2]) > 0.4 * k.square.width for k in kept):
            kept.append(one)
    return kept


@functools.cache
def _template() -> Template:
    mean = np.mean([np.asarray(photo.image) for photo in read_sample()], axis=0, dtype=np.float32)
    return Template(cut((mean + mean[:, ::-1]) / 2, _SAMPLE_CROP, (46, 56)), 1.2)
