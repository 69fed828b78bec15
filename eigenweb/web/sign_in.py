"""Getting into a classroom, and out of it."""

import secrets
from contextlib import nullcontext

from flask import Blueprint, Response, g, request, session, url_for

from eigenweb.classroom import joining
from eigenweb.errors import BadInputError, EigenwebError, ForbiddenError
from eigenweb.web.access import Who, needs
from eigenweb.web.responses import asking, done, respond
from eigenweb.web.site import lab, params, site_of

blueprint = Blueprint("sign_in", __name__)


@blueprint.route("/join", methods=["GET", "POST"])
@needs(Who.ANYONE)
def join() -> Response:
    asked, group, refusal, status = params(), None, None, 200
    browser = session.setdefault("browser", secrets.token_hex(16))
    try:
        group = joining.by_invitation(lab(), asked["invitation"]) if "invitation" in asked else None
        form = group, asked.get("code", ""), asked.label("nickname")
        is_repeat = not asked or session.get("student") == joining.token_for(browser, *form)
        if g.visitor and g.visitor.student and (is_repeat or joining.is_own(g.visitor, *form)):
            session.permanent &= "shared" not in asked
            return done(url_for("home.index"))
        if request.method == "POST":
            if g.visitor and not (g.visitor.student and "switch" in asked):
                raise ForbiddenError("This browser is signed in already. Sign out first.")
            if not (group or "code" in asked):
                raise BadInputError("Type the code from the teacher's screen.")
            limit = site_of().guesses.attempt(browser, request.remote_addr or "")
            with limit if "code" in asked else nullcontext():
                _sign_in(student=joining.enter(lab(), browser, *form), browser=browser)
            session.permanent = "shared" not in asked
            site_of().welcome(joining.signed_in(lab(), session["student"]))
            return done(url_for("home.index"))
    except EigenwebError as error:
        refusal, status = str(error), error.status
    return respond(
        "classroom/join.html",
        {"error": refusal},
        status,
        group=group,
        typed=asked,
        has_roster=bool(group and joining.has_roster(lab(), group)),
        was_signed_out="student" in session and not g.visitor,
    )


@blueprint.get("/teacher/sign-in")
@needs(Who.ANYONE)
def teacher() -> Response:
    classroom, key = site_of().classroom, request.args.get("key", "")
    if not classroom or not secrets.compare_digest(key.encode(), classroom.teacher_key.encode()):
        raise ForbiddenError("That link is not this server's. Use the one now in its terminal.")
    _sign_in(teacher=secrets.token_urlsafe(24))
    site_of().teacher_passes.add(session["teacher"])
    return done(url_for("teacher.index"))


@blueprint.post("/sign-out")
@needs(Who.MEMBER)
def sign_out() -> Response:
    way_back = "the link in the terminal"
    if student := g.visitor.student:
        way_back = "your personal code" if student.roster else "a return code from the teacher"
    detail = f"To come back to your work, you will need {way_back}."
    if page := asking("Sign out?", detail, "Sign out", url_for("home.index")):
        return page
    _sign_in()
    return done(url_for(".join"))


def _sign_in(**who: str) -> None:
    """The sign-in before this one ends on the server too, so that no copy of its cookie works."""
    site_of().teacher_passes.discard(session.get("teacher", ""))
    if "student" in session and session["student"] != who.get("student"):
        joining.sign_out(lab(), session["student"])
    session.clear()
    session.update(who)
    session.permanent = True
