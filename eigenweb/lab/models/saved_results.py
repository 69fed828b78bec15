"""Slow results as bytes for the store. Whatever cannot be trusted is computed again."""

import functools
import hashlib
import io
import pickle
import zlib
from pathlib import Path
from typing import Any

import eigenweb

_NUMPY_BUILDERS = {"_frombuffer", "_reconstruct", "dtype", "ndarray", "scalar"}


class _ArraysOnly(pickle.Unpickler):
    """A data folder may come from someone else, so loading from it must run no other code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in _NUMPY_BUILDERS:
            return super().find_class(module, name)
        if module.startswith("eigenweb.core.") and "." not in name:
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} has no place in a saved result")


@functools.cache
def code_stamp(package: str) -> str:
    """Changes with a package's code, so that an upgrade never uses what older code made."""
    files = sorted((Path(eigenweb.__file__).parent / package).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]


def dump(value: object) -> bytes:
    data = pickle.dumps(value, protocol=5)
    return zlib.crc32(data).to_bytes(4) + data


def load(saved: bytes | None) -> Any:
    """The value, or None if it is missing or damaged."""
    if not saved or zlib.crc32(memoryview(saved)[4:]).to_bytes(4) != saved[:4]:
        return None
    stream = io.BytesIO(saved)
    stream.seek(4)
    try:
        return _ArraysOnly(stream).load()
    except (pickle.UnpicklingError, EOFError):
        return None
