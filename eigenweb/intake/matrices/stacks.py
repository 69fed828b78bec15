"""Matrix files -> photos, with the people and galleries that their other variables give."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eigenweb import settings
from eigenweb.errors import BadInputError
from eigenweb.intake.images import Picture
from eigenweb.intake.levels import to_levels
from eigenweb.intake.matrices import shapes
from eigenweb.intake.matrices.label_vectors import galleries_of, people_of
from eigenweb.intake.matrices.variables import Variable, load
from eigenweb.intake.members import Member, too_many_photos
from eigenweb.intake.photos import AmbiguousShapeError, Gallery, IncomingPhoto, ShapeChoice, Skipped
from eigenweb.intake.words import gallery_hint

_PREVIEWS = 4
_CHOICES = 4
# What a saved workspace holds beside the photos.
_DERIVED = re.compile(r"eig|mean|av(era)?g|component|basis|recon|cov|^[uvw]$", re.IGNORECASE)


class _Stack(NamedTuple):
    """A variable that holds photos, as (..., height, width, channels)."""

    variable: Variable
    pictures: NDArray[Any]

    @property
    def photos(self) -> int:
        return math.prod(self.pictures.shape[:-3])


def read_matrices(
    files: list[Member], shape: str | None
) -> Iterator[tuple[float, IncomingPhoto | Skipped]]:
    """The photos of one folder's matrix files, each after the share that has been read."""
    loaded: dict[str, list[Variable]] = {}
    stacks: list[_Stack] = []
    room = settings.MATRIX_BYTES
    for file in files:
        try:
            loaded[file.name] = load(file, room)
        except BadInputError as error:
            yield 0, Skipped(file.name, str(error))
            continue
        room -= sum(variable.array.nbytes for variable in loaded[file.name])
        stacks += _stacks(loaded[file.name], shape)
    total = sum(stack.photos for stack in stacks)
    if total > settings.PHOTOS_PER_COLLECTION:
        raise too_many_photos()

    per_file = Counter(stack.variable.file for stack in stacks)
    spare = [v for name, variables in loaded.items() if not per_file[name] for v in variables]
    used = set(per_file)
    # Faces of different shapes are different data sets, whose number 1 is not the same person.
    several_sets = len({stack.pictures.shape[-3:-1] for stack in stacks}) > 1
    done = 0
    for stack in stacks:
        variable = stack.variable
        beside = [other for other in loaded[variable.file] if other is not variable] + spare
        people, label_file = people_of(variable, stack.photos, beside)
        if people and several_sets:
            source = PurePosixPath(variable.file).stem
            people = [f"{source} {each}" if each.isdigit() else each for each in people]
        used.add(label_file)
        galleries = galleries_of(variable, stack.photos, beside)
        name = f"{variable.file}/{variable.key}" if per_file[variable.file] > 1 else variable.file
        for photo in _photos(stack, name, people, galleries):
            done += 1
            yield done / total, photo
    for name in loaded:
        if name not in used:
            yield 1, Skipped(name, _no_faces(name, shape))


def _no_faces(name: str, shape: str | None) -> str:
    if shape:
        return f"{name} holds no matrix of faces with the shape {shape}; check the shape."
    return f"{name} holds no matrix of faces, nor labels that fit one; save one face in each row."


def _stacks(variables: list[Variable], shape: str | None) -> list[_Stack]:
    """The variables of one file that hold photos."""
    variables = [v for v in variables if not _DERIVED.search(v.key)] or variables
    stacks: list[_Stack] = []
    singles: list[_Stack] = []
    doubtful: list[tuple[str, list[shapes.Layout]]] = []
    known_shape = None
    for variable in sorted(variables, key=lambda variable: -variable.array.size):
        layouts, certain = shapes.layouts(variable.array, shape)
        if not certain and known_shape and gallery_hint(variable.key)[0]:
            # A test set too small to show its own shape takes that of the training set.
            layouts, certain = shapes.layouts(variable.array, known_shape)
        single = shapes.single_picture(variable.array)
        if single is not None and not (certain and variable.array.ndim == 2):
            singles.append(_Stack(variable, single))
        elif certain:
            known_shape = layouts[0].shape
            # scikit-learn's data sets hold the same faces twice, flat and folded.
            if not any(np.array_equal(stack.pictures, layouts[0].pictures) for stack in stacks):
                stacks.append(_Stack(variable, layouts[0].pictures))
        elif layouts and not _is_one_hot(variable.array):
            doubtful.append((variable.file, layouts))
    if doubtful and not stacks:
        file, layouts = doubtful[0]
        choices = {layout.shape: _previews(layout.pictures) for layout in layouts[:_CHOICES]}
        raise AmbiguousShapeError(file, [ShapeChoice(*choice) for choice in choices.items()])
    return stacks or singles


def _is_one_hot(array: NDArray[Any]) -> bool:
    return array.ndim == 2 and np.count_nonzero(array) in array.shape


def _previews(pictures: NDArray[Any]) -> list[NDArray[np.uint8]]:
    places = list(np.ndindex(pictures.shape[:-3]))
    spread = places[:: max(1, len(places) // _PREVIEWS)][:_PREVIEWS]
    return [to_levels(pictures[place][..., 0], brighten=True) for place in spread]


def _photos(
    stack: _Stack, name: str, people: list[str] | None, galleries: list[Gallery | None]
) -> Iterator[IncomingPhoto]:
    pictures = to_levels(stack.pictures, brighten=True)  # One scale for all keeps their lighting.
    # Two counting axes are people and their photos; MATLAB's slowest axis is its last.
    by_person = pictures.ndim == 5
    if by_person and stack.variable.from_matlab and stack.variable.array.flags.f_contiguous:
        pictures = pictures.swapaxes(0, 1)
    for index, place in enumerate(np.ndindex(pictures.shape[:-3])):
        pixels = pictures[place]
        image = Image.fromarray(np.array(pixels if pixels.shape[-1] == 3 else pixels[..., 0]))
        person = people[index] if people else str(place[0] + 1) if by_person else None
        numbered = f"{name}/{index + 1}" if stack.photos > 1 else name
        yield IncomingPhoto(numbered, Picture.of(image), person or None, galleries[index])
