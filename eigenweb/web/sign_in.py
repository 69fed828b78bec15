"""Getting into a classroom, and out of it."""

import secrets

from flask import Blueprint, Response, g, request, session, url_for

from eigenweb.classroom import classes
from eigenweb.errors import BadInputError, EigenwebError, ForbiddenError
from eigenweb.web.access import Who, needs
from eigenweb.web.responses import asking, done, respond
from eigenweb.web.site import lab, params, site_of

blueprint = Blueprint("sign_in", __name__)


@blueprint.get("/join")
@needs(Who.ANYONE)
def form() -> Response:
    if g.visitor and g.visitor.student:
        return done(url_for("home.index"))
    asked = params()
    group = classes.by_invitation(lab(), asked["invitation"]) if "invitation" in asked else None
    return respond("classroom/join.html", {"error": None}, group=group, typed=asked)


@blueprint.post("/join")
@needs(Who.ANYONE)
def join() -> Response:
    asked, group = params(), None
    browser = session.setdefault("browser", secrets.token_hex(8))
    try:
        if g.visitor:
            raise ForbiddenError("This browser is signed in already. Sign out first.")
        if "invitation" in asked:
            group = classes.by_invitation(lab(), asked["invitation"])
            token = classes.join(lab(), group, asked.label("nickname"))
        elif "code" in asked:
            with site_of().guesses.attempt(browser, request.remote_addr or ""):
                token = classes.redeem(lab(), asked["code"], asked.label("nickname"))
        else:
            raise BadInputError("Type the code from the teacher's screen.")
    except EigenwebError as error:
        refusal = {"error": str(error)}
        return respond("classroom/join.html", refusal, error.status, group=group, typed=asked)
    _sign_in(student=token)
    return done(url_for("home.index"))


@blueprint.get("/teacher/sign-in")
@needs(Who.ANYONE)
def teacher() -> Response:
    classroom, key = site_of().classroom, request.args.get("key", "")
    if not classroom or not secrets.compare_digest(key.encode(), classroom.teacher_key.encode()):
        raise ForbiddenError("That link is not this server's. Use the one now in its terminal.")
    _sign_in(teacher=classroom.teacher_pass)
    return done(url_for("teacher.index"))


@blueprint.post("/sign-out")
@needs(Who.MEMBER)
def sign_out() -> Response:
    way_back = "a return code from the teacher" if g.visitor.student else "the link in the terminal"
    detail = f"To come back to your work, you will need {way_back}."
    if page := asking("Sign out?", detail, "Sign out", url_for("home.index")):
        return page
    session.clear()
    return done(url_for(".form"))


def _sign_in(**who: object) -> None:
    session.clear()
    session.update(who)
    session.permanent = True
