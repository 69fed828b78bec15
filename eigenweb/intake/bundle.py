"""A collection as a ZIP of ordinary folders, with a manifest for what folders cannot say."""

import io
import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, get_args

from eigenweb.errors import BadInputError
from eigenweb.intake.images import Picture
from eigenweb.intake.members import IMAGE_SUFFIX, tidy_name
from eigenweb.intake.photos import Crop, Framing, Gallery, IncomingPhoto, checked_crop

MANIFEST = "eigenweb.json"
_VERSION = 1
_UNLABELLED = "unlabelled"
_FORBIDDEN_ON_WINDOWS = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
_LONGEST_PART = 50  # Characters: four bytes each still fit the 255 that file systems allow.


class Entry(NamedTuple):
    """A stored photo. `data` is what `Picture.stored` gave."""

    name: str
    person: str | None
    gallery: str
    crop: Crop | None
    data: bytes


class _Outbox(io.RawIOBase):
    """A stream that cannot seek, so that zipfile never goes back to bytes already sent."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(self._parts[-1])

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def write_bundle(entries: Iterable[Entry], framing: str) -> Iterator[bytes]:
    """The ZIP, a photo at a time, laid out as `gallery/person/file`."""
    import zipfile

    outbox = _Outbox()
    photos: dict[str, dict[str, Any]] = {}
    folders: dict[str | None, str] = {None: _UNLABELLED}
    taken = {_UNLABELLED}
    # Deflate marks its own end, which some unpackers need in a ZIP written as a stream.
    with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, person, gallery, crop, data in entries:
            if person not in folders:
                folders[person] = _unused(_safe(person or ""), "", taken)
            stem = _safe(IMAGE_SUFFIX.sub("", posixpath.basename(name)))
            suffix = ".png" if data.startswith(b"\x89PNG") else ".jpg"
            path = _unused(f"{gallery}/{folders[person]}/{stem}", suffix, taken)
            photos[path] = {"name": name, "person": person, "gallery": gallery, "crop": crop}
            archive.writestr(path, data)
            yield outbox.take()
        manifest = {"version": _VERSION, "framing": framing, "photos": photos}
        archive.writestr(MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=1))
    yield outbox.take()


def _safe(text: str) -> str:
    """A file or folder name that every system accepts, and that `read` takes for no litter."""
    text = _FORBIDDEN_ON_WINDOWS.sub("_", text)[:_LONGEST_PART].strip(". ")
    text = tidy_name(text)
    return f"_{text}" if _WINDOWS_DEVICE.match(text) or text.startswith(("_", "@", "$")) else text


def _unused(stem: str, suffix: str, taken: set[str]) -> str:
    """A path not yet taken, even on a file system that ignores case."""
    path, number = stem + suffix, 1
    while path.casefold() in taken:
        number += 1
        path = f"{stem} ({number}){suffix}"
    taken.add(path.casefold())
    return path


class Manifests:
    """What the manifests among some files state about the photos beside them."""

    def __init__(self) -> None:
        self._stated: dict[str, dict[str, Any]] = {}

    def add(self, name: str, data: bytes) -> None:
        try:
            manifest = json.loads(data)
            if manifest["version"] != _VERSION:
                raise ValueError("another version")
            self._stated |= {
                tidy_name(f"{posixpath.dirname(name)}/{path}"): _checked(entry, manifest["framing"])
                for path, entry in manifest["photos"].items()
            }
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ):
            raise BadInputError(
                f"{name} is damaged or from a newer Eigenweb, so people were taken from the "
                "folders; download the collection again to keep its names and crops."
            ) from None

    def photo(self, name: str, picture: Picture) -> IncomingPhoto:
        """A photo that was added to the folders, or moved, is left to the layout."""
        if stated := self._stated.get(name):
            return IncomingPhoto(picture=picture, settled=True, **stated)
        return IncomingPhoto(name, picture)


def _checked(entry: dict[str, Any], framing: str) -> dict[str, Any]:
    person, gallery, crop = entry["person"], entry["gallery"], entry["crop"]
    if gallery not in get_args(Gallery) or framing not in get_args(Framing):
        raise ValueError("an unknown gallery or framing")
    if person is not None and not (person.strip() and person.encode()):  # Only real text encodes.
        raise ValueError("no name")
    return {
        "name": tidy_name(entry["name"]),
        "person": person,
        "gallery": gallery,
        "crop": None if crop is None else checked_crop(crop),
        "framing": framing,
    }
