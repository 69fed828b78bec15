"""Home: the collections, and what is done to one as a whole."""

import flask
from flask import Blueprint, Response, g, request, url_for

from eigenweb.classroom.worksheets import library
from eigenweb.core.recipe import Recipe
from eigenweb.errors import BadInputError
from eigenweb.lab.access import SAMPLE, Right
from eigenweb.lab.galleries import collections
from eigenweb.lab.models import fits
from eigenweb.lab.models.snapshot import FRAMINGS
from eigenweb.lab.pages import start
from eigenweb.lab.results import file_name, plain
from eigenweb.web.access import Who, needs
from eigenweb.web.responses import asking, done, download, respond
from eigenweb.web.site import lab, params, work_on

blueprint = Blueprint("home", __name__)


def galleries_url(collection_id: str, **values: object) -> str:
    return url_for("galleries.browse", collection_id=collection_id, **values)  # type: ignore[arg-type]


@blueprint.get("/")
@needs(Who.MEMBER)
def index() -> Response:
    cards = collections.visible(lab(), g.visitor)
    basis = work_on(
        lambda s: fits.basis(s, Recipe(size=s.snapshot.size), 5), wait=True, collection_id=SAMPLE
    )
    return respond("home.html", {"collections": cards}, basis=basis)


@blueprint.get("/start")
@needs(Who.MEMBER)
def start_here() -> Response:
    return flask.make_response(flask.redirect(f"{galleries_url(SAMPLE)}/start"))


@blueprint.get("/start/line")
@needs(Who.MEMBER)
def best_line() -> Response:
    return flask.jsonify(plain(start.best_line(params())))


@blueprint.post("/collections")
@needs(Who.MEMBER)
def create() -> Response:
    made = collections.create(
        lab(), g.visitor, params().required_label("name"), params().get("once", "")
    )
    return done(galleries_url(made.id), {"id": made.id, "name": made.name}, 201)


@blueprint.post("/collections/<collection_id>/copy")
@needs(Right.TAKE)
def copy() -> Response:
    made = collections.copy(lab(), g.visitor, g.collection, params().get("once", ""))
    return done(galleries_url(made.id), {"id": made.id, "name": made.name}, 201)


@blueprint.post("/collections/<collection_id>/rename")
@needs(Right.EDIT)
def rename() -> Response:
    collections.rename(lab(), g.collection, params().required_label("name"))
    return done(galleries_url(g.collection.id))


@blueprint.post("/collections/<collection_id>/framing")
@needs(Right.EDIT)
def set_framing() -> Response:
    if "framing" not in params():
        raise BadInputError("framing is missing, and must be as-is or find.")
    collections.set_framing(lab(), g.collection, params().choice("framing", *FRAMINGS))
    return done(galleries_url(g.collection.id, show="faces"))


@blueprint.post("/collections/<collection_id>/delete")
@needs(Right.EDIT)
def delete() -> Response:
    detail = "Its photos, and everything made from them, will be gone for good."
    for worksheet in library.every(lab())[0]:
        if library.known_collection(lab(), worksheet) == g.collection.id:
            detail += f" The worksheet “{worksheet.title}” needs them."
    back = galleries_url(g.collection.id)
    if page := asking(f"Delete “{g.collection.name}”?", detail, "Delete the collection", back):
        return page
    collections.delete(lab(), g.collection)
    return done(url_for("home.index"))


@blueprint.get("/collections/<collection_id>/download")
@needs(Right.TAKE)
def archive() -> Response:
    response = download(b"", file_name(g.collection.name, "zip"))
    response.response = collections.as_zip(lab(), g.collection)
    del response.headers["Content-Length"]
    return response


@blueprint.post("/jobs/<job_id>/cancel")
@needs(Who.MEMBER)
def cancel(job_id: str) -> Response:
    lab().jobs.cancel(g.visitor.id, job_id)
    again = request.form.get("again", "")
    ours = again.startswith(f"{request.script_root}/collections/")
    return respond("cancelled.html", {"cancelled": True}, again=again if ours else None)
