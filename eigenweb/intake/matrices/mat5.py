"""The names and shapes in a MATLAB file of version 5 to 7, and its plain arrays as streams.

scipy cannot do either: `whosmat` raises on a string or a table, and `loadmat` loads an array whole.
The layout is that of MathWorks' "MAT-File Format".
"""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np

HEADER_BYTES = 128
_COMPRESSED, _IS_COMPLEX = 15, 0x800
_NUMERIC_CLASSES, _OBJECT_CLASS = range(6, 16), 17
_DTYPES = dict(
    zip([1, 2, 3, 4, 5, 6, 7, 9, 12, 13], "i1 u1 i2 u2 i4 u4 f4 f8 i8 u8".split(), strict=True)  # noqa: SIM905
)
_LONGEST_FIELD = 1000


class Entry(NamedTuple):
    name: str
    shape: tuple[int, ...]
    size: int  # in bytes, unpacked
    is_numeric: bool
    is_object: bool  # a string, a table or the like, which only MATLAB can read
    # Of a numeric array: its real part, then any imaginary part. Each runs column by column.
    parts: Iterator[tuple[np.dtype[Any], IO[bytes]]]


def is_mat5(start: bytes) -> bool:
    return start[HEADER_BYTES - 4 : HEADER_BYTES] in (b"\0\1IM", b"\1\0MI")


def entries(file: IO[bytes]) -> Iterator[Entry]:
    """Read an entry's parts before asking for the next. Damage raises errors of many kinds."""
    order = "<" if file.read(HEADER_BYTES).endswith(b"IM") else ">"
    start, end = HEADER_BYTES, file.seek(0, io.SEEK_END)
    while start < end:
        file.seek(start)
        kind, size = struct.unpack(f"{order}2I", file.read(8))
        if (start := start + 8 + size) > end:
            raise EOFError
        stream: IO[bytes] = file
        if kind == _COMPRESSED:
            stream = io.BufferedReader(_Inflated(file))
            _, size = struct.unpack(f"{order}2I", stream.read(8))
        flags = struct.unpack(f"{order}2I", _field(stream, order))[0]
        is_object = flags & 0xFF == _OBJECT_CLASS
        shape = () if is_object else np.frombuffer(_field(stream, order), f"{order}i4").tolist()
        name = _field(stream, order).decode("latin-1")
        parts = _parts(stream, order, 2 if flags & _IS_COMPLEX else 1)
        if name:  # The nameless one holds the insides of the objects.
            yield Entry(
                name, tuple(shape), size, flags & 0xFF in _NUMERIC_CLASSES, is_object, parts
            )


def _tag(stream: IO[bytes], order: str) -> tuple[int, int, int]:
    """The type and size of an element, and the padding after it. A small one has a short tag."""
    size, kind = divmod(struct.unpack(f"{order}I", stream.read(4))[0], 2**16)
    if size:
        return kind, size, -size % 4
    (size,) = struct.unpack(f"{order}I", stream.read(4))
    return kind, size, -size % 8


def _field(stream: IO[bytes], order: str) -> bytes:
    _, size, padding = _tag(stream, order)
    if size > _LONGEST_FIELD:
        raise ValueError(size)
    return stream.read(size + padding)[:size]


def _parts(stream: IO[bytes], order: str, count: int) -> Iterator[tuple[np.dtype[Any], IO[bytes]]]:
    for _ in range(count):
        kind, _, padding = _tag(stream, order)
        yield np.dtype(order + _DTYPES[kind]), stream
        stream.read(padding)
    stream.read(1)  # zlib tests its checksum at the end


class _Inflated(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._inflater = file, zlib.decompressobj()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data and not self._inflater.eof:
            packed = self._inflater.unconsumed_tail or self._file.read(2**16)
            if not (data := self._inflater.decompress(packed, len(buffer))) and not packed:
                raise EOFError
        buffer[: len(data)] = data
        return len(data)
