"""The views of a model (Eigenfaces, Reconstruct, Match, Evaluate), and what they offer."""

from flask import Blueprint, Response, g, render_template, request

from eigenweb import settings
from eigenweb.errors import BadInputError, NotFoundError
from eigenweb.intake import images
from eigenweb.intake.members import tidy_name
from eigenweb.lab import evaluating, exporting, galleries, importing, matching, subjects
from eigenweb.lab.access import Right
from eigenweb.lab.laboratory import StoredBench
from eigenweb.lab.pages import PAGES
from eigenweb.lab.params import Params
from eigenweb.lab.queries import Query
from eigenweb.lab.results import file_name
from eigenweb.web import imports
from eigenweb.web.access import needs
from eigenweb.web.home import galleries_url
from eigenweb.web.responses import asking, done, download, is_fragment, picture, respond
from eigenweb.web.site import at_bench, lab, params, wants_json
from eigenweb.web.templating import here, link

blueprint = Blueprint("pages", __name__, url_prefix="/collections/<collection_id>")


@blueprint.get("/<path:page>")
@needs(Right.SEE)
def show(page: str) -> Response:
    if page not in PAGES:
        raise NotFoundError("This collection has no such page.")
    asked = params()
    if "chart" in asked:
        return _chart(page, asked)
    use_case = matching.page if page == "match" and not wants_json() else PAGES[page]
    result = at_bench(
        lambda bench: use_case(bench, asked), wait=page == "match/methods" and is_fragment()
    )
    g.recipe = result.recipe
    response = respond(f"pages/{page.replace('/', '_')}.html", result)
    if is_fragment() and request.headers.get("HX-Target") == "result":
        response.headers["HX-Replace-Url"] = here()
    return response


@blueprint.post("/<any(match, reconstruct):page>")
@needs(Right.SEE)
def ask(page: str) -> Response:
    """An uploaded query is held for a while, so that the recipe can change without a new upload."""
    request.max_content_length = settings.PHOTO_BYTES + settings.FORM_BYTES
    file = next((each for each in request.files.getlist("photo") if each.filename), None)
    if file is None:
        raise BadInputError("No photo arrived. Choose one (`photo`), then try again.")
    name, owner, asked = tidy_name(file.filename or ""), g.visitor.id, params()

    def read(bench: StoredBench) -> Query:
        query = bench.derive(
            None,
            "Reading the photo",
            lambda _: Query(name, images.decode(file.read(), name), owner),
        )
        bench.lab.queries.hold(query)
        return query

    token = at_bench(read).token
    if wants_json():
        return respond(
            "", at_bench(lambda bench: PAGES[page](bench, Params(asked | {"query": token})))
        )
    return done(here(query=token, photo=None, box=None))


@blueprint.post("/match/keep")
@needs(Right.EDIT)
def keep() -> Response:
    asked = params()
    if "query" not in asked:
        raise BadInputError("query is missing. Upload a photo on the Match page first.")
    subject = at_bench(lambda bench: subjects.subject(bench, asked, bench.recipe(asked)))
    choices = imports.choices()
    import_id = importing.keep_query(lab(), g.visitor, g.collection, subject, choices)
    return done(galleries_url(g.collection.id, gallery=choices.gallery, **{"import": import_id}))


@blueprint.post("/evaluate/apply")
@needs(Right.EDIT)
def apply_split() -> Response:
    asked = params()
    if "split" not in asked:
        raise BadInputError("split is missing. Choose the split to apply.")
    places = at_bench(lambda bench: evaluating.galleries_of(bench, asked))
    tested = list(places.values()).count("test")
    detail = (
        f"{len(places) - tested:,} photos will train and {tested:,} will test. None is deleted."
    )
    if page := asking("Arrange the galleries by this split?", detail, "Apply", link("evaluate")):
        return page
    galleries.set_galleries(lab(), g.collection, places)
    return done(galleries_url(g.collection.id))


@blueprint.get("/evaluate/report")
@needs(Right.SEE)
def report() -> Response:
    asked = params()
    result = at_bench(lambda bench: exporting.report(bench, asked), wait="save" in asked)
    if wants_json():
        return respond("", result)
    if "HX-Request" in request.headers:  # the progress bar has run out; the report is its own page
        return done(request.full_path)
    html = render_template("reports/evaluation.html", result=result, faces=Right.TAKE in g.rights)
    name = file_name(f"{g.collection.name} report", "html")
    return download(html.encode(), name, inline="save" not in asked)


@blueprint.get("/model.<any(npz, mat):kind>")
@needs(Right.TAKE)
def model(kind: str) -> Response:
    asked = params()
    data = at_bench(lambda bench: exporting.model_file(bench, asked, kind), wait=True)
    return download(data, file_name(f"{g.collection.name} model", kind))


def _chart(page: str, asked: Params) -> Response:
    """Any chart of a page is that page's URL with `chart=` and `format=`."""
    name, kind = asked["chart"], asked.choice("format", *exporting.CHART_FORMATS)
    data = at_bench(
        lambda bench: exporting.chart_file(bench, PAGES[page](bench, asked), name, kind), wait=True
    )
    return download(data, f"{name}.{kind}") if "format" in asked else picture(data)
