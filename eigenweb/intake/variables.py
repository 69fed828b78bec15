"""The arrays in a .mat, .npz or .npy file."""

import math
import os
import subprocess
import sys
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenweb import settings
from eigenweb.errors import BadInputError, TooLargeError
from eigenweb.intake import mat_child
from eigenweb.intake.archives import Allowance, list_members
from eigenweb.intake.members import Member, damaged

_CHILD_SECONDS = 30  # And one more for every 5 MB.


class Variable(NamedTuple):
    """`key` is empty for a .npy file, which holds one array."""

    file: str
    key: str
    array: NDArray[Any]
    from_matlab: bool

    @property
    def title(self) -> str:
        """What its author called it."""
        return self.key or self.file.rpartition("/")[2].removesuffix(".npy")


def load(member: Member, room: int) -> list[Variable]:
    """The arrays of numbers or text in a file, if they fit into `room` bytes."""
    name = member.name
    if not member.size:
        raise BadInputError(f"{name} is empty; copy or download it again.")
    if member.size > room:
        raise _too_large(name)
    with member.opened() as file:
        start = file.read(6)
    if start == b"\x93NUMPY":
        with member.opened() as file:
            array = _read_npy(file, member.size, name)
        if array is None:
            raise _pickled(name)
        return [Variable(name, "", array, False)]
    with member.on_disk() as path:
        if start.startswith(b"PK"):
            return _read_npz(path, name, room, from_matlab=False)
        return _read_npz(_mat_as_npz(path, name, room), name, room, from_matlab=True)


def _read_npy(file: IO[bytes], size: int, name: str) -> NDArray[Any] | None:
    """None for Python objects: unpickling them would run whatever code the file holds."""
    npy = np.lib.format
    first = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
    if dtype.hasobject:
        return None
    # numpy would set aside as much memory as the header asks for.
    if math.prod(shape) * max(dtype.itemsize, 1) > size:
        raise damaged(name)
    file.seek(0)
    return npy.read_array(_Stream(file), allow_pickle=False)  # type: ignore[arg-type]


class _Stream(NamedTuple):
    """A file that shows only `read`, as numpy asks any other for a descriptor that tar lacks."""

    file: IO[bytes]

    def read(self, size: int) -> bytes:
        return self.file.read(size)


def _read_npz(path: Path, name: str, room: int, from_matlab: bool) -> list[Variable]:
    variables = []
    with path.open("rb") as archive:
        members = list_members(archive, name, Allowance())
        if sum(member.size for member in members) > room:
            raise _too_large(name)
        for member in members:
            with member._replace(name=name).opened() as file:
                array = _read_npy(file, member.size, name)
            if array is None:
                raise _pickled(name)
            key = member.name.removeprefix(f"{name}/").replace(".npy", "")
            variables.append(Variable(name, key, array, from_matlab))
    return variables


def _mat_as_npz(path: Path, name: str, room: int) -> Path:
    copy = path.with_suffix(".npz")
    try:
        # -P keeps the script's folder, whose modules have common names, off the import path.
        status = subprocess.run(
            [sys.executable, "-P", mat_child.__file__, str(path), str(copy), str(room)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            timeout=_CHILD_SECONDS + path.stat().st_size / (5 * settings.MB),
        ).returncode
    except subprocess.TimeoutExpired:
        raise damaged(name) from None
    if status:
        raise _too_large(name) if status == mat_child.TOO_LARGE else damaged(name)
    return copy


def _pickled(name: str) -> BadInputError:
    return BadInputError(
        f"{name} holds pickled Python objects, which are unsafe to load; save plain arrays of "
        "numbers or text."
    )


def _too_large(name: str) -> TooLargeError:
    return TooLargeError(
        f"{name} takes the matrices of its folder past {settings.MATRIX_BYTES / settings.GB:g} GB; "
        "save it as uint8, or add it in parts."
    )
