"""The teacher's pages for a roster: choosing what to read of it, and handing out the codes."""

import base64
import re
import zlib

from flask import Blueprint, Response, g, request, url_for

from eigenweb import settings
from eigenweb.classroom import roster
from eigenweb.core.parsing import parse_count
from eigenweb.errors import BadInputError
from eigenweb.figures.tables import to_csv
from eigenweb.intake import class_lists
from eigenweb.intake.class_lists import ENCODINGS, ClassList
from eigenweb.intake.members import tidy_name
from eigenweb.lab.results import file_name
from eigenweb.web.access import Who, needs
from eigenweb.web.responses import asking, done, download, respond
from eigenweb.web.site import lab, params, wants_json
from eigenweb.web.teacher import address, qr_code

blueprint = Blueprint("rosters", __name__, url_prefix="/classes/<class_id>")


@blueprint.post("/roster")
@needs(Who.TEACHER)
def add() -> Response:
    """Until the teacher enrols them, the table travels in the form and is stored nowhere."""
    request.max_form_parts = 2 * settings.CLASS_STUDENTS + 1000
    data, name = _sent()
    listed, error, found = _as_chosen(data, name), None, {}
    try:
        if request.form.get("action", "enrol" * wants_json()) == "enrol":
            added = roster.add(lab(), g.group, listed)
            return done(url_for(".codes", class_id=g.group.id), {"added": added})
        found = dict(zip(listed.lines, roster.matches(lab(), g.group, listed), strict=True))
    except BadInputError as refusal:
        if wants_json():
            raise
        error = str(refusal)
    return respond(
        "classroom/roster.html",
        vars(listed)
        | {"rows": {str(n): row for n, row in listed.rows.items()}, "headings": listed.headings},
        error=error,
        found=found,
        remarks=dict(zip(found, roster.remarks(listed, [*found.values()]), strict=True))
        if found
        else {},
        spellings=_spellings(data),
        packed=base64.b64encode(zlib.compress(data)).decode(),
    )


@blueprint.post("/roster/columns")
@needs(Who.TEACHER)
def keep_columns() -> Response:
    back = url_for("teacher.overview", class_id=g.group.id)
    columns = roster.table(roster.enrolled(lab(), g.group))[0]
    if not (kept := [each for each in columns if each in request.form.getlist("column")]):
        raise BadInputError("Keep at least one column (`column`), to tell the students apart.")
    gone = ", ".join(each for each in columns if each not in kept)
    if gone and (
        page := asking(
            "Erase these columns?", f"{gone}. This cannot be undone.", "Erase them", back
        )
    ):
        return page
    roster.keep_only(lab(), g.group, kept)
    return done(back)


@blueprint.get("/codes")
@needs(Who.TEACHER)
def codes() -> Response:
    """To print and cut up, or as CSV for a mail merge."""
    one = params().get("student")
    listed = [each for each in roster.enrolled(lab(), g.group) if one in (None, each.id)]
    links = [f"{address()}/join?code={each.personal_code}" for each in listed]
    if params().choice("format", "html", "csv") == "csv":
        columns, rows = roster.table(listed)
        rows = [
            [*row, s.personal_code, link] for row, s, link in zip(rows, listed, links, strict=True)
        ]
        return download(
            to_csv([[*columns, "Code", "Link"], *rows]), file_name(f"{g.group.name} codes", "csv")
        )
    slips = [
        {"name": roster.name_of(s), "code": s.personal_code, "link": link, "cells": s.identity}
        for s, link in zip(listed, links, strict=True)
    ]
    return respond(
        "classroom/codes.html", {"students": slips, "url": address()}, qr=qr_code, is_one=bool(one)
    )


def _sent() -> tuple[bytes, str]:
    file, form = request.files.get("file"), request.form
    if file and file.filename:
        return file.read(), tidy_name(file.filename)
    if "table" not in form:
        return form.get("roster", "").encode("utf-8-sig"), "The pasted roster"
    try:
        packed = base64.b64decode(form["table"])
        return zlib.decompressobj().decompress(packed, settings.FORM_BYTES), form["file_name"]
    except (ValueError, zlib.error):
        raise BadInputError("The table did not arrive whole. Choose the file again.") from None


def _as_chosen(data: bytes, name: str) -> ClassList:
    """The ticks hold, unless they were made under another spelling or other headings."""
    asked, form = params(), request.form
    encoding = asked.choice("encoding", *ENCODINGS) if "encoding" in asked else None
    is_respelled = form.get("was-encoding", encoding) != encoding
    line = (
        asked.count("headings", 0, 0, 10**6) if "headings" in asked and not is_respelled else None
    )
    listed = class_lists.read(data, name, encoding, line)
    if len(listed.rows) > 2 * settings.CLASS_STUDENTS:
        raise BadInputError(
            f"{name} is too long: a class takes {settings.CLASS_STUDENTS} students."
        )

    def ticked(field: str, most: int) -> list[int]:
        return sorted({parse_count(field, each, 1, most) for each in form.getlist(field)})

    is_from_preview = "was-headings" in form
    if is_from_preview and form["was-headings"] != str(line):
        return listed
    if is_from_preview or "name" in form:
        width = len(listed.headings)
        listed.names, listed.ids = ticked("name", width), ticked("id", width)
        listed.guess_lines()
    if is_from_preview or "line" in form:
        listed.lines = [each for each in ticked("line", 10**6) if each in listed.rows]
    return listed


def _spellings(data: bytes) -> dict[str, str]:
    """By encoding: how it reads the first few words that are not plain ASCII."""
    spellings: dict[str, str] = {}
    for encoding, text in class_lists.decodings(data).items():
        words = dict.fromkeys(word for word in re.split(r'[\s,;"]', text) if not word.isascii())
        spellings.setdefault(" ".join(list(words)[:4])[:40], encoding)
    return {encoding: sample for sample, encoding in spellings.items() if encoding in ENCODINGS}
