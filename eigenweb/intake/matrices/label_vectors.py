"""The vectors beside a matrix of faces that say who is in each photo, and in which gallery."""

import os.path
import unicodedata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenweb import settings
from eigenweb.intake.matrices.variables import Variable
from eigenweb.intake.photos import Gallery
from eigenweb.intake.words import gallery_hint, words_of

# Earlier words are surer: beside `subject`, a `label` may well be the expression.
_LABEL_WORDS = (
    *("person", "persons", "people", "subject", "subjects", "identity", "id", "ids", "gnd"),
    *("label", "labels", "target", "targets", "y", "l", "class", "classes", "name", "names"),
)
_INDEX_WORDS = {"idx", "index", "indices", "ind"}
_NOT_PEOPLE = _INDEX_WORDS | {
    "age",
    "gender",
    "sex",
    "pose",
    "light",
    "expression",
    "fold",
    "split",
}


def people_of(faces: Variable, count: int, beside: list[Variable]) -> tuple[list[str] | None, str]:
    """A person for each of `count` photos if a variable gives them, and that variable's file."""
    gallery = gallery_hint(faces.title)[0]
    fitting = [
        (other, labels)
        for other in beside
        if gallery_hint(other.title)[0] in (gallery, None)
        and not _NOT_PEOPLE.intersection(words_of(other.title))
        and (labels := _labels(other, count)) is not None
    ]
    if not fitting:
        return None, faces.file
    source, labels = min(fitting, key=lambda pair: _distance(faces, pair[0]))
    return [_text(label) for label in _with_names(labels, beside).tolist()], source.file


def galleries_of(faces: Variable, count: int, beside: list[Variable]) -> list[Gallery | None]:
    """From the matrix's own name, or from a pair of vectors such as trainIdx and testIdx."""
    galleries = [gallery_hint(faces.key)[0]] * count
    rows = {
        gallery: other.array.ravel() - float(other.from_matlab)  # MATLAB counts from 1.
        for other in beside
        if _INDEX_WORDS.intersection(words_of(other.title))
        and (gallery := gallery_hint(other.title)[0])
        and _whole_numbers(other.array)
    }
    if len(rows) == 2 and all(np.isin(chosen, range(count)).all() for chosen in rows.values()):
        for gallery, chosen in rows.items():
            for row in chosen:
                galleries[int(row)] = gallery
    return galleries


def _rank(variable: Variable) -> int:
    words = words_of(variable.title)
    return next((n for n, word in enumerate(_LABEL_WORDS) if word in words), len(_LABEL_WORDS))


def _distance(faces: Variable, labels: Variable) -> tuple[bool, bool, int, int]:
    """Smallest for the vector that most surely belongs to these faces."""
    other_gallery = gallery_hint(labels.title)[0] != gallery_hint(faces.title)[0]
    shared = os.path.commonprefix([faces.file, labels.file])  # noqa: RUF071  (a_x.npy, a_y.npy)
    return labels.file != faces.file, other_gallery, _rank(labels), -len(shared)


@np.errstate(invalid="ignore")
def _whole_numbers(array: NDArray[Any]) -> bool:
    return array.dtype.kind in "biuf" and bool((np.isfinite(array) & (array == array // 1)).all())


def _labels(variable: Variable, count: int) -> NDArray[Any] | None:
    """One label a photo, from a vector of them, a one-hot matrix or each person's count."""
    array = np.atleast_1d(variable.array.squeeze())
    if array.ndim > 2 or not (array.dtype.kind in "US" or count in array.shape or array.ndim == 1):
        return None
    if array.dtype.kind not in "US" and not _whole_numbers(array):
        return None
    if array.ndim == 2:
        rows = array if len(array) == count else array.T
        hot = array.dtype.kind not in "US" and (np.count_nonzero(rows, axis=1) == 1).all()
        return np.asarray(rows.argmax(axis=1) + variable.from_matlab) if hot else None
    if len(array) == count:
        named = _rank(variable) < len(_LABEL_WORDS)
        return array if named or 1 < len(np.unique(array)) < count else None
    if array.dtype.kind in "iuf" and len(array) > 1 and array.min() > 0 and array.sum() == count:
        return np.repeat(np.arange(1, len(array) + 1), array.astype(int))
    return None


def _with_names(labels: NDArray[Any], beside: list[Variable]) -> NDArray[Any]:
    """Numbers replaced by names, where a table such as scikit-learn's target_names lists them."""
    if labels.dtype.kind in "US":
        return labels
    for table in beside:
        if table.array.dtype.kind in "US" and "names" in words_of(table.title):
            rows = labels.astype(float) - table.from_matlab
            if rows.min() >= 0 and rows.max() < table.array.size < len(labels):
                return np.asarray(table.array.ravel()[rows.astype(int)])
    return labels


def _text(label: str | bytes | float) -> str:
    if isinstance(label, bytes):
        label = label.decode(errors="replace")
    if not isinstance(label, str):
        return str(int(label))
    name = unicodedata.normalize("NFC", label.encode(errors="replace").decode())
    return name.strip()[: settings.NAME_LENGTH]
