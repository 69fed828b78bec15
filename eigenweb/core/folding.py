"""One Gram matrix for many refits."""

import numpy as np

from eigenweb.core.arrays import Array, Bytes, Progress
from eigenweb.core.centred import Centred
from eigenweb.core.eigenpairs import descending_eigh
from eigenweb.core.recipe import Recipe

MOST_ROWS = 1500


def shorten(features: Bytes, recipe: Recipe, progress: Progress = None) -> Array:
    """Rows (n, r), r ≤ n, that are the features (n, d) moved and turned as one rigid body.

    No distance between rows changes, so the principal components of any subset give the weights
    that its features would, at a fraction of the cost. Nothing is learned by it: a fold's result
    does not depend on the other rows. Where it would not help, the features come back as they are.
    """
    n, d = features.shape
    if recipe.method == "pixels" or not 3 < n <= min(MOST_ROWS, d):
        return features
    values, vectors = descending_eigh(Centred(features).gram(progress))
    return vectors * np.sqrt(values) if len(values) > 1 else features
