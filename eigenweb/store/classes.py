"""Classes, their students, and the server's secrets."""

import secrets
from typing import NamedTuple

from eigenweb.store.database import Database


class Class(NamedTuple):
    id: str
    name: str
    code: str
    joining: bool
    expires: float  # seconds since 1970


class Student(NamedTuple):
    id: str
    class_id: str
    nickname: str
    token_hash: str
    return_code: str | None = None  # restores a lost sign-in, once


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
        rows = sql.execute(f"SELECT * FROM students WHERE {column} = ?", [value])
        return [Student(*row) for row in rows]


def add_student(db: Database, student: Student) -> None:
    with db.write() as sql:
        sql.execute("INSERT INTO students VALUES (?, ?, ?, ?, ?)", student)


def set_sign_in(db: Database, student: Student) -> None:
    with db.write() as sql:
        sql.execute(
            "UPDATE students SET token_hash = ?, return_code = ? WHERE id = ?",
            [student.token_hash, student.return_code, student.id],
        )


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
