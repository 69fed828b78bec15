"""Automatic marks. Each is stored when it is given, and only the teacher has it given again."""

from collections.abc import Sequence

from eigenweb.classroom.marking import sheets
from eigenweb.classroom.worksheets import comparing, library, solutions
from eigenweb.classroom.worksheets.format import Step, Worksheet
from eigenweb.errors import BadInputError
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models import stored_source
from eigenweb.lab.models.stored_source import StoredSource

Troubles = dict[tuple[str | None, str], str]  # by student and step: why there is no mark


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
    due: list[tuple[str | None, Step, str]] = []
    for owner in owners:
        sheet = sheets.get(lab, owner, worksheet)
        for step in worksheet.steps:
            given = sheet.answer(step.id)
            if given.text and (step.answer or step.expect) and (again or given.correct is None):
                due.append((owner, step.filled(sheet.draws), given.text))
    if not due:
        return {}
    try:
        collection_id = library.collection_of(lab, worksheet)
    except BadInputError as error:
        return {(owner, step.id): str(error) for owner, step, _ in due}

    def work(source: StoredSource) -> Troubles:
        solved, troubles = [solutions.number(source, step) for _, step, _ in due], Troubles()
        with lab.db.write():
            for (owner, step, text), solution in zip(due, solved, strict=True):
                if solution.trouble:
                    troubles[owner, step.id] = solution.trouble
                    continue
                with sheets.changing(lab, owner, worksheet) as sheet:
                    if (given := sheet.answer(step.id)).text == text:
                        right = comparing.is_right(step, text, solution.number)
                        sheet.answers[step.id] = given._replace(correct=right)
        return troubles

    return stored_source.work_on(lab, asker, collection_id, ascii(due), work, patience)
