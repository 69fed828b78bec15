"""Worksheets as data: reading their files, and giving each student a variant."""

import functools
import hashlib
import re
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from eigenweb.errors import BadInputError, NotFoundError
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON

_BUILT_IN = Path(__file__).parent / "built_in"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Step:
    id: str
    title: str
    question: str
    text: str = ""
    link: str = "eigenfaces"
    chart: str = ""
    faces: list[str] = field(default_factory=list)  # paths to pictures in the page's data
    # The answer key, which students never get.
    answer: str = field(
        default="", metadata=NOT_IN_JSON
    )  # a path to a number; without one, sentences
    scale: float = field(default=1.0, metadata=NOT_IN_JSON)
    tolerance: float = field(default=0.0, metadata=NOT_IN_JSON)
    key: str = field(default="", metadata=NOT_IN_JSON)


@dataclass(frozen=True)
class Worksheet:
    id: str
    title: str
    steps: list[Step]
    summary: str = ""
    minutes: int = 45
    variants: dict[str, list[Any]] = field(default_factory=dict, metadata=NOT_IN_JSON)

    def variant(self, student_id: str | None) -> "Worksheet":
        """The same student always draws the same value for each placeholder."""

        def value(placeholder: re.Match[str]) -> str:
            choices = self.variants.get(placeholder[1], [placeholder[0]])
            seed = hashlib.sha256(f"{student_id} {self.id} {placeholder[1]}".encode()).digest()
            return str(choices[int.from_bytes(seed) % len(choices)])

        def filled(step: Step) -> Step:
            names = "title", "question", "text", "link", "answer", "key"
            texts: dict[str, Any] = {n: _PLACEHOLDER.sub(value, getattr(step, n)) for n in names}
            return replace(step, **texts)

        return replace(self, steps=[filled(step) for step in self.steps])


def parse_link(link: str) -> tuple[str, Params]:
    page, _, query = link.partition("?")
    return page, Params(dict(parse_qsl(query)))


def every(data_folder: Path) -> tuple[list[Worksheet], list[str]]:
    """The built-in worksheets and the teacher's own, and what is wrong with any other file."""
    found: dict[str, Worksheet] = {}
    troubles = []
    for folder in (_BUILT_IN, data_folder / "worksheets"):
        for path in sorted(folder.glob("[!.]*.toml")):
            try:
                found[path.stem] = _read(path, path.stat().st_mtime_ns)
            except BadInputError as error:
                troubles.append(str(error))
    return list(found.values()), troubles


def get(data_folder: Path, worksheet_id: str) -> Worksheet:
    for worksheet in every(data_folder)[0]:
        if worksheet.id == worksheet_id:
            return worksheet
    raise NotFoundError("There is no such worksheet.")


@functools.lru_cache(maxsize=64)
def _read(path: Path, _modified: int) -> Worksheet:
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        steps = fields.get("steps")
        if not isinstance(steps, list) or not steps:
            raise ValueError("it has no [[steps]]")
        fields["steps"] = [
            _built(Step, {"id": str(number)} | step, f"step {number}")
            for number, step in enumerate(steps, start=1)
        ]
        worksheet: Worksheet = _built(Worksheet, fields | {"id": path.stem}, "the top")
        _check(worksheet)
    except UnicodeDecodeError:
        raise BadInputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, TypeError, ValueError) as error:
        raise BadInputError(f"{path.name} is not a usable worksheet: {error}.") from None
    return worksheet


def _built(kind: Any, fields: dict[str, Any], where: str) -> Any:
    for name, value in fields.items():
        if name not in kind.__annotations__:
            raise ValueError(f"{where} has the unknown key “{name}”")
        wanted = getattr(kind.__annotations__[name], "__origin__", kind.__annotations__[name])
        if not isinstance(value, int | float if wanted is float else wanted):
            raise ValueError(f"“{name}” in {where} must be of type {wanted.__name__}")
    if missing := {"title", "question"} & kind.__annotations__.keys() - fields.keys():
        raise ValueError(f"{where} needs “{min(missing)}”")
    return kind(**fields)


def _check(worksheet: Worksheet) -> None:
    if not all(isinstance(values, list) and values for values in worksheet.variants.values()):
        raise ValueError("each of [variants] must be a list of values")
    if len({step.id for step in worksheet.steps}) < len(worksheet.steps):
        raise ValueError("two steps have the same id")
    for step in worksheet.steps:
        if (page := parse_link(step.link)[0]) not in PAGES:
            raise ValueError(f"“{step.title}” links to “{page}”, not one of {', '.join(PAGES)}")
