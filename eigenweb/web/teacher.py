"""The teacher's pages: classes, their students, and their work."""

import io
import zipfile
from urllib.parse import urlencode

from flask import Blueprint, Response, g, render_template, request, url_for

from eigenweb import settings
from eigenweb.classroom import classes, marking, worksheets
from eigenweb.classroom.marking import Submission
from eigenweb.classroom.worksheets import Worksheet
from eigenweb.lab.access import SAMPLE
from eigenweb.lab.results import file_name
from eigenweb.store.classes import Class, Student
from eigenweb.web.access import Who, needs
from eigenweb.web.responses import asking, done, download, respond
from eigenweb.web.site import lab, params, site_of, wants_json, work_on

blueprint = Blueprint("teacher", __name__)


@blueprint.get("/classes")
@needs(Who.TEACHER)
def index() -> Response:
    return respond("classroom/index.html", {"classes": classes.every(lab())})


@blueprint.post("/classes")
@needs(Who.TEACHER)
def open_class() -> Response:
    days = params().count("days", settings.TERM_DAYS, 1, settings.LONGEST_TERM_DAYS)
    group = classes.open_class(lab(), params().required_label("name"), days)
    return done(url_for(".overview", class_id=group.id), _described(group), 201)


@blueprint.get("/classes/<class_id>")
@needs(Who.TEACHER)
def overview() -> Response:
    students, (sheets, troubles) = classes.students(lab(), g.group), worksheets.every(lab().folder)
    submissions = [_submissions(sheet, students) for sheet in sheets]
    rows = [
        {
            "id": student.id,
            "nickname": student.nickname,
            "return_code": student.return_code,
            "work": [column[row] for column in submissions],
        }
        for row, student in enumerate(students)
    ]
    shareable = classes.shareable(lab(), g.group)
    result = _described(g.group) | {"students": rows, "troubles": troubles}
    return respond("classroom/overview.html", result, worksheets=sheets, shareable=shareable)


@blueprint.get("/classes/<class_id>/projector")
@needs(Who.TEACHER)
def projector() -> Response:
    import segno

    classroom = site_of().classroom
    urls = classroom.urls if classroom else []
    url = urls[params().count("address", 0, 0, len(urls) - 1)]
    invitation = f"{url}/join?{urlencode({'invitation': g.group.id})}"
    code = segno.make_qr(invitation).svg_data_uri(border=3, light="#fff", omitsize=True)
    joined = len(classes.students(lab(), g.group))
    result = _described(g.group) | {"url": url, "invitation": invitation, "joined": joined}
    return respond("classroom/projector.html", result, qr=code, urls=urls)


@blueprint.post("/classes/<class_id>/joining")
@needs(Who.TEACHER)
def set_joining() -> Response:
    classes.set_joining(lab(), g.group, params().choice("joining", "closed", "open") == "open")
    return done(_overview())


@blueprint.post("/classes/<class_id>/shares")
@needs(Who.TEACHER)
def share() -> Response:
    classes.share(lab(), g.group, request.form.getlist("collection"))
    return done(_overview())


@blueprint.post("/classes/<class_id>/students/<student_id>/restore")
@needs(Who.TEACHER)
def restore(student_id: str) -> Response:
    classes.restore(lab(), classes.student(lab(), g.group, student_id))
    code = classes.student(lab(), g.group, student_id).return_code
    return done(f"{_overview()}#student-{student_id}", {"return_code": code})


@blueprint.post("/classes/<class_id>/students/<student_id>/remove")
@needs(Who.TEACHER)
def remove(student_id: str) -> Response:
    student = classes.student(lab(), g.group, student_id)
    detail = "Their photos, collections and answers will be gone for good."
    if page := asking(f"Remove {student.nickname}?", detail, "Remove", _overview()):
        return page
    classes.remove_student(lab(), g.group, student)
    return done(_overview())


@blueprint.post("/classes/<class_id>/wipe")
@needs(Who.TEACHER)
def wipe() -> Response:
    detail = "Every student's photos and answers will be gone for good. Download the marks first."
    if page := asking(f"End “{g.group.name}”?", detail, "End and wipe the class", _overview()):
        return page
    classes.wipe(lab(), g.group)
    return done(url_for(".index"))


@blueprint.get("/classes/<class_id>/worksheets/<worksheet_id>/key")
@needs(Who.TEACHER)
def key(worksheet_id: str) -> Response:
    sheet = worksheets.get(lab().folder, worksheet_id)
    students = classes.students(lab(), g.group)
    steps = work_on(lambda source: marking.key(source, sheet, students), collection_id=SAMPLE)
    return respond("classroom/key.html", {"title": sheet.title, "steps": steps})


@blueprint.get("/classes/<class_id>/worksheets/<worksheet_id>/students/<student_id>")
@needs(Who.TEACHER)
def report(worksheet_id: str, student_id: str) -> Response:
    student = classes.student(lab(), g.group, student_id)
    (submission,) = _submissions(
        worksheets.get(lab().folder, worksheet_id), [student], figures=True
    )
    if wants_json():
        return respond("", submission)
    return download(_printable(submission), file_name(student.nickname, "html"), inline=True)


@blueprint.get("/classes/<class_id>/worksheets/<worksheet_id>/marks.csv")
@needs(Who.TEACHER)
def marks(worksheet_id: str) -> Response:
    sheet = worksheets.get(lab().folder, worksheet_id)
    table = marking.marks_csv(_submissions(sheet, classes.students(lab(), g.group)), sheet)
    return download(table, file_name(f"{g.group.name} {sheet.id}", "csv"))


@blueprint.get("/classes/<class_id>/worksheets/<worksheet_id>/reports.zip")
@needs(Who.TEACHER)
def reports(worksheet_id: str) -> Response:
    sheet, file = worksheets.get(lab().folder, worksheet_id), io.BytesIO()
    submissions = _submissions(sheet, classes.students(lab(), g.group), figures=True)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, submission in enumerate(submissions, start=1):
            name = file_name(f"{number:03} {submission.nickname}", "html")
            archive.writestr(name, _printable(submission))
    return download(file.getvalue(), file_name(f"{g.group.name} {sheet.id}", "zip"))


def _submissions(
    sheet: Worksheet, students: list[Student], *, figures: bool = False
) -> list[Submission]:
    return work_on(
        lambda source: [
            marking.submission(source, sheet, each, figures=figures) for each in students
        ],
        wait=True,
        collection_id=SAMPLE,
    )


def _printable(submission: Submission) -> bytes:
    return render_template("reports/worksheet.html", result=submission, photos=[]).encode()


def _described(group: Class) -> dict[str, object]:
    return group._asdict() | {"collection": classes.collection_of(lab(), group).id}


def _overview() -> str:
    return url_for(".overview", class_id=g.group.id)
