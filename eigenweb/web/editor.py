"""Writing worksheets in the browser."""

import re
import tempfile
from typing import Any

from flask import Blueprint, Response, request, url_for

from eigenweb import settings
from eigenweb.classroom.marking import consequences
from eigenweb.classroom.worksheets import editions, library, package, preview, step_ids
from eigenweb.classroom.worksheets.format import Worksheet, parse
from eigenweb.errors import BadInputError, ConflictError, TooLargeError
from eigenweb.intake.members import tidy_name
from eigenweb.lab.results import file_name
from eigenweb.web.access import Who, needs
from eigenweb.web.home import galleries_url
from eigenweb.web.responses import asking, done, download, respond
from eigenweb.web.site import lab, params, wants_json, work_on
from eigenweb.web.template_helpers import crc

blueprint = Blueprint("editor", __name__, url_prefix="/worksheets")


@blueprint.post("")
@needs(Who.TEACHER)
def upload() -> Response:
    request.max_content_length = settings.UPLOAD_BYTES
    file = request.files.get("file")
    if not file or not file.filename:
        raise BadInputError("No file arrived. Choose a .toml file or a worksheet's ZIP (`file`).")
    return _saved(package.read(lab(), file.stream, tidy_name(file.filename)), 201)


@blueprint.route("/new", methods=["GET", "POST"], defaults={"worksheet_id": None})
@blueprint.route("/<worksheet_id>/edit", methods=["GET", "POST"])
@needs(Who.TEACHER)
def edit(worksheet_id: str | None) -> Response:
    old = library.get(lab(), worksheet_id) if worksheet_id else None
    text, was = request.form.get("text", ""), request.form.get("was")
    text, was = text.replace("\r\n", "\n"), was and was.replace("\r\n", "\n")
    if request.method != "POST":
        return _editor(old)
    try:
        if len(text.encode()) > settings.WORKSHEET_BYTES:
            raise TooLargeError("That is too long for a worksheet. Split it into several.")
        if params().choice("action", "save", "preview") == "preview":
            new = editions.revised(lab(), old, text) if old else parse("", text, "This")
            changes = consequences.of(lab(), old, new) if old else []
            return _editor(old, text, was, changes=changes, **_previewed(new))
        return _change(old.id, text, was) if old else _saved(library.add(lab(), text, ""))
    except (BadInputError, ConflictError) as error:
        was = None if isinstance(error, ConflictError) else was
        return _editor(old, text, was, error.status, error=str(error))


def _change(worksheet_id: str, text: str, was: str | None) -> Response:
    """`was` is the text that the editor opened on. A change to stored work is announced first."""
    confirmed, _, back = request.form.get("confirmed", "").partition(" ")
    back = request.form.get("restore", back)  # the id of a removed step
    with lab().db.write():
        old = library.get(lab(), worksheet_id)
        removed = editions.removed_steps(lab(), old).get(back)
        new = editions.revised(
            lab(), old, text + (step_ids.as_toml(back, removed[0]) if removed else "")
        )
        seen = [step_ids.numbered(each).strip() for each in (was or old.source, new.source)]
        if step_ids.numbered(old.source).strip() not in seen:
            raise ConflictError(
                "This worksheet was changed in another tab. Save again to replace that with this."
            )
        changes, digest = consequences.of(lab(), old, new), str(crc(new.source))
        if not changes or wants_json() or confirmed == digest:
            library.change(lab(), new)
            return _saved(new, changes=changes)
    return _editor(old, text, was, changes=changes, digest=digest, restore=back)


@blueprint.get("/<worksheet_id>/preview")
@needs(Who.TEACHER)
def show(worksheet_id: str) -> Response:
    worksheet = library.get(lab(), worksheet_id)
    try:
        return _editor(worksheet, **_previewed(worksheet))
    except BadInputError as error:
        return _editor(worksheet, error=str(error))


@blueprint.post("/<worksheet_id>/copy")
@needs(Who.TEACHER)
def copy(worksheet_id: str) -> Response:
    old = library.get(lab(), worksheet_id)
    text = re.sub(r"(?m)^(title\s*=\s*[\"']+)", r"\1Copy of ", old.source, count=1)
    return _saved(library.add(lab(), text, "", library.known_collection(lab(), old)), 201)


@blueprint.post("/<worksheet_id>/delete")
@needs(Who.TEACHER)
def delete(worksheet_id: str) -> Response:
    worksheet, back = library.get(lab(), worksheet_id), url_for("worksheets.index")
    words = f"Delete “{worksheet.title}”?", "Every answer and mark for it goes too.", "Delete"
    if file := library.file_of(lab(), worksheet):
        said = ["The worksheet goes back to its file.", *consequences.of(lab(), worksheet, file)]
        words = "Undo your changes?", " ".join(said), "Undo them"
    if page := asking(*words, back):
        return page
    library.delete(lab(), worksheet)
    return done(back)


@blueprint.get("/<worksheet_id>/download.<any(toml, zip):kind>")
@needs(Who.TEACHER)
def take(worksheet_id: str, kind: str) -> Response:
    worksheet, name = library.get(lab(), worksheet_id), file_name(worksheet_id, kind)
    if kind == "toml":
        return download(step_ids.numbered(worksheet.source).encode(), name)
    file = tempfile.TemporaryFile()  # noqa: SIM115  The response closes it.
    package.write(lab(), worksheet, file)
    file.seek(0)
    return download(file, name)


def _previewed(worksheet: Worksheet) -> dict[str, Any]:
    collection_id = library.collection_of(lab(), worksheet)
    steps = work_on(lambda source: preview.preview(source, worksheet), collection_id=collection_id)
    slips = [f"Step {n}: {slip}" for n, each in enumerate(steps, start=1) for slip in each.slips]
    data = galleries_url(collection_id)
    return {"steps": steps, "slips": slips, "data": data, "title": worksheet.title}


def _editor(
    old: Worksheet | None,
    text: str | None = None,
    was: str | None = None,
    status: int = 200,
    **found: Any,
) -> Response:
    """With no `text`, it shows the worksheet as it is, or else an example."""
    source = step_ids.numbered(old.source) if old else None
    removed = editions.removed_steps(lab(), old) if old else {}
    result: dict[str, Any] = {
        "text": source if text is None else text,
        "error": None,
        "steps": [],
        "slips": [],
        "changes": [],
    }
    result["removed"] = [
        {"id": n, "title": keys["title"], "answers": count} for n, (keys, count) in removed.items()
    ]
    return respond(
        "classroom/editor.html",
        result | found,
        status,
        worksheet=old,
        was=was or source or "",
        is_written=bool(old and old.id in library.written(lab())),
    )


def _saved(worksheet: Worksheet, status: int = 200, **more: object) -> Response:
    return done(url_for(".show", worksheet_id=worksheet.id), {"id": worksheet.id} | more, status)
