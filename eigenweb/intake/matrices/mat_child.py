"""A script: `mat_child.py IN.mat OUT.npz MOST_BYTES` copies a MATLAB file's arrays.

It runs in a process of its own, because one damaged byte can crash or hang the readers. It
imports nothing of Eigenweb, so that it runs by its path however Eigenweb was installed.
"""

import math
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

TOO_LARGE = 3  # An exit status.
_WIDTHS = {"double": 8, "int64": 8, "uint64": 8, "single": 4, "int32": 4, "uint32": 4}


def _arrays(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """Every array of numbers or text, including those inside structures and cells."""
    if isinstance(value, dict):
        for key, field in value.items():
            if not key.startswith(("__", "#")):
                yield from _arrays(f"{name}.{key}".lstrip("."), field)
        return
    try:
        array = np.asarray(value)
    except ValueError:  # Cells of unequal shapes.
        for number, cell in enumerate(value, start=1):
            yield from _arrays(f"{name}.{number}", cell)
        return
    if array.dtype.kind in "biufU":
        yield name, array


def _copy(source: str, target: str, most_bytes: int) -> int:
    import pymatreader

    if sys.platform == "linux":  # Elsewhere the sizes that the file declares are the only bound.
        import resource

        cap = 3 * most_bytes + 2**31
        if not 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < cap:
            resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    declared = pymatreader.whosmat(source)
    if sum(math.prod(shape) * _WIDTHS.get(kind, 1) for _, shape, kind in declared) > most_bytes:
        return TOO_LARGE
    arrays: dict[str, Any] = {f"{n}.npy": a for n, a in _arrays("", pymatreader.read_mat(source))}
    if sum(array.nbytes for array in arrays.values()) > most_bytes:
        return TOO_LARGE
    np.savez(target, **arrays)  # The suffix keeps a variable called `file` from being an option.
    return 0


if __name__ == "__main__":
    sys.exit(_copy(sys.argv[1], sys.argv[2], int(sys.argv[3])))
