"""Worksheets: doing one, alone or in a class."""

from flask import Blueprint, Response, g, render_template, request, url_for

from eigenweb.lab import collections, marking, worksheets
from eigenweb.lab.access import SAMPLE
from eigenweb.lab.marking import Paper
from eigenweb.lab.results import file_name
from eigenweb.web.access import Who, needs
from eigenweb.web.responses import done, download, is_fragment, respond
from eigenweb.web.site import at_bench, lab, params, wants_json

blueprint = Blueprint("worksheets", __name__, url_prefix="/worksheets")


@blueprint.get("")
@needs(Who.MEMBER)
def index() -> Response:
    sheets, troubles = worksheets.every(lab().folder)
    listed = [{"worksheet": s, "work": marking.sheet(lab(), g.visitor.id, s)} for s in sheets]
    result = {"worksheets": listed, "troubles": [] if g.visitor.student else troubles}
    return respond("worksheets.html", result)


@blueprint.get("/<worksheet_id>")
@needs(Who.MEMBER)
def show(worksheet_id: str) -> Response:
    return respond("worksheet.html", _paper(worksheet_id))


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
        return respond("worksheet_saved.html", _paper(worksheet_id))
    return done(url_for(".show", worksheet_id=worksheet_id))


@blueprint.get("/<worksheet_id>/report")
@needs(Who.MEMBER)
def report(worksheet_id: str) -> Response:
    paper, photos = _paper(worksheet_id, figures=True), []
    if wants_json():
        return respond("", paper)
    if params().choice("photos", "no", "yes") == "yes":
        own = [card.id for card in collections.visible(lab(), g.visitor) if card.kind == "own"]
        photos = marking.own_photos(lab(), own)
    html = render_template("reports/worksheet.html", result=paper, photos=photos)
    return download(html.encode(), file_name(paper.title, "html"), inline=True)


def _paper(worksheet_id: str, *, figures: bool = False) -> Paper:
    sheet, student = worksheets.get(lab().folder, worksheet_id), g.visitor.student
    return at_bench(
        lambda bench: marking.paper(bench, sheet, student, figures=figures),
        wait=True,
        collection_id=SAMPLE,
    )
