"""What one running app holds, and how a view reaches it."""

import importlib
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from urllib.parse import parse_qsl

from flask import Flask, current_app, g, request
from werkzeug.datastructures import MultiDict

from eigenweb import housekeeping, settings
from eigenweb.classroom import warming
from eigenweb.classroom.marking.edits import Edit
from eigenweb.classroom.rate_limiter import CodeRateLimiter
from eigenweb.core.evaluation.splits import Split
from eigenweb.framing.faces import find_faces
from eigenweb.intake.sample import read_sample
from eigenweb.lab.access import Visitor
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models import stored_source
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.params import Params
from eigenweb.network import weights
from eigenweb.runtime.jobs import Job

T = TypeVar("T")

# A wheel has `templates` and `static` inside the package, and a checkout has them beside it.
_PACKAGE = Path(__file__).parents[1]
ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent


@dataclass(frozen=True)
class Classroom:
    teacher_key: str
    urls: list[str]  # where students reach the server, the likeliest first
    self_signed: bool = False


class Site:
    def __init__(self, folder: Path, classroom: Classroom | None) -> None:
        self.folder, self.classroom = folder, classroom
        weights.data_folder = folder
        self.guesses = CodeRateLimiter()
        self.teacher_passes: set[str] = set()  # in memory, so that a restart signs teachers out
        self.is_served = False  # by Eigenweb's own server, which has time for background work
        self.download: Job | None = None  # the latest, of the network's files
        self._prepared: set[str] = set()  # classes
        self._lab: Lab | None = None
        self._opening = threading.Lock()

    @property
    def lab(self) -> Lab:
        with self._opening:
            if self._lab is None:
                self._lab = housekeeping.open_lab(self.folder, classroom=bool(self.classroom))
                housekeeping.keep_tidy(self._lab)
            return self._lab

    def warm_up(self, app: Flask) -> None:
        """Open the data folder now, and load the slow libraries before a page needs them."""

        def load() -> None:
            importlib.import_module("eigenweb.figures.drawing")
            find_faces(read_sample()[0].image)
            if self.classroom:  # or else a hundred requests would each compile the same template
                for name in app.jinja_env.list_templates(["html"]):
                    app.jinja_env.get_template(name)
                self.prepare_figures()

        _, self.is_served = self.lab, True
        loading = threading.Timer(0.5, load)
        loading.daemon = True
        loading.start()

    def welcome(self, visitor: Visitor | None) -> None:
        """A class may have been too small to prepare for, when its worksheets were assigned."""
        group = visitor.group if visitor else None
        if group and group.id not in self._prepared and warming.is_worthwhile(self.lab, group):
            self._prepared.add(group.id)
            self.prepare_figures()

    def prepare_figures(self, first: str = "") -> None:
        if self.is_served:
            warming.start(self.lab, first)


def site_of(app: Flask = current_app) -> Site:
    site: Site = app.extensions["eigenweb"]
    return site


def lab() -> Lab:
    return site_of().lab


def wants_json() -> bool:
    kinds = ["text/html", "application/json"]
    return request.accept_mimetypes.best_match(kinds) == "application/json"


def arrival() -> float:
    """When the request began. Ask once its body is read: a slow one has a limit."""
    return max(float(g.began), time.time() - settings.SENDING_SECONDS)


def params() -> Params:
    """The URL's parameters, and a posted form's."""
    return joined(request.values)


def joined(values: "MultiDict[str, str]") -> Params:
    """A form has several fields for one crop, and for one split."""
    box, split = ",".join(values.getlist("box")), Split.typed(*values.getlist("split")[:3] or [""])
    typed = values.to_dict() | {"box": box, "split": split}
    typed["person"] = "\n".join(filter(None, values.getlist("person")))  # the Map picks several
    # A value may depend on others, which `NAME_of` lists. With JavaScript, its box is emptied.
    for name in [name for name in typed if name.endswith("_of")]:
        if any(n in values and typed[n] != was for n, was in parse_qsl(typed[name], True)):
            typed[name.removesuffix("_of")] = ""
    return Params(typed)


def work_on(
    work: Callable[[StoredSource], T], *, wait: bool = False, collection_id: str | None = None
) -> T:
    """Work on the request's collection. A page that takes long turns into a progress bar."""
    reading = request.method in ("GET", "HEAD")
    patient = wait or wants_json() or not reading
    key = object() if patient else request.full_path
    patience = None if patient else settings.PATIENCE_SECONDS
    has_left = request.environ.get("eigenweb.has_left", lambda: False)
    return stored_source.work_on(
        lab(), g.visitor.id, collection_id or g.collection.id, key, work, patience, has_left
    )


def edits() -> dict[str, Edit]:
    """A posted form's fields, each with the values of its `was-` field."""
    form = request.form
    names = [name for name in form if not name.startswith("was-")]
    return {name: Edit.of(form[name], form.getlist(f"was-{name}")) for name in names}
