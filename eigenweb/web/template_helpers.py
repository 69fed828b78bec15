"""What templates can call: links that carry the recipe, pictures, numbers and source code."""

import base64
import functools
import inspect
import json
import math
import pkgutil
import textwrap
import time
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any
from urllib.parse import urlencode

import numpy as np
from flask import Flask, g, request
from jinja2 import StrictUndefined
from markupsafe import Markup
from PIL import Image

from eigenweb import settings
from eigenweb.classroom import roster
from eigenweb.classroom.marking.grading import points_text
from eigenweb.core import recipe
from eigenweb.core.arrays import Array
from eigenweb.core.evaluation.disturbances import DISTURBANCES
from eigenweb.core.methods import DEFAULT_METHODS, METHODS
from eigenweb.figures import pictures
from eigenweb.figures.text import plural, to_html
from eigenweb.intake.class_lists import ENCODINGS
from eigenweb.lab.access import SAMPLE, Right
from eigenweb.lab.galleries import quotas
from eigenweb.lab.pages.catalogue import PAGES, TABS
from eigenweb.lab.pages.evaluate import curves
from eigenweb.lab.pages.evaluate.experiment import PLAN_NAMES
from eigenweb.web.site import ASSETS, joined, lab, site_of

_QUERY_NAMES = ("photo", "query", "box")
# Besides the recipe and the split, what follows the user among the pages of a tab.
_CARRIED = {"match": _QUERY_NAMES, "reconstruct": _QUERY_NAMES}


def install(app: Flask) -> None:
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.globals.update(
        {
            each.__name__: each
            for each in (
                asset,
                asset_text,
                maths_font,
                link,
                here,
                state,
                source,
                inline,
                mixture,
                kept,
            )
        },
        site=site_of(app),
        settings=settings,
        recipes=recipe,
        curves=curves,
        plan_names=PLAN_NAMES,
        default_methods=DEFAULT_METHODS,
        method_names=METHODS,
        pages=PAGES,
        tab_names=TABS,
        disturbances=DISTURBANCES,
        upload_bytes=quotas.upload_bytes,
        name_of=roster.name_of,
        encodings=ENCODINGS,
        Right=Right,
        math=math,
        # As globals, these reach macros too.
        g=g,
        request=request,
    )
    app.jinja_env.filters.update(
        crc=crc,
        number=number,
        percent=percent,
        plural=plural,
        date=date,
        markdown=lambda words, inline=False: Markup(to_html(words, inline)),
        duration=duration,
        points=points_text,
        local_time=lambda seconds: time.strftime("%Y-%m-%dT%H:%M", time.localtime(seconds)),
        data_url=pictures.data_url,
    )


def state() -> dict[str, str]:
    """The URL's parameters, with the recipe's defaults resolved where the page knows them."""
    if "state" not in g:
        g.state = dict(joined(request.args))
        for name in ("expired", "verdict", "threshold_of"):  # these hold for one request
            g.state.pop(name, None)
        # A check must not take the default number of components for a stated one.
        if "recipe" in g and (request.view_args or {}).get("page") != "check":
            g.state |= g.recipe.typed()
    known: dict[str, str] = g.state
    return known


def link(page: str = "", **changes: object) -> str:
    """A URL in this collection, with the recipe and whatever else that page carries."""
    carried = (*recipe.NAMES, *PLAN_NAMES, *_CARRIED.get(page.partition("/")[0], ()))
    kept = {name: value for name, value in state().items() if name in carried}
    return _url(
        f"{request.script_root}/collections/{g.collection.id}/{page}".rstrip("/"), kept | changes
    )


def here(method: str | None = None, **changes: object) -> str:
    """This view with some parameters changed; None takes one away."""
    kept: dict[str, object] = dict(state())
    if method:
        stages = "features", "model", "distance"
        own = dict.fromkeys(
            ["threshold", *(n for n, row in recipe.CHOICES.items() if row.stage in stages)]
        )
        kept |= own | {"method": method}
        if kept.get("vary") not in curves.varied_under(recipe.Recipe(method)):
            kept |= {"vary": None, "at": None} if "vary" in kept else {}
    return _url(request.script_root + request.path, kept | changes)


@functools.cache
def asset_text(name: str) -> Markup:
    return Markup((ASSETS / "static" / name).read_text(encoding="utf-8"))


@functools.cache
def maths_font() -> str:
    """As a data URL, for a report that must stand alone."""
    font = (ASSETS / "static/vendor/stix-two-math.woff2").read_bytes()
    return f"data:font/woff2;base64,{base64.b64encode(font).decode()}"


def asset(name: str) -> str:
    return f"{request.script_root}/static/{name}?v={_version(name)}"


def inline(values: Any, kind: str = "grey", reach: float | None = None) -> str:
    """A picture as a data URL: it needs no request, and no cache ever holds it."""
    if isinstance(values, Image.Image):
        return pictures.data_url(pictures.thumbnail(values, 640))
    if kind == "signed":
        return pictures.data_url(pictures.png(pictures.signed(values, reach)))
    encode = pictures.jpeg if kind == "small" else pictures.png
    return pictures.data_url(encode(pictures.grey(values)))


def kept(caller: Callable[[], str]) -> str:
    """A costly part of a page that is the same for everyone. Only the sample never changes."""
    if g.collection.id != SAMPLE:
        return caller()
    cache = lab().cache
    return cache.get(cache.scope(SAMPLE), request.full_path, caller, _wait)


def mixture(mean: Array, moves: Array) -> str:
    """A picture and some changes to it, which `mix` in figures.js adds up. Each is in bytes."""
    reaches = np.abs(moves).max(axis=(1, 2), keepdims=True) / 127 + 1e-9
    layers = np.rint(np.concatenate([mean[None], moves / reaches + 128])).astype(np.uint8)
    data = base64.b64encode(layers.tobytes()).decode()
    return json.dumps({"shape": mean.shape, "steps": reaches.ravel().tolist(), "layers": data})


@functools.cache
def source(name: str) -> str:
    """The real code of something in `eigenweb.core`, such as "eigenfaces:fit"."""
    return textwrap.dedent(inspect.getsource(pkgutil.resolve_name(f"eigenweb.core.{name}")))


def number(value: float, digits: int = 4) -> str:
    """About `digits` significant figures, and never an exponent for a large number."""
    text = f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"
    return text.replace("-", "−")


def percent(share: float) -> str:
    return f"{share:.1%}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{number(1000 * seconds, 2)} ms"


def date(seconds: float) -> str:
    return time.strftime("%d %B %Y, %H:%M", time.localtime(seconds)).lstrip("0")


def _wait(other: Future[Any]) -> None:
    other.exception()


def crc(text: str) -> int:
    return zlib.crc32(text.encode())


@functools.cache
def _version(name: str) -> int:
    return crc(asset_text(name))


def _url(path: str, values: dict[str, Any]) -> str:
    query = urlencode({name: text for name, text in values.items() if text is not None}, safe=":,/")
    return f"{path}?{query}" if query else path
