"""The PCA step with which most methods begin."""

from dataclasses import dataclass, replace

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Array, Ints, count_people
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.centred import Centred
from eigenweb.core.fast.eigenpairs import SETTLED, component_limit, descending_eigh
from eigenweb.core.fast.pca import fit
from eigenweb.core.lighting import to_bytes
from eigenweb.core.methods.kernels import Kernel, kernel_pca
from eigenweb.core.methods.prior import NEUTRAL, origin
from eigenweb.core.parsing import Share
from eigenweb.errors import UnfitGalleryError

DEFAULT_COMPONENTS = 50
LARGEST_OWN_CHOICE = 300  # of components, by a method that chooses for itself
_MOST_SHORTENED = 1500


@dataclass(frozen=True)
class PcaStep:
    components: int | Share
    skip: int = 0
    kernel: Kernel | None = None
    from_usual_face: bool = False  # Weights are measured from near the prior's usual face.
    settled: float = SETTLED  # see `core.fast.pca.fit`

    def fit(self, rows: Array, labels: Ints) -> Eigenfaces:
        (n, d), wanted = rows.shape, self.components
        _check_count(min(self.skip + (wanted if isinstance(wanted, int) else 1), n - 1, d), n, d)
        if self.from_usual_face:
            # Fit with the origin as one more row, then measure every weight from that row.
            is_short = rows.dtype != np.uint8
            centre: Array = origin(0 if is_short else NEUTRAL, rows, count_people(labels))
            centre = centre if is_short else to_bytes(centre)
            pca = fit(np.vstack([rows, centre])[:, None], wanted, self.skip, self.settled)
            weights = pca.weights[:-1] - pca.weights[-1]
            pca = replace(pca, mean=centre[None].astype(float), weights=weights)
        elif self.kernel:
            pca = self._fit_kernel(rows, self.kernel)
        else:
            pca = fit(rows[:, None], wanted, self.skip, self.settled)
        _check_count(min(self.skip + len(pca.eigenvalues), n - 1), n, d)
        if self.skip and not len(pca.eigenvalues):
            raise UnfitGalleryError(
                f"Skipping {self.skip} components leaves none in this gallery: "
                "skip fewer, or add more photos."
            )
        return pca

    def shorten(self, rows: Array) -> Array:
        """Rows (n, r), r ≤ n, that are these (n, d) shifted and rotated together.

        No distance between rows changes, so this step gives any subset of them the weights that it
        would have had, at a fraction of the cost. Nothing is learned by it: a fold's result does
        not depend on the other rows. Where it would not help, the rows come back as they are.
        """
        n, d = rows.shape
        if self.kernel or not 3 < n <= min(_MOST_SHORTENED, d):
            return rows
        usual = np.full((int(self.from_usual_face), d), NEUTRAL, rows.dtype)
        values, vectors = descending_eigh(Centred(np.vstack([rows, usual])).gram())
        short = vectors * np.sqrt(values)
        return short[:n] - short[n:].sum(axis=0) if len(values) > 1 else rows

    def _fit_kernel(self, rows: Array, kernel: Kernel) -> Eigenfaces:
        if len(rows) > settings.KERNEL_PHOTOS:
            raise UnfitGalleryError(
                "A kernel compares every pair of photos, and takes at most "
                f"{settings.KERNEL_PHOTOS:,} for training: use fewer, or the linear kernel."
            )
        whole, wanted = kernel_pca(kernel.likeness(rows, rows)), self.components
        left = whole.eigenvalues[self.skip :]
        if isinstance(wanted, Share):
            wanted = int(np.count_nonzero(np.cumsum(left) < wanted.fraction * left.sum())) + 1
        kept = np.arange(self.skip, self.skip + min(wanted, len(left)))
        U, W = whole.components[kept], whole.weights[:, kept]
        return replace(whole, components=U, eigenvalues=whole.eigenvalues[kept], weights=W)


def _check_count(components: int, n: int, d: int) -> None:
    if components > (most := component_limit(n, d)):
        raise UnfitGalleryError(
            f"This recipe needs more than {most:,} components, which is the most for a "
            "gallery of this size: ask for fewer, or for a smaller share."
        )
