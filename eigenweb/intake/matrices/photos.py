"""Matrix files -> photos, with the people and galleries that their other variables give."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eigenweb import settings
from eigenweb.errors import BadInputError
from eigenweb.intake.images import Picture
from eigenweb.intake.levels import to_levels
from eigenweb.intake.matrices import files, label_vectors, stacks
from eigenweb.intake.matrices.stacks import Stack
from eigenweb.intake.matrices.variables import Variable
from eigenweb.intake.members import Member, too_many_photos
from eigenweb.intake.photos import Answers, Gallery, IncomingPhoto, Skipped, UnclearError


def read_matrices(
    members: list[Member], answers: Answers
) -> Iterator[tuple[float, IncomingPhoto | Skipped | UnclearError]]:
    """The photos of one folder's matrix files, each after the share that has been read."""
    variables, room = list[Variable](), settings.MATRIX_BYTES
    for member in list(members):
        try:
            loaded = files.load(member, room)
        except BadInputError as error:
            members.remove(member)
            yield 0, Skipped(member.name, str(error))
            continue
        room -= sum(variable.array.nbytes for variable in loaded)
        variables += loaded
    unread = [each for each in variables if each.array.dtype.hasobject]
    variables = [each for each in variables if not each.array.dtype.hasobject]
    found, left_out, question = stacks.find(variables, answers.shape)
    total, done = sum(stack.photos for stack in found), 0
    if total > settings.PHOTOS_PER_COLLECTION:
        raise too_many_photos()

    taken = {id(stack.variable) for stack in found}
    others = [each for each in variables if id(each) not in taken and each.array.squeeze().ndim < 3]
    per_file = Counter(stack.variable.file for stack in found)
    vectors = label_vectors.pair(found, others, answers.labels)
    for stack, vector in zip(found, vectors, strict=True):
        file, key = stack.variable[:2]
        beside = [each for each in others if each.file == file or not per_file[each.file]]
        people: Sequence[str | None] = (
            label_vectors.people_of(stack, vector, beside) if vector else []
        )
        if person := not people and label_vectors.person_of_cell(stack, per_file[file], beside):
            people = [person] * stack.photos
        name = f"{file}/{key}" if per_file[file] > 1 else file
        for photo in _photos(stack, name, people, label_vectors.galleries_of(stack, beside)):
            done += 1
            yield done / total, photo
    yield from ((1, each) for each in left_out)
    for file, key, *_ in unread if not any(vectors) else ():
        reason = (
            f"{key} in {file} is a string or a table, which only MATLAB reads. If it names the "
            "people, save it with cellstr."
        )
        yield 1, Skipped(file, reason)
    if question:
        yield 1, question
    used = {*per_file, *(vector.file for vector in vectors if vector)}
    for name in (member.name for member in members):
        if name not in used and not any(each.file.startswith(name) for each in left_out):
            yield 1, Skipped(name, _no_faces(name, answers.shape))


def _no_faces(name: str, shape: str | None) -> str:
    if shape:
        return f"{name} holds no matrix of faces with the shape {shape}; check the shape."
    return f"{name} holds no matrix of faces, nor labels that fit one; save one face in each row."


def _photos(
    stack: Stack, name: str, people: Sequence[str | None], galleries: list[Gallery | None]
) -> Iterator[IncomingPhoto]:
    pictures = to_levels(stack.pictures, brighten=True)  # One scale for all keeps their lighting.
    by_person = pictures.ndim == 5
    # Two counting axes are people and their photos. MATLAB's slowest axis is its last, but a grid
    # of cells may run either way.
    variable, is_grid = stack.variable, stack.variable.key.endswith("{}")
    if by_person and (
        not people and _varies(pictures, 1) > _varies(pictures, 0)
        if is_grid
        else variable.from_matlab and variable.array.flags.f_contiguous
    ):
        pictures = pictures.swapaxes(0, 1)
    for index, place in enumerate(np.ndindex(pictures.shape[:-3])):
        pixels = pictures[place]
        image = Image.fromarray(np.array(pixels if pixels.shape[-1] == 3 else pixels[..., 0]))
        person = people[index] if people else str(place[0] + 1) if by_person else None
        numbered = f"{name}/{index + 1}" if stack.photos > 1 else name
        yield IncomingPhoto(numbered, Picture.of(image), person or None, galleries[index])


def _varies(grid: NDArray[np.uint8], axis: int) -> float:
    """How much the faces differ along one axis: in their edges, which the light changes little."""
    small = np.log1p(
        grid[:12, :12, :: grid.shape[2] // 24 or 1, :: grid.shape[3] // 24 or 1, 0],
        dtype=np.float32,
    )
    return float(np.sign(np.diff(small, axis=2)).var(axis=axis, ddof=1).mean())
