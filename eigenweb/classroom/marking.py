"""Students' answers: saving them, checking them against the engine, and reporting them."""

import logging
import re
import time
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenweb import settings
from eigenweb.classroom.worksheets import Step, Worksheet, parse_link
from eigenweb.core.arrays import Bytes
from eigenweb.core.recipe import Recipe
from eigenweb.errors import BadInputError, CancelledError, EigenwebError, ForbiddenError
from eigenweb.figures import tables
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.models.stored_faces import ChangedError
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.pages import chart_files
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.lab.pages.evaluate.experiment import Protocol
from eigenweb.lab.results import NOT_IN_JSON
from eigenweb.store import answers, photos
from eigenweb.store.answers import Sheet
from eigenweb.store.classes import Student

_OWN_PHOTOS = 12
_NUMBER_LENGTH = 60


@dataclass(frozen=True)
class Solution:
    """What the engine finds on the sample for one variant of a step."""

    number: float | None = None
    trouble: str | None = None  # a mistake in the worksheet
    recipe: Recipe | None = None
    protocol: Protocol | None = None
    drawing: bytes | None = field(default=None, metadata=NOT_IN_JSON)
    faces: list[Bytes] = field(default_factory=list, metadata=NOT_IN_JSON)


@dataclass(frozen=True)
class Marked:
    step: Step
    answer: str
    right: bool | None  # None where sentences are asked for, or nothing is typed yet
    remark: str | None
    solution: Solution = field(metadata=NOT_IN_JSON)


@dataclass(frozen=True)
class Submission:
    """One student's work on one worksheet."""

    id: str
    title: str
    summary: str
    nickname: str | None
    student_id: str | None
    handed_in: float | None
    steps: list[Marked]
    answered: int
    right: int
    numbers: int


@dataclass(frozen=True)
class KeyRow:
    step: Step
    number: float | None
    tolerance: float
    note: str
    nicknames: list[str]


def save(lab: Lab, owner: str | None, worksheet: Worksheet, typed: Mapping[str, str]) -> None:
    given = {
        s.id: typed[f"step-{s.id}"].strip() for s in worksheet.steps if f"step-{s.id}" in typed
    }
    if any(len(text) > settings.ANSWER_LENGTH for text in given.values()):
        raise BadInputError(f"Shorten the answer to {settings.ANSWER_LENGTH:,} characters.")
    with lab.db.write():
        if answers.get(lab.db, owner, worksheet.id).handed_in:
            raise ForbiddenError("This worksheet is handed in. Take it back to change an answer.")
        answers.save(lab.db, owner, worksheet.id, given, None)


def hand_in(lab: Lab, owner: str | None, worksheet: Worksheet, handed: bool) -> None:
    answers.save(lab.db, owner, worksheet.id, {}, time.time() if handed else None)


def sheet(lab: Lab, owner: str | None, worksheet: Worksheet) -> Sheet:
    return answers.get(lab.db, owner, worksheet.id)


def submission(
    source: StoredSource, worksheet: Worksheet, student: Student | None, *, figures: bool = False
) -> Submission:
    owner = student.id if student else None
    saved, marked = sheet(source.lab, owner, worksheet), []
    for step in worksheet.variant(owner).steps:
        typed = saved.answers.get(step.id, "")
        needed = figures or (step.answer and typed)
        solution = solve(source, step, figures=figures) if needed else Solution()
        marked.append(Marked(step, typed, *_check(step, typed, solution), solution))
    return Submission(
        worksheet.id,
        worksheet.title,
        worksheet.summary,
        student.nickname if student else None,
        owner,
        saved.handed_in,
        marked,
        answered=sum(bool(each.answer) for each in marked),
        right=sum(bool(each.right) for each in marked),
        numbers=sum(bool(each.step.answer) for each in marked),
    )


def solve(source: Source, step: Step, *, figures: bool = False) -> Solution:
    try:
        chart = step.chart if figures else ""
        return _solved(source, step.link, step.answer, step.scale, chart, tuple(step.faces))
    except (CancelledError, ChangedError):
        raise
    except EigenwebError as error:
        return Solution(trouble=f"The worksheet has a mistake in this step: {error}")
    except Exception:  # a fault of ours must not stop the other steps
        logging.getLogger(__name__).exception("Checking “%s” failed", step.link)
        return Solution(trouble="Eigenweb could not check this step. The terminal has the details.")


@derived("Checking the answers")
def _solved(
    source: Source, link: str, answer: str, scale: float, chart: str, faces: tuple[str, ...]
) -> Solution:
    page, params = parse_link(link)
    result = PAGES[page](source, params)
    return Solution(
        number=float(_follow(result, answer, 0)) * scale if answer else None,
        recipe=result.recipe,
        protocol=getattr(result, "protocol", None),
        drawing=chart_files.chart_file(source, result, chart, "svg") if chart else None,
        faces=[_follow(result, path, 2) for path in faces],
    )


def key(source: StoredSource, worksheet: Worksheet, students: list[Student]) -> list[list[KeyRow]]:
    """For each step, every variant that the class has, with its answer and who has it."""
    steps: list[dict[str, KeyRow]] = [{} for _ in worksheet.steps]
    everyone: list[Student | None] = [*students] or [None]
    for student in everyone:
        variant = worksheet.variant(student.id if student else None)
        for rows, step in zip(steps, variant.steps, strict=True):
            solution = solve(source, step) if step.answer else Solution()
            name = step.link if step.answer else ""
            row = KeyRow(step, solution.number, step.tolerance, solution.trouble or step.key, [])
            rows.setdefault(name, row).nicknames.extend([student.nickname] if student else [])
    return [list(rows.values()) for rows in steps]


def marks_csv(submissions: list[Submission], worksheet: Worksheet) -> bytes:
    titles = [f"{number}. {step.title}" for number, step in enumerate(worksheet.steps, start=1)]
    header = ["Nickname", "Handed in", "Answered", "Numbers right", "Numbers asked"]
    rows: list[list[object]] = [
        [*header, *(f"{t}: {c}" for t in titles for c in ("answer", "mark"))]
    ]
    for each in submissions:
        when = (
            time.strftime("%Y-%m-%d %H:%M", time.localtime(each.handed_in))
            if each.handed_in
            else ""
        )
        rows.append([each.nickname, when, each.answered, each.right, each.numbers])
        for marked in each.steps:
            rows[-1] += [marked.answer, "" if marked.right is None else int(marked.right)]
    return tables.to_csv(rows)


def own_photos(lab: Lab, collection_ids: list[str]) -> list[bytes]:
    """A few thumbnails from someone's own collections, for a report in which they chose them."""
    listed = [photo for each in collection_ids for photo in photos.of_collection(lab.db, each)]
    thumbnails = (photos.picture(lab.db, each.id, thumbnail=True) for each in listed[-_OWN_PHOTOS:])
    return [data for data in thumbnails if data]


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


def _check(step: Step, typed: str, solution: Solution) -> tuple[bool | None, str | None]:
    if solution.number is None or not typed:
        return None, solution.trouble
    readings = _readings(typed) if len(typed) <= _NUMBER_LENGTH else []
    if not readings:
        return False, "Type one number, such as 12.5."
    slack = step.tolerance + 1e-9 * abs(solution.number)
    return any(abs(each - solution.number) <= slack for each in readings), None


def _readings(typed: str) -> list[float]:
    """Every number that the text can mean: 1,234 is a thousand and more, or one and a bit."""
    text = unicodedata.normalize("NFKC", typed).replace("−", "-")
    # A unit may follow, and so may the total: "177 of 200", "177/200".
    found = re.match(r"[^\d.,-]*(-?[\d.,' ’]*\d)(\D*|\s*(/|of|out of)\s*\d+\D*)$", text)
    digits = re.sub(r"[' ’]", "", found[1]) if found else ""
    readings = []
    for group, point in (",.", ".,"):
        whole = rf"(\d*|\d{{1,3}}([{group}]\d{{3}})+)"
        if digits and re.fullmatch(rf"-?{whole}([{point}]\d+)?", digits):
            readings.append(float(digits.replace(group, "").replace(point, ".")))
    return readings
