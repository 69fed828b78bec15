"""Markdown with maths and code, as HTML that holds nothing that a browser would run or fetch."""

import functools
import html
import re
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element, tostring

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_TIMES = re.compile(r"(?<=[\w)])\*+(?=[\w(])")
_UNSAFE_ATTRIBUTES = ("href", "style", "class", "id", "src")


@functools.lru_cache(maxsize=2000)
def to_html(text: str, inline: bool = False) -> str:
    return str((_renderer().renderInline if inline else _renderer().render)(text))


@functools.cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    renderer = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "code"])
    renderer.inline.ruler.before("emphasis", "times", _times)
    options: dict[str, Any] = {"allow_space": False, "allow_digits": False, "allow_labels": False}
    return renderer.use(dollarmath_plugin, renderer=_mathml, double_inline=True, **options)


def _times(state: "StateInline", silent: bool) -> bool:
    """The stars in 2*3*4 are not emphasis."""
    if found := _TIMES.match(state.src, state.pos):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


def _mathml(latex: str, options: dict[str, Any]) -> str:
    from latex2mathml.converter import convert_to_element

    try:
        math = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # It has a dozen kinds of error, with no common parent.
        return f'<code class="bad-maths">{html.escape(latex)}</code>'
    # Its own serialiser would turn a typed < back into a tag.
    element: Element
    for element in math.iter():
        element.text = html.unescape(element.text or "")
        element.attrib = {k: v for k, v in element.items() if k not in _UNSAFE_ATTRIBUTES}
    if options["display_mode"]:
        math.set("tabindex", "0")  # it may scroll sideways
    return tostring(math, encoding="unicode", short_empty_elements=False)
