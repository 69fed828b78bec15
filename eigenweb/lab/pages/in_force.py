"""The settings that follow a user among the pages: their labels, defaults and effect."""

from collections.abc import Mapping
from contextlib import suppress

from eigenweb.core.recipe import CHOICES, Recipe
from eigenweb.errors import BadInputError
from eigenweb.lab.models import fits
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.lab.pages.evaluate.experiment import PLAN_NAMES, Experiment
from eigenweb.lab.params import Params

# What the controls call the parameters whose names are not plain words.
LABELS = {name: row.label for name, row in CHOICES.items()} | {
    "split": "Which photos train",
    "strangers": "People withheld as strangers",
    "repeats": "Repeats",
    "seed": "Seed",
    "disturb": "Test photos are",
    "amount": "Strength",
    "k": "Eigenfaces",
    "reconstruct k": "Components",
    "at": "At these values",
    "reconstruct at": "Also show it with",
    "vary": "Accuracy against",
    "against": "A line for each",
    "values": "Their values",
    "choose": "Choose the best",
    "basis": "Rebuild from",
    "match/find top": "Places",
    "smallest": "Smallest face",
    "largest": "Largest face",
    "number": "Eigenface",
    "x": "Across",
    "y": "Up",
    "mix": "Per cent of the way",
    "rank": "Rank of its own SVD",
    **{f"w{n}": f"Eigenface {n}" for n in range(1, 9)},
}


def choices_used(path: str, asked: Mapping[str, str], recipe: Recipe | None) -> set[str]:
    """Those that affect the page as it was asked for."""
    used, own = {*PAGES[path].uses}, PAGES[path].parameters.split()
    if "fold" in own and "fold" in asked:
        used.update(PLAN_NAMES)
    if "k" in own and "k" not in asked and path != "match/find":  # Its slider starts there.
        used.update(
            PAGES["eigenfaces"].uses if "%" in asked.get("components", "") else ["components"]
        )
    if asked.get("basis") == asked.get("method") == "fisherfaces":
        used.update(["method", "components", "skip", "directions"])
    if "threshold" in asked:
        used.discard("strictness")
    if "vary" in own:  # What it varies, it sets itself.
        used -= {asked.get("vary", "components"), asked.get("against")} - {"size", "method"}
    if recipe and path != "check":
        used -= {name for name in CHOICES if not recipe.takes(name)}
    return used


def defaults(source: Source, path: str, asked: Params) -> dict[str, list[str]]:
    """For each setting: the texts that change nothing, beside the others that were asked for."""
    usual, recipe = Experiment.of(source, Params({})), fits.recipe_of(source, asked)
    own = fits.recipe_of(source, Params({"method": recipe.method})).typed()
    texts = own | {"method": usual.recipe.method} | usual.plan.typed()
    texts |= {"strangers": "0", "repeats": "1", "seed": "0", "disturb": "none", "amount": "40"}
    if path == "check":  # There, a number of components that is stated is required.
        texts = texts | Recipe().typed() | {"components": "", "split": "galleries"}
    found = {name: [texts.get(name, "")] for name in (*CHOICES, *PLAN_NAMES)}
    for name, row in CHOICES.items():
        found[name].append(row.hint)
    with suppress(BadInputError):  # The page that uses a wrong plan will say so.
        in_effect = Experiment.of(source, asked).plan.typed()
        for name in {"repeats", "seed", "amount"} & asked.keys() - in_effect.keys():
            found[name].append(asked[name])
    return found
