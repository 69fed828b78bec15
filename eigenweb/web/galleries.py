"""Galleries: looking through a collection's photos, and changing them."""

from flask import Blueprint, Response, g, request

from eigenweb.errors import BadInputError, ForbiddenError
from eigenweb.figures.text import plural
from eigenweb.lab.access import Right
from eigenweb.lab.galleries import browsing, editing, importer, standing, who_is_who
from eigenweb.lab.galleries import photo as photo_page
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.params import parse_box
from eigenweb.web.access import needs
from eigenweb.web.home import galleries_url
from eigenweb.web.links import link
from eigenweb.web.responses import asking, done, picture, respond
from eigenweb.web.site import lab, params, work_on

blueprint = Blueprint("galleries", __name__, url_prefix="/collections/<collection_id>")


@blueprint.get("")
@needs(Right.SEE)
def browse() -> Response:
    asked, report = params(), None
    show = asked.choice("show", "photos", "faces")
    if "import" in asked:
        report = importer.status(lab(), g.visitor, g.collection, asked["import"])
    shows_people = Right.EDIT in g.rights

    def read(source: StoredSource) -> tuple[browsing.Galleries, dict[str, object]]:
        more: dict[str, object] = {"report": report, "who": None}
        if report and report.state == "done":
            more["now"] = now = standing.of(source, report.id)
            if shows_people and report.rule and now.training + now.test:
                more["who"] = who_is_who.of(source, report.id, report.rule)
        return browsing.browse(source, asked), more

    result, more = work_on(read)
    history = importer.history(lab(), g.visitor, g.collection)
    return respond("galleries/browse.html", result, 200, show=show, history=history, **more)


@blueprint.post("/photos/edit")
@needs(Right.REMOVE | Right.ADD)
def edit() -> Response:
    asked, ticked = params(), request.form.getlist("photo")
    if "action" not in asked:
        raise BadInputError("action is missing: person, training, test, every or delete.")
    if asked["action"] != "delete" and Right.EDIT not in g.rights:
        raise ForbiddenError("Photos in a class collection can only be deleted.")
    chosen = work_on(lambda source: browsing.selection(source, asked, ticked))
    if Right.REMOVE not in g.rights and any(each.student_id != g.visitor.id for each in chosen):
        raise ForbiddenError("You can delete only the photos that you added.")
    if asked["action"] == "delete":
        what = f"“{chosen[0].name}”" if len(chosen) == 1 else plural(len(chosen), "photo")
        newest = str(max(each.id for each in chosen))
        if page := asking(
            f"Delete {what}?", "This cannot be undone.", "Delete", _back(), newest=newest
        ):
            return page
    if asked["action"] == "person" and "person" not in asked:
        question = f"Leave {plural(len(chosen), 'photo')} with no person?"
        if page := asking(question, "No name was typed.", "Remove the names", _back()):
            return page
    editing.edit(lab(), g.collection, chosen, asked)
    return done(_back(), {"changed": len(chosen)})


@blueprint.post("/people")
@needs(Right.EDIT)
def rename_person() -> Response:
    asked = params()
    old, new = asked.get("person", ""), asked.required_label("name")
    if (known := editing.spelled(lab(), g.collection, new)) != old:
        new = known or new
    if new != old and editing.has_person(lab(), g.collection, new):
        detail = f"All the photos of both will belong to “{new}”."
        if page := asking(f"Merge “{old}” into “{new}”?", detail, "Merge them", _back()):
            return page
    editing.rename_person(lab(), g.collection, old, new)
    return done(_back())


@blueprint.get("/photos/<int:photo_id>")
@needs(Right.SEE)
def photo(photo_id: int) -> Response:
    rights = g.rights
    return respond(
        "galleries/photo.html", work_on(lambda source: photo_page.inspect(source, photo_id, rights))
    )


@blueprint.get("/photos/<int:photo_id>/<any(picture, thumbnail):kind>")
@needs(Right.SEE)
def pixels(photo_id: int, kind: str) -> Response:
    return picture(photo_page.picture(lab(), g.collection, photo_id, thumbnail=kind == "thumbnail"))


@blueprint.post("/photos/<int:photo_id>/crop")
@needs(Right.ADD)
def crop(photo_id: int) -> Response:
    box = parse_box(params()["box"]) if "box" in params() else None
    editing.crop(lab(), g.visitor, g.collection, g.rights, photo_id, box)
    return done(link(f"photos/{photo_id}"))


def _back() -> str:
    """The view of the galleries that the form was sent from."""
    view = {name: params().get(name) for name in ("gallery", "q", "page", "show")}
    return galleries_url(g.collection.id, **view)
