"""The lab's side of a check: the photos, their true eigenfaces, and how to measure a direction."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Array, Bytes, Flags, Floats
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.parsing import Share
from eigenweb.errors import UnfitGalleryError
from eigenweb.lab.models import fits
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.check.handout import Handout

Prepare = Callable[[Bytes], Floats]  # what is done to photos before they are projected

# As shares of an eigenvalue: the residual ‖Cu − λu‖ that rounding may leave, and how much more an
# iterative or randomised solver may leave where the eigenvalues past its last are as large.
EXACT, _ESTIMATED = 0.02, 0.4
_BLOCK_VALUES = 2**19


class Spread(NamedTuple):
    """How photos spread along each of k unit vectors u, where C is their covariance."""

    variances: Floats  # uᵀCu
    residuals: Floats  # ‖Cu − (uᵀCu)u‖, which is 0 for an eigenvector


@dataclass(frozen=True)
class Reference:
    source: Source
    data: Handout

    @cached_property
    def basis(self) -> Eigenfaces:
        """All the eigenfaces of a small gallery, and well past the task's in a large one."""
        wanted = self.data.task.components or 100
        last = settings.COMPONENTS if isinstance(wanted, str) else self.data.task.skip + wanted
        basis = fits.basis(self.source, self.data.recipe, 2 * last, self.data.rows[0])
        if len(basis.eigenvalues) <= self.data.task.skip:
            raise UnfitGalleryError("These photos have too few eigenfaces. Add some that differ.")
        return basis

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.basis.mean.ravel(), np.float32)

    @property
    def eigenvalues(self) -> Floats:
        return self.basis.eigenvalues[self.data.task.skip :]

    @property
    def eigenfaces(self) -> Floats:
        return self.basis.components.reshape(-1, self.mean.size)[self.data.task.skip :]

    @cached_property
    def count(self) -> int | None:
        """How many components the task asks for."""
        wanted, values = self.data.recipe.components, self.eigenvalues
        if isinstance(wanted, Share):
            left = self.basis.total_variance - self.basis.eigenvalues.sum() + values.sum()
            wanted = int(np.count_nonzero(np.cumsum(values) < wanted.fraction * left)) + 1
        return wanted if self.data.task.components else None

    @property
    def noise(self) -> float:
        """A variance that is rounding error in float32."""
        return 2e-6 * float(self.basis.eigenvalues[0])

    def centre(self, photos: Bytes) -> Floats:
        return np.subtract(photos, self.mean, dtype=np.float32)

    def spread(self, units: Floats, prepare: Prepare) -> Spread:
        turned = np.zeros(units.shape, np.float32)
        for block in _prepared(self.data.X_train, prepare):
            turned += (units @ block.T) @ block
        turned /= max(self.data.training - 1, 1)
        variances = np.vecdot(turned, units)
        return Spread(variances, np.linalg.norm(turned - variances[:, None] * units, axis=1))

    def are_eigenvectors(self, spread: Spread) -> Flags:
        return spread.residuals <= _rounding(spread.variances) + self.noise

    def leeway(self, count: int) -> Floats:
        """For each of so many eigenfaces, the residual that estimating them may leave."""
        values = self.eigenvalues[:count]
        beyond = self.eigenvalues[count + 5 : count + 6].sum()
        return np.asarray(_ESTIMATED * beyond**2 / values)

    def are_leading(self, spread: Spread) -> Flags:
        """Whether each vector u is the eigenface of its place j: Cu = λⱼu.

        An estimate has less variance than λⱼ, but only as far as it is inexact. So an exact
        eigenvector from a later place does not pass for one.
        """
        values = self.eigenvalues[: len(spread.variances)]
        is_near = spread.residuals <= _rounding(values) + self.leeway(len(values)) + self.noise
        shortfall = np.abs(values - spread.variances)
        return is_near & (shortfall <= EXACT / 2 * values + 2 * spread.residuals + self.noise)


def _rounding(variances: Floats) -> Floats:
    """Every solver finds the first three best. So there, one missing photo in hundreds shows."""
    return np.asarray(EXACT * variances / np.where(np.arange(len(variances)) < 3, 2, 1))


def project(photos: Bytes, prepare: Prepare, directions: Array) -> Floats:
    """(n, k), for photos (n, d) and directions (k, d)."""
    axes = directions.astype(np.float32).T
    parts = [block @ axes for block in _prepared(photos, prepare)]
    return np.concatenate([np.empty((0, len(directions))), *parts])


def _prepared(photos: Bytes, prepare: Prepare) -> Iterator[Floats]:
    step = max(64, _BLOCK_VALUES // photos.shape[1])
    return (prepare(photos[start : start + step]) for start in range(0, len(photos), step))
