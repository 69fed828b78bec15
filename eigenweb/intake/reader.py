"""Files, folders, archives and matrices -> a stream of photos, and of files that gave none."""

import itertools
import os
import posixpath
import re
import stat
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from eigenweb import settings
from eigenweb.errors import BadInputError
from eigenweb.intake.bundle import MANIFEST, Manifests
from eigenweb.intake.images import check_bytes, decode
from eigenweb.intake.matrices.tables import holds_pixels
from eigenweb.intake.members import (
    CHUNK,
    IMAGE_SUFFIX,
    Member,
    UploadTooLargeError,
    check_is_read,
    check_not_set_aside,
    is_litter,
    is_text,
    tidy_name,
    too_many_photos,
)
from eigenweb.intake.photos import Answers, IncomingPhoto, Listing, Skipped, UnclearError
from eigenweb.intake.text_tables import Rows
from eigenweb.threads import CORES, mapped

if TYPE_CHECKING:
    from eigenweb.intake.archives import Allowance

_DEEPEST_ARCHIVE = 3
_ARCHIVE_STARTS = (b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b", b"BZh", b"\xfd7zXZ")
_MATRIX_STARTS = (b"MATLAB ", b"\x93NUMPY")
_MATRIX_SUFFIXES = (".mat", ".npy", ".npz")

_TABLE_SUFFIX = re.compile(
    r"\.(csv|tsv|tab|txt|text|dat|data|lst|list|labels?|ext)$", re.IGNORECASE
)
_SMALL_FILE = 20_000  # Bytes. Handing a smaller one to another thread costs more than it saves.

Item = IncomingPhoto | Skipped | Listing
# An item or the work that gives it, after the share of its container that has been read.
_Step = tuple[float, Item | UnclearError | Callable[[], Item]]


class NamedFile(NamedTuple):
    """A file on disk, and the "/"-separated relative name that the user knows it by."""

    name: str
    path: Path


def files_at(path: Path) -> list[NamedFile]:
    """A file, or all files under a folder, named as a browser's upload would name them."""
    if not path.exists():
        raise BadInputError(f"{path} does not exist; check the path.")
    name = path.resolve().name if path.name in ("", "..") else path.name
    return list(_walk(path, name, ())) if path.is_dir() else [NamedFile(name, path)]


def _walk(folder: Path, name: str, above: tuple[Path, ...]) -> Iterator[NamedFile]:
    real = folder.resolve()
    if real in above:  # A link that leads back up.
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield NamedFile(name, folder)  # Reading it will report why it cannot be read.
        return
    for entry in entries:
        file = NamedFile(f"{name}/{entry.name}", folder / entry.name)
        if os.path.isdir(entry):  # noqa: PTH112  (never raises, unlike its kin)
            yield from _walk(file.path, file.name, (*above, real))
        else:
            yield file


def read(
    files: Iterable[NamedFile],
    answers: Answers | None = None,
    progress: Callable[[float], None] | None = None,
    cores: int = CORES,
) -> Iterator[Item]:
    """Every photo in the files, one at a time, and every text that may list them.

    `progress` hears the share done, and may raise to cancel. A file that cannot be used is
    `Skipped`. Only `TooLargeError`, for the whole upload, and `UnclearError` end the reading.
    """
    photos, question = 0, None
    found = _Upload(answers or Answers()).read([_member(file) for file in files], depth=0)
    for is_slow, run in itertools.groupby(found, lambda step: callable(step[1])):
        for done, item in mapped(_finished, run, cores if is_slow else 1):
            photos += isinstance(item, IncomingPhoto)
            if photos > settings.PHOTOS_PER_COLLECTION:
                raise too_many_photos()
            if progress:
                progress(done)
            if isinstance(item, UnclearError):
                question = question or item
            else:
                yield item
    if question and not photos:  # Beside photos, an odd matrix is only a side file.
        raise question
    if progress:
        progress(1.0)


def _finished(step: _Step) -> tuple[float, Item | UnclearError]:
    done, item = step
    item = item() if callable(item) else item
    if isinstance(item, IncomingPhoto) and "mask" in item.name.lower() and item.image.getcolors(2):
        item = Skipped(item.name, f"{item.name} is a mask in two colours, and not a photo.")
    return done, item


def _decoded(manifests: Manifests, name: str, data: bytes) -> Item:
    try:
        return manifests.photo(name, decode(data, name))
    except BadInputError as error:
        return Skipped(name, str(error))


def _member(file: NamedFile) -> Member:
    name = tidy_name(file.name)
    try:
        status = file.path.stat()
    except OSError:
        return Member(name, 0, partial(_refuse, name))
    if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
        return Member(name, 0, partial(_refuse, name))
    return Member(name, status.st_size, lambda: file.path.open("rb"))


def _refuse(name: str) -> IO[bytes]:
    raise BadInputError(f"{name} cannot be opened as a file; check its link and its permissions.")


class _Upload:
    """The reading of one upload, whose archives share their bounds."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._allowance: Allowance | None = None

    def read(self, members: list[Member], depth: int) -> Iterator[_Step]:
        members = [member for member in members if not is_litter(member.name)]
        if sum(bool(IMAGE_SUFFIX.search(m.name)) for m in members) > settings.PHOTOS_PER_COLLECTION:
            raise too_many_photos()
        manifests = Manifests()
        # A folder's matrices are read together, as the labels may be in a file of their own.
        matrices: dict[str, list[Member]] = defaultdict(list)
        done, total = 0, sum(member.size for member in members) or 1
        for member in sorted(members, key=lambda member: not _is_manifest(member)):
            try:
                check_not_set_aside(member.name)
                kind, data = _load(member)
                if kind == "matrix":
                    matrices[posixpath.dirname(member.name)].append(member)
                    continue
                if kind == "archive":
                    for share, item in self._read_archive(member, depth):
                        yield (done + share * member.size) / total, item
                elif _is_manifest(member):
                    manifests.add(member.name, data)
                elif kind == "text":
                    yield (
                        done / total,
                        Listing(member.name, [cells for _, cells in Rows(data, member.name)]),
                    )
                else:
                    work = partial(_decoded, manifests, member.name, data)
                    yield done / total, work() if len(data) < _SMALL_FILE else work
            except (UploadTooLargeError, UnclearError):
                raise
            except BadInputError as error:
                yield done / total, Skipped(member.name, str(error))
            done += member.size
        for group in matrices.values():
            from eigenweb.intake.matrices.photos import read_matrices

            size = sum(file.size for file in group)
            for share, item in read_matrices(group, self._answers):
                yield (done + share * size) / total, item
            done += size

    def _read_archive(self, member: Member, depth: int) -> Iterator[_Step]:
        from eigenweb.intake.archives import Allowance, list_members

        if depth == _DEEPEST_ARCHIVE:
            raise BadInputError(f"{member.name} lies inside too many archives; unpack them first.")
        self._allowance = self._allowance or Allowance()
        with ExitStack() as stack:
            # Going back in a compressed member would unpack it from its start each time.
            opened = stack.enter_context(member.on_disk()).open("rb") if depth else member.open()
            members = list_members(stack.enter_context(opened), member.name, self._allowance)
            if all(is_litter(inner.name) for inner in members):
                raise BadInputError(f"{member.name} holds no files; pack the photos again.")
            yield from self.read(members, depth + 1)


def _is_manifest(member: Member) -> bool:
    return member.name.rpartition("/")[2] == MANIFEST


def _load(member: Member) -> tuple[str, bytes]:
    """The kind of a file, by its content, and all of that content unless it is a container."""
    name = member.name
    with member.opened() as file:
        start = file.read(min(member.size + 1, CHUNK))
        if start.startswith(_MATRIX_STARTS) or name.lower().endswith(_MATRIX_SUFFIXES):
            return "matrix", b""
        check_is_read(name, start)
        if start.startswith(_ARCHIVE_STARTS) or start[257:262] == b"ustar":
            return "archive", b""
        kind = "text" if _TABLE_SUFFIX.search(name) and is_text(start) else "file"
        if kind == "text":
            # The first megabyte may end inside a character.
            whole = start if len(start) < CHUNK else start[: start.rfind(b"\n") // 2 * 2 or None]
            if holds_pixels([cells for _, cells in itertools.islice(Rows(whole, name), 30)]):
                return "matrix", b""
        check_bytes(member.size, name)
        rest = iter(partial(file.read, CHUNK), b"") if len(start) == CHUNK else ()
        return kind, b"".join((start, *rest))
