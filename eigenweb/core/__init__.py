"""The mathematics, in numpy alone. `fit` is the way in; `eigenfaces.py` is the file to read."""

from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.fast.pca import fit

__all__ = ["Eigenfaces", "fit"]
