"""A class's list of students, as a gradebook or a spreadsheet saves it."""

import json
import re
import secrets
from collections.abc import Callable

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

_NAME = re.compile(r"name\b|^student$|\b((pré)?nom|nombre|apellidos?|nome)\b|naam\b|姓名", re.I)
_NUMBER = re.compile(
    r"\b(id|no|e?-?mail|login|user(name)?)\b|_id$|(?-i:ID$)|number|\bmatri|学号", re.I
)
_GRADE = re.compile(r"\((real|percentage|letter|\d+)\)$|total|score|grade|points|download", re.I)
_NO_STUDENT = re.compile(r"(Points Possible.*|Muted|Manual Posting.*)?", re.I)  # in Canvas


def add(lab: Lab, group: Class, data: bytes, name: str) -> int:
    """Enrol those who are not on the roster yet, and return how many. Nobody is removed."""
    listed = _read(data, name)
    with lab.db.write():
        present = classes.students(lab.db, "class_id", group.id)
        enrolled = [each for each in present if each.roster]
        for each in enrolled[:1]:
            if (columns := [c for c, _ in each.identity]) != [c for c, _ in listed[0]]:
                raise BadInputError(
                    f"{name} has other columns than this class's roster. Begin it with a line of "
                    f"these headings: {', '.join(columns)}."
                )
        keys_of = _keys(listed, [each.identity for each in enrolled])
        known = {key: each for each in enrolled for key in keys_of(each.identity)}
        matches = [next((known[k] for k in keys_of(row) if k in known), None) for row in listed]
        added = matches.count(None)
        if len({each.id for each in matches if each}) < len(listed) - added:
            raise BadInputError(f"Two lines of {name} fit one student here. Give each an ID.")
        if len(present) + added > settings.CLASS_STUDENTS:
            raise TooLargeError(f"A class takes {settings.CLASS_STUDENTS} students. Open a second.")
        # Numbers in the roster's order would tell classmates who is who.
        free = list({f"Student {n}" for n in range(100, 1000)} - {s.nickname for s in present})
        secrets.SystemRandom().shuffle(free)
        for identity, match in zip(listed, matches, strict=True):
            student = match or Student(
                new_id(), group.id, free.pop(), new_code(PERSONAL_CODE_LENGTH)
            )
            classes.keep_student(lab.db, student._replace(roster=json.dumps(identity)))
    return added


def name_of(student: Student) -> str:
    """What the teacher knows them by."""
    cells = [(column, text) for column, text in student.identity if text]
    names = [t for column, t in cells if _NAME.search(column) and not _NUMBER.search(column)]
    names += [
        t for column, t in cells if column.startswith("Column ") and not re.search(r"[\d@]", t)
    ]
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
    # In any language, Moodle's grades follow the e-mail address, and end in their kind: “(Real)”.
    mail = next((n for n, cell in enumerate(rows[0][1]) if "@" in cell), len(headings))
    grades = next(
        (n for n, h in enumerate(headings) if n > mail and h.endswith(")")), len(headings)
    )
    kept = [n for n in kept if n < grades]
    if is_from_canvas(headings):
        kept = list(range(headings.index("Section") + 1))
    lines: dict[tuple[str, ...], int] = {}
    listed = []
    for line, cells in rows:
        if any(cells[len(headings) :]):
            raise BadInputError(f"Line {line} of {name} has more cells than there are headings.")
        listed.append([(headings[n], "".join(cells[n : n + 1])) for n in kept])
        if (first := lines.setdefault(tuple(t.casefold() for _, t in listed[-1]), line)) != line:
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


def _keys(new: list[Identity], old: list[Identity]) -> Callable[[Identity], list[object]]:
    """What shows that two lines are one student: any equal ID, or with no ID an equal line."""

    def cells(rows: list[Identity], n: int) -> list[str]:
        return [row[n][1].casefold() for row in rows if row[n][1]]

    def counts_lines(n: int) -> bool:
        return any(
            rows and cells(rows, n) == [*map(str, range(1, len(rows) + 1))] for rows in (new, old)
        )

    def is_unique(n: int) -> bool:
        return all(len({*cells(rows, n)}) == len(cells(rows, n)) for rows in (new, old))

    telling = [n for n in range(len(new[0])) if not counts_lines(n)] or [0]
    ids = [n for n in telling if _NUMBER.search(new[0][n][0]) and is_unique(n)]

    def keys_of(row: Identity) -> list[object]:
        whole = tuple(row[n][1].casefold() for n in telling)
        return [(n, row[n][1].casefold()) for n in ids if row[n][1]] or [whole]

    return keys_of
