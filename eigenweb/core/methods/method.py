"""What every method offers. As it stands, this is the simplest one: it compares grey levels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from eigenweb.core.arrays import Array, Bytes, Floats, Ints
from eigenweb.core.eigenfaces import Eigenfaces
from eigenweb.core.methods.principal import PcaStep
from eigenweb.core.methods.projection import Projection


class Features(NamedTuple):
    """What a method sees of each face alone. The store keeps them, under `name`."""

    name: str
    version: int  # Raise it whenever `of_faces` gives other numbers.
    of_faces: Callable[[Bytes], Array]  # (n, h, w) -> (n, d), of any real type


class Spreads(NamedTuple):
    """How distances spread in a usual gallery, as standard deviations of their logarithm."""

    stranger: float
    same_person: float
    # With p people, the spreads grow by this × (0.2 + 1 / (p − 1)), to be safe.
    caution: float = 0
    # For angles: a stranger's cosine with one of p people spreads by at least a + b·ln p.
    chance: tuple[float, float] = (0, 0)
    # If known people all lie well inside the first limit, it moves half way to them: at most to
    # this share of the strictness, or a burst from one sitting would make it far too strict.
    strictest: float = 0
    # How long the far tail of known people is, beside a normal one. Later photos differ more than
    # the gallery's do among themselves; but a cosine distance seldom passes 1.
    same_tail: float = 1.2


class Panel(NamedTuple):
    """Pictures of what a method sees or has learned. Bytes are grey levels, and floats signed."""

    heading: str
    caption: str
    pictures: Sequence[Array] = ()
    labels: Sequence[str] = ()  # by default, they are numbered


@dataclass(frozen=True)
class Method:
    """Its fields are the recipe's choices that it takes, with its own defaults."""

    features: ClassVar[Features | None] = None  # None: the grey levels
    framer: ClassVar[str] = ""  # names its own way to cut a face from a photo, if it has one
    distance: ClassVar[str] = "euclidean"  # its default
    axis_name: ClassVar[str] = "eigenface"
    shrinks_with_photos: ClassVar[bool] = False  # whether more training photos shorten distances

    @property
    def is_plain_pca(self) -> bool:
        """Whether its coordinates are the weights on the gallery's own eigenfaces."""
        return False

    def adjust(self, features: Array) -> Array:
        """A last step of describing, which depends on its choices and is not stored."""
        return features

    def pca_step(self, labels: Ints) -> PcaStep | None:
        """The PCA with which it begins, on training photos with these labels (n,)."""
        return None

    def fit(self, rows: Array, labels: Ints, pca: Eigenfaces | None) -> Projection:
        """From described faces (n, d), and the result of its `pca_step` on them."""
        return Projection(None)

    def for_folds(self, photos: int) -> "Method":
        """What makes of part of a gallery the kind of model that this makes of the whole."""
        return self

    def spreads(self, distance: str, photos: int) -> Spreads:
        return Spreads(0.16, 0.34, caution=1.5)

    def limits(
        self, distance: str, strictness: float, labels: Ints, strangers: Floats
    ) -> tuple[float, float] | None:
        """Known up to the first and a stranger past the second, if it has its own rule for that.

        `strangers` are the distances from held-out people to the rest of the gallery.
        """
        return None

    def panels(self, learned: Projection, faces: Bytes, rows: Array) -> list[Panel]:
        """What the Eigenfaces tab shows of it, above the gallery's plain eigenfaces."""
        caption = "It keeps every photo whole, and compares them pixel by pixel: the baseline."
        return [] if self.features else [Panel("The pixels method learns nothing", caption)]

    def scatter_space(self, learned: Projection, whole: Eigenfaces | None) -> Eigenfaces | None:
        """Where the ranks of Fisher's matrices are of interest. `whole` spans all the photos."""
        return None

    def exported(self, arrays: dict[str, Array]) -> dict[str, Array]:
        """The model's arrays, such that they apply to the stored features."""
        return arrays
