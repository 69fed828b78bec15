"""The use cases that the web pages and the CLI share."""

from eigenweb.core.methods import METHODS
from eigenweb.network.method import Network

METHODS["network"] = Network  # It needs OpenCV, which `core` may not use.
