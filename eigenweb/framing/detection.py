"""Finding faces: a scan proposes, a close look confirms, and a template aligns.

The cheapest scan comes first, and settles most photos.
"""

import functools
import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from eigenweb.core.arrays import Bytes
from eigenweb.framing.alignment import Template
from eigenweb.framing.cascade import WINDOW, Sighting, sight
from eigenweb.framing.geometry import FOUND_SIZE, Box, Face, cut
from eigenweb.intake.sample import read_sample

# The pixels along the photo's shorter side in each round of scans. Each sees smaller faces.
_SIDES = (110, 260, 680)
# The rounds end once they have seen faces down to this share of the widest one.
_SMALLEST_BESIDE, _SMALLEST_IN_BACKGROUND = 0.75, 0.3
_CENTRAL = 0.2  # of the longer side, from the middle of the photo

# With this many votes in the first scan, a face needs no close look.
_PLAIN = 4
# Votes with a close look. Faces get about 60. Small things in bookshelves and trees can reach 20,
# so a doubtful face counts only if it is large, and the main one.
_SURE, _DOUBTFUL = 22, 10
_TILTS = (0, -15, 15, -30, 30)
_MOST_PROPOSALS = 120
# The cascade passes over windows of low contrast, and so over dark skin in poor light.
_LIFTED = np.rint(255 * np.linspace(0, 1, 256) ** 0.5).astype(np.uint8)

# The template's place in the sample's 92x112 frame, and as seen from the cascade's square.
_IN_SAMPLE = Box(46, 62, 72, 0)
_IN_SQUARE = Box(0, 0, 0.79, 0)
# The crop as seen from the template: a little tighter, to leave out the background.
_CROP = Box(0, -0.06, 0.86, 0)
# The cascade and the template err in different ways, so a blend is steadier than either.
_TRUST_IN_TEMPLATE = 0.7


def find(grey: Face, background: bool = False) -> list[Box]:
    """The aligned crop of each face, the main one first. `background` seeks small faces too."""
    found: list[Sighting] = []
    for side in _SIDES:
        is_first = side == _SIDES[0]
        for number, proposals in enumerate(_scans(grey, side)):
            sure = [face for face in found if face.votes >= _SURE]
            for square, votes in _distinct(proposals, sure)[:_MOST_PROPOSALS]:
                if is_first and number == 0 and votes >= _PLAIN:
                    found.append(Sighting(square, _SURE))
                    continue
                square, closer = _confirm(grey, square)
                if is_first or closer >= _SURE:
                    found.append(Sighting(square, closer + votes))
            if any(f.votes >= _SURE and _off_centre(f, grey) < _CENTRAL for f in found):
                break
        widest = max((face.square.width for face in found if face.votes >= _SURE), default=0)
        smallest_wanted = widest * (_SMALLEST_IN_BACKGROUND if background else _SMALLEST_BESIDE)
        if smallest_wanted >= WINDOW * min(grey.shape) / side or side > 1.4 * min(grey.shape):
            break
    faces = _distinct([face for face in found if face.votes >= _DOUBTFUL], [])
    faces.sort(key=lambda face: -_prominence(face, grey))
    faces[1:] = [face for face in faces[1:] if face.votes >= _SURE]
    return [_aligned(grey, face.square.place(_IN_SQUARE)) for face in faces]


def find_quickly(grey: Face) -> Box | None:
    """The main face, from the first scan and one of the lifted shadows."""
    for picture in (grey, _LIFTED[grey]):
        seen = [each for each in _scan(picture, _SIDES[0], 0, margin=0) if each.votes >= 2]
        if seen:
            face = max(seen, key=lambda each: _prominence(each, grey))
            return _aligned(grey, face.square.place(_IN_SQUARE))
    return None


def sample_faces() -> Bytes:
    """The sample's faces as `find` would frame them. It is known where each one is."""
    photos = [np.asarray(photo.image) for photo in read_sample()]
    return np.array([cut(grey, _aligned(grey, _IN_SAMPLE), FOUND_SIZE) for grey in photos])


def _scans(grey: Face, side: int) -> Iterator[list[Sighting]]:
    """Proposals from ever slower searches. Large faces are left to the first round."""
    largest = 0 if side == _SIDES[0] else 4 * WINDOW
    yield _scan(grey, side, 0, largest, margin=0)
    if side < _SIDES[-1]:
        yield _scan(grey, side, -25, largest) + _scan(grey, side, 25, largest)
    if side == _SIDES[0]:
        # The square about a tightly cropped face reaches far past the photo's edges.
        yield _scan(grey, 36, 0, margin=0.8, growth=1.1) + _scan(_LIFTED[grey], 120, 0, growth=1.1)


def _scan(
    grey: Face, side: int, tilt: float, largest: int = 0, margin: float = 0.2, growth: float = 1.2
) -> list[Sighting]:
    """Scan a copy whose shorter side has `side` pixels, with a `margin` in shares of that side."""
    height, width = grey.shape
    # A long panorama would take minutes at that size.
    scale = min(side / min(width, height), 3 * side / max(width, height), 1.5)
    margin *= min(width, height)
    size = math.ceil((width + margin) * scale), math.ceil((height + margin) * scale)
    view = Box(width / 2, height / 2, width + margin, tilt)
    picture = (
        cut(grey, view, size) if margin else cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    )
    return sight(np.asarray(picture), view, growth, (WINDOW, largest))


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


def _off_centre(face: Sighting, grey: Face) -> float:
    height, width = grey.shape
    return math.dist(face.square[:2], (width / 2, height / 2)) / int(max(width, height))


def _prominence(face: Sighting, grey: Face) -> float:
    """The main face is central, large and clear."""
    clarity = math.sqrt(min(face.votes, _SURE))
    return face.square.width * clarity / (1 + (_off_centre(face, grey) / 0.3) ** 2)


def _aligned(grey: Face, start: Box) -> Box:
    best = _template().align(grey, start).box
    crop = _blend([best, start], [_TRUST_IN_TEMPLATE, 1 - _TRUST_IN_TEMPLATE])
    return crop._replace(angle=best.angle).place(_CROP).rounded()


@functools.cache
def _template() -> Template:
    """The sample's mean face: fixed, so that a photo's face never depends on other photos."""
    mean = np.array([photo.image for photo in read_sample()], np.float32).mean(axis=0)
    return Template(cut((mean + mean[:, ::-1]) / 2, _IN_SAMPLE, (32, 39)), blur=1.0)
