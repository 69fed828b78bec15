"""The arrays in a .mat, .npz, .npy or text file."""

import math
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenweb import settings
from eigenweb.errors import BadInputError, TooLargeError
from eigenweb.intake.archives import Allowance, list_members
from eigenweb.intake.matrices import mat_child, tables
from eigenweb.intake.matrices.variables import Variable
from eigenweb.intake.members import CHUNK, Member, damaged, empty, is_text

_CHILD_SECONDS = 30  # And one more for every 5 MB.


def load(member: Member, room: int) -> list[Variable]:
    """The arrays of numbers or text in a file, if they fit into `room` bytes."""
    name = member.name
    if not member.size:
        raise empty(name)
    if member.size > room:
        raise _too_large(name)
    with member.opened() as file:
        start = file.read(CHUNK)
        if is_text(start):
            return tables.variables(start + file.read(), name)
    with member.on_disk() as path:
        copy = member._replace(open=lambda: path.open("rb"))
        if start.startswith(b"\x93NUMPY"):
            return [Variable(name, "", _read_npy(copy), from_matlab=False)]
        if start.startswith(b"PK"):
            return _read_npz(path, name, room, from_matlab=False)
        return _read_npz(_mat_as_npz(path, name, room), name, room, from_matlab=True)


def _read_npy(member: Member) -> NDArray[Any]:
    npy = np.lib.format
    with member.opened() as file:
        first = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
        if dtype.hasobject:
            raise BadInputError(
                f"{member.name} holds pickled Python objects, which are unsafe to load; save plain "
                "arrays of numbers or text."
            )
        # numpy would set aside as much memory as the header asks for.
        if math.prod(shape) * max(dtype.itemsize, 1) > member.size:
            raise damaged(member.name)
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)


def _read_npz(path: Path, name: str, room: int, from_matlab: bool) -> list[Variable]:
    variables = []
    with path.open("rb") as archive:
        members = list_members(archive, name, Allowance())
        if sum(member.size for member in members) > room:
            raise _too_large(name)
        for member in members:
            array = _read_npy(member._replace(name=name))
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


def _too_large(name: str) -> TooLargeError:
    return TooLargeError(
        f"{name} takes the matrices of its folder past {settings.MATRIX_BYTES / settings.GB:g} GB; "
        "save it as uint8, or add it in parts."
    )
