"""Every page of a collection's model, by its path. URLs and worksheets both name them so."""

from collections.abc import Callable
from dataclasses import dataclass

from eigenweb.core.recipe import CHOICES, STAGES, Recipe
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages import start, what_came_next
from eigenweb.lab.pages.check import handout
from eigenweb.lab.pages.eigenfaces import map as map_page
from eigenweb.lab.pages.eigenfaces import one, overview, solvers, steps
from eigenweb.lab.pages.evaluate import compare, curves, people, score, strangers, verify
from eigenweb.lab.pages.evaluate.experiment import PLAN_NAMES
from eigenweb.lab.pages.match import find, methods, mirror, result
from eigenweb.lab.pages.reconstruct import build, compress, morph, rebuild
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result


@dataclass(frozen=True)
class Page:
    compute: Callable[[Source, Params], Result]
    tab: str
    label: str  # among its tab's views. With none, it is reached from another page
    uses: tuple[str, ...] = ()  # the choices of the recipe and of the plan that affect it
    parameters: str = ""  # its own

    def __call__(self, source: Source, params: Params) -> Result:
        method = params.get("method")
        if "method" in self.uses:
            source = source.for_method(method)
        elif Recipe.parse({"method": method}).estimator.framer:
            params = Params(params | {"method": ""})  # Or else it would take the face size away.
        return self.compute(source, params)

    @property
    def template(self) -> str:
        """Templates have the names of their modules."""
        return self.compute.__module__.removeprefix("eigenweb.lab.").replace(".", "/") + ".html"

    @property
    def takes_upload(self) -> bool:
        return "query" in self.parameters.split()


def _through(stage: str) -> tuple[str, ...]:
    stages = STAGES[: STAGES.index(stage) + 1]
    return tuple(name for name, row in CHOICES.items() if row.stage in stages)


_FACES, _LIT, _MODEL, _ALL = map(_through, ("faces", "light", "model", "verdict"))
_RANKING, _SCORE = _through("distance"), (*_through("classifier"), *PLAN_NAMES)
_TASK = *_LIT, "components", "skip", "distance", "classifier", *PLAN_NAMES
_QUERY = "photo query box pick page"

PAGES = {
    "start": Page(start.page, "", "", (), "part"),
    "start/next": Page(what_came_next.page, "", ""),
    "eigenfaces": Page(overview.page, "eigenfaces", "Overview", _MODEL, "first"),
    "eigenfaces/one": Page(one.page, "eigenfaces", "One by one", _LIT, "number"),
    "eigenfaces/map": Page(map_page.page, "eigenfaces", "Map", _MODEL, "x y person galleries"),
    "eigenfaces/steps": Page(steps.page, "eigenfaces", "How it is computed", _FACES),
    "eigenfaces/solvers": Page(solvers.page, "eigenfaces", "", _FACES, "side"),
    "check": Page(handout.page, "eigenfaces", "Check my code", _TASK, "fold"),
    "reconstruct": Page(
        rebuild.page, "reconstruct", "Rebuild a photo", _FACES, f"{_QUERY} k at basis"
    ),
    "reconstruct/build": Page(
        build.page, "reconstruct", "Build a face", _FACES, "seed w1 w2 w3 w4 w5 w6 w7 w8"
    ),
    "reconstruct/morph": Page(morph.page, "reconstruct", "Morph", _FACES, "from to mix"),
    "reconstruct/compress": Page(
        compress.page, "reconstruct", "Compress", _FACES, f"{_QUERY} k rank"
    ),
    "match": Page(result.page, "match", "One face", _ALL, f"{_QUERY} by top verdict fold"),
    "match/mirror": Page(mirror.page, "match", "Live mirror", _RANKING, "photo k"),
    "match/find": Page(
        find.page, "match", "Find faces", _FACES, "query k top smallest largest measure"
    ),
    "match/methods": Page(methods.page, "match", "", ("method", *_FACES), f"{_QUERY} fold"),
    "evaluate": Page(score.page, "evaluate", "Score", _ALL + PLAN_NAMES, "page top"),
    "evaluate/people": Page(people.page, "evaluate", "People", _SCORE),
    "evaluate/curves": Page(
        curves.page, "evaluate", "Curves", _SCORE, "vary at against values choose"
    ),
    "evaluate/compare": Page(compare.page, "evaluate", "Compare", _SCORE),
    "evaluate/strangers": Page(strangers.page, "evaluate", "Strangers", _ALL + PLAN_NAMES),
    "evaluate/verify": Page(verify.page, "evaluate", "", _RANKING + PLAN_NAMES),
}
TABS = list(dict.fromkeys(page.tab for page in PAGES.values() if page.tab))


def parameters_of(path: str) -> list[str]:
    """What a link to the page may name. With `fold`, it repeats one run of a split."""
    own = PAGES[path].parameters.split()
    return [*own, *PAGES[path].uses, *CHOICES, *PLAN_NAMES * ("fold" in own)]
