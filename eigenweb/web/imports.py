"""Adding photos: the upload, its progress, its report, and taking it back."""

from dataclasses import replace
from typing import cast

from flask import Blueprint, Response, g, request, url_for

from eigenweb import settings
from eigenweb.classroom import classes
from eigenweb.errors import BadInputError
from eigenweb.figures.text import plural
from eigenweb.intake.photos import Answers
from eigenweb.lab.access import Right
from eigenweb.lab.galleries import importer, quotas, standing, who_is_who
from eigenweb.lab.results import plain
from eigenweb.lab.uploads import Choices, Upload
from eigenweb.web.access import needs
from eigenweb.web.home import galleries_url
from eigenweb.web.responses import asking, done, is_fragment, respond
from eigenweb.web.site import lab, params, wants_json, work_on
from eigenweb.web.uploads import SpoolingRequest

blueprint = Blueprint("imports", __name__, url_prefix="/collections/<collection_id>")


def choices() -> Choices:
    asked = params()
    if not g.collection.class_id:
        return Choices.parse(asked)
    if "consent" not in asked:
        raise BadInputError(
            "Tick the box to agree that your classmates will see these photos (`consent`)."
        )
    return replace(Choices.parse(asked), person=g.visitor.student.nickname)


@blueprint.post("/photos")
@needs(Right.ADD)
def add() -> Response:
    quotas.check_student(lab(), g.visitor, 1, 0)
    upload = Upload(lab().db.incoming, g.collection.id)
    try:
        cast(SpoolingRequest, request).receive(upload, quotas.upload_bytes(g.visitor))
        upload.choices = choices()
        return _started(importer.start(lab(), g.visitor, g.collection, upload))
    except Exception:
        upload.discard()
        raise


@blueprint.get("/imports/<import_id>")
@needs(Right.ADD)
def progress(import_id: str) -> Response:
    lab().jobs.wait(import_id, settings.PATIENCE_SECONDS / 2)
    status = importer.status(lab(), g.visitor, g.collection, import_id)
    if status.state == "running" or wants_json():
        return respond("galleries/import.html", status)
    gallery = "test" if status.test and not status.training else None
    return done(galleries_url(g.collection.id, gallery=gallery, **{"import": import_id}))


@blueprint.post("/imports/<import_id>/<any(shape, labels):field>")
@needs(Right.ADD)
def answer(import_id: str, field: str) -> Response:
    answers = Answers(**{field: params().required_label(field)})
    return _started(importer.retry(lab(), g.visitor, g.collection, import_id, answers))


@blueprint.route("/imports/<import_id>/people", methods=["GET", "POST"])
@needs(Right.EDIT)
def people(import_id: str) -> Response:
    rule = importer.status(lab(), g.visitor, g.collection, import_id).rule or "stated"
    if request.method == "POST" and params().choice("joined", "together", "apart") == "apart":
        standing.keep_apart(lab(), g.collection, import_id)
    elif request.method == "POST":
        keep = params().choice("by_hand", "keep", "replace") == "keep"
        who_is_who.relabel(lab(), g.collection, import_id, params().required_label("people"), keep)
    elif wants_json():
        return respond("", work_on(lambda source: who_is_who.of(source, import_id, rule)))
    return done(galleries_url(g.collection.id, **{"import": import_id}))


@blueprint.post("/imports/<import_id>/undo")
@needs(Right.ADD)
def undo(import_id: str) -> Response:
    back = galleries_url(g.collection.id)
    status = importer.status(lab(), g.visitor, g.collection, import_id)
    if status.state == "done":
        names = ", ".join(status.names) + " and more" * (status.people > len(status.names))
        gone, staying = importer.undoing(lab(), import_id)
        detail = f"{plural(len(gone), 'photo')} will be deleted from this collection."
        detail += f" {staying:,} will stay: another import brought them too." * bool(staying)
        question = f"Undo the import of {names or 'these photos'}?"
        if page := asking(question, detail, "Undo the import", back):
            return page
    importer.undo(lab(), g.visitor, g.collection, import_id)
    return done(back)


@blueprint.post("/withdraw")
@needs(Right.ADD)
def withdraw() -> Response:
    if not g.collection.class_id:
        raise BadInputError("Only a class collection has photos to withdraw.")
    back = galleries_url(g.collection.id)
    detail = "They will be deleted from the teacher's computer, with every model made from them."
    if page := asking("Withdraw your photos?", detail, "Withdraw them", back):
        return page
    classes.withdraw(lab(), g.visitor, g.collection)
    return done(back)


def _started(import_id: str) -> Response:
    url = url_for(".progress", collection_id=g.collection.id, import_id=import_id)
    status = importer.status(lab(), g.visitor, g.collection, import_id)
    if is_fragment():
        return respond("galleries/import.html", status, 202)
    return done(url, plain(status) | {"job": url}, 202)
