"""A worksheet as data: reading its TOML, and giving each student a variant."""

import functools
import hashlib
import json
import math
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from urllib.parse import parse_qsl

from eigenweb.errors import BadInputError
from eigenweb.figures import maths
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.lab.pages.check.results import STAGES
from eigenweb.lab.pages.check.task import Task
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON

PLACEHOLDER = re.compile(r"\{(\w+)(?:\.(\w+))?\}")
# Phones and word processors type any of these for a minus sign.
DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−﹘﹣－", "-"))
FILLED = ("title", "question", "text", "link", "chart", "answer", "expect", "key")


@dataclass(frozen=True)
class Step:
    id: str
    title: str
    question: str
    # How it is marked: by the teacher, by a number of its page, by a fixed answer, or by a check.
    kind: Literal["open", "number", "fixed", "check"] = "open"
    text: str = ""
    link: str = "eigenfaces"
    chart: str = ""
    faces: list[str] = field(default_factory=list)  # paths to pictures in the page's data
    choices: list[str] = field(default_factory=list)
    check: list[str] = field(default_factory=list)  # the stages of their own code that must pass
    points: float = 1
    # The answer key, which students never get.
    answer: str = field(default="", metadata=NOT_IN_JSON)  # a path to a number
    expect: str = field(default="", metadata=NOT_IN_JSON)
    scale: float = field(default=1.0, metadata=NOT_IN_JSON)
    tolerance: float = field(default=0.0, metadata=NOT_IN_JSON)
    key: str = field(default="", metadata=NOT_IN_JSON)

    @property
    def is_automatic(self) -> bool:
        return self.kind != "open"

    @property
    def has_typed_key(self) -> bool:
        return self.kind in ("number", "fixed")

    @property
    def fixed_number(self) -> float | None:
        text = self.expect.translate(DASHES)
        return float(text) if re.fullmatch(r"-?\d*\.?\d+(e[-+]\d+)?", text) else None

    @property
    def is_numeric(self) -> bool:
        return self.kind == "number" or self.fixed_number is not None

    @property
    def task(self) -> Task | None:
        """What their own code must compute. None if it asks for none, or its link has a slip."""
        with suppress(BadInputError):
            return Task.parse(parse_link(self.link)[1]) if self.check else None
        return None

    def filled(self, draws: dict[str, Any]) -> "Step":
        texts: dict[str, Any] = {name: _filled(getattr(self, name), draws) for name in FILLED}
        for name in ("faces", "choices"):
            texts[name] = [_filled(each, draws) for each in getattr(self, name)]
        return replace(self, **texts)


@dataclass(frozen=True)
class Worksheet:
    id: str
    title: str
    steps: list[Step]
    summary: str = ""
    minutes: int = 45
    collection: str = ""  # its name; without one, the sample
    variants: dict[str, list[Any]] = field(default_factory=dict, metadata=NOT_IN_JSON)
    source: str = field(default="", metadata=NOT_IN_JSON)

    def draws(self, student_id: str | None) -> dict[str, Any]:
        def drawn(name: str, values: list[Any]) -> Any:
            seed = hashlib.sha256(f"{student_id} {self.id} {name}".encode()).digest()
            return values[int.from_bytes(seed) % len(values)]

        return {name: drawn(name, values) for name, values in self.variants.items()}


def _is_number(value: object) -> bool:
    return type(value) in (int, float) and math.isfinite(value)  # type: ignore[arg-type]


def _is_plain(value: object) -> bool:
    return isinstance(value, str) or _is_number(value)


def _is_list_of(wanted: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(wanted, value))


def _is_variant(values: object) -> bool:
    def is_shallow(value: object, depth: int) -> bool:
        inner = value.values() if isinstance(value, dict) else value
        if not isinstance(inner, Collection) or isinstance(inner, str):
            return True
        return depth > 0 and all(is_shallow(each, depth - 1) for each in inner)

    return isinstance(values, list) and bool(values) and is_shallow(values, 5)


_Rule = tuple[str, Callable[[Any], bool]]
_TEXT: _Rule = "text in quotation marks", lambda value: isinstance(value, str)
_AMOUNT: _Rule = "a number, 0 or more", lambda value: _is_number(value) and value >= 0
_STEP_KEYS: dict[str, _Rule] = dict.fromkeys(["id", *FILLED], _TEXT) | {
    "expect": ("a number or text", _is_plain),
    "faces": ('a list such as ["mean"]', _is_list_of(_TEXT[1])),
    "choices": ('a list such as ["Yes", "No"]', _is_list_of(_is_plain)),
    "check": (
        f"true, or a list out of {', '.join(STAGES)}",
        lambda value: isinstance(value, bool) or _is_list_of(list(STAGES).__contains__)(value),
    ),
    "scale": ("a number", _is_number),
    "tolerance": _AMOUNT,
    "points": _AMOUNT,
}
_TOP_KEYS: dict[str, _Rule] = dict.fromkeys(["id", "title", "summary", "collection"], _TEXT) | {
    "minutes": _AMOUNT,
    "steps": ("given as [[steps]]", _is_list_of(lambda step: isinstance(step, dict))),
    "variants": (
        "a list for each name, of numbers, text or tables of those",
        lambda table: isinstance(table, dict) and all(map(_is_variant, table.values())),
    ),
}


def parse_link(link: str) -> tuple[str, Params]:
    page, _, query = link.partition("?")
    pairs = parse_qsl(query)
    people = "\n".join(value for name, value in pairs if name == "person")  # the Map picks several
    return page, Params(dict(pairs) | {"person": people})


@functools.lru_cache(maxsize=128)
def parse(worksheet_id: str, source: str, name: str) -> Worksheet:
    """`name` is what an error calls it."""
    fields = fields_of(source, name)
    with _refusing(name):
        steps = [_step(each, n) for n, each in enumerate(fields["steps"], start=1)]
        places: dict[str, int] = {}
        for n, step in enumerate(steps, start=1):
            if (first := places.setdefault(step.id, n)) != n:
                raise BadInputError(
                    f"steps {first} and {n} have the same id, “{step.id}”. Give the newer one "
                    "another, or in the editor delete its id"
                )
    fields |= {"id": worksheet_id, "steps": steps, "source": source}
    return Worksheet(**fields)


def fields_of(source: str, name: str) -> dict[str, Any]:
    """The keys as they were written."""
    try:
        # A date among the variants becomes text, so that a draw can be stored.
        fields: dict[str, Any] = json.loads(json.dumps(tomllib.loads(source), default=str))
    except (ValueError, RecursionError) as error:
        if isinstance(error, RecursionError):
            raise BadInputError(
                f"{name} has too many brackets or dots inside each other."
            ) from None
        where = re.search(r"line \d+|end of document", str(error))
        raise BadInputError(
            f"{name} cannot be read at {where[0] if where else 'all'}. Write each key once, as "
            "key = \"text\" in straight quotation marks. Put text with a \\ between ''' and '''."
        ) from None
    with _refusing(name):
        _check_keys(fields, _TOP_KEYS, ["title", "steps"], "the top")
        for n, step in enumerate(fields["steps"], start=1):
            _check_keys(step, _STEP_KEYS, ["question", "title"], f"step {n}")
        if not fields["steps"]:
            raise BadInputError("it has no [[steps]]")
    return fields


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{name} is not a usable worksheet: {error}.") from None


def _step(fields: dict[str, Any], number: int) -> Step:
    stages = list(STAGES) if fields.get("check") is True else fields.get("check") or []
    texts: dict[str, Any] = {"expect": str(fields.get("expect", "")).strip(), "check": stages}
    texts["choices"] = [str(each).strip() for each in fields.get("choices", [])]
    defaults: dict[str, Any] = {"id": str(number), "link": "check" if stages else Step.link}
    step = Step(**defaults | fields | texts)
    if (page := parse_link(step.link)[0]) not in PAGES:
        raise BadInputError(f"“{step.title}” links to “{page}”, not one of {', '.join(PAGES)}")
    if not step.id.strip("/. "):
        raise BadInputError(f"the “id” of step {number} is empty")
    keys: dict[Any, object] = {"number": step.answer, "fixed": step.expect, "check": step.check}
    kind, *more = [kind for kind, key in keys.items() if key] or ["open"]
    if more:
        raise BadInputError(f"step {number} may have only one of “answer”, “expect” and “check”")
    return replace(step, kind=kind)


def _check_keys(
    fields: dict[str, Any], rules: dict[str, _Rule], needed: list[str], where: str
) -> None:
    for name, value in fields.items():
        if name not in rules:
            raise BadInputError(f"{where} has the unknown key “{name}”")
        if not rules[name][1](value):
            raise BadInputError(f"“{name}” in {where} must be {rules[name][0]}")
    for name in needed:
        if name not in fields:
            raise BadInputError(f"{where} needs “{name}”")


def _filled(text: str, draws: dict[str, Any]) -> str:
    """In maths the braces stay, because they group: x^{k} becomes x^{12}."""

    def value(form: str, found: re.Match[str]) -> str:
        drawn = draws.get(found[1])
        if found[2]:
            drawn = drawn.get(found[2]) if isinstance(drawn, dict) else None
        return found[0] if drawn is None else form % str(drawn)

    if "{" not in text:
        return text
    return "".join(
        PLACEHOLDER.sub(functools.partial(value, "{%s}" if latex else "%s"), typed)
        for typed, latex, _ in maths.parts(text)
    )
