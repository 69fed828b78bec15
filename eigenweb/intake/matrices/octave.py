"""The text that Octave's `save` writes unless it is given -v7."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenweb.errors import BadInputError

_VARIABLE = re.compile(rb"^# name: (\w+)\s+# type: ([^\r\n]*)\s+((?:# [rcn][odi].*\s+)*)", re.M)
_PAIRS_AS_NUMBERS = bytes.maketrans(b"(,)", b"   ")


def is_text(start: bytes) -> bool:
    return start.startswith((b"# Created by Octave", b"# name: "))


def is_own(start: bytes) -> bool:
    """Whether it is in any of the formats that only Octave writes."""
    return is_text(start) or start.startswith((b"Octave-1-", b"\x89HDF"))


def not_read(name: str) -> BadInputError:
    return BadInputError(f"{name} is in a format of Octave's own. Save it again with `save -v7`.")


def arrays(data: bytes, name: str, wanted: Collection[str]) -> dict[str, NDArray[Any]]:
    """The wanted variables, by their names in lower case. A diagonal matrix gives its diagonal."""
    found, start = {}, 0
    while (start := data.find(b"# name: ", start)) >= 0:
        head = _VARIABLE.match(data, start)
        start += 1
        if not head or (key := head[1].decode().lower()) not in wanted:
            continue
        kind, sizes = head[2], [int(each) for each in re.findall(rb"\d+", head[3])]
        if not kind.endswith((b"matrix", b"scalar")) or re.search(b"sparse|permutation", kind):
            raise not_read(name)
        end = data.find(b"#", head.end())
        text = data[head.end() : end if end > 0 else None].translate(_PAIRS_AS_NUMBERS)
        values: NDArray[Any] = np.fromstring(text, sep=" ")
        if b"ndims" in head[3]:  # The sizes come first, then the numbers column by column.
            sizes, values = values[: sizes[0]].astype(int).tolist(), values[sizes[0] :]
        values = values.view(complex) if b"complex" in kind else values
        order: Any = "F" if b"ndims" in head[3] else "C"
        found[key] = values.reshape(min(sizes) if b"diagonal" in kind else sizes, order=order)
    return found
