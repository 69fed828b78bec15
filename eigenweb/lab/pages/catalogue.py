"""Every page of a collection's model, by its path. URLs and worksheets both name them so."""

from collections.abc import Callable

from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.check import handout
from eigenweb.lab.pages.eigenfaces import map, one, overview, solvers, steps
from eigenweb.lab.pages.evaluate import compare, curves, people, score, strangers
from eigenweb.lab.pages.match import find, methods, result
from eigenweb.lab.pages.reconstruct import build, compress, morph, rebuild
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result

PAGES: dict[str, Callable[[Source, Params], Result]] = {
    "eigenfaces": overview.page,
    "eigenfaces/one": one.page,
    "eigenfaces/map": map.page,
    "eigenfaces/steps": steps.page,
    "eigenfaces/solvers": solvers.page,
    "reconstruct": rebuild.page,
    "reconstruct/build": build.page,
    "reconstruct/morph": morph.page,
    "reconstruct/compress": compress.page,
    "match": result.page,
    "match/methods": methods.page,
    "match/find": find.page,
    "evaluate": score.page,
    "evaluate/people": people.page,
    "evaluate/curves": curves.page,
    "evaluate/compare": compare.page,
    "evaluate/strangers": strangers.page,
    "check": handout.page,
}


def template_of(path: str) -> str:
    """Templates have the names of their modules."""
    return PAGES[path].__module__.removeprefix("eigenweb.lab.").replace(".", "/") + ".html"
