"""What the engine finds for one variant of a step: its number, and its figures."""

import logging
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenweb.classroom.worksheets.format import Step, parse_link
from eigenweb.core.arrays import Bytes
from eigenweb.core.recipe import Recipe
from eigenweb.errors import BadInputError, CancelledError, EigenwebError
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.models.stored_faces import ChangedError
from eigenweb.lab.pages import chart_files
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.lab.pages.evaluate.experiment import Protocol


@dataclass(frozen=True)
class Solution:
    number: float | None = None
    trouble: str | None = None  # a mistake in the worksheet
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
    except EigenwebError as error:
        return Solution(trouble=f"The worksheet has a mistake in this step: {error}")
    except Exception:  # a fault of ours must not stop the other steps
        logging.getLogger(__name__).exception("Checking “%s” failed", step.link)
        return Solution(trouble="Eigenweb could not check this step. The terminal has the details.")


@derived("Checking the answers")
def _number(source: Source, link: str, path: str, scale: float) -> Solution:
    page, params = parse_link(link)
    return Solution(float(_follow(PAGES[page](source, params), path, 0)) * scale)


@derived("Drawing the figures")
def _figures(source: Source, link: str, chart: str, faces: tuple[str, ...]) -> Solution:
    page, params = parse_link(link)
    result = PAGES[page](source, params)
    return Solution(
        recipe=result.recipe,
        protocol=getattr(result, "protocol", None),
        drawing=chart_files.chart_file(source, result, chart, "svg") if chart else None,
        faces=[_follow(result, path, 2) for path in faces],
    )


def _follow(value: Any, path: str, dimensions: int) -> Any:
    """The number or picture at a dotted path into a page's data, as its JSON shows it."""
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        for part in path.split("."):
            if isinstance(value, Mapping):
                value = value[part]
            elif re.fullmatch(r"-?\d+", part):
                value = value[int(part)]
            else:
                value = None if part.startswith("_") else getattr(value, part)
        if value is not None and np.ndim(value) == dimensions:
            return np.array(value, dtype=float)
    raise BadInputError(f"its page has no {'picture' if dimensions else 'number'} “{path}”.")
