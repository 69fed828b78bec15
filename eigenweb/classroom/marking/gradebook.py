"""Marks as CSV: for a gradebook, and for reading."""

import re
import time

from eigenweb.classroom import roster
from eigenweb.classroom.marking.submissions import Submission
from eigenweb.classroom.worksheets.format import Worksheet
from eigenweb.figures import tables
from eigenweb.intake.class_lists import is_from_canvas
from eigenweb.store.classes import Student


def totals(worksheet: Worksheet, students: list[Student], work: list[Submission]) -> bytes:
    """The roster's columns and one more, because Canvas takes every further one for a new task."""
    listed = [(s, each) for s, each in zip(students, work, strict=True) if s.roster]
    columns, cells = roster.table([student for student, _ in listed])
    rows: list[list[object]] = [[*columns, f"{worksheet.title} total"]]
    if is_from_canvas(columns):
        rows.append(["Points Possible", *[""] * (len(columns) - 1), work[0].possible])
    rows += [[*row, _total(each)] for row, (_, each) in zip(cells, listed, strict=True)]
    # Not every CSV reader takes a quotation mark straight after the byte-order mark.
    return re.sub(rb'\A(\xef\xbb\xbf)"([\w ]+)"', rb"\1\2", tables.to_csv(rows))


def details(worksheet: Worksheet, students: list[Student], work: list[Submission]) -> bytes:
    titles = [f"{number}. {step.title}" for number, step in enumerate(worksheet.steps, start=1)]
    columns, cells = roster.table(students)
    header = ["Nickname", "Handed in", "Answered", "Numbers right", "Numbers asked"]
    header += [f"{title}: {part}" for title in titles for part in ("answer", "mark")]
    header += [f"{title}: {part}" for title in titles for part in ("points", "tries", "comment")]
    rows: list[list[object]] = [[*columns, *header, "Total"]]
    for identity, each in zip(cells, work, strict=True):
        when = each.handed_in and time.strftime("%Y-%m-%d %H:%M", time.localtime(each.handed_in))
        row: list[object] = [
            *identity,
            each.nickname,
            when,
            each.answered,
            each.right,
            each.numbers,
        ]
        for step in each.steps:
            row += [step.answer, None if step.right is None else int(step.right)]
        for step in each.steps:
            row += [step.points, step.tries, step.comment]
        rows.append([*row, _total(each)])
    return tables.to_csv(rows)


def _total(work: Submission) -> float | None:
    """Blank for a student who did nothing, which a gradebook does not take for 0."""
    return work.points if work.handed_in or work.answered or work.points else None
