"""The methods, one row each. The recipe, the commands and the pages all read this table.

A method turns a face into a point in up to three steps: features, PCA, and Fisher's directions.
"""

from collections.abc import Callable
from dataclasses import dataclass

from eigenweb.core.arrays import Bytes
from eigenweb.core.robust import robust_features

DEFAULT_COMPONENTS = 50


@dataclass(frozen=True)
class FisherStep:
    ridge: float
    # Without this, only the textbook's p − 1 directions for p people are kept.
    keeps_all: bool


@dataclass(frozen=True, kw_only=True)
class Method:
    features: Callable[[Bytes], Bytes] | None = None  # None: the grey levels
    has_pca: bool = True
    fisher: FisherStep | None = None
    components: int | None = None  # the default. None: chosen from the gallery
    distance: str = "euclidean"  # the default
    heading: str = ""  # over the pictures of what it learned
    caption: str = ""  # under them; {components} is the size of the PCA step

    @property
    def takes_kernel(self) -> bool:
        return self.has_pca and not self.features


METHODS = {
    "eigenfaces": Method(components=DEFAULT_COMPONENTS),
    "fisherfaces": Method(
        # Only enough to keep duplicate photos from dividing by zero.
        fisher=FisherStep(ridge=1e-4, keeps_all=False),
        heading="The Fisherfaces",
        caption="These blends of {components} eigenfaces keep one person's photos together and "
        "different people apart. They look noisier because they ignore what varies within a "
        "person, such as light.",
    ),
    "robust": Method(
        features=robust_features,
        # Two people have one Fisher direction. On it, every stranger is near one of them.
        fisher=FisherStep(ridge=0.03, keeps_all=True),
        distance="cosine",
        heading="What it learned",
        caption="It takes {components} principal components of those edges, and blends them into "
        "directions that tell people apart. Each picture shows how the photos change along one.",
    ),
    "pixels": Method(
        has_pca=False,
        caption="The pixels method learns nothing: it keeps every photo whole, and compares them "
        "pixel by pixel. It is the baseline to beat.",
    ),
}
# The default method under each framing.
DEFAULT_METHODS = {"as-is": "eigenfaces", "find": "robust"}
