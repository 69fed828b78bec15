"""A step's id, under which its answers are stored. It is written into the text, once."""

import itertools
import json
import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

from eigenweb.classroom.worksheets.format import fields_of
from eigenweb.errors import ConflictError

Keys = dict[str, Any]

_HEADER = re.compile(
    r"""^([ \t]*)\[\[[ \t]*["']?steps["']?[ \t]*\]\][ \t]*(#(?!.*(["'])\3\3).*)?$""", re.M
)


def steps_in(source: str) -> dict[str, Keys]:
    """By id. A step that states none has its number."""
    steps = fields_of(source, "This")["steps"]
    return {step.get("id", str(n)): step for n, step in enumerate(steps, start=1)}


def numbered(source: str) -> str:
    """The same worksheet, with every id stated."""
    return _with_ids(source, list(steps_in(source)))


def identified(
    source: str, old: str, removed: Mapping[str, Keys], answered: Collection[str]
) -> str:
    """A changed text, with every id stated. A step that has none among those that do is new."""
    steps, before = fields_of(source, "This")["steps"], steps_in(old)
    stated, known = {step["id"] for step in steps if "id" in step}, {**removed, **before}
    taken = {*stated, *known, *answered}
    unused = (str(n) for n in itertools.count(len(steps) + 1) if str(n) not in taken)
    ids = []
    for number, step in ((str(n), step) for n, step in enumerate(steps, start=1)):
        if "id" in step or number not in taken:
            ids.append(step.get("id", number))
        elif number not in stated and _wording(step) == _wording(known.get(number, {})):
            ids.append(number)
        elif stated:
            ids.append(next(unused))
        elif answered and (len(steps) != len(before) or _has_moved(step, number, before)):
            raise unclear(old)
        else:
            ids.append(number)
    if list(steps_in(text := _with_ids(source, ids))) != ids and len({*ids}) == len(ids):
        raise unclear(old)  # Steps that are inline tables have no header to write an id under.
    return text


def unclear(old: str) -> ConflictError:
    ids = ", ".join(f"id = {json.dumps(n)} for “{s['title']}”" for n, s in steps_in(old).items())
    return ConflictError(
        "Steps with no id were added, moved or removed, so it is not clear whose the stored "
        f"answers are. Give every step an id. The old ones are {ids}."
    )


def as_toml(step_id: str, step: Keys) -> str:
    def written(value: object) -> str:
        if (
            isinstance(value, str)
            and re.search(r"[\n\\]", value)
            and not re.search("'''|'$|[\0-\t\v-\37]", value)
        ):
            return f"'''\n{value}'''"
        return json.dumps(value, ensure_ascii=False)

    keys = {"id": step_id} | step
    return "".join(
        ["\n[[steps]]\n", *(f"{name} = {written(each)}\n" for name, each in keys.items())]
    )


def _wording(step: Keys) -> list[str | None]:
    return [step.get("title"), step.get("question")]


def _has_moved(step: Keys, number: str, before: dict[str, Keys]) -> bool:
    """A sign that numbers cannot be trusted. It only ever refuses a text."""
    return any(
        step[name] != before.get(number, {}).get(name) and step[name] == other[name]
        for name in ("title", "question")
        for other in before.values()
    )


def _with_ids(source: str, ids: list[str]) -> str:
    """A header may also stand inside a string, so the parser is asked which ones begin a step."""
    probed = _HEADER.sub(lambda header: f"{header[0]}\nheader_at = {header.start()}", source)
    missing = {
        step.get("header_at"): step_id
        for step, step_id in zip(tomllib.loads(probed)["steps"], ids, strict=False)
        if "id" not in step
    }

    def with_id(header: re.Match[str]) -> str:
        step_id = missing.get(header.start())
        return f"{header[0]}\n{header[1]}id = {json.dumps(step_id)}" if step_id else header[0]

    return _HEADER.sub(with_id, source)
