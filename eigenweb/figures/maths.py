"""LaTeX in a text: where it is, and its MathML. What cannot be shown rightly is an error."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from eigenweb.errors import BadInputError

if TYPE_CHECKING:
    from math_core import LatexToMathML

LONGEST, _DEEPEST = 2000, 30
_INSIDE = rf"(?:[^$`\\\n]|\\[^(]|\n(?!\n)){{1,{LONGEST}}}?"
_PARTS = re.compile(
    rf"""(?P<code>(?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`) | \\[\\$`])
    | \$\$(?P<display>[^$]+)\$\$ | \\\[(?P<display2>.{{1,{LONGEST}}}?)\\\]
    | (?P<display3>\\begin\{{(?P<name>\w+\*?)\}}.{{1,{LONGEST}}}?\\end\{{(?P=name)\}})
    | \\\((?P<inline>{_INSIDE})\\\)
    # Prices are not maths: "$5 or $6", "$5-$6".
    | \$(?:(?=[^$]*[\\^_]|[\t\r\f\n][a-z]) | (?=\ \w\ \$) | (?![\s\d])(?=[^$]*[^\s$]\$)
        | (?=\d[^$]*(?<!\s)\$(?!\d)))
      (?!\d[^$]*\s\$\S)(?P<inline2>{_INSIDE})\$
    """,
    re.S | re.X,
)
# In TOML's "…" strings, \times is a tab and "imes".
_LOST_BACKSLASH = re.compile(r"[\b\f]|[\t\r][a-z]|\n(u|abla|eq|ot|orm)\b")
_MACROS = {"tr": r"\operatorname{tr}", "diag": r"\operatorname{diag}", "mbox": r"\text{#1}"}
_MACROS |= {"widetilde": r"\tilde{#1}", "norm": r"\left\lVert #1 \right\rVert"}
# The pages' security policy allows no style attribute, so each style that is used has a class.
_CLASSES = {
    "text-align:right": "right",
    "text-align:left": "left",
    "padding-right:0": "tight-right",
    "padding-left:0": "tight-left",
    "padding-left:1em": "apart",
    "width:100%": "whole",
    "width:50%": "half",
} | {
    f"border-{side}:0.05emsolidcurrentcolor": f"rule-{side}"
    for side in ("top", "right", "bottom", "left")
}


def parts(text: str) -> Iterator[tuple[str, str | None, bool]]:
    """The text in pieces: each as typed, its LaTeX if it is maths, and whether it is displayed."""
    start = 0
    for found in _PARTS.finditer(text):
        if not found["code"]:
            display = found["display"] or found["display2"] or found["display3"]
            yield text[start : found.start()], None, False
            yield found[0], display or found["inline"] or found["inline2"], bool(display)
            start = found.end()
    yield text[start:], None, False


def mathml(latex: str, is_displayed: bool) -> str:
    from math_core import LatexError

    # The converter overflows its stack on very deep nesting, which a macro could also make.
    depths = itertools.accumulate(1 if each == "{" else -1 for each in re.findall("[{}]", latex))
    if len(latex) > LONGEST or max(depths, default=0) > _DEEPEST:
        raise BadInputError("It is too long or too deep. Split it.")
    if re.search(r"\\((re)?newcommand|providecommand|[gex]?def|let)\b", latex):
        raise BadInputError("Commands cannot be defined here. Write them out.")
    if _LOST_BACKSLASH.search(latex) and not re.search(r"\n\t", latex):
        raise BadInputError("A \\ in it was lost. Put such text between ''' and '''.")
    if r"\\" in latex and r"\begin" not in latex and r"\substack" not in latex:
        raise BadInputError(r"For several lines, use \begin{aligned} … \end{aligned}.")
    # Nobody writes a comment here, and `split` lays out as `aligned` does.
    latex = re.sub(r"(?<=\\\\)\[[-\d. ]+(pt|e[mx]|[cm]m)\]", "", latex)  # Rows are evenly spaced.
    latex = re.sub(r"(?<!\\)%", r"\\%", latex).replace("{split}", "{aligned}")
    try:
        markup = _converter().convert_with_local_state(latex, displaystyle=is_displayed)
    except LatexError as error:
        raise BadInputError(str(error).partition(": ")[2]) from None
    if re.search('<menclose notation="(?!box")', markup):
        raise BadInputError("Not every browser can strike maths through.")
    markup = re.sub(r'(<[^<>]*) style="([^"]*)"', lambda tag: tag[1] + _as_class(tag[2]), markup)
    # Displayed maths may scroll sideways, which the keyboard must reach.
    return markup.replace('<math display="block"', '<math display="block" tabindex="0"', 1)


@functools.cache
def _converter() -> "LatexToMathML":
    from math_core import LatexToMathML

    return LatexToMathML(macros=_MACROS, fancy_error=False)


def _as_class(style: str) -> str:
    if colour := re.fullmatch(r"color:(#\w+);", style):
        return f' mathcolor="{colour[1]}"'
    rules = [each for each in style.replace(" ", "").split(";") if each and "justify" not in each]
    if not _CLASSES.keys() >= set(rules):
        raise BadInputError("It asks for a size, a space or a line that the pages cannot draw.")
    return f' class="{" ".join(_CLASSES[each] for each in rules)}"'
