"""Answers to worksheets."""

from typing import NamedTuple

from eigenweb.store.database import Database

_MINE = "ifnull(student_id, '') = ifnull(?, '') AND worksheet = ?"


class Sheet(NamedTuple):
    answers: dict[str, str]
    handed_in: float | None


def get(db: Database, student_id: str | None, worksheet: str) -> Sheet:
    with db.read() as sql:
        rows = sql.execute(
            "SELECT step, text, handed_in FROM sheets LEFT JOIN answers ON sheet_id = id"
            f" WHERE {_MINE}",
            [student_id, worksheet],
        ).fetchall()
    return Sheet({step: text for step, text, _ in rows if text}, rows[0][2] if rows else None)


def save(
    db: Database,
    student_id: str | None,
    worksheet: str,
    answers: dict[str, str],
    handed_in: float | None,
) -> None:
    mine = [student_id, worksheet]
    with db.write() as sql:
        sql.execute("INSERT OR IGNORE INTO sheets (student_id, worksheet) VALUES (?, ?)", mine)
        sql.execute(f"UPDATE sheets SET handed_in = ? WHERE {_MINE}", [handed_in, *mine])
        sql.executemany(
            f"REPLACE INTO answers SELECT id, ?, ? FROM sheets WHERE {_MINE}",
            [[step, text, *mine] for step, text in answers.items()],
        )
