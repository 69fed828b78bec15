"""Every page of a collection's model, by its path. URLs and worksheets both name them so."""

from collections.abc import Callable

from eigenweb.core import recipe
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages import start
from eigenweb.lab.pages.check import handout
from eigenweb.lab.pages.eigenfaces import map, one, overview, solvers, steps
from eigenweb.lab.pages.evaluate import compare, curves, people, score, strangers
from eigenweb.lab.pages.evaluate.experiment import PLAN_NAMES
from eigenweb.lab.pages.match import find, methods, mirror, result
from eigenweb.lab.pages.reconstruct import build, compress, morph, rebuild
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result

PAGES: dict[str, Callable[[Source, Params], Result]] = {
    "start": start.page,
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
    "match/mirror": mirror.page,
    "evaluate": score.page,
    "evaluate/people": people.page,
    "evaluate/curves": curves.page,
    "evaluate/compare": compare.page,
    "evaluate/strangers": strangers.page,
    "check": handout.page,
}

_QUERY = "photo query box pick page"
# What each page takes, besides the recipe. The pages of Evaluate also take a split.
_PARAMETERS = {
    "start": "part",
    "eigenfaces": "first",
    "eigenfaces/one": "number",
    "eigenfaces/map": "x y person galleries",
    "eigenfaces/solvers": "side",
    "reconstruct": f"{_QUERY} k at basis",
    "reconstruct/build": "seed w1 w2 w3 w4 w5 w6 w7 w8",
    "reconstruct/morph": "from to mix",
    "reconstruct/compress": f"{_QUERY} k rank",
    "match": f"{_QUERY} by top verdict fold {' '.join(PLAN_NAMES)}",
    "match/methods": f"{_QUERY} fold {' '.join(PLAN_NAMES)}",
    "match/mirror": "photo k",
    "match/find": "query k top",
    "evaluate": "page top",
    "evaluate/curves": "vary at against values choose",
    "check": f"fold {' '.join(PLAN_NAMES)}",
}


def parameters_of(path: str) -> list[str]:
    plan = PLAN_NAMES if path.startswith("evaluate") else ()
    return [*_PARAMETERS.get(path, "").split(), *plan, *recipe.NAMES]


def template_of(path: str) -> str:
    """Templates have the names of their modules."""
    return PAGES[path].__module__.removeprefix("eigenweb.lab.").replace(".", "/") + ".html"
