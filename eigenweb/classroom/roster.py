"""A class's list of students, as a gradebook or a spreadsheet saves it."""

import json
import re
import secrets

from eigenweb import settings
from eigenweb.classroom.classes import new_code
from eigenweb.classroom.joining import PERSONAL_CODE_LENGTH
from eigenweb.errors import BadInputError, TooLargeError
from eigenweb.intake.text_tables import Rows
from eigenweb.lab.galleries.collections import new_id
from eigenweb.lab.laboratory import Lab
from eigenweb.store import classes
from eigenweb.store.classes import Class, Student

Identity = list[tuple[str, str]]

_NAME = re.compile(r"name|^student$|^(pré)?nom\b|nombre|apellido|nome|naam|姓名", re.I)
_NUMBER = re.compile(r"\bid\b|_id$|(?-i:ID$)|number|\bno\b|mail|login|user|matri|学号", re.I)
_GRADE = re.compile(r"\((real|percentage|letter|\d+)\)$|total|score|grade|points|download", re.I)
_NO_STUDENT = re.compile(r"(Points Possible.*|Muted|Manual Posting.*)?", re.I)  # in Canvas


def add(lab: Lab, group: Class, data: bytes, name: str) -> int:
    """Enrol those who are not on the roster yet, and return how many. Nobody is removed."""
    listed = _read(data, name)
    with lab.db.write():
        present = classes.students(lab.db, "class_id", group.id)
        known = {_key(each.identity): each for each in present if each.roster}
        for each in list(known.values())[:1]:
            if (columns := [c for c, _ in each.identity]) != [c for c, _ in listed[0]]:
                raise BadInputError(
                    f"{name} has other columns than this class's roster. Begin it with a line of "
                    f"these headings: {', '.join(columns)}."
                )
        added = sum(_key(identity) not in known for identity in listed)
        if len(present) + added > settings.CLASS_STUDENTS:
            raise TooLargeError(f"A class takes {settings.CLASS_STUDENTS} students. Open a second.")
        # Numbers in the roster's order would tell classmates who is who.
        free = list({f"Student {n}" for n in range(100, 1000)} - {s.nickname for s in present})
        secrets.SystemRandom().shuffle(free)
        for identity in listed:
            student = known.get(_key(identity)) or Student(
                new_id(), group.id, free.pop(), new_code(PERSONAL_CODE_LENGTH)
            )
            classes.keep_student(lab.db, student._replace(roster=json.dumps(identity)))
    return added


def name_of(student: Student) -> str:
    """What the teacher knows them by."""
    cells = [(column, text) for column, text in student.identity if text]
    names = [t for column, t in cells if _NAME.search(column) and not _NUMBER.search(column)]
    return " ".join(names or [text for _, text in cells[:2]]) or student.nickname


def is_from_canvas(columns: list[str]) -> bool:
    return columns[0] in ("Student", "LastName") and {"ID", "Section"} <= set(columns)


def _read(data: bytes, name: str) -> list[Identity]:
    if data.startswith((b"PK\3\4", b"\xd0\xcf")):
        raise BadInputError(f"{name} is a workbook. Save it as CSV, or paste its cells.")
    rows = [
        (line, [" ".join(cell.split()) for cell in cells])
        for line, cells in Rows(data, name, at_spaces=False)
    ]
    rows = [
        (line, cells)
        for line, cells in rows
        if "Points Possible" not in cells[0] and not all(map(_NO_STUDENT.fullmatch, cells))
    ]
    filled = [sum(map(bool, cells)) for _, cells in rows]
    if len(rows) > 2 and sorted(filled)[len(rows) // 2] > 1:  # a title may stand above the table
        rows = rows[next(n for n, count in enumerate(filled) if count > 1) :]
    if rows and _has_headings([cells for _, cells in rows]):
        headings = rows.pop(0)[1]
    else:
        width = max((len(cells) for _, cells in rows), default=0)
        headings = ["Name", *(f"Column {n}" for n in range(2, width + 1))]
    if not rows:
        raise BadInputError(f"{name} lists nobody. Give each student a line.")
    kept = [n for n, each in enumerate(headings) if each and not _GRADE.search(each)] or [0]
    if is_from_canvas(headings):
        kept = list(range(headings.index("Section") + 1))
    lines: dict[tuple[str, ...], int] = {}
    listed = []
    for line, cells in rows:
        if any(cells[len(headings) :]):
            raise BadInputError(f"Line {line} of {name} has more cells than there are headings.")
        listed.append([(headings[n], "".join(cells[n : n + 1])) for n in kept])
        if (first := lines.setdefault(_key(listed[-1]), line)) != line:
            raise BadInputError(
                f"Lines {first} and {line} of {name} cannot be told apart. Remove one, or give "
                "each student an ID."
            )
    return listed


def _has_headings(rows: list[list[str]]) -> bool:
    def has_data(cells: list[str]) -> bool:
        return any(re.search(r"@|\d{3}|^\d", cell) and not _GRADE.search(cell) for cell in cells)

    is_named = any(_NAME.search(cell) or _NUMBER.search(cell) for cell in rows[0])
    if len(rows[0]) == 1:
        return bool(re.fullmatch(r"((full|student|user) ?)?(name|id|e-?mail)?s?", rows[0][0], re.I))
    has_ids = len(rows) > 1 and all(map(has_data, rows[1:]))
    return not has_data(rows[0][:3]) and (has_ids or is_named)


def _key(identity: Identity) -> tuple[str, ...]:
    """What stays the same when a gradebook corrects a name or a section."""
    numbers = [text for column, text in identity if text and _NUMBER.search(column)]
    return tuple(text.casefold() for text in numbers or [text for _, text in identity])
