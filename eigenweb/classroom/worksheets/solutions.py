"""What the engine finds for one variant of a step: its number, and its figures."""

import logging
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, get_args, get_type_hints

import numpy as np

from eigenweb.classroom.worksheets.format import Step, parse_link
from eigenweb.core.arrays import Bytes
from eigenweb.core.recipe import Recipe
from eigenweb.errors import BadInputError, CancelledError, EigenwebError, NoNetworkError
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.models.stored_faces import ChangedError
from eigenweb.lab.pages import chart_files
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.lab.pages.evaluate.experiment import Protocol
from eigenweb.lab.results import Fraction


@dataclass(frozen=True)
class Solution:
    number: float | None = None
    trouble: str | None = None  # a mistake in the worksheet
    is_fraction: bool = False
    recipe: Recipe | None = None
    protocol: Protocol | None = None
    drawing: bytes | None = None
    faces: list[Bytes] = field(default_factory=list)


def number(source: Source, step: Step) -> Solution:
    if not step.answer:
        return Solution(step.fixed_number)
    return _guarded(step, lambda: _number(source, step.link, step.answer, step.scale))


def figures(source: Source, step: Step) -> Solution:
    """Apart from the number, so that a slip in a figure never changes a mark."""
    return _guarded(step, lambda: _figures(source, step.link, step.chart, tuple(step.faces)))


def _guarded(step: Step, solve: Callable[[], Solution]) -> Solution:
    try:
        return solve()
    except (CancelledError, ChangedError):
        raise
    except NoNetworkError as error:
        return Solution(trouble=str(error))
    except EigenwebError as error:
        return Solution(trouble=f"The worksheet has a mistake in this step: {error}")
    except Exception:  # a fault of ours must not stop the other steps
        logging.getLogger(__name__).exception("Checking “%s” failed", step.link)
        return Solution(trouble="Eigenweb could not check this step. The terminal has the details.")


@derived("Checking the answers")
def _number(source: Source, link: str, path: str, scale: float) -> Solution:
    page, params = parse_link(link)
    value, is_fraction = _follow(PAGES[page](source, params), path, 0)
    return Solution(float(value) * scale, is_fraction=is_fraction)


@derived("Drawing the figures")
def _figures(source: Source, link: str, chart: str, faces: tuple[str, ...]) -> Solution:
    page, params = parse_link(link)
    result = PAGES[page](source, params)
    return Solution(
        recipe=result.recipe,
        protocol=getattr(result, "protocol", None),
        drawing=chart_files.chart_file(source, result, chart, "svg") if chart else None,
        faces=[_follow(result, path, 2)[0] for path in faces],
    )


def _follow(value: Any, path: str, dimensions: int) -> tuple[Any, bool]:
    """The number or picture at a dotted path into a page's data, and whether it is a `Fraction`."""
    declared = None
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        for part in path.split("."):
            if isinstance(value, Mapping):
                value = value[part]
            elif re.fullmatch(r"-?\d+", part):
                value = value[int(part)]
            else:
                declared = get_type_hints(type(value), include_extras=True).get(part)
                value = None if part.startswith("_") else getattr(value, part)
        if value is not None and np.ndim(value) == dimensions:
            return np.array(value, dtype=float), Fraction in (declared, *get_args(declared))
    raise BadInputError(f"its page has no {'picture' if dimensions else 'number'} “{path}”.")
