"""What the other methods say of the same query."""

from dataclasses import dataclass

from eigenweb.core.methods import METHODS
from eigenweb.errors import UnfitGalleryError
from eigenweb.lab.models import fits
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.match.result import Ranked, match_query, query_and_rows
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result


@dataclass(frozen=True)
class Opinion:
    method: str
    verdict: str | None = None
    person: str | None = None
    right: bool | None = None
    nearest: Ranked | None = None
    reason: str | None = None
    need: str | None = None  # why the method could not run


@dataclass(frozen=True)
class Opinions(Result):
    methods: list[Opinion]


def page(source: Source, params: Params) -> Opinions:
    """What each of the other methods says, on its own defaults."""
    recipe, said = fits.recipe_of(source, params), []
    query_and_rows(source, params, recipe)  # A wrong query is no one method's trouble.
    for method in (each for each in METHODS if each != recipe.method):
        try:
            theirs = source.for_method(method)
            own = fits.defaults_of(theirs, method, recipe)
            found = match_query(
                theirs, Params({"top": "1"}), own, *query_and_rows(theirs, params, own)
            )
            said.append(
                Opinion(
                    method, found.verdict, found.person, found.right, found.ranking[0], found.reason
                )
            )
        except UnfitGalleryError as error:
            said.append(Opinion(method, need=str(error)))
    return Opinions(recipe=recipe, methods=said)
