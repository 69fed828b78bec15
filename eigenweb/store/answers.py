"""Each student's work on a worksheet: what they drew, their answers, and the marks."""

import json
import zlib
from typing import Any, NamedTuple

from eigenweb.store.database import Database

_MINE = "ifnull(student_id, '') = ifnull(?, '') AND worksheet = ?"


class Answer(NamedTuple):
    text: str = ""
    correct: bool | None = None  # the automatic mark, as it was given
    tries: int = 0
    last_try: str = ""
    points: float | None = None  # the teacher's
    comment: str = ""
    seen: str = ""  # the `checksum` when the teacher gave the points

    @property
    def checksum(self) -> str:
        return f"{zlib.crc32(self.text.encode()):08x}"


class Sheet(NamedTuple):
    answers: dict[str, Answer]  # by step
    handed_in: float | None
    draws: dict[str, Any]

    def answer(self, step: str) -> Answer:
        return self.answers.get(step, Answer())


def get(db: Database, student_id: str | None, worksheet: str) -> Sheet:
    with db.read() as sql:
        rows = sql.execute(
            f"SELECT handed_in, draws, step, {', '.join(Answer._fields)}"
            f" FROM sheets LEFT JOIN answers ON sheet_id = id WHERE {_MINE}",
            [student_id, worksheet],
        ).fetchall()
    handed_in, draws = rows[0][:2] if rows else (None, None)
    given = {
        step: Answer(text, None if correct is None else bool(correct), *rest)
        for _, _, step, text, correct, *rest in rows
        if step is not None
    }
    return Sheet(given, handed_in, json.loads(draws or "{}"))


def keep(db: Database, student_id: str | None, worksheet: str, sheet: Sheet) -> None:
    mine = [student_id, worksheet]
    with db.write() as sql:
        sql.execute("INSERT OR IGNORE INTO sheets (student_id, worksheet) VALUES (?, ?)", mine)
        sql.execute(
            f"UPDATE sheets SET handed_in = ?, draws = ? WHERE {_MINE}",
            [sheet.handed_in, json.dumps(sheet.draws), *mine],
        )
        sql.executemany(
            f"REPLACE INTO answers SELECT id, ?, ?, ?, ?, ?, ?, ?, ? FROM sheets WHERE {_MINE}",
            [[step, *answer, *mine] for step, answer in sheet.answers.items()],
        )


def undrawn(db: Database) -> list[tuple[str | None, str]]:
    """The student and worksheet of each sheet that format 1 stored without its draws."""
    with db.read() as sql:
        return sql.execute(
            "SELECT student_id, worksheet FROM sheets WHERE draws IS NULL"
        ).fetchall()


def answered_steps(db: Database, worksheet: str) -> set[str]:
    with db.read() as sql:
        rows = sql.execute(
            "SELECT step FROM answers JOIN sheets ON sheet_id = id WHERE worksheet = ?", [worksheet]
        )
        return {step for (step,) in rows}


def last_opened(db: Database) -> dict[str, int]:
    """By worksheet: a number that is larger, the later a student first opened it."""
    with db.read() as sql:
        return dict(sql.execute("SELECT worksheet, max(id) FROM sheets GROUP BY worksheet"))
