"""The members of a ZIP or tar archive. Nothing is unpacked under its own name."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO, Any, cast

from eigenweb import settings
from eigenweb.errors import BadInputError
from eigenweb.intake.members import CHUNK, Member, UploadTooLargeError, damaged, tidy_name

_LONGEST_READ = 20 * CHUNK
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}
# Explorer writes names in its computer's own code page, and does not say which.
_CODE_PAGES = ["cp850", "cp866", "gbk", "big5", "cp932"]
_IS_UTF_8 = 0x800


class Allowance:
    """What the archives of one upload may still unpack."""

    def __init__(self) -> None:
        self._files, self._bytes = settings.UPLOAD_FILES, settings.UNPACKED_BYTES

    def spend(self, size: int, archive: str) -> None:
        self._files -= 1
        self._bytes -= max(size, 0)
        if self._files < 0:
            raise _too_many_files(archive)
        if self._bytes < 0:
            raise UploadTooLargeError(
                f"{archive} unpacks to more than the {settings.UNPACKED_BYTES / settings.GB:g} GB "
                "that an upload may hold; split it into smaller archives."
            )


class _ShortReads:
    """A file that refuses long reads: zipfile and tarfile read an index of any length at once."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name

    def read(self, size: int = -1) -> bytes:
        if size > _LONGEST_READ:
            raise _too_many_files(self._name)
        return self._file.read(size)

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._file, attribute)


def list_members(file: IO[bytes], name: str, allowance: Allowance) -> list[Member]:
    """The files in the archive called `name`, readable for as long as `file` is open."""
    start = file.read(2)
    file.seek(0)
    content = _UNPACKERS[start](file) if start in _UNPACKERS else file
    lister = _zip_members if start == b"PK" else _tar_members
    members = []
    try:
        for member in lister(cast(IO[bytes], _ShortReads(content, name)), name):
            allowance.spend(member.size, name)
            members.append(member)
    except BadInputError:
        raise
    except Exception as error:  # Both libraries raise many kinds of error on damaged data.
        raise damaged(name) from error
    return members


def _zip_members(file: IO[bytes], name: str) -> Iterator[Member]:
    archive = zipfile.ZipFile(file)
    raw = {
        e: e.orig_filename.encode("cp437")
        for e in archive.infolist()
        if not e.flag_bits & _IS_UTF_8
    }
    encoding = _encoding_of(raw.values())
    for entry in archive.infolist():
        spelled = raw[entry].decode(encoding) if entry in raw else entry.filename
        if not spelled.endswith(("/", "\\")):
            path = tidy_name(f"{name}/{spelled}")
            yield Member(path, entry.file_size, partial(_open_zipped, archive, entry, path))


def _encoding_of(names: Iterable[bytes]) -> str:
    """Finder writes UTF-8 without saying so. A wrong guess at a code page keeps names distinct."""
    text = b"\n".join(
        sorted({part for name in names for part in name.split(b"/") if not part.isascii()})
    )
    try:
        text.decode("utf-8")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        best = from_bytes(text, cp_isolation=_CODE_PAGES, threshold=1).best()
        return best.encoding if best else _CODE_PAGES[0]
    return "utf-8"


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise BadInputError(f"{name} is encrypted; unpack the archive and add the folder.")
    # zipfile unpacks bzip2 and LZMA without any bound, and Deflate64 not at all.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadInputError(
            f"{name} is compressed by a method other than Deflate; unpack the archive and add "
            "the folder."
        )
    return archive.open(entry)


def _tar_members(file: IO[bytes], name: str) -> Iterator[Member]:
    if file.read(262)[257:] != b"ustar":
        raise BadInputError(f"{name} is compressed but is no tar archive; unpack it first.")
    file.seek(0)
    archive = tarfile.TarFile(fileobj=file, encoding="utf-8")
    for entry in archive:
        if not entry.isdir():
            path = tidy_name(f"{name}/{entry.name}")
            yield Member(path, entry.size, partial(_open_tarred, archive, entry, path))
    # tarfile takes a damaged header for the end, and a checksum is read only at the real end.
    if file.read(_LONGEST_READ).strip(b"\0"):
        raise damaged(name)


def _open_tarred(archive: tarfile.TarFile, entry: tarfile.TarInfo, name: str) -> IO[bytes]:
    if entry.isfile() and (file := archive.extractfile(entry)):
        return file
    raise BadInputError(f"{name} is a link, not a file; pack the file itself.")


def _too_many_files(archive: str) -> UploadTooLargeError:
    return UploadTooLargeError(
        f"{archive} lists more than the {settings.UPLOAD_FILES:,} files that an upload may hold; "
        "split it into smaller archives."
    )
