"""Worksheets: doing one, alone or in a class."""

import time
from collections.abc import Sequence
from dataclasses import replace

from flask import Blueprint, Response, g, render_template, url_for

from eigenweb.classroom.marking import assignments, automatic, sheets, submissions
from eigenweb.classroom.marking.submissions import Submission
from eigenweb.classroom.worksheets import library, solutions
from eigenweb.classroom.worksheets.format import Worksheet
from eigenweb.errors import ConflictError, ForbiddenError, NotFoundError
from eigenweb.lab.galleries import collections
from eigenweb.lab.results import file_name
from eigenweb.runtime.jobs import PendingError
from eigenweb.web.access import Who, needs
from eigenweb.web.home import galleries_url
from eigenweb.web.pages import uploaded_results
from eigenweb.web.responses import done, download, is_fragment, respond
from eigenweb.web.site import arrival, edits, lab, params, wants_json, work_on

blueprint = Blueprint("worksheets", __name__, url_prefix="/worksheets")

_MARKING_SECONDS = 0.2  # A save is confirmed at once. The page asks again for a slower mark.


@blueprint.get("")
@needs(Who.MEMBER)
def index() -> Response:
    (every, troubles), listed = library.every(lab()), []
    for worksheet in every:
        work = submissions.of(lab(), worksheet, g.visitor.student, {})
        given = {each.step.id: each.answer for each in work.steps if each.answer}
        state = {"answers": given, "handed_in": work.handed_in, "mode": work.mode}
        state |= {"closes": work.closes, "returned": work.returned}
        listed += [{"worksheet": worksheet, "work": state}] * (work.mode != "hidden")
    result = {"worksheets": listed, "troubles": [] if g.visitor.student else troubles}
    return respond("classroom/worksheets.html", result)


@blueprint.get("/<worksheet_id>")
@needs(Who.MEMBER)
def show(worksheet_id: str) -> Response:
    return _page(_open(worksheet_id))


@blueprint.post("/<worksheet_id>")
@needs(Who.MEMBER)
def save(worksheet_id: str) -> Response:
    worksheet, typed = _open(worksheet_id), edits()
    action = params().choice("action", "save", "hand-in", "take-back")
    try:
        refused = (
            {}
            if action == "take-back"
            else sheets.save(lab(), g.visitor, worksheet, typed, arrival())
        )
        if action != "save" and not refused:
            sheets.hand_in(lab(), g.visitor, worksheet, action == "hand-in", arrival())
    except ForbiddenError as error:
        if wants_json():
            raise
        unsaved = {name: edit.text for name, edit in typed.items() if edit.is_touched}
        return _page(worksheet, 403, unsaved, str(error))
    if refused:
        reason = "Nothing was handed in yet. Look at the marked answers first."
        return _page(worksheet, 409, refused, reason if action == "hand-in" else None)
    if is_fragment() or wants_json():
        return _page(worksheet)
    return done(url_for(".show", worksheet_id=worksheet_id))


@blueprint.post("/<worksheet_id>/steps/<path:step_id>/check")
@needs(Who.MEMBER)
def check(worksheet_id: str, step_id: str) -> Response:
    worksheet = _open(worksheet_id)
    step = sheets.step_of(lab(), g.visitor.id, worksheet, step_id)
    if not step.check:
        raise NotFoundError("This step asks for no results of your own code.")
    with uploaded_results() as file:
        visitor, arrived = g.visitor, arrival()
        found, passed = work_on(
            lambda source: sheets.check_upload(source, visitor, worksheet, step, file, arrived),
            collection_id=library.collection_of(lab(), worksheet),
        )
    return respond("classroom/checked.html", found, worksheet=worksheet, passed=passed)


@blueprint.get("/<worksheet_id>/report")
@needs(Who.MEMBER)
def report(worksheet_id: str) -> Response:
    worksheet, photos = _open(worksheet_id), []
    work = _submission(worksheet, None)
    if wants_json():
        return respond("", work)
    if params().choice("photos", "no", "yes") == "yes":
        own = [card.id for card in collections.visible(lab(), g.visitor) if card.kind == "own"]
        photos = submissions.own_photos(lab(), own)
    work = replace(work, name=work.name or params().label("name"))
    return download(printable(worksheet, work, photos), file_name(work.title, "html"), inline=True)


def printable(worksheet: Worksheet, work: Submission, photos: Sequence[bytes] = ()) -> bytes:
    """Only a step whose number or picture comes from a page gets that page's recipe."""
    figures = [blank := solutions.Solution()] * len(work.steps)
    if collection_id := library.known_collection(lab(), worksheet):
        figures = work_on(
            lambda source: [
                solutions.figures(source, step)
                if step.answer or step.chart or step.faces
                else blank
                for step in (each.step for each in work.steps)
            ],
            wait=True,
            collection_id=collection_id,
        )
    page = "reports/worksheet.html"
    html = render_template(
        page, result=work, worksheet=worksheet, figures=figures, photos=photos, now=time.time()
    )
    return html.encode()


def _open(worksheet_id: str) -> Worksheet:
    worksheet = assignments.open_for(lab(), g.visitor, worksheet_id)
    sheets.keep_draws(lab(), g.visitor.id, worksheet)
    return worksheet


def _submission(worksheet: Worksheet, patience: float | None) -> Submission:
    try:
        troubles = automatic.mark(lab(), g.visitor.id, worksheet, [g.visitor.id], patience=patience)
    except PendingError:
        troubles = {}
    return submissions.of(lab(), worksheet, g.visitor.student, troubles)


def _page(
    worksheet: Worksheet,
    status: int = 200,
    refused: dict[str, str] | None = None,
    reason: str | None = None,
) -> Response:
    work = _submission(worksheet, _MARKING_SECONDS if is_fragment() else None)
    if wants_json() and refused:
        raise ConflictError(f"A newer answer is stored for {', '.join(refused)}. It was kept.")
    collection_id = library.known_collection(lab(), worksheet)
    return respond(
        "classroom/worksheet.html",
        work,
        status,
        refused=refused or {},
        reason=reason,
        data=collection_id and galleries_url(collection_id),
    )
