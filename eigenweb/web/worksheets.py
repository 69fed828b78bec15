"""Worksheets: doing one, alone or in a class."""

from flask import Blueprint, Response, g, render_template, request, url_for

from eigenweb.classroom import marking, worksheets
from eigenweb.classroom.marking import Submission
from eigenweb.lab.access import SAMPLE
from eigenweb.lab.galleries import collections
from eigenweb.lab.results import file_name
from eigenweb.web.access import Who, needs
from eigenweb.web.responses import done, download, is_fragment, respond
from eigenweb.web.site import lab, params, wants_json, work_on

blueprint = Blueprint("worksheets", __name__, url_prefix="/worksheets")


@blueprint.get("")
@needs(Who.MEMBER)
def index() -> Response:
    sheets, troubles = worksheets.every(lab().folder)
    listed = [{"worksheet": s, "work": marking.sheet(lab(), g.visitor.id, s)} for s in sheets]
    result = {"worksheets": listed, "troubles": [] if g.visitor.student else troubles}
    return respond("classroom/worksheets.html", result)


@blueprint.get("/<worksheet_id>")
@needs(Who.MEMBER)
def show(worksheet_id: str) -> Response:
    return respond("classroom/worksheet.html", _submission(worksheet_id))


@blueprint.post("/<worksheet_id>")
@needs(Who.MEMBER)
def save(worksheet_id: str) -> Response:
    sheet = worksheets.get(lab().folder, worksheet_id)
    action = params().choice("action", "save", "hand-in", "take-back")
    if action != "take-back":
        marking.save(lab(), g.visitor.id, sheet, request.form)
    if action != "save":
        marking.hand_in(lab(), g.visitor.id, sheet, action == "hand-in")
    if is_fragment() or wants_json():
        return respond("classroom/worksheet_saved.html", _submission(worksheet_id))
    return done(url_for(".show", worksheet_id=worksheet_id))


@blueprint.get("/<worksheet_id>/report")
@needs(Who.MEMBER)
def report(worksheet_id: str) -> Response:
    submission, photos = _submission(worksheet_id, figures=True), []
    if wants_json():
        return respond("", submission)
    if params().choice("photos", "no", "yes") == "yes":
        own = [card.id for card in collections.visible(lab(), g.visitor) if card.kind == "own"]
        photos = marking.own_photos(lab(), own)
    html = render_template("reports/worksheet.html", result=submission, photos=photos)
    return download(html.encode(), file_name(submission.title, "html"), inline=True)


def _submission(worksheet_id: str, *, figures: bool = False) -> Submission:
    sheet, student = worksheets.get(lab().folder, worksheet_id), g.visitor.student
    return work_on(
        lambda source: marking.submission(source, sheet, student, figures=figures),
        wait=True,
        collection_id=SAMPLE,
    )
