"""One student's sheet: their variant, their answers, and handing it in."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from eigenweb.classroom.marking import assignments
from eigenweb.classroom.marking.edits import Edit
from eigenweb.classroom.worksheets import library
from eigenweb.classroom.worksheets.format import Step, Worksheet
from eigenweb.errors import ForbiddenError, NotFoundError
from eigenweb.lab.access import Visitor
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.pages.check.results import Checks
from eigenweb.store import answers
from eigenweb.store.answers import Answer, Sheet


def get(lab: Lab, owner: str | None, worksheet: Worksheet) -> Sheet:
    sheet = answers.get(lab.db, owner, worksheet.id)
    return sheet._replace(draws=worksheet.draws(owner) | sheet.draws)


def steps_of(worksheet: Worksheet, sheet: Sheet) -> list[Step]:
    return [step.filled(sheet.draws) for step in worksheet.steps]


@contextmanager
def changing(lab: Lab, owner: str | None, worksheet: Worksheet) -> Iterator[Sheet]:
    """A transaction that keeps what is put into the sheet's `answers`."""
    with lab.db.write():
        before = get(lab, owner, worksheet)
        yield (sheet := before._replace(answers=dict(before.answers)))
        if sheet != before:
            answers.keep(lab.db, owner, worksheet.id, sheet)


def keep_draws(lab: Lab, owner: str | None, worksheet: Worksheet) -> None:
    """Once a student has seen their variant, no change to the worksheet gives them another."""
    if not worksheet.variants.keys() <= answers.get(lab.db, owner, worksheet.id).draws.keys():
        with lab.db.write():
            answers.keep(lab.db, owner, worksheet.id, get(lab, owner, worksheet))


def migrate_draws(lab: Lab) -> None:
    """Format 1 worked out a student's variant anew each time."""
    with lab.db.write():
        for owner, worksheet_id in answers.undrawn(lab.db):
            with suppress(NotFoundError):
                keep_draws(lab, owner, library.get(lab, worksheet_id))


def why_fixed(lab: Lab, visitor: Visitor, worksheet: Worksheet, sheet: Sheet | None) -> str | None:
    if assignments.of(lab, visitor.group.id if visitor.group else None, worksheet).is_closed:
        return "Hand-in has closed, so this worksheet can no longer change."
    is_handed_in = sheet and sheet.handed_in
    return (
        "This worksheet is handed in. Take it back to change an answer." if is_handed_in else None
    )


def save(
    lab: Lab, visitor: Visitor, worksheet: Worksheet, edits: Mapping[str, Edit]
) -> dict[str, str]:
    """Returns, by field, each text that was not saved because the stored one is newer."""
    refused = {}
    with changing(lab, visitor.id, worksheet) as sheet:
        for step in steps_of(worksheet, sheet):
            edit, old = edits.get(name := f"step-{step.id}"), sheet.answer(step.id)
            if not edit or step.check or not edit.changes(old.text):
                continue
            if reason := why_fixed(lab, visitor, worksheet, sheet):
                raise ForbiddenError(reason)
            if edit.is_stale(old.text):
                refused[name] = edit.text
            else:
                sheet.answers[step.id] = _retyped(old, edit.text)
    return refused


def save_check(lab: Lab, visitor: Visitor, worksheet: Worksheet, step: Step, found: Checks) -> None:
    """A pass stays, whatever is uploaded later."""
    passed = {each.name for each in found.checks if each.ok}
    failed = [name for name in step.check if name not in passed]
    text = f"Not yet: {', '.join(failed)}" if failed else f"Passed: {', '.join(step.check)}"
    with changing(lab, visitor.id, worksheet) as sheet:
        if reason := why_fixed(lab, visitor, worksheet, sheet):
            raise ForbiddenError(reason)
        if not (old := sheet.answer(step.id)).correct:
            sheet.answers[step.id] = old._replace(
                text=text, correct=not failed, tries=old.tries + 1
            )


def step_of(lab: Lab, owner: str | None, worksheet: Worksheet, step_id: str) -> Step:
    for step in steps_of(worksheet, get(lab, owner, worksheet)):
        if step.id == step_id:
            return step
    raise NotFoundError("This worksheet has no such step.")


def hand_in(lab: Lab, visitor: Visitor, worksheet: Worksheet, handed: bool) -> None:
    with lab.db.write():
        sheet = get(lab, visitor.id, worksheet)
        if handed != bool(sheet.handed_in):
            if reason := why_fixed(lab, visitor, worksheet, None):
                raise ForbiddenError(reason)
            when = time.time() if handed else None
            answers.keep(lab.db, visitor.id, worksheet.id, sheet._replace(handed_in=when))


def _retyped(old: Answer, text: str) -> Answer:
    """A new answer has no automatic mark. Typing on, or rubbing out, is still the same try."""
    if old.last_try.startswith(text):
        return old._replace(text=text, correct=None)
    is_typing_on = bool(old.last_try) and text.startswith(old.last_try)
    return old._replace(
        text=text, correct=None, tries=old.tries + (not is_typing_on), last_try=text
    )
