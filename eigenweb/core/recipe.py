"""The recipe: every choice that affects a result, as one frozen value.

Its fields are the table of choices. The commands' flags, the pages' controls and their links are
made from it.
"""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any, NamedTuple

from eigenweb import settings
from eigenweb.core import parsing
from eigenweb.core.matching.matcher import DISTANCES, parse_classifier
from eigenweb.core.methods import DEFAULT_METHODS, METHODS
from eigenweb.core.methods.kernels import Kernel, parse_kernel
from eigenweb.core.methods.method import Method
from eigenweb.core.methods.prior import Prior
from eigenweb.core.parsing import Share, Size
from eigenweb.errors import BadInputError

# In the order in which they act. A method takes a choice of "features" or "model" only if it has a
# field of that name.
STAGES = ("faces", "light", "method", "features", "model", "distance", "classifier", "verdict")


class Choice(NamedTuple):
    label: str  # of its control
    words: str
    stage: str
    parse: Callable[[str], object] | None = None  # None: one of its `options`
    options: Mapping[str, str] = {}  # to pick from, with their labels. With none, it is typed
    hint: str = ""  # what its empty control says. Typing that gives the default too


def _choice(default: object, *row: Any, **named: Any) -> Any:
    return dataclasses.field(default=default, metadata={"choice": Choice(*row, **named)})


def _count(name: str, least: int) -> Callable[[str], int]:
    return partial(parsing.parse_count, name, least=least, most=settings.COMPONENTS)


@dataclass(frozen=True)
class Recipe:
    """None, or a blank distance, stands for the default of the method or of the collection."""

    method: str = _choice(
        DEFAULT_METHODS["as-is"], "Method", "How a face becomes a point.", "method", str
    )
    components: int | Share | None = _choice(
        None, "Components", "A count, or a share of the variance such as 95%.", "model",
        parsing.parse_components, hint="auto",
    )  # fmt: skip
    skip: int = _choice(
        0, "Skip the first", "Leading components to leave out.", "model", _count("skip", 0)
    )
    directions: int | None = _choice(
        None, "Fisher directions", "How many of Fisher's directions to keep.", "model",
        _count("directions", 1), hint="all",
    )  # fmt: skip
    kernel: Kernel | None = _choice(
        None, "Kernel", "linear, rbf:G or poly:D, such as rbf:20.", "model", parse_kernel,
        hint="linear",
    )  # fmt: skip
    # The lab puts what it learned from the sample in the place of "yes".
    prior: Prior | str | None = _choice(
        None, "Prior from the sample", "Whether to use what the sample shows of how faces vary.",
        "features", options={"yes": "Yes", "no": "No"},
    )  # fmt: skip
    distance: str = _choice(
        "", "Distance", "How two points are compared.", "distance",
        options={name: name.capitalize() for name in DISTANCES},
    )  # fmt: skip
    size: Size | None = _choice(
        None, "Face size", "Width and height, such as 46x56.", "faces", parsing.parse_size
    )
    resize: str = _choice(
        "crop", "To fit that size", "How a face of another shape is fitted to the size.", "faces",
        options={"crop": "Crop", "stretch": "Stretch"},
    )  # fmt: skip
    lighting: str = _choice(
        "none", "Lighting", "How each photo's light is evened out first.", "light",
        options={"none": "As taken", "standardise": "Standardise", "equalise": "Equalise",
                 "tan-triggs": "Tan-Triggs"},
    )  # fmt: skip
    classifier: str = _choice(
        "nearest", "Classifier", "How distances become a name.", "classifier", parse_classifier,
        options={"nearest": "Nearest photo", **{f"vote:{k}": f"Vote of {k}" for k in (3, 5, 7)},
                 "mean": "Nearest person mean", "svm": "Linear SVM",
                 **{f"subspace:{k}": f"Own subspace of {k}" for k in (2, 4)}},
    )  # fmt: skip
    strictness: float = _choice(
        0.05, "Mistakes allowed", "The share of strangers that may be named.", "verdict",
        parsing.parse_strictness, options={f"{1 / n:g}": f"1 in {n}" for n in (100, 50, 20, 10, 5)},
    )  # fmt: skip
    threshold: float | None = _choice(
        None, "Or a raw threshold", "A distance, in place of the strictness.", "verdict",
        partial(parsing.parse_number, "threshold", least=0, most=1e12), hint="auto",
    )  # fmt: skip

    def __post_init__(self) -> None:
        method = METHODS[parsing.parse_choice("method", self.method, METHODS)]
        for name in ("directions", "kernel"):
            if getattr(self, name) and not self.takes(name):
                takers = " or ".join(each for each in METHODS if hasattr(METHODS[each], name))
                raise BadInputError(f"The {self.method} method takes no {name}. Use {takers}.")
        for each in fields(self):
            row, value = CHOICES[each.name], getattr(self, each.name)
            if value and not row.parse:
                parsing.parse_choice(each.name, str(value), row.options)
            if not self.takes(each.name):
                object.__setattr__(self, each.name, each.default)
            elif value in (None, ""):
                object.__setattr__(self, each.name, getattr(method, each.name, None))
        parsing.check_components(self.components, self.skip)

    def takes(self, name: str) -> bool:
        method, stage = METHODS[self.method], CHOICES[name].stage
        if stage in ("features", "model"):
            return hasattr(method, name)
        return stage != "faces" or not method.framer

    @cached_property
    def estimator(self) -> Method:
        """The method, with its choices."""
        method = METHODS[self.method]
        own = {each.name: getattr(self, each.name) for each in fields(method)}
        return method(**{name: None if isinstance(v, str) else v for name, v in own.items()})

    def only(self, *stages: str) -> "Recipe":
        """With the choices of every other stage at their defaults."""
        return Recipe(**{n: getattr(self, n) for n, row in CHOICES.items() if row.stage in stages})

    def through(self, stage: str) -> "Recipe":
        return self.only(*STAGES[: STAGES.index(stage) + 1])

    @classmethod
    def parse(cls, typed: Mapping[str, str | None], method: str = "") -> "Recipe":
        """Read URL parameters or CLI flags. What is missing or blank takes its default."""
        values: dict[str, Any] = {"method": method} if method else {}
        for name, row in CHOICES.items():
            if (text := (typed.get(name) or "").strip().lower()) not in ("", row.hint):
                values[name] = row.parse(text) if row.parse else text
        return cls(**values)

    def typed(self) -> dict[str, str]:
        """The text that `parse` turns back into this recipe."""
        return {name: str(value) for name in CHOICES if (value := getattr(self, name)) is not None}


CHOICES: dict[str, Choice] = {each.name: each.metadata["choice"] for each in fields(Recipe)}
NAMES = tuple(CHOICES)
