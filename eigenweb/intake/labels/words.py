"""The few words that a path's shape cannot stand in for."""

import re

from eigenweb.intake.photos import Gallery

UNNAMED = 99  # the rank of a title with no word for people
GALLERIES: dict[str, Gallery] = dict.fromkeys(["train", "training", "tr"], "training")
GALLERIES |= dict.fromkeys(["test", "testing", "te", "tst"], "test")
# These are galleries only as one of a pair: Val is also a name, and any folder a "gallery".
_PAIRED: dict[str, Gallery] = dict.fromkeys(["gallery", "enrol", "enroll"], "training")
_PAIRED |= dict.fromkeys(["probe", "query", "val", "valid", "validation"], "test")
_CONTAINER = re.compile(
    r"(archive|batch|cropped|dat|data|database|dataset|db|desktop|download|face|fea|folder|foto|"
    r"image|img|part|photo|pic|picture|selfie|set|x|chat)s?"
)
# When or how a photo was taken. These count only where there are two levels of folders.
OCCASION = re.compile(
    r"(session|day|take)[-_ ]?\d*|(19|20)\d\d([-_. ]?\d\d){0,2}|frontal|profile|left|right|night",
    re.IGNORECASE,
)
# Folders that a device or a service names, and those that say that they name nobody.
NOBODY = re.compile(
    r"dcim|\d{3}[A-Z_]{5}|photos from \d{4}|unknown|unlabell?ed|unsorted", re.IGNORECASE
)
# Files that a camera or an app names: a known prefix, a leading date, or a long hash.
BY_A_DEVICE = re.compile(
    r"_?(img|dsc[fn]?|pxl|pict|gopr|(?-i:SAM|WIN|MG))[-_ ]?e?\d{3}|p\d{7}|whatsapp|screen ?shot|"
    r"(19|20)\d\d([-_. ]\d\d[-_. ]\d\d|\d{4}[-_ T]?\d{4})|.*(?=[a-f]*\d)[\da-f]{12}",
    re.IGNORECASE,
)
# A person's code: subject01, s3, m-001, or the five digits that FERET's names start with.
CODE = re.compile(
    r"(s|p(?!\d{7})|m|w|f|id|sub|subj|subject|person|user|student)[-_. ]?\d+(?!\d)|"
    r"\d{5}(?=_\d{6}_|[a-z]{2}\d)",
    re.IGNORECASE,
)
_JOINT = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[XY])(?=t[re])|(?i:(?=train|test|faces)|(?<=train)(?!ing|or)|(?<=test)(?=set|d|im|l))"
)


def words_of(name: str) -> list[str]:
    """The words of a name, in lower case: TrainDatabase gives train and database."""
    return re.findall(r"[^\W\d_]+", _JOINT.sub(" ", name).casefold())


def is_container(word: str) -> bool:
    return bool(_CONTAINER.fullmatch(word))


def gallery_hint(name: str) -> tuple[Gallery | None, bool]:
    """The gallery that a name hints at, and whether it could mean nothing else."""
    words = [word for word in words_of(name) if not is_container(word)]
    named = {GALLERIES[word] for word in words if word in GALLERIES}
    if len(named) == 1:
        return named.pop(), len(words) == 1 and len(words[0]) > 3
    return _PAIRED.get(words[0]) if len(words) == 1 else None, False


# For the columns and variables that may name people. Earlier words are surer: beside `subject`, a
# `label` may well be the expression.
_PEOPLE = "person people subject identity id gnd label target y l class name dirname"
_NOT_PEOPLE = (
    "age gender sex race pose light expression emotion fold split usage idx index indice ind"
)


def rank_as_label(title: str) -> int | None:
    """Low for a title that surely names people. None for one that surely does not."""
    found, ranked = {word.removesuffix("s") for word in words_of(title)}, _PEOPLE.split()
    if found.intersection(_NOT_PEOPLE.split()):
        return None
    return next((n for n, word in enumerate(ranked) if word.removesuffix("s") in found), UNNAMED)
