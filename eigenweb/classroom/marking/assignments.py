"""Which worksheets a class sees, and on what terms."""

import math
import time
from datetime import datetime

from eigenweb.classroom.worksheets import library
from eigenweb.classroom.worksheets.format import Worksheet
from eigenweb.errors import BadInputError, NotFoundError
from eigenweb.lab.access import Visitor
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.params import Params
from eigenweb.store import worksheets
from eigenweb.store.worksheets import Assignment


def of(lab: Lab, class_id: str | None, worksheet: Worksheet) -> Assignment:
    """Until the teacher chooses, a class sees the worksheets that are files and use the sample."""
    if class_id is None:
        return Assignment("", worksheet.id, "practice")
    if chosen := worksheets.assignment(lab.db, class_id, worksheet.id):
        return chosen
    is_public = worksheet.id in library.files(lab) and not worksheet.collection
    return Assignment(class_id, worksheet.id, "practice" if is_public else "hidden")


def open_for(lab: Lab, visitor: Visitor, worksheet_id: str) -> Worksheet:
    worksheet = library.get(lab, worksheet_id)
    terms = of(lab, visitor.group.id if visitor.group else None, worksheet)
    if terms.mode == "hidden":
        raise NotFoundError("There is no such worksheet, or the teacher has not opened it.")
    # Its file may have changed, or its collection been added, since it was assigned.
    collection_id = library.known_collection(lab, worksheet)
    if visitor.group and worksheet.collection and collection_id != terms.collection_id:
        worksheets.set_collection(lab.db, worksheet.id, collection_id)
    return worksheet


def change(lab: Lab, class_id: str, worksheet: Worksheet, asked: Params) -> Assignment:
    """Only what is named changes. `closes` is a local time, "now" or "never"."""
    with lab.db.write():
        terms = of(lab, class_id, worksheet)
        was = terms.mode
        if "mode" in asked:
            terms = terms._replace(mode=asked.choice("mode", "hidden", "practice", "graded"))
        if "closes" in asked:
            terms = terms._replace(closes=_moment(asked["closes"]))
        if asked.get("returned") == "yes":  # taking the marks back must not open hand-in again
            terms = terms._replace(closes=min(terms.closes or math.inf, time.time()))
        if "returned" in asked:
            terms = terms._replace(returned=asked.choice("returned", "no", "yes") == "yes")
        # Only opening it needs its photos. It can be closed and returned without them.
        find = (
            library.collection_of
            if terms.mode != was and terms.mode != "hidden"
            else library.known_collection
        )
        terms = terms._replace(collection_id=find(lab, worksheet))
        worksheets.assign(lab.db, terms)
    return terms


def _moment(text: str) -> float | None:
    if text in ("now", "never"):
        return time.time() if text == "now" else None
    try:
        if 2000 <= (moment := datetime.fromisoformat(text)).year < 3000:
            return moment.timestamp()
    except ValueError:
        pass
    raise BadInputError(f"The close is “{text[:40]}”. Give it as 2030-05-31T18:00.")
