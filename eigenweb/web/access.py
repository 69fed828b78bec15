"""Who may call a view. Every view states what it needs, and one that does not is refused."""

import enum
from collections.abc import Callable
from typing import Any, TypeVar

from flask import current_app, g, request, session

from eigenweb.classroom import classes
from eigenweb.errors import ForbiddenError, SignInError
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
    classroom = site_of().classroom
    if classroom is None or session.get("teacher") == classroom.teacher_pass:
        return Visitor()
    return classes.signed_in(lab(), session["student"]) if "student" in session else None
