"""Numbers of any type and range -> grey levels from 0 to 255."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Cameras and scanners often keep 8 or 12 bits in a 16-bit file, which would look black.
_WHITES = (1, 255, 4095, 65535)
# Resampling overshoots black and white a little.
_OVERSHOOT = 0.1


@np.errstate(all="ignore")  # A damaged file may hold any number.
def to_levels(values: NDArray[Any], *, brighten: bool = False) -> NDArray[np.uint8]:
    """Scale by the usual range that holds the values, or else stretch them from black to white.

    `brighten` also stretches values far below 1, such as faces scaled to unit length.
    """
    if values.dtype == np.uint8:
        return values
    levels = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = float(levels.min()), float(levels.max())
    white = next((white for white in _WHITES if high <= white * (1 + _OVERSHOOT)), None)
    if white is None or low < -_OVERSHOOT * high or (brighten and high < 0.5):
        black = min(low, 0)
        span = high - black or 1
    else:
        black, span = 0, white
    levels /= span
    levels -= black / span
    levels *= 255
    return np.rint(levels, out=levels).clip(0, 255, out=levels).astype(np.uint8)
