"""The teacher's pages: classes and their students."""

from urllib.parse import urlencode

from flask import Blueprint, Response, g, request, url_for

from eigenweb import settings
from eigenweb.classroom import classes, joining, roster
from eigenweb.classroom.marking import assignments, grading
from eigenweb.classroom.worksheets import library
from eigenweb.figures.tables import to_csv
from eigenweb.intake.members import tidy_name
from eigenweb.lab.results import file_name
from eigenweb.store.classes import Class
from eigenweb.web.access import Who, needs
from eigenweb.web.responses import asking, done, download, respond
from eigenweb.web.site import lab, params, site_of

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
    students, (sheets, troubles) = classes.students(lab(), g.group), library.every(lab())
    work = [grading.work(lab(), sheet, students) for sheet in sheets]
    rows = [
        {
            "id": student.id,
            "nickname": student.nickname,
            "name": roster.name_of(student),
            "personal_code": student.personal_code if student.roster else None,
            "return_code": student.return_code,
            "work": [column[row] for column in work],
        }
        for row, student in enumerate(students)
    ]
    terms = [assignments.of(lab(), g.group.id, sheet) for sheet in sheets]
    result = _described(g.group) | {"students": rows, "assignments": terms, "troubles": troubles}
    shareable = classes.shareable(lab(), g.group)
    return respond("classroom/overview.html", result, worksheets=sheets, shareable=shareable)


@blueprint.post("/classes/<class_id>/roster")
@needs(Who.TEACHER)
def add_roster() -> Response:
    file, pasted = request.files.get("file"), request.form.get("roster", "")
    if file and file.filename:
        added = roster.add(lab(), g.group, file.read(), tidy_name(file.filename))
    else:
        added = roster.add(lab(), g.group, pasted.encode("utf-8-sig"), "The pasted roster")
    return done(url_for(".codes", class_id=g.group.id), {"added": added})


@blueprint.get("/classes/<class_id>/codes")
@needs(Who.TEACHER)
def codes() -> Response:
    """To print and cut up, or as CSV for a mail merge."""
    listed = [each for each in classes.students(lab(), g.group) if each.roster]
    links = [f"{_address()}/join?code={each.personal_code}" for each in listed]
    if params().choice("format", "html", "csv") == "csv":
        rows = [[*(c for each in listed[:1] for c, _ in each.identity), "Code", "Link"]]
        for student, link in zip(listed, links, strict=True):
            rows.append([*(text for _, text in student.identity), student.personal_code, link])
        return download(to_csv(rows), file_name(f"{g.group.name} codes", "csv"))
    slips = [
        {"name": roster.name_of(student), "code": student.personal_code, "link": link}
        for student, link in zip(listed, links, strict=True)
    ]
    return respond("classroom/codes.html", {"students": slips, "url": _address()}, qr=_qr)


@blueprint.get("/classes/<class_id>/projector")
@needs(Who.TEACHER)
def projector() -> Response:
    invitation = f"{_address()}/join?{urlencode({'invitation': g.group.id})}"
    result = _described(g.group) | {
        "url": _address(),
        "invitation": invitation,
        "joined": joining.count_present(lab(), g.group),
        "has_roster": joining.has_roster(lab(), g.group),
    }
    return respond("classroom/projector.html", result, qr=_qr)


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
    code = joining.restore(lab(), classes.student(lab(), g.group, student_id))
    return done(f"{_overview()}#student-{student_id}", {"return_code": code})


@blueprint.post("/classes/<class_id>/students/<student_id>/remove")
@needs(Who.TEACHER)
def remove(student_id: str) -> Response:
    student = classes.student(lab(), g.group, student_id)
    detail = "Their photos, collections and answers will be gone for good."
    if page := asking(f"Remove {roster.name_of(student)}?", detail, "Remove", _overview()):
        return page
    classes.remove_student(lab(), g.group, student)
    return done(_overview())


@blueprint.post("/classes/<class_id>/wipe")
@needs(Who.TEACHER)
def wipe() -> Response:
    detail = (
        "Every student's name, photos and answers will be gone for good. Download the marks first."
    )
    if page := asking(f"End “{g.group.name}”?", detail, "End and wipe the class", _overview()):
        return page
    classes.wipe(lab(), g.group)
    return done(url_for(".index"))


def _described(group: Class) -> dict[str, object]:
    return group._asdict() | {"collection": classes.collection_of(lab(), group).id}


def _overview() -> str:
    return url_for(".overview", class_id=g.group.id)


def _address() -> str:
    classroom = site_of().classroom
    urls = classroom.urls if classroom else []
    return urls[params().count("address", 0, 0, len(urls) - 1)]


def _qr(link: str) -> str:
    import segno

    return segno.make_qr(link).svg_data_uri(border=3, light="#fff", omitsize=True)
