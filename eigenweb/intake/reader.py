"""Files, folders, archives and matrices -> a stream of photos, and of files that gave none."""

import itertools
import os
import posixpath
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
from eigenweb.intake.members import (
    CHUNK,
    IMAGE_SUFFIX,
    Member,
    UploadTooLargeError,
    check_not_set_aside,
    is_litter,
    tidy_name,
    too_many_photos,
)
from eigenweb.intake.photos import AmbiguousShapeError, IncomingPhoto, Skipped
from eigenweb.threads import CORES, mapped

if TYPE_CHECKING:
    from eigenweb.intake.archives import Allowance

_DEEPEST_ARCHIVE = 3
_ARCHIVE_STARTS = (b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b")
_OTHER_ARCHIVE_STARTS = (b"Rar!", b"7z\xbc\xaf", b"BZh", b"\xfd7zXZ", b"\x1f\x9d")
_MATRIX_STARTS = (b"MATLAB ", b"\x93NUMPY")
_MATRIX_SUFFIXES = (".mat", ".npy", ".npz")

_SMALL_FILE = 20_000  # Bytes. Handing a smaller one to another thread costs more than it saves.

Item = IncomingPhoto | Skipped
# An item or the work that gives it, after the share of its container that has been read.
_Step = tuple[float, Item | Callable[[], Item]]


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
    shape: str | None = None,
    progress: Callable[[float], None] | None = None,
    cores: int = CORES,
) -> Iterator[IncomingPhoto | Skipped]:
    """Every photo in the files, one at a time.

    `shape` settles an ambiguous matrix. `progress` hears the share done, and may raise to cancel.
    A file that cannot be used is `Skipped`. Only a limit of the whole upload (`TooLargeError`)
    and `AmbiguousShapeError` end the reading.
    """
    photos = 0
    found = _Upload(shape).read([_member(file) for file in files], depth=0)
    runs = itertools.groupby(found, lambda step: callable(step[1]))
    for done, item in (
        each for slow, run in runs for each in mapped(_finished, run, cores if slow else 1)
    ):
        photos += isinstance(item, IncomingPhoto)
        if photos > settings.PHOTOS_PER_COLLECTION:
            raise too_many_photos()
        if progress:
            progress(done)
        yield item
    if progress:
        progress(1.0)


def _finished(step: _Step) -> tuple[float, Item]:
    done, item = step
    return done, item() if callable(item) else item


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

    def __init__(self, shape: str | None) -> None:
        self._shape = shape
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
                else:
                    work = partial(_decoded, manifests, member.name, data)
                    yield done / total, work() if len(data) < _SMALL_FILE else work
            except (UploadTooLargeError, AmbiguousShapeError):
                raise
            except BadInputError as error:
                yield done / total, Skipped(member.name, str(error))
            done += member.size
        for group in matrices.values():
            from eigenweb.intake.matrices.stacks import read_matrices

            size = sum(file.size for file in group)
            for share, item in read_matrices(group, self._shape):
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
    with member.opened() as file:
        start = file.read(min(member.size + 1, CHUNK))
        if start.startswith(_MATRIX_STARTS) or member.name.lower().endswith(_MATRIX_SUFFIXES):
            return "matrix", b""
        if start.startswith(_ARCHIVE_STARTS) or start[257:262] == b"ustar":
            if member.name.lower().endswith((".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp")):
                raise BadInputError(f"{member.name} is a document; save its photos as files.")
            return "archive", b""
        if start.startswith(_OTHER_ARCHIVE_STARTS):
            raise BadInputError(
                f"{member.name} is an archive other than ZIP, tar or tar.gz; unpack it first."
            )
        check_bytes(member.size, member.name)
        rest = iter(partial(file.read, CHUNK), b"") if len(start) == CHUNK else ()
        return "file", b"".join((start, *rest))
