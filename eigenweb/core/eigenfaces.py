"""Eigenfaces (Turk and Pentland, 1991): the few pictures that best add up to a set of faces.

A photo of h × w pixels is one point among d = h·w dimensions. Faces fill only a thin slice of
that space, and the eigenfaces are its axes: the directions in which the photos vary most.

    n photos    d pixels each    k eigenfaces

The arithmetic that makes this fast is in `centred.py` and `eigenpairs.py`.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from eigenweb.core import checks
from eigenweb.core.arrays import Floats, Progress, stage
from eigenweb.core.centred import Centred, centred_times
from eigenweb.core.eigenpairs import gram_eigenpairs
from eigenweb.core.recipe import Share


@dataclass(frozen=True, eq=False)
class Eigenfaces:
    mean: Floats  # (h, w)     the average face
    components: Floats  # (k, h, w)  the eigenfaces: unit length, at right angles to each other
    eigenvalues: Floats  # (k,)       the variance of the photos along each, largest first
    weights: Floats  # (n, k)     how much of each eigenface is in each training photo
    total_variance: float  # the sum of all eigenvalues, kept or not

    def project(self, images: ArrayLike) -> Floats:
        """The weights (k,) of one image (h, w), or (m, k) of many (m, h, w)."""
        pixels = checks.images_like(images, self.mean)
        U = self.components.reshape(-1, self.mean.size)  # (k, d)
        X = pixels.reshape(-1, self.mean.size)  # (m, d)

        # w = U (x − mean): each weight is one dot product with one eigenface.
        weights = centred_times(X, self.mean.ravel(), U)  # (m, k)
        return weights[0] if pixels.ndim == 2 else weights

    def reconstruct(self, weights: ArrayLike) -> Floats:
        """The image (h, w) of weights (j,), or images (m, h, w) of (m, j), for any j up to k."""
        w = checks.weights_up_to(weights, len(self.components)).astype(self.components.dtype)

        # x ≈ mean + w₁u₁ + w₂u₂ + … + wⱼuⱼ
        return self.mean + np.tensordot(w, self.components[: w.shape[-1]], axes=1)

    def first(self, k: int) -> "Eigenfaces":
        """The same fit with only its first k eigenfaces."""
        return replace(
            self,
            components=self.components[:k],
            eigenvalues=self.eigenvalues[:k],
            weights=self.weights[:, :k],
        )


def fit(
    images: ArrayLike,
    components: int | Share | None = 50,
    skip: int = 0,
    progress: Progress = None,
) -> Eigenfaces:
    """Find the eigenfaces of images (n, h, w).

    `components` is how many to keep after the first `skip`: a count, a share of the variance, or
    None for all. n photos have at most n − 1, and asking for more gives those there are.
    """
    pixels = checks.image_stack(images)
    checks.component_choice(components, skip)
    n, h, w = pixels.shape

    # 1. Write each photo as a row, and take the mean face from every row.
    A = Centred(pixels.reshape(n, h * w))  # (n, d)

    # 2. The eigenfaces are the eigenvectors of AᵀA, which is d × d: too big to solve. The Gram
    #    matrix AAᵀ is only n × n, and if AAᵀv = μv then AᵀA(Aᵀv) = μ(Aᵀv). So solve that one.
    mu, V, GV = gram_eigenpairs(A, components, skip, stage(progress, 0, 0.8))  # (k,), (n, k) twice

    # 3. Each Aᵀv is an eigenface, a blend of the photos. Its length is √μ: divide that out, or
    #    the first few would drown the rest in every distance.
    U = A.blend(V / np.sqrt(mu), stage(progress, 0.8, 1))  # (k, d)

    # 4. The weights of the training photos are A·u = AAᵀv / √μ, and step 2 gave us AAᵀv.
    weights = GV / np.sqrt(mu)  # (n, k)

    # 5. −u is as good an eigenface as u. Make the strongest pixel positive, so that the same
    #    photos always give the same pictures.
    signs = np.sign(U[np.arange(len(U)), np.abs(U).argmax(axis=1)])  # (k,)

    return Eigenfaces(
        mean=A.mean.reshape(h, w),
        components=(U * signs[:, None]).reshape(-1, h, w),
        eigenvalues=mu / max(n - 1, 1),
        weights=weights * signs,
        total_variance=A.sum_of_squares / max(n - 1, 1),
    )
