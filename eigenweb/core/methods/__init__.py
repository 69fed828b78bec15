"""The methods. Each is an object in a file of its own; `method.py` says what one must offer."""

from eigenweb.core.methods.eigenfaces import EigenfaceMethod
from eigenweb.core.methods.fisherfaces import Fisherfaces
from eigenweb.core.methods.method import Method
from eigenweb.core.methods.robust import Robust

METHODS: dict[str, type[Method]] = {
    "eigenfaces": EigenfaceMethod,
    "fisherfaces": Fisherfaces,
    "robust": Robust,
    "pixels": Method,
}
# The default method under each framing.
DEFAULT_METHODS = {"as-is": "eigenfaces", "find": "robust"}
