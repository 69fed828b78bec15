"""Answers are stored under a step's id, which is its number unless it states one."""

import itertools
import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

from eigenweb.classroom.worksheets.format import Step, Worksheet, parse


def with_old_ids(source: str, old: Worksheet, answered: set[str]) -> Worksheet:
    """Write an `id` into each step that has moved, so that answers stay with their questions."""
    parts = re.split(r"(?m)(?<=^\[\[steps\]\])", source)
    if len(parts) != len(steps := _raw_steps(source)) + 1:
        return parse(old.id, source, "This")
    ids = [step["id"] for step in steps]

    def has_same_key(fields: dict[str, Any], step: Step) -> bool:
        keys = [str(fields.get(name, "")) for name in ("answer", "expect", "key")]
        return len(steps) == len(old.steps) and keys == [step.answer, step.expect, step.key]

    tests: list[Callable[[int, Step], bool]] = [
        lambda n, step: (
            (steps[n].get("title"), steps[n].get("question")) == (step.title, step.question)
        ),
        lambda n, step: steps[n].get("question") == step.question,
        lambda n, step: steps[n].get("title") == step.title,
        lambda n, step: [step] == old.steps[n : n + 1] and has_same_key(steps[n], step),
    ]
    for is_same, n, step in itertools.product(tests, range(len(steps)), old.steps):
        if ids[n] is None and step.id not in ids and is_same(n, step):
            ids[n] = step.id
    for n in range(len(steps)):
        used = {*ids, *answered, *(step.id for step in old.steps)}
        ids[n] = ids[n] or next(str(i) for i in itertools.count(n + 1) if str(i) not in used)
        if steps[n]["id"] is None and ids[n] != str(n + 1):
            parts[n + 1] = f"\nid = {json.dumps(ids[n])}{parts[n + 1]}"
    return parse(old.id, "".join(parts), "This")


def _raw_steps(source: str) -> list[dict[str, Any]]:
    """Empty if the text is not sound. `parse` then says why."""
    try:
        return [
            step | {"id": step.get("id") and str(step["id"])}
            for step in tomllib.loads(source)["steps"]
        ]
    except (tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError):
        return []
