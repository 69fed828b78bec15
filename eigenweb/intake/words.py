"""What one folder's or one file's name says, on its own."""

import re

from eigenweb.intake.members import IMAGE_SUFFIX
from eigenweb.intake.photos import Gallery


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words for a place that holds photos, or for the photos themselves.
_CONTAINERS = _set("""
    album aligned all and archive backup batch bilder bmp burst cam camera capture captures color
    colour copy crop cropped data database dataset datasets db dcim desktop dir documents download
    downloads export face faces file files final folder fotos foto frame frames gallery gray grey
    headshot headshots icloud image imagen images img imgs input iphone jpeg jpg known media
    misc my new of original originals other others out output part people persons pgm photo photos
    pic pics picture pictures png portrait portraits probe processed query raw resized roll sample
    samples scan scans screenshots selfie selfies set sets shot snap snapshot split src subjects
    subset temp test testing the tmp train training unknown unlabeled unlabelled unnamed unsorted
    untitled upload uploads webcam whatsapp zip фото 照片 图片 写真
""")
# Words for how or when a photo was taken.
_CONDITIONS = _set("""
    angry centerlight closed dark day disgust down evening fear front frontal glasses happy indoor
    left leftlight light morning neutral night noglasses normal open outdoor pose profile right
    rightlight sad scarf session side sleepy smile smiling straight sunglasses surprise surprised
    take up video wink
""")
# Words for many people. Such a folder is nobody, yet its `s1` is not another one's `s1`.
_GROUPS = _set("""
    actors ar at att boys celeba celebrities celebs classmates colleagues essex extended family
    fei female females feret friends girls gt jaffe lfw male males malestaff men olivetti orl
    staff students t team women yale b
""")
_GALLERIES: dict[str, Gallery] = {
    "train": "training",
    "training": "training",
    "test": "test",
    "testing": "test",
}
# These are galleries only as one of a pair: Val is also a name, and any folder a "gallery".
_PAIRED_GALLERIES: dict[str, Gallery] = {
    "gallery": "training",
    "enrol": "training",
    "enroll": "training",
    "probe": "test",
    "probes": "test",
    "query": "test",
    "queries": "test",
    "val": "test",
    "valid": "test",
    "validation": "test",
}

_WORD = re.compile(r"[^\W\d_]+")
_JOINT = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?i:(?<=[a-z]{2})(?=faces)|(?:(?<=train)|(?<=test)|(?<=ing)|(?<=face))"
    r"(?=set|data|db|im[ag]|photo|pic))"
)
# Eight digits alone may be a student's number, so they need a time after them.
_DATE = re.compile(r"(19|20)\d\d([-_. ][01]\d([-_. ][0-3]\d|$)|[01]\d[0-3]\d[-_ T]?\d{4})")
_CAMERA_FOLDER = re.compile(r"\d{3}(APPLE|CANON|NIKON|MSDCF|ANDRO|MEDIA|GOPRO|OLYMP|[A-Z]*_\w+)$")
_CAMERA_FILE = re.compile(
    r"_?(img|mvimg|dsc[fn]?|dcim|pxl|pict|imag|cimg|gopr|dji|(?-i:SAM|WIN|WP|MG)|vid|fb_img|received|"
    r"signal|snapchat|inshot|vlcsnap|mmexport|bioid)[-_ ]?e?\d{3}|p[\da-c]\d{6}|"
    r"(whatsapp|screen ?shot|bildschirmfoto|capture d|captura de|photo on|pasted image|снимок|"
    r"微信图片|屏幕截图|スクリーンショット)|(?=.*\d)[\da-f]{8}(-?[\da-f]{4}){2}|\d[\d_]{17}|img[-_]",
    re.IGNORECASE,
)
_COPY = re.compile(r"( ?\(\d+\)|( -)? copy( \d+)?)+$", re.IGNORECASE)
_SEPARATORS = " _-.,#("
# In turn: subject01 and m-001; person07_12 and yaleB01_P00; 12_3 and 00001fa010; KA.AN1.39.
_CODE = re.compile(
    r"(?i:(s|p|m|w|f|id|sub|subj|subject|person|user|class|student|individual)[-_. ]?\d+)(?!\d)"
    r"|[^\W\d_]+\d+(?=[-_. ]\w)|\d+(?=[-_. ]+\w|[A-Za-z]{1,2}(\d|$))|[A-Z]{2}(?=\.[A-Z]{2}\d)"
)


def words_of(name: str) -> list[str]:
    """The words of a name, in lower case: TrainDatabase gives train and database."""
    return _WORD.findall(_JOINT.sub(" ", name).casefold())


def gallery_hint(name: str) -> tuple[Gallery | None, bool]:
    """The gallery that a name hints at, and whether it could mean nothing else."""
    words = words_of(name)
    others = [word for word in words if word not in _CONTAINERS]
    named = {_GALLERIES[word] for word in words if word in _GALLERIES}
    if named:
        return (named.pop(), not others) if len(named) == 1 else (None, False)
    if all(word in _PAIRED_GALLERIES for word in others):
        return next((_PAIRED_GALLERIES[w] for w in words if w in _PAIRED_GALLERIES), None), False
    return None, False


def is_neutral(folder: str) -> bool:
    """Whether a folder only holds photos, and says nothing of who is in them."""
    words = words_of(folder)
    if _DATE.match(folder) or _CAMERA_FOLDER.match(folder):
        return True
    if words == ["face"] and folder[-1].isdigit():  # face1, face2: one for each person.
        return False
    return bool(words) and all(word in _CONTAINERS or word in _CONDITIONS for word in words)


def is_group(folder: str) -> bool:
    """Whether a folder is named for many people, or for a data set."""
    words = words_of(folder)
    known = all(word in _GROUPS or word in _CONTAINERS for word in words)
    return known and any(len(word) > 2 for word in words) and not folder[-1].isdigit()


def suggests_data_set(folder: str) -> bool:
    """Whether a folder is called something like umist_faces, which ada_faces also is."""
    return not {"faces", "dataset", "database", "db", "lfw"}.isdisjoint(words_of(folder))


def stem_of(file: str) -> str:
    """A file's name without its suffix and the marks that copying adds."""
    return _COPY.sub(
        "", IMAGE_SUFFIX.sub("", file).removesuffix(".npy").removesuffix(".mat")
    ).strip()


def code_in(stem: str) -> str | None:
    """The code for a person that a file's name starts with, such as subject01 or 12."""
    if _CAMERA_FILE.match(stem) or _DATE.match(stem):
        return None
    code = _CODE.match(stem)
    return code[0] if code and not is_neutral(code[0]) else None


def name_in(stem: str) -> str | None:
    """The words that a file's name starts with, less any that describe the photo."""
    if _CAMERA_FILE.match(stem) or _DATE.match(stem):
        return None
    name = re.split(r"\d", re.sub(r"^\d+[-_. ]+", "", stem), maxsplit=1)[0]
    parts = re.split(r"([-_. ]+)", name.strip(_SEPARATORS))
    # Only in lower case, since Day and Light are surnames too.
    while len(parts) > 1 and parts[-1].islower() and is_neutral(parts[-1]):
        del parts[-2:]
    while len(parts) > 1 and parts[0].casefold() in _CONTAINERS:
        del parts[:2]
    name = "".join(parts)
    is_initial = len(name) == 1 and name.isascii()
    return name if _WORD.search(name) and not is_initial and not is_neutral(name) else None
