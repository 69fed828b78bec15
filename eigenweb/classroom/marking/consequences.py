"""What a change to a worksheet does to the work that is stored for it, in sentences."""

from collections import Counter
from collections.abc import Iterator, Sized

from eigenweb.classroom.marking.submissions import earned
from eigenweb.classroom.worksheets import variants
from eigenweb.classroom.worksheets.format import Step, Worksheet
from eigenweb.figures.text import plural
from eigenweb.lab.laboratory import Lab
from eigenweb.store import answers
from eigenweb.store.answers import Answer, Sheet

_WORDING = "title", "question", "text", "choices"
_KEY = "answer", "expect", "check", "link", "scale", "tolerance"
_UNTIL = "Their marks stay until you press Mark again."


def of(lab: Lab, old: Worksheet, new: Worksheet) -> list[str]:
    stored = answers.of_worksheet(lab.db, old.id)
    # In a classroom, the teacher's own try is nobody's work.
    sheets = [sheet for owner, sheet in stored.items() if owner or not lab.classroom]
    before, after = ({step.id: step for step in each.steps} for each in (old, new))
    said: list[str] = []
    for step_id in before | after:
        if given := [s.answer(step_id) for s in sheets if s.answer(step_id).is_given]:
            said += _of_step(before.get(step_id), after.get(step_id), given)
    said += _of_variants(old, new, sheets)
    started = [sheet for sheet in sheets if any(a.is_given for a in sheet.answers.values())]
    if started and old.collection != new.collection:
        said.append(f"The photos change for {_students(started)} who began. {_UNTIL}")
    was, now = (sum(step.points for step in each.steps) for each in (old, new))
    if started and was != now:
        said.append(f"Totals are out of {now:g} in place of {was:g}, for {_students(started)}.")
    if changed := [sheet for sheet in sheets if _total(old, sheet) != _total(new, sheet)]:
        said.append(f"The total changes at once for {_students(changed)}, even if it was returned.")
    return said


def _of_step(old: Step | None, new: Step | None, given: list[Answer]) -> Iterator[str]:
    def differs(names: tuple[str, ...]) -> bool:
        return any(getattr(old, name) != getattr(new, name) for name in names)

    whose = f"the answers of {_students(given)}"
    if new is None:
        if old:
            yield f"“{old.title}” is removed, with {whose}. You can bring it back here later."
        return
    if old is None:
        yield f"“{new.title}” comes back, with {whose}."
    elif differs(_WORDING):
        becomes = f"becomes “{new.title}”" if old.title != new.title else "is reworded"
        yield f"“{old.title}” {becomes}, and keeps {whose}."
    if old and (gone := [a for a in given if a.text in {*old.choices} - {*new.choices}]):
        yield f"A choice that {_students(gone)} picked is gone. Only you can change those marks."
    if old and not differs(_KEY):
        return
    if old and new.is_automatic and (marked := [a for a in given if a.correct is not None]):
        stay = "Their uploads were not kept, so their marks stay." if new.check else _UNTIL
        yield f"The key of “{new.title}” changes, after marking {_students(marked)}. {stay}"
    unmarked = [a for a in given if a.text and a.correct is None]
    if unmarked and new.has_typed_key:
        yield f"“{new.title}” is now marked for {_students(unmarked)}, whose totals may change."


def _of_variants(old: Worksheet, new: Worksheet, sheets: list[Sheet]) -> Iterator[str]:
    draws = [(sheet.draws, variants.followed(sheet.draws, old, new)) for sheet in sheets]
    for name, values in new.variants.items():
        if values == old.variants.get(name):
            continue
        pairs = [(was[name], now.get(name)) for was, now in draws if name in was]
        moves = Counter(f"from {_shown(was)} to {_shown(now)}" for was, now in pairs if now != was)
        for move, count in moves.items():
            yield f"“{name}” changes {move} for {plural(count, 'student')}. {_UNTIL}"
        if kept := [was for was, now in pairs if now == was and was not in values]:
            yield f"A value of “{name}” that is no longer listed stays with {_students(kept)}."


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {each}" for key, each in value.items()) + "}"
    return "a new draw" if value is None else str(value)


def _total(worksheet: Worksheet, sheet: Sheet) -> float:
    return round(sum(earned(step, sheet.answer(step.id)) or 0 for step in worksheet.steps), 6)


def _students(some: Sized) -> str:
    return plural(len(some), "student")
