"""The network's two files: where they are kept, and getting them. Each is checked before use."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO, NamedTuple

from eigenweb import settings
from eigenweb.errors import BadInputError, NoNetworkError, StorageError
from eigenweb.progress import blocks

_CHUNK, _SILENT_SECONDS = 2**16, 20


class File(NamedTuple):
    repository: str
    name: str
    size: int
    sha256: str
    licence: str

    @property
    def url(self) -> str:
        hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
        return f"{hub.rstrip('/')}/{self.repository}/resolve/main/{self.name}"

    def fits(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256


YUNET = File(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    122_489,
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    "MIT",
)
SFACE = File(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    10_667_852,
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    "Apache 2.0",
)
FILES = YUNET, SFACE
data_folder: Path | None = None  # that of the running server
_checked: set[tuple[Path, int]] = set()  # with its time of change


def folder() -> Path:
    named = os.environ.get("EIGENWEB_MODELS")
    return Path(named).expanduser() if named else (data_folder or settings.data_folder()) / "models"


def missing() -> list[File]:
    """Those that are not there, or are not the published ones."""
    return [file for file in FILES if not _is_sound(file)]


def require() -> None:
    if missing():
        raise NoNetworkError(
            "The network method needs two files of 11 MB that are missing or damaged. The owner "
            "can get them on the network's page, or with `eigenweb download-network`."
        )


def read(file: File) -> bytes:
    require()
    return (folder() / file.name).read_bytes()


def download() -> None:
    """This is the only request that Eigenweb ever makes. Nothing is kept unless all of it is."""
    from http.client import HTTPException
    from urllib.request import urlopen

    fetched = {}
    for file in missing():
        try:
            with urlopen(file.url, timeout=_SILENT_SECONDS) as response:
                data = b"".join(response.read(_CHUNK) for _ in blocks(file.size, _CHUNK))
            trouble = "was cut short, or is not the published file"
        except (OSError, HTTPException) as error:
            data, trouble = b"", f"could not be fetched ({getattr(error, 'reason', error)})"
        if not file.fits(data):
            raise BadInputError(
                f"{file.url} {trouble}, so nothing was kept. Try again. Or get both files on "
                f"another computer, and drop them on the network's page or put them in {folder()}."
            )
        fetched[file] = data
    _keep(fetched)


def accept(sent: Iterable[tuple[str, IO[bytes]]]) -> None:
    """Files that a user brought, under any names."""
    strays = []
    for name, stream in sent:
        data = stream.read(SFACE.size + 1)
        if file := next((each for each in FILES if each.fits(data)), None):
            _keep({file: data})
        else:
            strays.append(name)
    if strays and missing():
        raise BadInputError(
            f"{strays[0]} is not one of the network's files, or is damaged. Still needed: "
            f"{' and '.join(file.name for file in missing())}."
        )


def _keep(files: dict[File, bytes]) -> None:
    try:
        folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder()) as unfinished:
            for file, data in files.items():
                Path(unfinished, file.name).write_bytes(data)
            for file in files:
                Path(unfinished, file.name).replace(folder() / file.name)
    except OSError as error:
        raise StorageError(
            f"The files cannot be saved in {folder()} ({error.strerror}). Make room there, or "
            "name another folder in EIGENWEB_MODELS."
        ) from None


def _is_sound(file: File) -> bool:
    path = folder() / file.name
    try:
        seen = path, path.stat().st_mtime_ns
        if seen not in _checked and file.fits(path.read_bytes()):
            _checked.add(seen)
    except OSError:
        return False
    return seen in _checked
