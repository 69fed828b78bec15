"""What the robust method sees of a face: which way its edges run, place by place."""

import numpy as np

from eigenweb.core.arrays import Bytes, Floats, unit_length
from eigenweb.core.filters import gaussian, resize
from eigenweb.core.lighting import to_bytes

SIDE = 64
FEATURES = 512


def robust_features(faces: Bytes) -> Bytes:
    dy, dx = np.gradient(np.log(resize(faces, SIDE) + 4), axis=(1, 2))
    angles = (np.arange(8) * np.pi / 4).astype(np.float32)[:, None, None]
    maps = np.maximum(dx[:, None] * np.cos(angles) + dy[:, None] * np.sin(angles), 0) ** 2
    pool = gaussian(SIDE, 8, 4.0)
    cells = np.sqrt(pool @ maps @ pool.T).transpose(0, 2, 3, 1)
    return to_bytes(255 * unit_length(cells)).reshape(len(faces), -1)


def weight_maps(directions: Floats, shape: tuple[int, int]) -> Floats:
    maps: Floats = np.linalg.norm(directions.reshape(-1, 8, 8, 8), axis=3)
    return maps
