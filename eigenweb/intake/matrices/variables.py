"""One array of a matrix file."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Variable(NamedTuple):
    """`key` is empty for a .npy file, which holds one array."""

    file: str
    key: str
    array: NDArray[Any]
    from_matlab: bool

    @property
    def title(self) -> str:
        """What its author called it."""
        return self.key or self.file.rpartition("/")[2].rpartition(".")[0]


@np.errstate(invalid="ignore")
def whole_numbers(array: NDArray[Any]) -> bool:
    return array.dtype.kind in "biuf" and bool((np.isfinite(array) & (array == array // 1)).all())
