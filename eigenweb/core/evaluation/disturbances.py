"""Seeded ways to spoil a test photo, to show how each method fails."""

import numpy as np

from eigenweb.core.arrays import Bytes, Floats

# What an amount of 100% means.
DISTURBANCES = {
    "relit": "lit from one side, so that one edge is black and the other twice as bright",
    "shifted": "moved by a quarter of the face's width",
    "tilted": "turned by 45 degrees",
    "covered": "half hidden by a black patch",
}


def disturb(faces: Bytes, kind: str, amount: float, seed: int) -> Bytes:
    """Spoil each of `faces` (n, h, w) by `amount`, from 0 to 1, in a direction of its own."""
    height, width = faces.shape[1:]
    rows, columns = np.indices((height, width), dtype=np.float64)
    y, x = rows - (height - 1) / 2, columns - (width - 1) / 2
    spoiled = np.empty_like(faces)
    for index, (u, v) in enumerate(np.random.default_rng(seed).random((len(faces), 2))):
        face = faces[index].astype(np.float64)
        across, down = np.cos(2 * np.pi * u), np.sin(2 * np.pi * u)
        if kind == "relit":
            ramp = across * x + down * y
            face = np.minimum(face * (1 + amount * ramp / ramp.max()), 255)
        elif kind == "shifted":
            step = amount * width / 4
            face = _sample(face, x - step * across, y - step * down)
        elif kind == "tilted":
            angle = np.copysign(amount * np.pi / 4, u - 0.5)
            cos, sin = np.cos(angle), np.sin(angle)
            face = _sample(face, cos * x + sin * y, cos * y - sin * x)
        else:
            side = np.sqrt(amount / 2)
            top, left = round(u * (1 - side) * height), round(v * (1 - side) * width)
            face[top : top + round(side * height), left : left + round(side * width)] = 0
        spoiled[index] = np.rint(face)
    return spoiled


def _sample(face: Floats, x: Floats, y: Floats) -> Floats:
    """Bilinear values at offsets from the centre. Past the edge, the edge repeats."""
    height, width = face.shape
    row = np.clip(y + (height - 1) / 2, 0, height - 1)
    column = np.clip(x + (width - 1) / 2, 0, width - 1)
    top, left = row.astype(int), column.astype(int)
    bottom, right = np.minimum(top + 1, height - 1), np.minimum(left + 1, width - 1)
    upper = face[top, left] + (column - left) * (face[top, right] - face[top, left])
    lower = face[bottom, left] + (column - left) * (face[bottom, right] - face[bottom, left])
    values: Floats = upper + (row - top) * (lower - upper)
    return values
