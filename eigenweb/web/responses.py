"""One responder for pages, fragments and JSON, and one handler for errors."""

import errno
import io
import threading
from contextlib import nullcontext
from typing import IO, Any

import flask
from flask import Response, current_app, g, render_template, request, url_for
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from eigenweb import settings
from eigenweb.errors import (
    EigenwebError,
    NoNetworkError,
    SignInError,
    StorageError,
    TeacherSignInError,
    UnfitGalleryError,
)
from eigenweb.figures import pictures
from eigenweb.lab.access import SAMPLE
from eigenweb.lab.held_queries import QueryGoneError
from eigenweb.lab.results import plain
from eigenweb.runtime.jobs import PendingError
from eigenweb.web.guards import DOCUMENT_POLICY
from eigenweb.web.links import here, link
from eigenweb.web.site import wants_json

# Python renders one page at a time anyway. Without a queue, a save would wait among them all.
_rendering = threading.Semaphore(2)
_PLAIN_WORDS = {
    404: "There is no such page. Check the address, or start again from the collections.",
    405: "That address does not take this kind of request.",
}


def is_fragment() -> bool:
    """htmx asks for part of a page, except when it replaces the whole of <main>."""
    return "HX-Request" in request.headers and request.headers.get("HX-Target") != "main"


def respond(template: str, result: Any, status: int = 200, **context: Any) -> Response:
    if wants_json():
        response = flask.jsonify(plain(result))
    else:
        with _rendering if request.method == "GET" else nullcontext():
            html = render_template(template, result=result, fragment=is_fragment(), **context)
        response = Response(html)
    response.status_code = status
    return response


def done(url: str, data: Any = None, status: int = 200) -> Response:
    """After a change: a browser moves on to `url`, and a script gets `data`."""
    if wants_json():
        return respond("", data or {"ok": True}, status)
    if "HX-Request" in request.headers:
        return Response(headers={"HX-Redirect": url})
    return Response(status=303, headers={"Location": url})


def asking(question: str, detail: str, button: str, back: str, **fields: str) -> Response | None:
    """A page that asks before something is lost, unless this request is its answer."""
    if wants_json() or "confirmed" in request.form:
        return None
    words = {"question": question, "detail": detail, "button": button, "back": back}
    return respond("confirm.html", words, fields=[*fields.items(), *request.form.items(multi=True)])


def picture(data: bytes) -> Response:
    response = Response(data, mimetype=pictures.media_type(data))
    response.headers["Content-Security-Policy"] = DOCUMENT_POLICY
    if g.collection.id == SAMPLE:
        response.headers["Cache-Control"] = "private, max-age=3600"
    return response


def download(data: bytes | IO[bytes], name: str, *, inline: bool = False) -> Response:
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    response = flask.send_file(file, download_name=name, as_attachment=not inline)
    response.headers["Cache-Control"] = "no-store"
    response.headers["Content-Security-Policy"] = DOCUMENT_POLICY
    del response.headers["Expires"]
    return response


def explain(error: Exception) -> Response:
    if isinstance(error, PendingError):
        response = respond("pending.html", error.job)
        if request.headers.get("HX-Trigger") == "waiting":  # so that Cancel stays under the pointer
            response.headers.update(
                {"HX-Retarget": "#bar", "HX-Reselect": "#bar", "HX-Reswap": "outerHTML"}
            )
        elif request.headers.get("HX-Target") == "result":  # so that a reload keeps the choice
            response.headers["X-Page-Url"] = here()
        return response
    if isinstance(error, QueryGoneError) and not wants_json() and "chart" not in request.args:
        page = (request.view_args or {}).get("page", "match").partition("/")[0]
        return done(link(page, query=None, box=None, expired="yes"))
    if isinstance(error, SignInError) and not wants_json():
        return done(url_for("sign_in.join"))
    if "X-Live" in request.headers:  # a page that keeps itself up to date is no longer true
        return Response(headers={"HX-Refresh": "true"})
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        error = StorageError("The disk is full, so nothing was added. Free some space and retry.")
    if isinstance(error, EigenwebError):
        status, message = error.status, str(error)
    elif isinstance(error, RequestEntityTooLarge):
        megabytes = (request.max_content_length or 0) // settings.MB
        status = 413
        message = (
            f"That is more than this form takes: {megabytes:,} MB, in at most "
            f"{request.max_form_parts or 0:,} parts. Send less at a time."
        )
    elif isinstance(error, HTTPException):
        status = error.code or 500
        message = _PLAIN_WORDS.get(status, error.description or "The request was not understood.")
    else:
        current_app.logger.error("%s failed", request.path, exc_info=error)
        status, message = 500, "Eigenweb met a fault of its own. The terminal has the details."
    # To a person, a gallery that needs more photos is a state of the page and not a failure.
    unfit = isinstance(error, UnfitGalleryError)
    page = request.endpoint == "pages.show" and "chart" not in request.args and not wants_json()
    status = 200 if unfit and page else status
    response = respond(
        "error.html",
        {"error": message},
        status,
        unfit=unfit,
        needs_network=isinstance(error, NoNetworkError),
    )
    if isinstance(error, TeacherSignInError) and request.method == "GET":
        response.headers["Refresh"] = "5"  # so that the projector comes back by itself
    return response
