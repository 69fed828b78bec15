"""Putting a worksheet's changed text in force, without parting any work from its question."""

from eigenweb.classroom.worksheets import step_ids, variants
from eigenweb.classroom.worksheets.format import Worksheet, parse
from eigenweb.lab.laboratory import Lab
from eigenweb.store import answers, worksheets
from eigenweb.store.worksheets import Edition


def in_force(lab: Lab, worksheet_id: str) -> Worksheet | None:
    kept = worksheets.edition(lab.db, worksheet_id)
    return parse(worksheet_id, kept.text, worksheet_id) if kept else None


def revised(lab: Lab, old: Worksheet, source: str) -> Worksheet:
    """What this text makes of the worksheet. Nothing is stored."""
    removed, answered = _removed(lab, old), answers.answered_steps(lab.db, old.id)
    return parse(old.id, step_ids.identified(source, old.source, removed, answered), "This")


def adopt_file(lab: Lab, new: Worksheet) -> None:
    """No id can be written into a file, so each step must have the right one as it stands."""
    with lab.db.write():
        old = in_force(lab, new.id)
        is_at_stake = old and answers.answered_steps(lab.db, new.id)
        if old and is_at_stake and revised(lab, old, new.source).steps != new.steps:
            raise step_ids.unclear(old.source)
        adopt(lab, new)


def adopt(lab: Lab, new: Worksheet) -> None:
    with lab.db.write():
        old = in_force(lab, new.id) or new
        steps, stay = _removed(lab, old) | step_ids.steps_in(old.source), {s.id for s in new.steps}
        removed = {step_id: keys for step_id, keys in steps.items() if step_id not in stay}
        worksheets.keep_edition(lab.db, new.id, Edition(new.source, removed))
        for owner, sheet in answers.of_worksheet(lab.db, new.id).items():
            if (draws := variants.followed(sheet.draws, old, new)) != sheet.draws:
                answers.keep(lab.db, owner, new.id, sheet._replace(draws=draws))


def removed_steps(lab: Lab, worksheet: Worksheet) -> dict[str, tuple[step_ids.Keys, int]]:
    """By id: each step that is gone but has answers, and how many. Format 2 kept no wording."""
    removed, present = _removed(lab, worksheet), {step.id for step in worksheet.steps}
    lost = {"title": "A removed step", "question": "Its wording was not kept."}
    sheets = answers.of_worksheet(lab.db, worksheet.id).values()

    def keys_of(step_id: str) -> step_ids.Keys:
        given = [sheet.answer(step_id).points or 0 for sheet in sheets]
        return removed.get(step_id) or lost | {"points": max(1, *given)}

    return {
        step_id: (keys_of(step_id), count)
        for step_id, count in answers.answered_steps(lab.db, worksheet.id).items()
        if step_id not in present
    }


def _removed(lab: Lab, worksheet: Worksheet) -> dict[str, step_ids.Keys]:
    kept = worksheets.edition(lab.db, worksheet.id)
    return kept.removed if kept else {}
