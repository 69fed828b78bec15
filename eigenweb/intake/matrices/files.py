"""The arrays in a .mat, .npz, .npy or text file."""

import math
import os
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from eigenweb import settings
from eigenweb.errors import BadInputError, TooLargeError
from eigenweb.intake.archives import Allowance, list_members
from eigenweb.intake.matrices import mat5, mat_child, octave, tables
from eigenweb.intake.matrices.variables import Variable
from eigenweb.intake.members import CHUNK, Member, damaged, empty, is_text

_CHILD_SECONDS = 30  # And one more for every 5 MB.


def load(member: Member, room: int) -> list[Variable]:
    """The arrays of numbers or text in a file, if they fit into `room` bytes."""
    name = member.name
    if not member.size:
        raise empty(name)
    if member.size > room:
        raise _too_large(name, room)
    with member.opened() as file:
        start = file.read(CHUNK)
        if octave.is_own(start):
            raise octave.not_read(name)
        if is_text(start):
            return tables.variables(start + file.read(), name)
    with member.on_disk() as path:
        copy = member._replace(open=lambda: path.open("rb"))
        if start.startswith(b"\x93NUMPY"):
            return [Variable(name, "", _read_npy(copy), from_matlab=False)]
        if start.startswith(b"PK"):
            return _read_npz(path, name, room, from_matlab=False)
        return load_mat(path, name, room)


def npy_header(file: IO[bytes], name: str) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """The shape, whether it runs column by column, and the type."""
    npy = np.lib.format
    first = npy.read_magic(file) == (1, 0)
    header = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
    if header[2].hasobject:
        raise BadInputError(
            f"{name} holds pickled Python objects, which are unsafe to load; save plain "
            "arrays of numbers or text."
        )
    return header


def _read_npy(member: Member) -> NDArray[Any]:
    with member.opened() as file:
        shape, _, dtype = npy_header(file, member.name)
        # numpy would set aside as much memory as the header asks for.
        if math.prod(shape) * max(dtype.itemsize, 1) > member.size:
            raise damaged(member.name)
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)


def _read_npz(path: Path, name: str, room: int, from_matlab: bool) -> list[Variable]:
    variables = []
    with path.open("rb") as archive:
        members = list_members(archive, name, Allowance())
        if sum(member.size for member in members) > room:
            raise _too_large(name, room)
        for member in members:
            array = _read_npy(member._replace(name=name))
            key = member.name.removeprefix(f"{name}/").replace(".npy", "")
            variables.append(Variable(name, key, array, from_matlab))
    return variables


def load_mat(path: Path, name: str, room: int, wanted: Collection[str] = ()) -> list[Variable]:
    """The arrays of a MATLAB file: all of them, or those whose lower-case names are `wanted`.

    A string or a table, which only MATLAB reads, comes as an empty array of objects.
    """
    copy, keys, objects = path.with_suffix(".npz"), list(wanted), []
    with Member(name, 0, lambda: path.open("rb")).opened() as file:
        if mat5.is_mat5(file.read(mat5.HEADER_BYTES)):
            file.seek(0)
            listed = [e for e in mat5.entries(file) if not wanted or e.name.lower() in wanted]
            if sum(entry.size for entry in listed) > room:
                raise _too_large(name, room)
            keys = [entry.name for entry in listed if wanted]
            objects = [
                Variable(name, e.name, np.empty(0, object), True) for e in listed if e.is_object
            ]
    try:
        # -P keeps the script's folder, whose modules have common names, off the import path.
        status = subprocess.run(
            [sys.executable, "-P", mat_child.__file__, str(path), str(copy), str(room), *keys],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            timeout=_CHILD_SECONDS + path.stat().st_size / (5 * settings.MB),
        ).returncode
    except subprocess.TimeoutExpired:
        raise damaged(name) from None
    if status:
        raise _too_large(name, room) if status == mat_child.TOO_LARGE else damaged(name)
    return _read_npz(copy, name, room, from_matlab=True) + objects


def _too_large(name: str, room: int) -> TooLargeError:
    return TooLargeError(
        f"{name} unpacks to more than the {room / settings.MB:,.0f} MB that there is room for; "
        "save pixels as uint8, or add it in parts."
    )
