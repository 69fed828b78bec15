"""The teacher's pages: classes and their students."""

from urllib.parse import urlencode

from flask import Blueprint, Response, g, request, url_for

from eigenweb import settings
from eigenweb.classroom import classes, joining, roster
from eigenweb.classroom.marking import assignments, grading
from eigenweb.classroom.worksheets import library
from eigenweb.intake.class_lists import role_of
from eigenweb.store.classes import Class
from eigenweb.web.access import Who, needs
from eigenweb.web.responses import asking, done, respond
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
    columns, cells = roster.table(students)
    return respond(
        "classroom/overview.html",
        result | {"columns": columns},
        worksheets=sheets,
        shareable=shareable,
        # Format 2 stored a roster's columns without asking.
        unchosen=[c for c in columns if not role_of(c, cells[0][columns.index(c)])]
        * any(s.roster and not s.name for s in students),
    )


@blueprint.get("/classes/<class_id>/projector")
@needs(Who.TEACHER)
def projector() -> Response:
    invitation = f"{address()}/join?{urlencode({'invitation': g.group.id})}"
    result = _described(g.group) | {
        "url": address(),
        "invitation": invitation,
        "joined": joining.count_present(lab(), g.group),
        "has_roster": joining.has_roster(lab(), g.group),
    }
    return respond("classroom/projector.html", result, qr=qr_code)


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
    student = classes.student(lab(), g.group, student_id)
    slip = url_for("rosters.codes", class_id=g.group.id, student=student_id)
    shown = slip if student.roster else f"{_overview()}#student-{student_id}"
    return done(shown, {"return_code": joining.restore(lab(), student)})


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


def address() -> str:
    classroom = site_of().classroom
    urls = classroom.urls if classroom else []
    return urls[params().count("address", 0, 0, len(urls) - 1)]


def qr_code(link: str) -> str:
    import segno

    return segno.make_qr(link).svg_data_uri(border=3, light="#fff", omitsize=True)
