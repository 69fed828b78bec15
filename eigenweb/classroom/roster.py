"""A class's list of students. Only the columns that the teacher ticked are stored."""

import json
import secrets

from eigenweb import settings
from eigenweb.classroom.classes import new_code
from eigenweb.classroom.joining import PERSONAL_CODE_LENGTH
from eigenweb.errors import BadInputError, TooLargeError
from eigenweb.intake.class_lists import ClassList, Person, role_of
from eigenweb.lab.galleries.collections import new_id
from eigenweb.lab.laboratory import Lab
from eigenweb.store import classes
from eigenweb.store.classes import Class, Student


def add(lab: Lab, group: Class, listed: ClassList) -> int:
    """Enrol those who are not on the roster yet, and return how many. Nobody is removed."""
    people = listed.people()
    with lab.db.write():
        present, found = classes.students(lab.db, "class_id", group.id), matches(lab, group, listed)
        if len(present) + found.count(None) > settings.CLASS_STUDENTS:
            raise TooLargeError(f"A class takes {settings.CLASS_STUDENTS} students. Open a second.")
        # Numbers in the roster's order would tell classmates who is who.
        free = list({f"Student {n}" for n in range(100, 1000)} - {s.nickname for s in present})
        secrets.SystemRandom().shuffle(free)
        for person, match in zip(people, found, strict=True):
            student = match or Student(
                new_id(), group.id, free.pop(), new_code(PERSONAL_CODE_LENGTH)
            )
            # One that format 2 stored stays unnamed, as its other columns wait for the teacher.
            cells = person.cells | {
                column: text
                for column, text in student.identity
                if person.cells.get(column, "") in ("", text.lstrip("0"))
            }
            classes.keep_student(
                lab.db,
                student._replace(
                    roster=json.dumps([*cells.items()]),
                    name=person.name if student.name or not match else None,
                ),
            )
    return found.count(None)


def matches(lab: Lab, group: Class, listed: ClassList) -> list[Student | None]:
    """For each person listed, the enrolled student with their ID, or else with their name."""
    people, students = listed.people(), enrolled(lab, group)
    stored = [dict(each.identity) for each in students]
    keys = [
        column
        for column in listed.id_headings
        if _identifies(column, stored, [p.cells for p in people])
    ]

    def find(person: Person) -> Student | None:
        namesakes = []
        for student, cells in zip(students, stored, strict=True):
            both = [key for key in keys if cells.get(key) and person.cells[key]]
            if any(_is_same_id(cells[key], person.cells[key]) for key in both):
                return student
            if not both and name_of(student).casefold() == person.name.casefold():
                namesakes.append(student)
        if namesakes[1:]:
            raise BadInputError(f"{person.name} fits several students here. Tick a column of IDs.")
        return namesakes[0] if namesakes else None

    found = list(map(find, people))
    if len({*filter(None, found)}) < len(found) - found.count(None):
        raise BadInputError(f"Two lines of {listed.name} fit one student here. Give each an ID.")
    return found


def keep_only(lab: Lab, group: Class, kept: list[str]) -> None:
    """Erase every other column."""
    with lab.db.write():
        for student in enrolled(lab, group):
            cells = [(column, text) for column, text in student.identity if column in kept]
            classes.keep_student(
                lab.db, student._replace(roster=json.dumps(cells), name=name_of(student))
            )
        lab.db.make_rewrite_due()
    lab.db.rewrite_if_due()


def enrolled(lab: Lab, group: Class) -> list[Student]:
    return [each for each in classes.students(lab.db, "class_id", group.id) if each.roster]


def table(students: list[Student]) -> tuple[list[str], list[list[str]]]:
    """The roster's headings, and each student's cells under them."""
    columns = list(dict.fromkeys(column for each in students for column, _ in each.identity))
    return columns, [[dict(each.identity).get(c, "") for c in columns] for each in students]


def name_of(student: Student) -> str:
    """What the teacher knows them by."""
    cells = [(column, text) for column, text in student.identity if text]
    names = [text for column, text in cells if role_of(column, text) == "name"]
    return student.name or " ".join(names or [text for _, text in cells[:2]]) or student.nickname


def remarks(listed: ClassList, found: list[Student | None]) -> list[str]:
    """For each person listed: what the teacher should know before they are stored."""
    people, said = listed.people(), []
    ids = [[person.cells[column] for column in listed.id_headings] for person in people]
    for person, own, student in zip(people, ids, found, strict=True):
        words = [f"already here, as {name_of(student)}"] if student else []
        for column, text in student.identity if student else ():
            if column in listed.id_headings and not _is_same_id(text, person.cells[column] or text):
                words += [f"{column} changes from {text}"] * bool(text)
        said.append("; ".join(words + ["shares an ID"] * (any(own) and ids.count(own) > 1)))
    return said


def _is_same_id(one: str, other: str) -> bool:
    """A spreadsheet drops leading zeros."""
    return one.casefold().lstrip("0") == other.casefold().lstrip("0")


def _identifies(column: str, *tables: list[dict[str, str]]) -> bool:
    """A column that repeats a value does not, nor one that only counts the lines."""
    columns = [[row[column] for row in rows if row.get(column)] for rows in tables]
    is_count = all(cells == [*map(str, range(1, len(cells) + 1))] for cells in columns)
    return not is_count and all(len({*cells}) == len(cells) for cells in columns)
