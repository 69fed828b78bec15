"""A script: `mat_child.py IN.mat OUT.npz MOST_BYTES [NAME...]` copies a MATLAB file's arrays.

It runs in a process of its own, because one damaged byte can crash or hang the readers. It
imports nothing of Eigenweb, so that it runs by its path however Eigenweb was installed.

Cells that each hold one picture, vector, number or name become one array, whose name ends in {}.
Other cells keep their number: facedat{1}, facedat{2}.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

TOO_LARGE = 3  # An exit status.


def _arrays(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """Every array of numbers or text, including those inside structures and cells."""
    if type(value).__name__ == "MatlabOpaque":  # a string or a table: only its handle is here
        return
    value = value.toarray() if hasattr(value, "toarray") else value  # a sparse matrix
    if isinstance(value, dict) or np.asarray(value).dtype.names:
        for key in value if isinstance(value, dict) else value.dtype.names:
            if not key.startswith(("__", "#")):
                yield from _arrays(f"{name}.{key}".lstrip("."), value[key])
        return
    array = np.asarray(value)
    if array.dtype.kind in "biufcU" and array.size:
        yield name, array.squeeze()
    elif array.dtype.kind == "O" and array.size == 1 and array.ndim:
        yield from _arrays(name, array.flat[0])
    elif array.dtype.kind == "O" and array.size > 1:
        cells = [dict(_arrays("", cell)) for cell in array.flat]
        for key in dict.fromkeys(key for cell in cells for key in cell):
            parts, field = (
                [cell.get(key) for cell in cells],
                f".{key}" if key[:1].isalpha() else key,
            )
            if _are_single(parts) and not key.endswith("}"):
                stack = np.array(parts)
                yield f"{name}{field}{{}}", stack.reshape(*array.squeeze().shape, *stack.shape[1:])
            else:
                numbered = enumerate(parts, start=1)
                yield from (
                    (f"{name}{{{n}}}{field}", part) for n, part in numbered if part is not None
                )


def _are_single(parts: list[NDArray[Any] | None]) -> bool:
    kinds = {None if part is None else (part.shape, part.dtype.kind == "U") for part in parts}
    if len(kinds) > 1 or parts[0] is None:
        return False
    shape = parts[0].shape
    return len(shape) < 2 or (shape[2:] in ((), (3,)) and max(shape[:2]) <= 2.3 * min(shape[:2]))


def _from_hdf5(node: Any) -> Any:
    """Version 7.3 stores every array transposed, text as numbers, and cells as references."""
    if not hasattr(node, "dtype"):
        return {key: _from_hdf5(node[key]) for key in node if not key.startswith("#")}
    if node.attrs.get("MATLAB_empty") or "MATLAB_object_decode" in node.attrs:
        return np.empty(0)
    array = node[()].T
    if array.dtype.names == ("real", "imag"):
        return array["real"] + 1j * array["imag"]
    if array.dtype.kind == "O":
        cells = np.empty(array.shape, object)
        for place in np.ndindex(array.shape):
            cells[place] = _from_hdf5(node.file[array[place]])
        return cells
    if node.attrs.get("MATLAB_class") == b"char":
        return np.array(["".join(map(chr, row)) for row in np.atleast_2d(array)])
    return array


def _copy(source: str, target: str, most_bytes: int, names: list[str]) -> int:
    if sys.platform == "linux":  # Elsewhere the sizes that the file declares are the only bound.
        import resource

        cap = 3 * most_bytes + 2**31
        if not 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < cap:
            resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    with open(source, "rb") as file:  # noqa: PTH123
        is_hdf5 = file.read(10) == b"MATLAB 7.3"
    if is_hdf5:
        import h5py

        root, sizes = h5py.File(source), dict[str, int]()
        root.visititems(lambda key, node: sizes.update({key: getattr(node, "nbytes", 0)}))
        keys = [key for key in root if not names or key.lower() in names]
        if (
            sum(size for key, size in sizes.items() if key.split("/")[0] in [*keys, "#refs#"])
            > most_bytes
        ):
            return TOO_LARGE
        content = _from_hdf5({key: root[key] for key in keys})
    else:
        import scipy.io

        content = scipy.io.loadmat(source, variable_names=names or None)
    arrays: dict[str, Any] = {f"{name}.npy": array for name, array in _arrays("", content)}
    if sum(array.nbytes for array in arrays.values()) > most_bytes:
        return TOO_LARGE
    np.savez(target, **arrays)  # The suffix keeps a variable called `file` from being an option.
    return 0


if __name__ == "__main__":
    sys.exit(_copy(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4:]))
