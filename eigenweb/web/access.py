"""Who may call a view. Every view states what it needs, and one that does not is refused."""

import enum
from collections.abc import Callable
from typing import Any, TypeVar

from flask import current_app, g, request, session

from eigenweb.classroom import classes, joining
from eigenweb.errors import ForbiddenError, SignInError, TeacherSignInError
from eigenweb.lab import access
from eigenweb.lab.access import Right, Visitor
from eigenweb.web.site import lab, site_of

View = TypeVar("View", bound=Callable[..., Any])


class Who(enum.Enum):
    ANYONE = enum.auto()
    MEMBER = enum.auto()
    TEACHER = enum.auto()


_NEEDS: dict[object, Who | Right] = {}


def needs(need: Who | Right) -> Callable[[View], View]:
    """A `Right` is asked of the collection in the URL; of several, any one is enough."""

    def mark(view: View) -> View:
        _NEEDS[view] = need
        return view

    return mark


def check() -> None:
    if request.endpoint == "static":
        return
    g.visitor = visitor = _visitor()
    if request.endpoint is None:  # Flask is about to say 404 or 405
        return
    need, named = _NEEDS[current_app.view_functions[request.endpoint]], request.view_args or {}
    if need is Who.ANYONE:
        return
    if visitor is None and "teacher" in session:
        raise TeacherSignInError(
            "The server has restarted, which signs the teacher out. Open the new link in its "
            "terminal. The classes and their codes are unchanged."
        )
    if visitor is None:
        raise SignInError("Join the class first, with the code on the teacher's screen.")
    if need is Who.TEACHER and visitor.student:
        raise ForbiddenError("That page is the teacher's.")
    if isinstance(need, Right):
        collection_id = named.pop("collection_id")
        g.collection, g.rights = access.open_collection(lab(), visitor, collection_id, need)
    if "class_id" in named:
        g.group = classes.get(lab(), named.pop("class_id"))


def _visitor() -> Visitor | None:
    if site_of().classroom is None or session.get("teacher") in site_of().teacher_passes:
        return Visitor()
    return joining.signed_in(lab(), session["student"]) if "student" in session else None
