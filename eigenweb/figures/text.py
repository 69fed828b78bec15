"""Markdown with maths and code, as HTML that holds nothing that a browser would run or fetch."""

import functools
import html
import re
from typing import TYPE_CHECKING, Any

from eigenweb.errors import BadInputError
from eigenweb.figures import maths

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_TIMES = re.compile(r"(?<=[\w)])\*+(?=[\w(])")
# Maths waits behind a number between two such characters, so that Markdown leaves it alone.
_MARK = "\ue000"
_HELD = re.compile(rf"{_MARK}(\d+){_MARK}")
_CODE = re.compile(r"(`+).*?\1", re.S)


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


@functools.lru_cache(maxsize=2000)
def to_html(text: str, inline: bool = False) -> str:
    parts = list(maths.parts(text.replace(_MARK, "")))
    held = "".join(
        f"{_MARK}{n}{_MARK}" if latex else typed for n, (typed, latex, _) in enumerate(parts)
    )
    markup = (_renderer().renderInline if inline else _renderer().render)(held, {"parts": parts})
    return _HELD.sub(lambda found: html.escape(parts[int(found[1])][0]), markup)


def prose_of(text: str) -> str:
    """Without its maths and code."""
    return _CODE.sub("", "".join(typed for typed, latex, _ in maths.parts(text) if not latex))


def slips(text: str) -> list[str]:
    """Whatever in its maths would not show as it was meant."""
    found = []
    for typed, latex, is_displayed in maths.parts(text):
        try:
            if latex:
                maths.mathml(latex, is_displayed)
        except BadInputError as error:
            found.append(f"The maths “{' '.join(typed.split())[:60]}” cannot be shown. {error}")
    for stray in re.findall(
        r"(?<![\w\\:])\\(?:[a-zA-Z]{2,}|\()|(?<=\d)\\times|\$\$|(?<!\\)\$[a-zA-Z]", prose_of(text)
    ):
        found.append(f"“{stray}” stands outside any maths. Put $ before and after the maths.")
    return found


@functools.cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "code"])
    renderer.inline.ruler.before("emphasis", "times", _times)
    renderer.add_render_rule("text", _text)
    return renderer


def _times(state: "StateInline", silent: bool) -> bool:
    """The stars in 2*3*4 are not emphasis."""
    if found := _TIMES.match(state.src, state.pos):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


def _text(_: object, tokens: list[Any], place: int, __: object, env: dict[str, Any]) -> str:
    def shown(found: re.Match[str]) -> str:
        typed, latex, is_displayed = env["parts"][int(found[1])]
        try:
            return maths.mathml(latex, is_displayed)
        except BadInputError:
            return f'<code class="bad-maths">{html.escape(typed)}</code>'

    return _HELD.sub(shown, html.escape(tokens[place].content))
