"""The teacher's side: the whole class on one worksheet, question by question."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

from eigenweb.classroom.marking import automatic, sheets, submissions
from eigenweb.classroom.marking.edits import Edit
from eigenweb.classroom.marking.submissions import Submission
from eigenweb.classroom.worksheets import solutions
from eigenweb.classroom.worksheets.format import Step, Worksheet
from eigenweb.classroom.worksheets.preview import key_of
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.store.classes import Student


@dataclass(frozen=True)
class KeyRow:
    step: Step
    number: float | None
    tolerance: float
    key: str
    note: str
    nicknames: list[str]


@dataclass(frozen=True)
class Progress:
    """How the class is doing on one step."""

    id: str
    title: str
    answered: int
    right: int | None
    tries: float | None  # on average
    stuck: int  # students at work, for whom this is the furthest step that is not done
    unmarked: int


def work(lab: Lab, worksheet: Worksheet, students: list[Student]) -> list[Submission]:
    troubles = automatic.mark(lab, None, worksheet, [each.id for each in students])
    return [submissions.of(lab, worksheet, s, troubles, for_teacher=True) for s in students]


def progress(worksheet: Worksheet, everyone: list[Submission]) -> list[Progress]:
    def place(submission: Submission) -> int:
        last = max(n for n, each in enumerate(submission.steps) if each.answer)
        return last + (submission.steps[last].right is not False)

    places = [place(each) for each in everyone if each.answered and not each.handed_in]
    rows = []
    for n, step in enumerate(worksheet.steps):
        given = [each.steps[n] for each in everyone if each.steps[n].answer]
        right = sum(bool(each.right) for each in given) if step.is_automatic else None
        tries = sum(e.tries for e in given) / len(given) if given and step.is_automatic else None
        unmarked = sum(each.steps[n].is_unmarked for each in everyone)
        rows.append(
            Progress(step.id, step.title, len(given), right, tries, places.count(n), unmarked)
        )
    return rows


def key(source: StoredSource, worksheet: Worksheet, students: list[Student]) -> list[list[KeyRow]]:
    """For each step, every variant that the class has, with its answer and who has it."""
    steps: list[dict[object, KeyRow]] = [{} for _ in worksheet.steps]
    everyone: list[Student | None] = [*students] or [None]
    for student in everyone:
        sheet = sheets.get(source.lab, student.id if student else None, worksheet)
        for rows, step in zip(steps, sheets.steps_of(worksheet, sheet), strict=True):
            found = solutions.number(source, step)
            right, note = key_of(step, found.number), found.trouble or step.key
            row = KeyRow(step, found.number, step.tolerance, right, note, [])
            variant = step.link if step.answer else "", step.question, right, note
            rows.setdefault(variant, row).nicknames.extend([student.nickname] if student else [])
    return [list(rows.values()) for rows in steps]


def points_text(points: float | None) -> str:
    return "" if points is None else f"{points:g}"


def give(
    lab: Lab, worksheet: Worksheet, step: Step, students: list[Student], edits: Mapping[str, Edit]
) -> dict[str, str | None]:
    """Save `points-<student>` and `comment-<student>`. `seen-<student>` names the answer's text.

    Returns, by field, why it was not saved: a mistake in it, or None if the stored one is newer.
    """
    refused: dict[str, str | None] = {}
    with lab.db.write():
        for student, kind in itertools.product(students, ("points", "comment")):
            if not (edit := edits.get(name := f"{kind}-{student.id}")):
                continue
            with sheets.changing(lab, student.id, worksheet) as sheet:
                given = sheet.answer(step.id)
                stored = points_text(given.points) if kind == "points" else given.comment
                seen = edits.get(f"seen-{student.id}", Edit(given.checksum, [])).text
                if not edit.changes(stored):
                    continue
                if edit.is_stale(stored):
                    refused[name] = None
                elif kind == "comment":
                    sheet.answers[step.id] = given._replace(comment=edit.text)
                elif (points := _points(edit.text)) is None or 0 <= points <= step.points:
                    sheet.answers[step.id] = given._replace(points=points, seen=seen)
                else:
                    refused[name] = f"The points must be a number from 0 to {step.points:g}."
    return refused


def confirm(lab: Lab, worksheet: Worksheet, step: Step, student: Student, checksum: str) -> None:
    """The teacher has read the changed answer, and their points stay."""
    with sheets.changing(lab, student.id, worksheet) as sheet:
        sheet.answers[step.id] = sheet.answer(step.id)._replace(seen=checksum)


def _points(text: str) -> float | None:
    try:
        return float(text.replace(",", ".")) if text else None
    except ValueError:
        return math.nan
