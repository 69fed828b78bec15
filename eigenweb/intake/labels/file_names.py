"""People from file names: the usual rule, and patterns such as `*_{person}.jpg`."""

import fnmatch
import itertools
import re
from collections import Counter
from collections.abc import Callable

from eigenweb import settings
from eigenweb.errors import BadInputError
from eigenweb.intake.labels import words
from eigenweb.intake.members import IMAGE_SUFFIX

_COPY = re.compile(r"( ?\(\d+\)|( -)? copy( \d+)?)+$", re.IGNORECASE)
_SEPARATORS = " _-.,#("
_MOST_FIELDS = 5
_EVEN = 0.7  # the share of photos in groups of one size


def stem_of(path: str) -> str:
    """A file's name without its suffix and the marks that copying adds."""
    return _COPY.sub("", IMAGE_SUFFIX.sub("", path.rpartition("/")[2])).strip()


def people_in(stems: list[str]) -> list[str | None]:
    """The name or code that each file starts with, where that is likely to be a person."""
    # yaleB01_P00 and yaleB02_P00 are two people, but em1-4 and em2-5 beside gs1-4 are one.
    coded = [re.match(r"([^\W\d_]+)\d+(?=[-_. ]\w)", stem) for stem in stems]
    one_prefix = len({code[1].casefold() for code in coded if code}) == 1
    # In 12_3 the first number is the person, unless it counts the files.
    pairs = [re.fullmatch(r"(\d+)[-_. ]\w{1,12}", stem) for stem in stems]
    firsts = [pair[1] for pair in pairs if pair]
    counting = len(firsts) > 3 and len(set(firsts)) == len(firsts)
    people: list[str | None] = []
    for stem, code, pair in zip(stems, coded, pairs, strict=True):
        if known := words.CODE.match(stem):
            people.append(known[0])
        elif words.BY_A_DEVICE.match(stem):
            people.append(None)
        elif code and one_prefix and not words.is_container(code[1].casefold()):
            people.append(code[0])
        else:
            people.append(pair[1] if pair and not counting else _name_in(stem))
    return people


def _name_in(stem: str) -> str | None:
    """The words before any number: Ada Lovelace 2, 01 Ada Lovelace, ada.happy."""
    name = re.split(
        r"\d|\.(?=\S)|[-_ ](?i:train|test)", re.sub(r"^\d{1,3}[-_. ]+", "", stem), maxsplit=1
    )[0]
    name = name.strip(_SEPARATORS)
    is_initial = len(name) == 1 and name.isascii()
    return None if is_initial or all(map(words.is_container, words.words_of(name))) else name


def patterns_for(paths: list[str]) -> list[str]:
    """A pattern for each field of the commonest kind of name, and one for its leading letters.

    Before them come the parts of a field that sort the names into groups of one size.
    """
    names = [re.split(r"([-_. ]+)", path.rpartition("/")[2]) for path in paths]
    usual = Counter(tuple(parts[1::2]) for parts in names).most_common(1)[0][0]

    def pattern(field: int, before: int = 0, after: int = 0) -> str:
        own, ends = "?" * before + "{person}" + "?" * after, enumerate(usual[:_MOST_FIELDS])
        return "".join((own if at == field else "*") + each for at, each in ends) + "*"

    fields, even = range(len(usual[:_MOST_FIELDS])), dict[int, str]()
    for field in fields:
        texts = Counter(parts[2 * field] for parts in names if tuple(parts[1::2]) == usual)
        for before, after in itertools.product(range(3), range(5)):
            groups = Counter(text[before : -after or None] for text in texts.elements())
            size, alike = Counter(groups.values()).most_common(1)[0]
            if size > 1 and alike > 1 and size * alike >= _EVEN * len(paths) and "" not in groups:
                even.setdefault(len(groups), pattern(field, before, after))
    most_people = [even[count] for count in sorted(even, reverse=True)[:2]]
    return [*most_people, *map(pattern, fields), "{person}[0-9]*"]


def matcher(pattern: str) -> Callable[[str], str | None]:
    """A function from a path to the part of it that `{person}` stands for.

    The pattern is a glob that must fit the end of the path. `{person}` takes as little as it can,
    as late as it can, within one folder's or file's name.
    """
    if pattern.count("{person}") != 1 or len(pattern) > settings.NAME_LENGTH:
        raise BadInputError(
            f"people is “{pattern[:40]}”, but must be a short pattern with {{person}} in it once, "
            "such as *_{person}.jpg or {person}/*."
        )
    parts = pattern.replace("\\", "/").strip("/").split("/")
    at = next(n for n, part in enumerate(parts) if "{person}" in part)
    before, after = (_glob(each) for each in parts[at].split("{person}"))
    others = [(n, _glob(part)) for n, part in enumerate(parts) if n != at]

    def person_in(path: str) -> str | None:
        names = path.split("/")[-len(parts) :]
        if len(names) < len(parts) or not all(glob.match(names[n]) for n, glob in others):
            return None
        name = names[at]
        ends = [end for end in range(1, len(name) + 1) if after.match(name, end)]
        start = next(
            (n for n in reversed(range(max(ends, default=0))) if before.match(name, 0, n)), None
        )
        if start is None:
            return None
        return name[start : next(end for end in ends if end > start)].strip(_SEPARATORS) or None

    return person_in


def _glob(pattern: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(pattern), re.IGNORECASE)
