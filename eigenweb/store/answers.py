"""Each student's work on a worksheet: what they drew, their answers, and the marks."""

import json
import zlib
from collections import Counter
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
    def is_given(self) -> bool:
        """Whether the student or the teacher has put anything here."""
        return bool(self.text or self.comment) or self.points is not None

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
    return _sheets(db, _MINE, [student_id, worksheet]).get(student_id, Sheet({}, None, {}))


def of_worksheet(db: Database, worksheet: str) -> dict[str | None, Sheet]:
    """By student, in every class."""
    return _sheets(db, "worksheet = ?", [worksheet])


def _sheets(db: Database, where: str, values: list[str | None]) -> dict[str | None, Sheet]:
    with db.read() as sql:
        rows = sql.execute(
            f"SELECT student_id, handed_in, draws, step, {', '.join(Answer._fields)}"
            f" FROM sheets LEFT JOIN answers ON sheet_id = id WHERE {where}",
            values,
        ).fetchall()
    found: dict[str | None, Sheet] = {}
    for owner, handed_in, draws, step, text, correct, *rest in rows:
        if owner not in found:
            found[owner] = Sheet({}, handed_in, json.loads(draws or "{}"))
        if step is not None:
            found[owner].answers[step] = Answer(
                text, None if correct is None else bool(correct), *rest
            )
    return found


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


def answered_steps(db: Database, worksheet: str) -> Counter[str]:
    """By step: how many sheets hold something for it."""
    sheets = of_worksheet(db, worksheet).values()
    return Counter(
        step for each in sheets for step, given in each.answers.items() if given.is_given
    )
