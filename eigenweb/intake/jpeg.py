"""A JPEG without its metadata. Nothing is encoded again, so the pixels stay exactly the same."""

import re

# What a decoder needs: the frame, the tables, and the plain JFIF and Adobe headers.
_NEEDED = {0xC0, 0xC1, 0xC2, 0xC4, 0xDB, 0xDD}
_PLAIN_HEADERS = (b"\xff\xe0\x00\x10JFIF", b"\xff\xee\x00\x0eAdobe")
_SCAN, _END = 0xDA, b"\xff\xd9"
# Inside the scans, a byte 0xFF is always followed by 0 or by a marker.
_METADATA_OR_END = re.compile(rb"\xff[\xe0-\xef\xfe\xd9]")


def without_metadata(data: bytes) -> bytes | None:
    """None for a file that is laid out in any unusual way."""
    kept, at = [data[:2]], 2
    while data[at : at + 1] == b"\xff" and at + 4 < len(data):
        marker, end = data[at + 1], at + 2 + int.from_bytes(data[at + 2 : at + 4])
        if marker == _SCAN:
            # Phones put a film or a second picture after the end.
            stop = _METADATA_OR_END.search(data, end)
            return b"".join([*kept, data[at : stop.end()]]) if stop and stop[0] == _END else None
        if marker in _NEEDED or data.startswith(_PLAIN_HEADERS, at):
            kept.append(data[at:end])
        elif marker < 0xE0:
            return None
        at = end
    return None
