"""One student's sheet: their variant, their answers, and handing it in."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from eigenweb.classroom.marking import assignments
from eigenweb.classroom.marking.edits import Edit
from eigenweb.classroom.worksheets import library
from eigenweb.classroom.worksheets.format import Step, Worksheet, parse_link
from eigenweb.errors import BadInputError, ForbiddenError, NotFoundError
from eigenweb.intake.members import Member
from eigenweb.lab.access import Visitor
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.pages.check import results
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


def save(
    lab: Lab, visitor: Visitor, worksheet: Worksheet, edits: Mapping[str, Edit], arrived: float
) -> dict[str, str]:
    """Returns, by field, each text that was not saved because the stored one is newer."""
    refused = {}
    with changing(lab, visitor.id, worksheet) as sheet:
        for step in steps_of(worksheet, sheet):
            edit, old = edits.get(name := f"step-{step.id}"), sheet.answer(step.id)
            if not edit or step.check or not edit.changes(old.text):
                continue
            _require_open(lab, visitor, worksheet, sheet.handed_in, arrived)
            if edit.is_stale(old.text):
                refused[name] = edit.text
            else:
                sheet.answers[step.id] = _retyped(old, edit.text)
    return refused


def check_upload(
    source: StoredSource,
    visitor: Visitor,
    worksheet: Worksheet,
    step: Step,
    file: Member,
    arrived: float,
) -> tuple[Checks, list[Step]]:
    """Check a file for one step. Returns that, and every step that it passes. A pass stays."""
    lab, sheet = source.lab, get(source.lab, visitor.id, worksheet)
    _require_open(lab, visitor, worksheet, sheet.handed_in, arrived)
    with source.working("Checking your results"):
        found, passed = {step.link: results.page(source, parse_link(step.link)[1], file)}, []
        given = {each.name for each in found[step.link].checks}
        for each in steps_of(worksheet, sheet):
            if each.check and given.issuperset(each.check):
                with suppress(BadInputError):  # a slip in another step's link
                    if each.link not in found:
                        found[each.link] = results.page(source, parse_link(each.link)[1], file)
                    passed += [each] * found[each.link].passed.issuperset(each.check)
    with changing(lab, visitor.id, worksheet) as sheet:
        for each in {each.id: each for each in [step, *passed]}.values():
            failed = [name for name in each.check if name not in found[each.link].passed]
            text = f"Not yet: {', '.join(failed)}" if failed else f"Passed: {', '.join(each.check)}"
            if not (old := sheet.answer(each.id)).correct:
                sheet.answers[each.id] = old._replace(
                    text=text, correct=not failed, tries=old.tries + 1
                )
    return found[step.link], passed


def step_of(lab: Lab, owner: str | None, worksheet: Worksheet, step_id: str) -> Step:
    for step in steps_of(worksheet, get(lab, owner, worksheet)):
        if step.id == step_id:
            return step
    raise NotFoundError("This worksheet has no such step.")


def hand_in(lab: Lab, visitor: Visitor, worksheet: Worksheet, handed: bool, arrived: float) -> None:
    with lab.db.write():
        sheet = get(lab, visitor.id, worksheet)
        if handed != bool(sheet.handed_in):
            _require_open(lab, visitor, worksheet, None, arrived)
            when = arrived if handed else None
            answers.keep(lab.db, visitor.id, worksheet.id, sheet._replace(handed_in=when))


def _require_open(
    lab: Lab, visitor: Visitor, worksheet: Worksheet, handed_in: float | None, arrived: float
) -> None:
    """Work is judged by when it arrived, however long it has waited since."""
    terms = assignments.of(lab, visitor.group.id if visitor.group else None, worksheet)
    if terms.was_closed(arrived):
        raise ForbiddenError("Hand-in has closed, so this worksheet can no longer change.")
    if handed_in and handed_in <= arrived:
        raise ForbiddenError("This worksheet is handed in. Take it back to change an answer.")


def _retyped(old: Answer, text: str) -> Answer:
    """A new answer has no automatic mark. Adding or deleting at its end is the same try."""
    if old.last_try.startswith(text):
        return old._replace(text=text, correct=None)
    is_extended = bool(old.last_try) and text.startswith(old.last_try)
    return old._replace(text=text, correct=None, tries=old.tries + (not is_extended), last_try=text)
