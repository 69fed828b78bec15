"""What templates can call: pictures, numbers and source code."""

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
from eigenweb.lab.galleries.collections import new_id
from eigenweb.lab.pages.catalogue import PAGES, TABS
from eigenweb.lab.pages.evaluate import curves
from eigenweb.lab.pages.match.find import MEASURES
from eigenweb.network import weights
from eigenweb.web import links
from eigenweb.web.site import ASSETS, lab, site_of


def install(app: Flask) -> None:
    app.jinja_env.undefined = StrictUndefined
    helpers: list[Any] = [asset, asset_text, maths_font, source, inline, mixture, kept, new_id]
    app.jinja_env.globals.update(
        {each.__name__: each for each in [*helpers, links.link, links.here, links.state]},
        links=links,
        site=site_of(app),
        settings=settings,
        recipes=recipe,
        curves=curves,
        measures=MEASURES,
        weights=weights,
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
