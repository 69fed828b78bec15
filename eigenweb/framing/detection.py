"""Finding faces: a quick scan proposes, a close look confirms, and a template aligns."""

import functools
import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from eigenweb.framing.alignment import Template
from eigenweb.framing.cascade import WINDOW, Sighting, sight
from eigenweb.framing.geometry import Box, Face, cut
from eigenweb.intake.sample import read_sample

_TILTS = (0, -15, 15, -30, 30)
_MOST_PROPOSALS = 120
# Votes over all tilts. Faces get about 60; bookshelves and trees seldom reach 12. A doubtful
# face counts only where there is no sure one.
_SURE, _DOUBTFUL = 22, 14

# The template's place in the sample's 92x112 frame, and as seen from the cascade's square.
_IN_SAMPLE = Box(46, 62, 72, 0)
_IN_SQUARE = Box(0, 0, 0.79, 0)
# The crop as seen from the template: a little tighter, to leave out the background.
_CROP = Box(0, -0.03, 0.91, 0)
# The cascade and the template err in different ways, so a blend is steadier than either.
_TRUST_IN_TEMPLATE = 0.7


def find(grey: Face) -> list[Box]:
    """The aligned crop of every face, the main one first."""
    found: list[Sighting] = []
    for proposals in _scans(grey):
        sure = [face for face in found if face.votes >= _SURE]
        for proposal in _distinct(proposals, sure)[:_MOST_PROPOSALS]:
            found.append(_confirm(grey, proposal.square))
        # Small faces suggest a group, in which smaller ones may hide.
        if any(f.votes >= _SURE and f.square.width > max(grey.shape) / 5 for f in found):
            break
    faces = _distinct([face for face in found if face.votes >= _SURE], [])
    faces = faces or _distinct([face for face in found if face.votes >= _DOUBTFUL], [])[:1]
    faces.sort(key=lambda face: -_prominence(face, grey))
    return [_aligned(grey, face.square) for face in faces]


def _scans(grey: Face) -> Iterator[list[Sighting]]:
    """Proposals from ever slower searches."""
    yield _scan(grey, 320, 0) + _scan(grey, 150, -25) + _scan(grey, 150, 25)
    # The cascade passes over windows of low contrast, and so over dark skin in poor light.
    lifted = np.rint(255 * np.linspace(0, 1, 256) ** 0.5).astype(np.uint8)[grey]
    # The square about a tightly cropped face reaches far past the photo's edges.
    yield _scan(grey, 64, 0, margin=0.8, growth=1.1) + _scan(lifted, 240, 0)
    if max(grey.shape) > 240:
        tilted = _scan(grey, 300, -22, largest=3 * WINDOW) + _scan(
            grey, 300, 22, largest=3 * WINDOW
        )
        yield _scan(grey, 900, 0, largest=4 * WINDOW) + tilted


def _scan(
    grey: Face, side: int, tilt: float, largest: int = 0, margin: float = 0.2, growth: float = 1.2
) -> list[Sighting]:
    """Scan a copy of at most `side` pixels, with a `margin` in shares of its shorter side."""
    height, width = grey.shape
    margin *= min(width, height)
    scale = min(side / (max(width, height) + margin), 1.5)
    size = math.ceil((width + margin) * scale), math.ceil((height + margin) * scale)
    view = Box(width / 2, height / 2, width + margin, tilt)
    return sight(cut(grey, view, size), view, growth, (WINDOW, largest))


def _confirm(grey: Face, square: Box) -> Sighting:
    """Look again at one size, full contrast and every tilt, so that all votes weigh the same."""
    seen = []
    for tilt in _TILTS:
        view = square._replace(width=square.width * 1.7, angle=tilt)
        patch = cut(grey, view, (64, 64))
        cv2.normalize(patch, patch, 0, 255, cv2.NORM_MINMAX)
        seen += sight(patch, view, 1.1, (26, 52))
    votes = [sighting.votes for sighting in seen]
    if not votes:
        return Sighting(square, 0)
    return Sighting(_blend([sighting.square for sighting in seen], votes), sum(votes))


def _blend(boxes: list[Box], weights: Sequence[float]) -> Box:
    return Box(*np.average(boxes, axis=0, weights=weights).tolist())


def _distinct(sightings: list[Sighting], known: list[Sighting]) -> list[Sighting]:
    """The strongest sighting at each place that is not yet known."""
    kept = list(known)
    for one in sorted(sightings, key=lambda sighting: -sighting.votes * sighting.square.width):
        if not any(_same_place(one.square, other.square) for other in kept):
            kept.append(one)
    return kept[len(known) :]


def _same_place(one: Box, stronger: Box) -> bool:
    return math.dist(one[:2], stronger[:2]) < 0.45 * min(stronger.width, 2 * one.width)


def _prominence(face: Sighting, grey: Face) -> float:
    """The main face is large, clear and central."""
    width: int = grey.shape[1]
    height: int = grey.shape[0]
    off_centre = math.dist(face.square[:2], (width / 2, height / 2)) / max(width, height)
    return face.square.width * math.sqrt(min(face.votes, 2 * _SURE)) * (1 - off_centre)


def _aligned(grey: Face, square: Box) -> Box:
    start = square.place(_IN_SQUARE)
    tries = [_template().align(grey, start.place(Box(0, 0, zoom, 0))) for zoom in (0.88, 1, 1.13)]
    best = max(tries, key=lambda fit: fit.likeness).box
    crop = _blend([best, start], [_TRUST_IN_TEMPLATE, 1 - _TRUST_IN_TEMPLATE]).place(_CROP)
    return crop.rounded()


@functools.cache
def _template() -> Template:
    """The sample's mean face: fixed, so that a photo's face never depends on other photos."""
    mean = np.array([photo.image for photo in read_sample()], np.float32).mean(axis=0)
    return Template(cut((mean + mean[:, ::-1]) / 2, _IN_SAMPLE, (46, 56)), blur=2.0)
