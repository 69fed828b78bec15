"""Classes, their students, and the server's secrets."""

import json
import secrets
import time
from typing import NamedTuple

from eigenweb.store.database import Database


class Class(NamedTuple):
    id: str
    name: str
    code: str
    joining: bool
    expires: float  # seconds since 1970

    @property
    def has_expired(self) -> bool:
        return self.expires <= time.time()


class Student(NamedTuple):
    id: str
    class_id: str
    nickname: str
    personal_code: str
    return_code: str | None = None  # restores a lost sign-in, once
    roster: str | None = None
    name: str | None = None  # from the roster, once the teacher has chosen its columns

    @property
    def identity(self) -> list[tuple[str, str]]:
        """Their line of the roster, as pairs of column and text."""
        return [(column, text) for column, text in json.loads(self.roster or "[]")]


def add(db: Database, group: Class) -> None:
    with db.write() as sql:
        sql.execute("INSERT INTO classes VALUES (?, ?, ?, ?, ?)", group)


def every(db: Database) -> list[Class]:
    with db.read() as sql:
        return [Class(*row) for row in sql.execute("SELECT * FROM classes ORDER BY rowid")]


def find(db: Database, column: str, value: str) -> Class | None:
    with db.read() as sql:
        row = sql.execute(f"SELECT * FROM classes WHERE {column} = ?", [value]).fetchone()
    return Class(*row) if row else None


def set_joining(db: Database, class_id: str, joining: bool) -> None:
    with db.write() as sql:
        sql.execute("UPDATE classes SET joining = ? WHERE id = ?", [joining, class_id])


def delete(db: Database, class_id: str) -> None:
    with db.write() as sql:
        sql.execute("DELETE FROM classes WHERE id = ?", [class_id])


def students(db: Database, column: str, value: str) -> list[Student]:
    with db.read() as sql:
        rows = sql.execute(f"SELECT * FROM students WHERE {column} = ? ORDER BY rowid", [value])
        return [Student(*row) for row in rows]


def keep_student(db: Database, student: Student) -> None:
    with db.write() as sql:
        sql.execute(
            "INSERT INTO students VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
            " SET nickname = ?, personal_code = ?, return_code = ?, roster = ?, name = ?",
            [*student, *student[2:]],
        )


def sign_in(db: Database, token_hash: str, student_id: str) -> None:
    with db.write() as sql:
        sql.execute("REPLACE INTO sign_ins VALUES (?, ?)", [token_hash, student_id])


def sign_out(db: Database, column: str, value: str) -> None:
    """End one sign-in by its `token_hash`, or all those of a `student_id`."""
    with db.write() as sql:
        sql.execute(f"DELETE FROM sign_ins WHERE {column} = ?", [value])


def signed_in(db: Database, token_hash: str) -> tuple[Student, Class] | None:
    with db.read() as sql:
        row = sql.execute(
            "SELECT students.*, classes.* FROM sign_ins JOIN students ON students.id = student_id"
            " JOIN classes ON classes.id = class_id WHERE token_hash = ?",
            [token_hash],
        ).fetchone()
    length = len(Student._fields)
    return (Student(*row[:length]), Class(*row[length:])) if row else None


def present(db: Database, class_id: str) -> set[str]:
    """The ids of the students who are signed in somewhere."""
    with db.read() as sql:
        rows = sql.execute(
            "SELECT id FROM students JOIN sign_ins ON id = student_id WHERE class_id = ?",
            [class_id],
        )
        return {each for (each,) in rows}


def delete_student(db: Database, student_id: str) -> None:
    with db.write() as sql:
        sql.execute("DELETE FROM students WHERE id = ?", [student_id])


def secret(db: Database, name: str) -> str:
    """A random value, made on first use and then kept."""
    with db.write() as sql:
        sql.execute(
            "INSERT OR IGNORE INTO secrets VALUES (?, ?)", [name, secrets.token_urlsafe(24)]
        )
        return str(sql.execute("SELECT value FROM secrets WHERE name = ?", [name]).fetchone()[0])
