"""Whether a typed answer is the right one, however it was typed."""

import re
import unicodedata
from decimal import Decimal

from eigenweb.classroom.worksheets.format import DASHES, Step
from eigenweb.classroom.worksheets.solutions import Solution

_NUMBER_LENGTH = 60


def is_right(step: Step, typed: str, solution: Solution) -> bool:
    if step.choices and step.expect:
        return choice_of(step, typed) == choice_of(step, step.expect) is not None
    if (number := solution.number) is None:
        return _words(typed) == _words(step.expect)
    targets = [(number, 0.05 if step.scale == 100 else 0.005)]
    if step.expect:
        targets = [(number, abs(number) / 100)]
    elif step.scale == 1 and solution.is_fraction:  # Pages print it in per cent.
        targets = [(number, 0.0005)] + [(100 * number, 0.05)] * (not step.tolerance)
    for reading in readings(typed):
        rounding = 0.5 * 10.0 ** int(reading.as_tuple().exponent)
        for target, least in targets:
            # With no tolerance, a number may be rounded as far as a page rounds it.
            slack = 0 if target.is_integer() else min(rounding, max(least, abs(target) / 200))
            if abs(float(reading) - target) <= (step.tolerance or slack) + 1e-9 * abs(target):
                return True
    return False


def choice_of(step: Step, typed: str) -> str | None:
    """The one that is meant. Two may differ by case alone, and in maths it always counts."""
    alike = [each for each in step.choices if _words(each) == _words(typed)]
    return typed if typed in step.choices else alike[0] if len(alike) == 1 else None


def readings(typed: str) -> list[Decimal]:
    """Every number that the text can mean: 1,234 is a thousand and more, or one and a bit."""
    text = unicodedata.normalize("NFKC", typed).translate(DASHES)
    if len(text) > _NUMBER_LENGTH:
        return []
    if re.fullmatch(r"-?\d+(\.\d+)?[eE][-+]?\d\d?", text):
        return [Decimal(text)]
    # A unit may follow, and so may the total: "177 of 200", "177/200".
    found = re.match(r"[^\d.,-]*(-?[\d.,' ’]*\d)(\D*|\s*(/|of|out of)\s*\d+\D*)$", text)
    digits = re.sub(r"[' ’]", "", found[1]) if found else ""
    numbers = []
    for group, point in (",.", ".,"):
        whole = rf"(\d*|\d{{1,3}}([{group}]\d{{3}})+)"
        if digits and re.fullmatch(rf"-?{whole}([{point}]\d+)?", digits):
            numbers.append(Decimal(digits.replace(group, "").replace(point, ".")))
    return numbers


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).translate(DASHES).rstrip(". ")
    return (text if re.search(r"[$\\]", text) else text.casefold()).split()
