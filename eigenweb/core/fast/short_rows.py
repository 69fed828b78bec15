"""Short rows that stand in for whole photos, so that one Gram matrix serves many fits."""

import numpy as np

from eigenweb.core.arrays import Array, Bytes
from eigenweb.core.fast.centred import Centred
from eigenweb.core.fast.eigenpairs import descending_eigh
from eigenweb.core.prior import NEUTRAL
from eigenweb.core.recipe import Recipe

MOST_ROWS = 1500


def shorten(features: Bytes, recipe: Recipe) -> Array:
    """Rows (n, r), r ≤ n, that are the features (n, d) shifted and rotated together.

    No distance between rows changes, so the principal components of any subset give the weights
    that its features would, at a fraction of the cost. Nothing is learned by it: a fold's result
    does not depend on the other rows. Where it would not help, the features come back as they are.
    """
    n, d = features.shape
    if not recipe.row.has_pca or recipe.kernel or not 3 < n <= min(MOST_ROWS, d):
        return features
    rows = np.vstack([features, np.full(d, NEUTRAL, np.uint8)]) if recipe.uses_prior else features
    values, vectors = descending_eigh(Centred(rows).gram())
    short = vectors * np.sqrt(values)
    short = short[:n] - short[n] if recipe.uses_prior else short
    return short if len(values) > 1 else features
