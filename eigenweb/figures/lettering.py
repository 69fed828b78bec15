"""Names in a chart: short, distinct, and in a font that has their letters."""

import functools
from collections.abc import Sequence

from matplotlib import font_manager

# Fonts for other scripts that come with Windows, macOS and Linux.
_FONTS = (
    "DejaVu Sans, Segoe UI, Microsoft YaHei, Malgun Gothic, Yu Gothic, Nirmala UI, Leelawadee UI, "
    "Arial Unicode MS, Hiragino Sans GB, Apple SD Gothic Neo, Kohinoor Devanagari, "
    "Noto Sans CJK JP, Noto Sans CJK SC, Noto Sans Devanagari, Noto Sans Bengali, Noto Sans Thai"
)
_LONGEST = 18


@functools.cache
def families() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in _FONTS.split(", ") if name in installed]


def labels(names: Sequence[str], kind: str) -> list[str]:
    """A PNG cannot borrow the reader's fonts, so there a name with no font becomes its number."""
    short = [n if len(n) <= _LONGEST else f"{n[:8]}…{n[9 - _LONGEST :]}" for n in names]
    if len(set(short)) < len(set(names)):
        short = [f"{name} ({number})" for number, name in enumerate(short, start=1)]
    return [
        name if kind == "svg" or all(map(_can_draw, name)) else f"no. {number}"
        for number, name in enumerate(short, start=1)
    ]


@functools.cache
def _can_draw(letter: str) -> bool:
    fonts = (font_manager.get_font(font_manager.findfont(family)) for family in families())
    return any(font.get_char_index(ord(letter)) for font in fonts)
