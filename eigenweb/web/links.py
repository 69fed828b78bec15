"""The settings in a page's address: which are in force, and which each link carries."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import urlencode

from flask import g, request

from eigenweb.core.recipe import CHOICES, Recipe
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.lab.pages.evaluate import curves
from eigenweb.lab.pages.evaluate.experiment import PLAN_NAMES
from eigenweb.lab.pages.in_force import LABELS, choices_used
from eigenweb.web.site import joined

SETTINGS = (*CHOICES, *PLAN_NAMES)  # These follow the user from page to page.
# A typed threshold is in the units of one model, which each of these changes.
UNITS = [*PAGES["match/mirror"].uses, "split", "strangers", "seed", "fold"]
# The pages' own parameters that wait under "More options", with their defaults.
_FOLDED = {"at": "", "against": "", "values": "", "choose": "test", "basis": "eigenfaces"}
_QUERY_NAMES = ("photo", "query", "box")  # These follow within Match, and within Reconstruct.


def current_page() -> str:
    return str((request.view_args or {}).get("page", ""))


def state() -> dict[str, str]:
    """The URL's parameters, less the settings that are at their defaults."""
    if "state" not in g:
        asked, defaults = joined(request.args), g.get("defaults", {})
        g.state = {
            name: text
            for name, text in asked.items()
            # The first kind hold for one request.
            if not re.fullmatch(r"expired|verdict|\w+_of", name)
            and (name in _own(current_page()) or text.lower() not in defaults.get(name, ()))
        }
    known: dict[str, str] = g.state
    return known


def settings_shown() -> dict[str, list[tuple[str, str, str]]]:
    """Each setting that is not at its default: its name, its label and its value in words."""
    page, shown = current_page(), dict[str, list[tuple[str, str, str]]](used=[], ignored=[])
    for name in SETTINGS if page in PAGES else ():
        if name in state() and name not in _own(page):
            is_used = name in choices_used(page, state(), g.get("recipe"))
            options = CHOICES[name].options if name in CHOICES else {}
            words = options.get(state()[name], state()[name])
            shown["used" if is_used else "ignored"].append((name, LABELS[name], words))
    for name, default in _FOLDED.items():
        if name in _own(page) and state().get(name, default) != default:
            shown["used"].append((name, _label(name) or name.capitalize(), state()[name]))
    return shown


def link(page: str = "", **changes: object) -> str:
    """A URL in this collection, with the settings. No other page has this page's model."""
    kept: dict[str, object] = {}
    asked, own = state(), (_own(current_page()), _own(page))
    for name in SETTINGS:
        # Where a page has a parameter of a setting's name, the setting waits under another.
        was, will_be = (f"kept_{name}" if name in names else name for names in own)
        kept[will_be] = asked.get(was)
    if page in PAGES or not page:
        kept["threshold"] = None
    if page.startswith(("match", "reconstruct")):
        kept |= {name: asked.get(name) for name in _QUERY_NAMES}
    return _url(f"{collection_url()}/{page}".rstrip("/"), kept | changes)


def here(**changes: object) -> str:
    """This view with some parameters changed; None takes one away."""
    kept: dict[str, object] = dict(state())
    if any(name in UNITS and value != kept.get(name) for name, value in changes.items()):
        kept.pop("threshold", None)
    if "against" in changes:
        kept.pop("values", None)
    if "method" in changes:  # Each method has its own defaults.
        stages = "features", "model", "distance"
        kept |= {name: None for name, row in CHOICES.items() if row.stage in stages}
        varied = curves.varied_under(Recipe.parse({}, str(changes["method"] or "")))
        kept |= dict.fromkeys(["vary", "at"] * (kept.get("vary", "photos") not in varied))
    return _url(request.script_root + request.path, kept | changes)


def collection_url() -> str:
    return f"{request.script_root}/collections/{g.collection.id}"


def values_of(names: Iterable[str]) -> dict[str, str]:
    """As the page's controls show them."""
    defaults = g.get("defaults", {})
    return {name: state().get(name) or [*defaults.get(name, ()), ""][0] for name in names}


def in_words(message: str) -> str:
    """An error about a parameter, under the label of its control."""

    def label(found: re.Match[str]) -> str:
        return f"“{words}”" if (words := _label(found[0])) else found[0]

    return re.sub(r"^\w+(?= (is|lists|and) )|\w+(?= is “| are both )", label, message)


def _label(name: str) -> str | None:
    return LABELS.get(f"{current_page()} {name}") or LABELS.get(name)


def _own(page: str) -> list[str]:
    return PAGES[page].parameters.split() if page in PAGES else []


def _url(path: str, values: Mapping[str, object]) -> str:
    query = urlencode({name: text for name, text in values.items() if text is not None}, safe=":,/")
    return f"{path}?{query}" if query else path
