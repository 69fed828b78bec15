"""A file to read, whether on disk or in an archive, and what its name alone says."""

import errno
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from eigenweb import settings
from eigenweb.errors import BadInputError, StorageError, TooLargeError

CHUNK = 1 << 20

IMAGE_SUFFIX = re.compile(
    r"\.(jpe?g|jfif|mpo|png|p[bgpn]m|gif|bmp|tiff?|webp|avif|hei[cf]|tga)$", re.IGNORECASE
)
_LITTER = re.compile(
    r"(^|/)((__MACOSX|@eaDir|\$RECYCLE\.BIN|\.(git|svn|AppleDouble|ipynb_checkpoints|thumbnails"
    r"|Trash[^/]*))/|(\.[^/]*|(eh)?thumbs\.db|desktop\.ini|Icon\ufffd)$)",
    re.IGNORECASE,
)
_SET_ASIDE = re.compile(r"(\.(bad|bak|old|orig|tmp|part|crdownload)|~)$", re.IGNORECASE)
_AS_NPZ = "save its arrays as .npz, .mat or CSV"
_OTHER_KINDS: list[tuple[bytes, tuple[str, ...], str, str]] = [
    (rb"Rar!", (), "a RAR archive", "unpack it first"),
    (rb"7z\xbc\xaf", (), "a 7-Zip archive", "unpack it first"),
    (rb"\x1f\x9d|\x28\xb5\x2f\xfd", (), "a .Z or Zstandard archive", "unpack it first"),
    (rb"%PDF", (), "a PDF document", "save its photos as files"),
    (
        rb"\x80[\2-\5]",
        (".pkl", ".pickle", ".pkz", ".joblib", ".pt", ".pth"),
        "a Python pickle",
        _AS_NPZ,
    ),
    (rb"\x89HDF|PAR1|RDX", (".rdata", ".rds"), "an HDF5, Parquet or R data file", _AS_NPZ),
    (rb"(?!)", (".xlsx", ".xls", ".ods"), "a spreadsheet", "save it as CSV"),
    (
        rb"(?!)",
        (".docx", ".doc", ".pptx", ".odt", ".odp"),
        "a document",
        "save its photos as files",
    ),
    (rb"RIFF....AVI ", (".mp4", ".mov", ".mkv", ".webm"), "a film", "save some frames as photos"),
    (
        rb"8BPS",
        (".cr2", ".cr3", ".nef", ".arw", ".svg", ".jp2", ".jxl"),
        "a kind of picture",
        "save it as JPEG or PNG",
    ),
]
# Control characters, and the surrogates that stand for bytes of a name that is not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


class UploadTooLargeError(TooLargeError):
    """A limit that ends the whole upload, where any other fault skips one file."""


class Member(NamedTuple):
    """`open` raises an error of any kind if the container is damaged."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """The content, with any failure to read it put into plain words."""
        try:
            with self.open() as file:
                yield file
        except BadInputError:
            raise
        except PermissionError as error:
            raise BadInputError(f"{self.name} may not be read; check its permissions.") from error
        except Exception as error:
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise StorageError(
                    f"The disk is too full to unpack {self.name}; make room."
                ) from error
            raise damaged(self.name) from error

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """A temporary copy, for readers that jump about in a file."""
        import shutil
        import tempfile

        with tempfile.TemporaryDirectory(prefix="eigenweb-") as folder:
            path = Path(folder, "content")
            with self.opened() as file, path.open("wb") as copy:
                shutil.copyfileobj(file, copy, CHUNK)
            yield path


def damaged(name: str) -> BadInputError:
    return BadInputError(f"{name} is damaged or cut short; copy or download it again.")


def empty(name: str) -> BadInputError:
    return BadInputError(f"{name} is empty; copy or download it again.")


def tidy_name(name: str) -> str:
    """A relative path in NFC with forward slashes, as any system may have spelled it."""
    name = unicodedata.normalize("NFC", _UNPRINTABLE.sub("\ufffd", name)).replace("\\", "/")
    return "/".join(part for part in name.split("/") if part not in ("", ".", "..")) or "unnamed"


def is_litter(name: str) -> bool:
    """Whether a system left this file, unseen by the user."""
    return _LITTER.search(name) is not None


def check_not_set_aside(name: str) -> None:
    """Refuse a file that its owner has marked as not to be used, even if it would decode."""
    if mark := _SET_ASIDE.search(name):
        raise BadInputError(f"{name} is set aside by its ending {mark[0]}; rename it to use it.")


def too_many_photos() -> UploadTooLargeError:
    return UploadTooLargeError(
        f"The upload holds more than the {settings.PHOTOS_PER_COLLECTION:,} photos that a "
        "collection may have; add a part of it."
    )


def is_text(start: bytes) -> bool:
    """From the first bytes of a file: UTF-16 with its mark, or no control characters."""
    is_netpbm = re.match(rb"P[1-7fF]\s", start)
    return not is_netpbm and bool(
        re.match(rb"\xff\xfe|\xfe\xff|[^\0-\x08\x0e-\x1f]+\Z", start[:2000])
    )


def check_is_read(name: str, start: bytes) -> None:
    """Refuse a sound file of a kind that Eigenweb does not read, by that kind."""
    if IMAGE_SUFFIX.search(name) and start.startswith((b"P5", b"\xff\xd8", b"\x89PNG")):
        return  # nearly every file, so it is spared the list
    for signature, suffixes, kind, mend in _OTHER_KINDS:
        if re.match(signature, start, re.DOTALL) or name.lower().endswith(suffixes):
            raise BadInputError(f"{name} is {kind}, which Eigenweb does not read; {mend}.")
