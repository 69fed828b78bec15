"""Kernel PCA (Schölkopf, Smola and Müller, 1998): eigenfaces in a kernel's feature space.

The Gram matrix holds the dot product of every pair of photos, and PCA needs nothing else. Put
another measure of likeness in place of the dot product, and the same steps find nonlinear
components. A new photo is then described by its likeness to each training photo.
"""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import Array, Floats
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.parsing import parse_count, parse_number
from eigenweb.errors import BadInputError
from eigenweb.progress import blocks


@dataclass(frozen=True)
class Kernel:
    kind: str  # rbf or poly
    number: float  # G in exp(−G‖x − y‖²/d), or D in (x·y/d + 1)^D

    def __str__(self) -> str:
        return f"{self.kind}:{self.number:g}"

    def likeness(self, X: Array, Y: Array) -> Floats:
        """(m, n) between the rows of X (m, d) and Y (n, d), with their grey levels as 0 to 1."""
        dots, xx, yy = np.zeros((len(X), len(Y))), np.zeros((len(X), 1)), np.zeros(len(Y))
        for pixels in blocks(X.shape[1], 1024):  # in parts, to save memory
            x, y = X[:, pixels] / 255, Y[:, pixels] / 255
            dots += x @ y.T
            xx += np.sum(x**2, axis=1, keepdims=True)
            yy += np.sum(y**2, axis=1)
        d = X.shape[1]
        if self.kind == "rbf":
            return np.asarray(np.exp(-self.number * (xx - 2 * dots + yy) / d))
        return np.asarray((dots / d + 1) ** self.number)


def kernel_pca(K: Floats) -> Eigenfaces:
    """All the components of the likenesses K (n, n). They project rows of likenesses."""
    # The feature space is never built, but its mean can be subtracted within K.
    mean = K.mean(axis=0)  # (n,)
    mu, V = np.linalg.eigh(K - mean - mean[:, None] + mean.mean())
    kept = np.flatnonzero(mu > 1e-11 * np.trace(K))[::-1]
    mu, V = mu[kept], V[:, kept]
    V = (V - V.mean(axis=0)) * np.sign(V[np.abs(V).argmax(axis=0), np.arange(len(mu))])
    variances = mu / max(len(K) - 1, 1)
    components = (V / np.sqrt(mu)).T[:, None]  # (k, 1, n)
    return Eigenfaces(mean[None], components, variances, V * np.sqrt(mu), float(variances.sum()))


def parse_kernel(text: str) -> Kernel | None:
    match text.partition(":"):
        case "linear", "", "":
            return None
        case "rbf", _, number:
            return Kernel("rbf", parse_number("G in rbf:G", number, 0.001, 10_000))
        case "poly", _, number:
            return Kernel("poly", parse_count("D in poly:D", number, 1, 20))
    raise BadInputError(f"kernel is “{text[:40]}”, but must be linear, rbf:G or poly:D.")
