"""Automatic marks. Each is stored when it is given, and only the teacher has it given again."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

from eigenweb.classroom.marking import sheets
from eigenweb.classroom.worksheets import comparing, library, solutions
from eigenweb.classroom.worksheets.format import Step, Worksheet
from eigenweb.classroom.worksheets.solutions import Solution
from eigenweb.errors import BadInputError
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models import stored_source
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.store.answers import Answer

Troubles = dict[tuple[str | None, str], str]  # by student and step: why there is no mark


class _Verdict(NamedTuple):
    owner: str | None
    step_id: str
    given: Answer
    right: bool


def mark(
    lab: Lab,
    asker: str | None,
    worksheet: Worksheet,
    owners: Sequence[str | None],
    *,
    again: bool = False,
    patience: float | None = None,
) -> Troubles:
    """Mark the answers that have no mark yet, or with `again` all of them."""
    verdicts, troubles = _verdicts(lab, asker, worksheet, owners, again, patience)
    with lab.db.write() if verdicts else nullcontext():
        for owner, step_id, judged, right in verdicts:
            with sheets.changing(lab, owner, worksheet) as sheet:
                if (given := sheet.answer(step_id)).text == judged.text:
                    sheet.answers[step_id] = given._replace(correct=right)
    return troubles


def outdated(lab: Lab, worksheet: Worksheet, owners: Sequence[str | None]) -> Counter[str | None]:
    """By student: how many marks would change if they were given again."""
    verdicts, _ = _verdicts(lab, None, worksheet, owners, True, None)
    return Counter(each.owner for each in verdicts if each.given.correct not in (None, each.right))


def _verdicts(
    lab: Lab,
    asker: str | None,
    worksheet: Worksheet,
    owners: Sequence[str | None],
    again: bool,
    patience: float | None,
) -> tuple[list[_Verdict], Troubles]:
    due: list[tuple[str | None, Step, Answer]] = []
    for owner in owners:
        sheet = sheets.get(lab, owner, worksheet)
        for step in worksheet.steps:
            given = sheet.answer(step.id)
            if given.text and step.has_typed_key and (again or given.correct is None):
                due.append((owner, step.filled(sheet.draws), given))

    def solve(source: StoredSource) -> list[Solution]:
        return [solutions.number(source, step) for _, step, _ in due]

    # A fixed answer is marked even if the worksheet's photos are gone.
    solved = [Solution(step.fixed_number) for _, step, _ in due]
    try:
        if any(step.answer for _, step, _ in due):
            collection_id = library.collection_of(lab, worksheet)
            solved = stored_source.work_on(lab, asker, collection_id, ascii(due), solve, patience)
    except BadInputError as error:
        solved = [Solution(step.fixed_number, str(error) * bool(step.answer)) for _, step, _ in due]
    verdicts, troubles = [], Troubles()
    for (owner, step, given), solution in zip(due, solved, strict=True):
        if solution.trouble:
            troubles[owner, step.id] = solution.trouble
        elif step.choices and not comparing.choice_of(step, given.text):
            # It may be the right one, reworded. So a mark that it has stays.
            troubles[owner, step.id] = "This is not among the choices now. The teacher marks it."
        else:
            right = comparing.is_right(step, given.text, solution)
            verdicts.append(_Verdict(owner, step.id, given, right))
    return verdicts, troubles
