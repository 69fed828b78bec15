"""Finding a gallery's own photo in a query that shows it enlarged, tilted or among other things.

No detector is needed for that, so it also serves galleries whose faces none can see.
"""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eigenweb.intake.aligning import Fit, Template, detail
from eigenweb.intake.faces import Box, Face, cut, fit_face, oval, unit
from eigenweb.intake.look import Look

# Another photo of the same person seldom aligns this well.
_COPY_LIKENESS = 0.9
_TEMPLATE_PIXELS = 46 * 56
_WINDOW_PIXELS = 16 * 19
_SMALLEST_SHARE = 1 / 6  # Of the query's longer side, for the sweep.
_MOST_SWEPT = 2000


def find_copy(grey: Face, look: Look, starts: Iterable[Box]) -> Box | None:
    """The outline of a gallery photo, from the first of the `starts` that leads to one."""
    size = look.size_with(_TEMPLATE_PIXELS)
    for start in starts:
        fit = Fit(start, -1)
        tried: set[int] = set()
        # Each alignment brings the query nearer to its original, and may show which that is.
        for _ in range(3):
            nearest = np.argsort(-look.resemblance([cut(grey, fit.box, size)])[0])
            for index in [index for index in nearest[:2].tolist() if index not in tried]:
                tried.add(index)
                template = Template(fit_face(look.faces[index], size), blur=1.2)
                fit = max(fit, template.align(grey, fit.box), key=lambda fit: fit.likeness)
        if fit.likeness >= _COPY_LIKENESS:
            return fit.box
    return None


def inside_plain_border(grey: Face, look: Look) -> Iterator[Box]:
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
        width = min(width + 1, (height + 1) * look.size[0] / look.size[1])
        yield Box(x + 0.5, y + 0.5, width, angle - 90 * quarters)


def sweep(grey: Face, look: Look) -> Iterator[Box]:
    """The windows, of any place, size and tilt, that are most like some gallery photo."""
    size = look.size_with(_WINDOW_PIXELS)
    weight = oval(size).ravel()
    faces = look.faces[:: math.ceil(len(look.faces) / _MOST_SWEPT)]
    known = unit(np.array([detail(fit_face(face, size), 0.7).ravel() for face in faces]) * weight)
    # A few principal directions of the gallery shortlist the windows cheaply.
    directions = np.linalg.eigh(known.T @ known)[1][:, -24:] * weight[:, None]
    height, width = grey.shape
    widest = 1.1 * min(width, height * size[0] / size[1])
    for tilt in (0, -12, 12, -24, 24):
        view = Box(width / 2, height / 2, 1.1 * width, tilt)
        fits = []
        span = widest
        while span >= _SMALLEST_SHARE * max(width, height) * min(1, size[0] / size[1]):
            scale = 1.1 * size[0] / span
            across, down = max(size[0], round(width * scale)), max(size[1], round(height * scale))
            pattern = detail(cut(grey, view, (across, down)), 0.7)
            windows = sliding_window_view(pattern, size[::-1]).reshape(-1, weight.size)
            energy = np.einsum("ij,ij,j->i", windows, windows, weight**2)
            shortlist = np.argsort(np.square(windows @ directions).sum(axis=1) / (energy + 1))[-40:]
            likeness = (unit(windows[shortlist] * weight) @ known.T).max(axis=1)
            top, left = divmod(int(shortlist[likeness.argmax()]), across - size[0] + 1)
            x, y = left + (size[0] - across) / 2, top + (size[1] - down) / 2
            box = view.place(Box(x / across, y / across, size[0] / across, 0))
            fits.append(Fit(box, float(likeness.max())))
            span /= 1.1
        yield from (fit.box for fit in sorted(fits, key=lambda fit: -fit.likeness)[:2])
