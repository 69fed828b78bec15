"""Markdown with maths and code, as HTML that holds nothing that a browser would run or fetch."""

import functools
import html
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element, tostring

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_UNSAFE_ATTRIBUTES = ("href", "style", "class", "id", "src")


def to_html(text: str) -> str:
    return str(_renderer().render(text))


@functools.cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    renderer = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    options: dict[str, Any] = {"allow_space": False, "allow_digits": False, "allow_labels": False}
    return renderer.use(dollarmath_plugin, renderer=_mathml, double_inline=True, **options)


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
    return tostring(math, encoding="unicode", short_empty_elements=False)
