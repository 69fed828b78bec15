"""The teacher's pages for one worksheet in one class: its terms, the marking and the marks."""

import io
import zipfile
from collections import Counter
from dataclasses import replace

from flask import Blueprint, Response, g, request, url_for

from eigenweb.classroom import classes
from eigenweb.classroom.marking import assignments, automatic, gradebook, grading, sheets
from eigenweb.classroom.marking.grading import KeyRow
from eigenweb.classroom.marking.submissions import Submission
from eigenweb.classroom.worksheets import library
from eigenweb.classroom.worksheets.format import Worksheet
from eigenweb.errors import BadInputError, ConflictError
from eigenweb.figures.text import plural
from eigenweb.lab.params import Params
from eigenweb.lab.results import file_name, plain
from eigenweb.store.classes import Student
from eigenweb.web.access import Who, needs
from eigenweb.web.home import galleries_url
from eigenweb.web.responses import asking, done, download, is_fragment, respond
from eigenweb.web.site import edits, lab, site_of, wants_json, work_on
from eigenweb.web.worksheets import printable

blueprint = Blueprint(
    "marking", __name__, url_prefix="/classes/<class_id>/worksheets/<worksheet_id>"
)


@blueprint.get("")
@needs(Who.TEACHER)
def overview(worksheet_id: str) -> Response:
    worksheet, students, work = _work(worksheet_id)
    result = {
        "title": worksheet.title,
        "assignment": assignments.of(lab(), g.group.id, worksheet),
        "students": len(students),
        "off_roster": sum(not each.roster for each in students),
        "handed_in": sum(bool(each.handed_in) for each in work),
        "steps": grading.progress(worksheet, work),
    }
    # The part of the page that refreshes itself does not show this.
    stale = 0 if "X-Live" in request.headers else _outdated(worksheet).total()
    return respond("classroom/assignment.html", result | {"outdated": stale})


@blueprint.post("")
@needs(Who.TEACHER)
def assign(worksheet_id: str) -> Response:
    # A field that was left as the page showed it must not undo a change from another tab.
    typed = {name: edit.text for name, edit in edits().items() if edit.is_touched}
    asked = Params(request.args.to_dict() | typed)
    if "closes" in typed:
        asked.setdefault("closes", "never")
    worksheet = library.get(lab(), worksheet_id)
    if asked.get("returned") == "yes":
        counts = {
            "Still to mark": sum(each.unmarked for each in _work(worksheet_id)[2]),
            "Marked by an older key, until you press Mark again": _outdated(worksheet).total(),
        }
        detail = " ".join(f"{what}: {plural(n, 'answer')}." for what, n in counts.items() if n)
        if detail and (
            page := asking("Return the marks?", detail, "Return them", _overview(worksheet_id))
        ):
            return page
    terms = assignments.change(lab(), g.group.id, worksheet, asked)
    if "mode" in asked:
        site_of().prepare_figures(worksheet_id)
    is_listed = asked.get("back") == "class"
    back = (
        url_for("teacher.overview", class_id=g.group.id) if is_listed else _overview(worksheet_id)
    )
    return done(back, plain(terms))


@blueprint.post("/remark")
@needs(Who.TEACHER)
def remark(worksheet_id: str) -> Response:
    stale = _outdated(worksheet := library.get(lab(), worksheet_id))
    detail = (
        "Every typed answer is marked anew, by the worksheet and its photos as they are now. That "
        f"changes {plural(stale.total(), 'mark')}, of {plural(len(stale), 'student')}. Your own "
        "points stay, and so do the marks for uploaded results."
    )
    if page := asking("Mark again?", detail, "Mark again", _overview(worksheet_id)):
        return page
    owners = [each.id for each in classes.students(lab(), g.group)]
    automatic.mark(lab(), None, worksheet, owners, again=True)
    return done(_overview(worksheet_id))


@blueprint.route("/steps/<path:step_id>", methods=["GET", "POST"])
@needs(Who.TEACHER)
def question(worksheet_id: str, step_id: str) -> Response:
    worksheet, students = library.get(lab(), worksheet_id), classes.students(lab(), g.group)
    step, reasons, typed = sheets.step_of(lab(), None, worksheet, step_id), {}, edits()
    if request.method == "POST":
        reasons = grading.give(lab(), worksheet, step, students, typed)
        if "action" in typed:
            student_id, _, checksum = typed["action"].text.partition(" ")
            grading.confirm(
                lab(), worksheet, step, classes.student(lab(), g.group, student_id), checksum
            )
        if reasons and wants_json():
            mistake = next(filter(None, reasons.values()), None)
            raise BadInputError(mistake) if mistake else ConflictError("A newer mark was kept.")
        if not (reasons or is_fragment() or wants_json()):
            return done(request.script_root + request.path)
    place = [each.id for each in worksheet.steps].index(step_id)
    work = grading.work(lab(), worksheet, students)
    variants = (
        []
        if is_fragment()
        else _key(replace(worksheet, steps=[worksheet.steps[place]]), students)[0]
    )
    keys = {nickname: row for row in variants for nickname in row.nicknames}
    rows = [
        {
            "id": s.student_id,
            "name": s.name,
            "marked": s.steps[place],
            "key": keys.get(s.nickname or ""),
        }
        for s in work
    ]
    refused = {name: typed[name].text for name in reasons}
    result = {"step": step, "number": place + 1, "students": rows}
    return respond(
        "classroom/question.html",
        result,
        409 if refused else 200,
        worksheet=worksheet,
        refused=refused,
        reasons=reasons,
    )


@blueprint.get("/key")
@needs(Who.TEACHER)
def key(worksheet_id: str) -> Response:
    worksheet = library.get(lab(), worksheet_id)
    steps = _key(worksheet, classes.students(lab(), g.group), wait=False)
    data = galleries_url(library.collection_of(lab(), worksheet))
    return respond("classroom/key.html", {"title": worksheet.title, "steps": steps}, data=data)


@blueprint.get("/students/<student_id>")
@needs(Who.TEACHER)
def report(worksheet_id: str, student_id: str) -> Response:
    worksheet, student = (
        library.get(lab(), worksheet_id),
        classes.student(lab(), g.group, student_id),
    )
    (work,) = grading.work(lab(), worksheet, [student])
    if wants_json():
        return respond("", work)
    return download(printable(worksheet, work), file_name(work.name or "", "html"), inline=True)


@blueprint.get("/<any(marks, answers):name>.csv")
@needs(Who.TEACHER)
def marks(worksheet_id: str, name: str) -> Response:
    worksheet, students, work = _work(worksheet_id)
    is_for_gradebook = name == "marks" and any(each.roster for each in students)
    table = (gradebook.totals if is_for_gradebook else gradebook.details)(worksheet, students, work)
    return download(table, file_name(f"{g.group.name} {worksheet.id} {name}", "csv"))


@blueprint.get("/reports.zip")
@needs(Who.TEACHER)
def reports(worksheet_id: str) -> Response:
    (worksheet, _, work), file = _work(worksheet_id), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, each in enumerate(work, start=1):
            archive.writestr(
                file_name(f"{number:03} {each.name}", "html"), printable(worksheet, each)
            )
    return download(file.getvalue(), file_name(f"{g.group.name} {worksheet.id}", "zip"))


def _work(worksheet_id: str) -> tuple[Worksheet, list[Student], list[Submission]]:
    worksheet, students = library.get(lab(), worksheet_id), classes.students(lab(), g.group)
    return worksheet, students, grading.work(lab(), worksheet, students)


def _outdated(worksheet: Worksheet) -> Counter[str | None]:
    return automatic.outdated(lab(), worksheet, [s.id for s in classes.students(lab(), g.group)])


def _key(worksheet: Worksheet, students: list[Student], wait: bool = True) -> list[list[KeyRow]]:
    """If its collection is gone, the answers can still be marked by hand."""
    collection_id = library.known_collection(lab(), worksheet)
    if collection_id is None:
        return [[] for _ in worksheet.steps]
    return work_on(
        lambda s: grading.key(s, worksheet, students), wait=wait, collection_id=collection_id
    )


def _overview(worksheet_id: str) -> str:
    return url_for(".overview", class_id=g.group.id, worksheet_id=worksheet_id)
