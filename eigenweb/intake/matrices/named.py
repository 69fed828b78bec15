"""A few arrays, asked for by name, from a .npz or .mat file. Nothing else in it is unpacked."""

import math
from collections.abc import Collection, Iterable
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenweb import settings
from eigenweb.errors import BadInputError, TooLargeError
from eigenweb.intake.archives import Allowance, list_members
from eigenweb.intake.matrices import files, mat5, octave
from eigenweb.intake.members import Member, empty


class Unread(NamedTuple):
    """An array with more values than were wanted."""

    shape: tuple[int, ...]


Named = dict[str, NDArray[Any] | Unread]


def read(member: Member, wanted: Collection[str], most: int) -> Named:
    """By name in lower case. Past `most` values, only a diagonal matrix is read: as a vector."""
    if not member.size:
        raise empty(member.name)
    with member.opened() as file:
        start = file.read(mat5.HEADER_BYTES)
        file.seek(0)
        if start.startswith(b"PK"):
            return _from_npz(file, member.name, wanted, most)
        if octave.is_text(start):
            return {**octave.arrays(file.read(), member.name, wanted)}
        if octave.is_own(start):
            raise octave.not_read(member.name)
        if mat5.is_mat5(start):
            return _from_mat5(file, member, wanted, most)
    return _through_child(member, wanted, most) if member.name.lower().endswith(".mat") else {}


def _from_npz(archive: IO[bytes], name: str, wanted: Collection[str], most: int) -> Named:
    found: Named = {}
    for member in list_members(archive, name, Allowance()):
        if (key := member.name.rpartition("/")[2].removesuffix(".npy").lower()) in wanted:
            with member._replace(name=name).opened() as file:
                shape, is_by_columns, dtype = files.npy_header(file, f"{key} in {name}")
                found[key] = _array(shape, is_by_columns, [(dtype, file)], most)
    return found


def _from_mat5(file: IO[bytes], member: Member, wanted: Collection[str], most: int) -> Named:
    found, others = Named(), []
    for entry in (each for each in mat5.entries(file) if each.name.lower() in wanted):
        if entry.is_object:
            raise BadInputError(
                f"{entry.name} in {member.name} is a string, a table or another object that only "
                "MATLAB reads. Save it as plain numbers."
            )
        if entry.is_numeric:
            found[entry.name.lower()] = _array(entry.shape, True, entry.parts, most)
        else:
            others.append(entry.name.lower())
    return found | (_through_child(member, others, most) if others else {})


def _through_child(member: Member, wanted: Collection[str], most: int) -> Named:
    try:
        with member.on_disk() as path:
            variables = files.load_mat(path, member.name, 8 * most * len(wanted), wanted)
    except TooLargeError:
        raise TooLargeError(
            f"{member.name} holds a very large array. Save a diagonal as diag(D), and only the "
            "columns that are asked for."
        ) from None
    keyed = {each.key.lower().removesuffix("{}"): each.array for each in variables}
    return {key: array for key, array in keyed.items() if key in wanted}


def _array(
    shape: tuple[int, ...],
    is_by_columns: bool,
    parts: Iterable[tuple[np.dtype[Any], IO[bytes]]],
    most: int,
) -> NDArray[Any] | Unread:
    count, found = math.prod(shape), []
    for dtype, stream in parts:
        size = count * dtype.itemsize
        if count <= most and size <= 16 * most:
            values = np.frombuffer(stream.read(size), dtype)
            found.append(values.reshape(shape, order="F" if is_by_columns else "C"))
            continue
        is_square = shape == (shape[0],) * 2 if shape else False
        if not is_square or dtype.kind not in "fc" or size > 2 * settings.RESULTS_BYTES:
            return Unread(shape)
        found.append(np.empty(shape[0], dtype))
        for place in range(shape[0]):
            row = np.frombuffer(stream.read(size // shape[0]), dtype)
            if row[:place].any() or row[place + 1 :].any():
                return Unread(shape)
            found[-1][place] = row[place]
    return found[0] + 1j * found[1] if found[1:] else found[0]
