"""The views of a model (Eigenfaces, Reconstruct, Match, Evaluate), and what they offer."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import Blueprint, Response, g, render_template, request

from eigenweb import settings
from eigenweb.classroom import refits
from eigenweb.errors import BadInputError, NotFoundError
from eigenweb.intake import images
from eigenweb.intake.members import CHUNK, Member, tidy_name
from eigenweb.lab.access import Right
from eigenweb.lab.galleries import editing, quotas
from eigenweb.lab.held_queries import HeldQuery
from eigenweb.lab.models import fits
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.pages import chart_files, downloads, in_force
from eigenweb.lab.pages import query as queries
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.lab.pages.check import results
from eigenweb.lab.pages.evaluate import report as report_page
from eigenweb.lab.pages.evaluate.experiment import Experiment
from eigenweb.lab.pages.match import mirror
from eigenweb.lab.pages.match.result import with_surroundings
from eigenweb.lab.pages.query import query_of
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result, file_name
from eigenweb.web import imports
from eigenweb.web.access import needs
from eigenweb.web.home import galleries_url
from eigenweb.web.links import collection_url, here, link
from eigenweb.web.responses import asking, done, download, is_fragment, picture, respond
from eigenweb.web.site import lab, params, wants_json, work_on

blueprint = Blueprint("pages", __name__, url_prefix="/collections/<collection_id>")


@blueprint.get("/<path:page>")
@needs(Right.SEE)
def show(page: str) -> Response:
    if page not in PAGES:
        raise NotFoundError("This collection has no such page.")
    asked = params()
    if "chart" in asked:
        return _chart(page, asked)
    use_case = with_surroundings if page == "match" and not wants_json() else PAGES[page]
    address = collection_url()

    def compute(source: StoredSource) -> tuple[Result, dict[str, list[str]]]:
        source.address = address
        return use_case(refits.ready(source), asked), in_force.defaults(source, page, asked)

    result, g.defaults = work_on(
        compute,
        wait=is_fragment() and (page in ("match/methods", "start/next") or "verdict" in asked),
    )
    g.recipe = result.recipe
    response = respond(PAGES[page].template, result)
    if is_fragment() and request.headers.get("HX-Target") == "result":
        response.headers["X-Page-Url"] = here()
    return response


@blueprint.post("/<path:page>")
@needs(Right.SEE)
def ask(page: str) -> Response:
    """An uploaded query is held for a while, so that the recipe can change without a new upload."""
    if page not in PAGES or not PAGES[page].takes_upload:
        raise NotFoundError("There is nothing at this address that takes a photo.")
    request.max_content_length = settings.PHOTO_BYTES + settings.FORM_BYTES
    file = next((each for each in request.files.getlist("photo") if each.filename), None)
    if file is None:
        raise BadInputError("No photo arrived. Choose one (`photo`), then try again.")
    name, owner, asked = tidy_name(file.filename or ""), g.visitor.id, params()

    def read(source: StoredSource) -> HeldQuery:
        with source.working("Reading the photo"):
            query = HeldQuery(name, images.decode(file.read(), name), owner)
        source.lab.queries.hold(query)
        return query

    token = work_on(read).token
    if wants_json():
        return respond(
            "",
            work_on(
                lambda source: PAGES[page](refits.ready(source), Params(asked | {"query": token}))
            ),
        )
    return done(here(query=token, photo=None, box=None))


@blueprint.post("/match/mirror")
@needs(Right.SEE)
def reflect() -> Response:
    """The body is one JPEG frame. It is held in memory for this request only."""
    asked, data, response = Params(request.args), request.get_data(), Response(status=204)
    with lab().frames.admit(g.visitor.id) as is_admitted:
        if is_admitted:
            frame = images.decode_frame(data)
            result = work_on(lambda source: mirror.of_frame(refits.ready(source), asked, frame))
            response = respond("pages/match/reflection.html", result)
    response.headers["X-Wait-Seconds"] = f"{lab().frames.wait(g.visitor.id):.3f}"
    return response


@blueprint.post("/match/keep")
@needs(Right.EDIT)
def keep() -> Response:
    asked = params()
    if "query" not in asked:
        raise BadInputError("query is missing. Upload a photo on the Match page first.")
    query = work_on(lambda source: query_of(source, asked, fits.recipe_of(source, Params({}))))
    choices = imports.choices()
    import_id = queries.keep(lab(), g.visitor, g.collection, query, choices)
    return done(link("", gallery=choices.gallery, **{"import": import_id}))


@blueprint.post("/evaluate/apply")
@needs(Right.EDIT)
def apply_split() -> Response:
    asked = params()
    if "split" not in asked:
        raise BadInputError("split is missing. Choose the split to apply.")
    places = work_on(lambda source: Experiment.of(source, asked).parts(source).galleries)
    tested = list(places.values()).count("test")
    detail = (
        f"{len(places) - tested:,} photos will train and {tested:,} will test. None is deleted."
    )
    if page := asking("Arrange the galleries by this split?", detail, "Apply", link("evaluate")):
        return page
    editing.set_galleries(lab(), g.collection, places)
    return done(galleries_url(g.collection.id))


@blueprint.get("/evaluate/report")
@needs(Right.SEE)
def report() -> Response:
    asked = params()
    result = work_on(
        lambda source: report_page.page(refits.ready(source), asked), wait="save" in asked
    )
    if wants_json():
        return respond("", result)
    if "HX-Request" in request.headers:  # the progress bar has run out; the report is its own page
        return done(request.full_path)
    html = render_template("reports/evaluation.html", result=result, faces=Right.TAKE in g.rights)
    name = file_name(f"{g.collection.name} report", "html")
    return download(html.encode(), name, inline="save" not in asked)


@blueprint.get("/<name>.<any(npz, mat, ipynb, png):kind>")
@needs(Right.TAKE)
def file(name: str, kind: str) -> Response:
    asked, write = params(), downloads.FILES.get(f"{name}.{kind}")
    if write is None:
        raise NotFoundError("This collection has no such file.")
    data = work_on(lambda source: write(source, asked), wait=True)
    # The notebook looks for its data under this name.
    return download(
        data, file_name(name if name == "data" else f"{g.collection.name} {name}", kind)
    )


@blueprint.post("/check")
@needs(Right.TAKE)
def check() -> Response:
    with uploaded_results() as file:
        asked = params()
        found = work_on(lambda source: results.page(source, asked, file))
    return respond("pages/check/results.html", found)


@contextmanager
def uploaded_results() -> Iterator[Member]:
    request.max_content_length = min(settings.RESULTS_BYTES, quotas.upload_bytes(g.visitor))
    sent = request.files.get("results")
    if not sent or not sent.filename:
        raise BadInputError("No file arrived. Choose your .npz or .mat file (`results`).")
    with tempfile.TemporaryDirectory() as folder:
        sent.save(path := Path(folder, "results"), CHUNK)
        yield Member(tidy_name(sent.filename), path.stat().st_size, lambda: path.open("rb"))


def _chart(page: str, asked: Params) -> Response:
    """Any chart of a page is that page's URL with `chart=` and `format=`."""
    name, kind = asked["chart"], asked.choice("format", *chart_files.CHART_FORMATS)
    faces = Right.TAKE in g.rights
    data = work_on(
        lambda source: chart_files.chart_file(
            source, PAGES[page](refits.ready(source), asked), name, kind, faces
        ),
        wait=True,
    )
    return download(data, f"{name}.{kind}") if "format" in asked else picture(data)
