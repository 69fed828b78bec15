"""Binary PGM and PPM files, whose pixels are shifted when a tool converts their line ends."""

import re

from PIL import Image

from eigenweb.errors import BadInputError

_GAP = rb"(?:\s|#[^\n]*\n)+"
_HEADER = re.compile(rb"P([56])%b(\d{1,9})%b(\d{1,9})%b(\d{1,5})(\s)" % (_GAP, _GAP, _GAP))


def restore_line_ends(data: bytes, name: str) -> bytes:
    """Undo a conversion to CRLF, which Pillow would not notice. Other data passes unchanged."""
    header = _HEADER.match(data)
    if header is None or data[header.start(5) : header.end() + 1] != b"\r\n":
        return data
    width, height, white = map(int, header.group(2, 3, 4))
    length = width * height * (1 if header[1] == b"5" else 3) * (1 if white < 256 else 2)
    head, body = data[: header.start(5)] + b"\n", data[header.end() + 1 :]
    if len(body) == length - 1:  # The header ends in CR, and the first pixel happens to be 10.
        return data
    restored = body.replace(b"\r\n", b"\n")
    if len(restored) == length or restored[length:] == b"\n":
        return head + restored
    # A program on Windows may write the header as text and the pixels as they are.
    if len(body) == length:
        return head + body
    raise BadInputError(
        f"{name} had its line ends converted to CRLF, and its pixels cannot be restored for "
        "certain; copy it again from its source in binary mode."
    )


def read_grey(data: bytes) -> Image.Image | None:
    """A whole 8-bit PGM, read several times faster than by `Image.open`; None for the rest."""
    header = _HEADER.match(data)
    if header is None or header.group(1, 4) != (b"5", b"255"):
        return None
    width, height = int(header[2]), int(header[3])
    if not 0 < width * height == len(data) - header.end():
        return None
    return Image.frombytes("L", (width, height), data[header.end() :])
