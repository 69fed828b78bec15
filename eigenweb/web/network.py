"""Getting the network's files. Only whoever runs the server may start that."""

from flask import Blueprint, Response, request, url_for

from eigenweb import settings
from eigenweb.errors import BadInputError
from eigenweb.intake.members import tidy_name
from eigenweb.lab.access import SAMPLE
from eigenweb.network import weights
from eigenweb.runtime.jobs import Job
from eigenweb.web.access import Who, needs
from eigenweb.web.responses import done, is_fragment, respond
from eigenweb.web.site import lab, params, site_of, wants_json

blueprint = Blueprint("network", __name__, url_prefix="/network")


@blueprint.get("")
@needs(Who.MEMBER)
def offer() -> Response:
    job, missing = site_of().download, weights.missing()
    if not missing and "back" in request.args:
        return done(_back())
    is_running = bool(job and not job.outcome.done())
    if is_fragment() and not is_running:  # The progress bar has run out.
        return done(request.full_path)
    failure = job.outcome.exception() if job and not is_running else None
    state = {"missing": [file.name for file in missing], "running": is_running}
    return respond("network.html", state, job=job, failure=failure, back=_back())


@blueprint.post("")
@needs(Who.TEACHER)
def install() -> Response:
    """With `files`, it takes those. Without, it downloads them."""
    request.max_content_length = 2 * weights.SFACE.size + settings.FORM_BYTES
    site = site_of()
    if "cancel" in request.form:
        lab().jobs.stop(lambda job: job is site.download)
    elif "files" in request.files:
        sent = [
            (tidy_name(f.filename), f.stream) for f in request.files.getlist("files") if f.filename
        ]
        if not sent:
            raise BadInputError("No file arrived. Choose the network's two files (`files`).")
        site.download = None
        weights.accept(sent)
    else:
        if not site.download or site.download.outcome.done():
            site.download = lab().jobs.start(None, "", "network", _download)
        if wants_json():
            site.download.outcome.result()
    lab().cache.forget(SAMPLE)  # A worksheet's figures may have left the network out.
    return done(url_for(".offer", back=_back()), {"missing": [f.name for f in weights.missing()]})


def _download(job: Job) -> None:
    with job.working("Fetching the network"):
        weights.download()


def _back() -> str:
    """Only a page of this site."""
    back, root = params().get("back", ""), request.script_root
    is_ours = back.startswith((f"{root}/collections/", f"{root}/worksheets", f"{root}/start"))
    return back if is_ours else url_for("home.index")
