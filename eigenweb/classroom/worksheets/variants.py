"""Following a student's drawn values into a changed list of variants."""

from typing import Any

from eigenweb.classroom.worksheets.format import Worksheet


def followed(draws: dict[str, Any], old: Worksheet, new: Worksheet) -> dict[str, Any]:
    """A value that was corrected becomes its correction, and one that was removed stays theirs.

    It is left out, to be drawn anew, only where it lacks a field that the listed values have.
    """
    kept = dict(draws)
    for name in draws.keys() & new.variants.keys():
        value, now = draws[name], new.variants[name]
        kept[name] = value if value in now else _corrected(value, old.variants.get(name, []), now)
        if not any(_fields(each).keys() <= _fields(kept[name]).keys() for each in now):
            del kept[name]
    return kept


def _corrected(value: Any, before: list[Any], now: list[Any]) -> Any:
    """Of the values that are new: the one with most of its fields, or else the one in its place."""
    if value not in before:
        return value
    gone = [each for each in before if each not in now]
    come = [
        n
        for n, each in enumerate(now)
        if each not in before or now.count(each) > before.count(each)
    ]
    place = come[gone.index(value)] if len(come) == len(gone) else before.index(value)
    telling = [
        (key, own)
        for key, own in _fields(value).items()
        if not before[1:] or any(_fields(each).get(key) != own for each in before)
    ]

    def likeness(n: int) -> tuple[int, bool]:
        return sum(_fields(now[n]).get(key) == own for key, own in telling), n == place

    best = max(come, key=likeness, default=None)
    if best is None or not any(likeness(best)):
        return value
    # A table with no field left is another question, and not a correction.
    fields = _fields(value)
    has_one_left = any(_fields(now[best]).get(key) == own for key, own in fields.items())
    return now[best] if has_one_left or len(fields) == 1 else value


def _fields(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {"": value}
