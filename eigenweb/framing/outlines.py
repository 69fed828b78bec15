"""Finding a gallery's own photo in a query that shows it enlarged, tilted or among other things.

No detector is needed for that, so it also serves galleries whose faces none can see.
"""

import math
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eigenweb.framing.alignment import Fit, Template, detail
from eigenweb.framing.cropped_gallery import CroppedGallery
from eigenweb.framing.geometry import Box, Face, cut, fit_face, oval, unit

# Past this, the fit is with the very photo or with its twin, and no better one is sought.
COPY_LIKENESS = 0.93
_TEMPLATE_PIXELS = 46 * 56
_WINDOW_PIXELS = 16 * 19
_MOST_WINDOWS = 12_000  # At one size. The smallest window is then a seventh of the query across.
_MOST_SWEPT = 2000
_DIRECTIONS, _SHORTLIST = 24, 60


def best_fit(grey: Face, gallery: CroppedGallery, starts: Iterable[Box]) -> Fit:
    """The closest alignment with any gallery photo, from one of the `starts`."""
    size = gallery.size_with(_TEMPLATE_PIXELS)
    fits = []
    for start in starts:
        fit = Fit(start, -1)
        tried: set[int] = set()
        # Each alignment brings the query nearer to its original, and may show which that is.
        for _ in range(3):
            nearest = np.argsort(-gallery.resemblance([cut(grey, fit.box, size)])[0])
            for index in [index for index in nearest[:3].tolist() if index not in tried]:
                tried.add(index)
                template = Template(fit_face(gallery.faces[index], size), blur=1.2)
                fit = max(fit, template.align(grey, fit.box), key=_likeness)
        fits.append(fit)
        if fit.likeness >= COPY_LIKENESS:
            break
    return max(fits, key=_likeness)


def _likeness(fit: Fit) -> float:
    return fit.likeness


def inside_plain_border(grey: Face, gallery: CroppedGallery) -> Iterator[Box]:
    """The rectangle that a background of one colour surrounds, if there is one."""
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    background = np.median(border)
    if np.mean(np.abs(border - background) <= 4) < 0.6:
        return
    content = cv2.medianBlur((np.abs(grey - background) > 12).astype(np.uint8), 3)
    if content.any():
        (x, y), (width, height), angle = cv2.minAreaRect(cv2.findNonZero(content))
        quarters = round(angle / 90)
        if quarters % 2:
            width, height = height, width
        width = min(width + 1, (height + 1) * gallery.size[0] / gallery.size[1])
        yield Box(x + 0.5, y + 0.5, width, angle - 90 * quarters)


class Sweeper:
    """Slides a window over a query, at many sizes, to where it is most like some gallery photo."""

    def __init__(self, gallery: CroppedGallery) -> None:
        self._size = gallery.size_with(_WINDOW_PIXELS)
        self._weight = oval(self._size).ravel()
        faces = gallery.faces[:: math.ceil(len(gallery.faces) / _MOST_SWEPT)]
        patterns = [detail(fit_face(face, self._size), 0.7).ravel() for face in faces]
        self._known = unit(np.array(patterns) * self._weight)
        # A few principal directions of the gallery shortlist the windows cheaply.
        directions = np.linalg.eigh(self._known.T @ self._known)[1][:, -_DIRECTIONS:]
        self._directions = directions * self._weight[:, None]

    def about(self, grey: Face, frame: Box) -> Iterator[Box]:
        """Good windows near a frame, level with it and level with the photo."""
        widths = frame.width * 1.06 ** np.arange(-4, 5)
        for tilt in (frame.angle, 0):
            view = frame._replace(width=1.5 * frame.width, angle=tilt)
            yield from self._best(grey, view, self._size[1] / self._size[0], widths)

    def everywhere(self, grey: Face) -> Iterator[Box]:
        """Good windows of any place, size and tilt."""
        height, width = grey.shape
        shape = self._size[0] / self._size[1]
        widths = 1.1 * min(width, height * shape) / 1.1 ** np.arange(30)
        widths = widths[widths >= self._size[0] * 1.1 * math.sqrt(grey.size / _MOST_WINDOWS)]
        for tilt in (0, -12, 12, -24, 24):
            view = Box(width / 2, height / 2, 1.1 * width, tilt)
            yield from self._best(grey, view, height / width, widths)

    def _best(self, grey: Face, view: Box, aspect: float, widths: Iterable[float]) -> list[Box]:
        fits = [self._slide(grey, view, aspect, width) for width in widths]
        return [fit.box for fit in sorted(fits, key=_likeness, reverse=True)[:2]]

    def _slide(self, grey: Face, view: Box, aspect: float, width: float) -> Fit:
        """The best window of one width within a view whose height is `aspect` times its width."""
        columns, rows = self._size
        across = max(columns, round(columns * view.width / width))
        pattern = detail(cut(grey, view, (across, max(rows, round(across * aspect)))), 0.7)
        windows = sliding_window_view(pattern, (rows, columns)).reshape(-1, rows * columns)
        energy = np.square(windows) @ np.square(self._weight)
        explained = np.square(windows @ self._directions).sum(axis=1) / (energy + 1)
        shortlist = np.argsort(explained)[-_SHORTLIST:]
        likeness = (unit(windows[shortlist] * self._weight) @ self._known.T).max(axis=1)
        top, left = divmod(int(shortlist[likeness.argmax()]), across - columns + 1)
        x, y = left + (columns - across) / 2, top + (rows - len(pattern)) / 2
        box = view.place(Box(x / across, y / across, columns / across, 0))
        return Fit(box, float(likeness.max()))


_sweepers: WeakKeyDictionary[CroppedGallery, Sweeper] = WeakKeyDictionary()


def sweeper_of(gallery: CroppedGallery) -> Sweeper:
    """Made on first use, and kept for as long as the gallery is."""
    return _sweepers.get(gallery) or _sweepers.setdefault(gallery, Sweeper(gallery))
