"""A worksheet run through with every value of its variants, to find its slips."""

import difflib
import re
from dataclasses import dataclass
from typing import Any

from eigenweb.classroom.worksheets import comparing, solutions
from eigenweb.classroom.worksheets.format import (
    FILLED,
    PLACEHOLDER,
    Step,
    Worksheet,
    parse_link,
)
from eigenweb.figures import text as markdown
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.catalogue import parameters_of
from eigenweb.progress import steps


@dataclass(frozen=True)
class Previewed:
    step: Step
    key: str
    slips: list[str]


def preview(source: Source, worksheet: Worksheet) -> list[Previewed]:
    found = []
    with source.working("Trying every step"):
        for step in steps(worksheet.steps):
            variants = [step.filled(draws) for draws in every_value(worksheet)]
            slips = [slip for each in variants for slip in _slips(source, each)]
            key = key_of(variants[0], solutions.number(source, variants[0]).number)
            found.append(Previewed(variants[0], key, list(dict.fromkeys(slips))))
    return found


def every_value(worksheet: Worksheet) -> list[dict[str, Any]]:
    """Draws in which each value of each variant comes up."""
    lists = worksheet.variants
    longest = max(map(len, lists.values()), default=1)
    return [{name: each[n % len(each)] for name, each in lists.items()} for n in range(longest)]


def key_of(step: Step, number: float | None) -> str:
    if number is None:
        return step.expect
    return (f"{number:,.0f}" if abs(number) >= 1e5 else f"{number:,.5g}") + (
        f" ± {step.tolerance:g}" if step.tolerance else ""
    )


def _slips(source: Source, step: Step) -> list[str]:
    texts, slips = [*(getattr(step, name) for name in FILLED), *step.faces, *step.choices], []
    for text in texts:
        for found in PLACEHOLDER.finditer(markdown.prose_of(text)):
            slips.append(f"{found[0]} is not among the [variants].")
    for text in (step.text, step.question, step.key, *step.choices):
        slips += markdown.slips(text)
    if "<math" in markdown.to_html(step.title):
        slips.append("A title is plain text. Move its maths into the text or the question.")
    page = parse_link(step.link)[0]
    for name in (each.partition("=")[0] for each in re.split("[?&]", step.link)[1:]):
        if name and name not in (known := parameters_of(page)):
            near = "".join(
                f" Did you mean “{n}”?" for n in difflib.get_close_matches(name, known, 1)
            )
            slips.append(f"The page “{page}” takes no “{name}”.{near}")
    if step.check and page != "check":
        slips.append("A step with “check” must link to the page “check”, which has its data.")
    solution = solutions.number(source, step)
    troubles = solution.trouble, solutions.figures(source, step).trouble
    slips += [each.partition("in this step: ")[2] or each for each in troubles if each]
    if step.choices and step.is_automatic and not solution.trouble:
        right = sum(comparing.is_right(step, each, solution) for each in step.choices)
        slips += ["None of its choices is the right answer."] * (not right)
    return [slip[0].upper() + slip[1:] for slip in slips]
