"""Arrays and photos as image files."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

THUMBNAIL_SIDE = 200
# One scale for everything signed: blue below zero, orange above, and mid grey at zero.
_SIGNED_STOPS = np.array(
    [(8, 28, 66), (52, 92, 146), (146, 146, 146), (240, 184, 124), (255, 247, 228)]
)
_SIGNED_PALETTE = np.column_stack(
    [np.interp(np.arange(256), np.linspace(0, 255, 5), channel) for channel in _SIGNED_STOPS.T]
).astype(np.uint8)


def grey(levels: NDArray[Any]) -> Image.Image:
    """Grey levels as they are: nothing is stretched, and what lies outside 0-255 is clipped."""
    if levels.dtype != np.uint8:
        levels = np.clip(np.rint(levels), 0, 255).astype(np.uint8)
    return Image.fromarray(levels)


def signed(values: NDArray[Any], reach: float | None = None) -> Image.Image:
    """Values about zero, from -`reach` to `reach`; by default, as far as they go."""
    reach = reach or float(np.abs(values).max()) or 1.0
    image = grey(127.5 + 127.5 * values / reach)
    image.putpalette(_SIGNED_PALETTE.tobytes())
    return image


def sheet(rows: Sequence[Sequence[tuple[Image.Image, str]]]) -> Image.Image:
    """Pictures of one size in a grid on white, each over its short caption."""
    zoom = max(1, round(220 / rows[0][0][0].height))
    width, height = (zoom * side for side in rows[0][0][0].size)
    across, down = width + 12, height + 36
    page = Image.new("RGB", (across * max(map(len, rows)) + 12, down * len(rows) + 12), "white")
    pen = ImageDraw.Draw(page)
    for row, cells in enumerate(rows):
        for column, (image, caption) in enumerate(cells):
            left, top = 12 + column * across, 12 + row * down
            page.paste(image.convert("RGB").resize((width, height)), (left, top))
            pen.text(
                (left + width / 2, top + height + 4), caption, "black", anchor="ma", font_size=18
            )
    return page


def stretched(values: NDArray[Any]) -> Image.Image:
    """From black at the least value to white at the greatest, as textbooks print eigenfaces."""
    return grey(255 * (values - values.min()) / (np.ptp(values) or 1))


def png(image: Image.Image) -> bytes:
    return _encoded(image, "PNG", compress_level=1)


def jpeg(image: Image.Image) -> bytes:
    return _encoded(image, "JPEG", quality=88)


def thumbnail(image: Image.Image, side: int = THUMBNAIL_SIDE) -> bytes:
    small = image.copy()
    small.thumbnail((side, side), Image.Resampling.HAMMING)
    return jpeg(small)


def media_type(data: bytes) -> str:
    """Of a picture that this module or the store made."""
    kinds = {b"\x89": "image/png", b"\xff": "image/jpeg", b"<": "image/svg+xml"}
    return kinds[data[:1]]


def data_url(data: bytes) -> str:
    return f"data:{media_type(data)};base64,{base64.b64encode(data).decode()}"


def _encoded(image: Image.Image, kind: str, **options: int) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
