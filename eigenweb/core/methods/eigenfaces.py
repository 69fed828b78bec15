"""The method of Turk and Pentland: a face is its weights on the leading principal components."""

from dataclasses import dataclass

from eigenweb.core.arrays import Array, Bytes, Ints
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.methods.kernels import Kernel
from eigenweb.core.methods.method import Method, Panel
from eigenweb.core.methods.principal import DEFAULT_COMPONENTS, PcaStep
from eigenweb.core.methods.projection import Projection
from eigenweb.core.parsing import Share
from eigenweb.errors import UnfitGalleryError

KERNEL_CAPTION = (
    "A kernel's axis has no picture. Each of these shows how the photos change along one."
)


@dataclass(frozen=True)
class EigenfaceMethod(Method):
    components: int | Share | None = DEFAULT_COMPONENTS
    skip: int = 0
    kernel: Kernel | None = None

    @property
    def is_plain_pca(self) -> bool:
        return not self.kernel

    def pca_step(self, labels: Ints) -> PcaStep:
        return PcaStep(self.components or DEFAULT_COMPONENTS, self.skip, self.kernel)

    def fit(self, rows: Array, labels: Ints, pca: Eigenfaces | None) -> Projection:
        if not (pca and len(pca.eigenvalues)):
            raise UnfitGalleryError(
                "This method needs at least two training photos that differ: add another, or "
                "choose another method."
            )
        return Projection(pca, kernel=self.kernel, training=rows if self.kernel else None)

    def panels(self, learned: Projection, faces: Bytes, rows: Array) -> list[Panel]:
        if not self.kernel:
            return []
        return [Panel("The kernel's components", KERNEL_CAPTION, list(learned.pictures(12, faces)))]
