"""A worksheet and its photos in one ZIP, for next term or for a student at home."""

import itertools
import shutil
import zipfile
from pathlib import Path
from typing import IO

from eigenweb import settings
from eigenweb.classroom import classes
from eigenweb.classroom.worksheets import library
from eigenweb.classroom.worksheets.format import Worksheet, parse
from eigenweb.errors import BadInputError, TooLargeError
from eigenweb.intake.archives import Allowance, list_members
from eigenweb.intake.members import Member
from eigenweb.lab import access
from eigenweb.lab.access import SAMPLE, Right, Visitor
from eigenweb.lab.galleries import collections, importer
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.uploads import Upload

_PHOTOS = "photos.zip"


def write(lab: Lab, worksheet: Worksheet, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(f"{worksheet.id}.toml", worksheet.source)
        if (collection_id := library.collection_of(lab, worksheet)) != SAMPLE:
            collection, _ = access.open_collection(lab, Visitor(), collection_id, Right.TAKE)
            with archive.open(_PHOTOS, "w", force_zip64=True) as photos:
                photos.writelines(collections.as_zip(lab, collection))


def read(lab: Lab, file: IO[bytes], name: str) -> Worksheet:
    """Add the worksheet in a .toml file, or the worksheet and the collection in a ZIP."""
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    if not is_zip:
        return library.add(lab, _text(file, name), name)
    members = list_members(file, name, Allowance())
    sheets = [each for each in members if each.name.endswith(".toml") and "/." not in each.name]
    if len(sheets) != 1:
        raise BadInputError(f"{name} must hold one .toml file. Photos alone go into a collection.")
    with sheets[0].opened() as opened:
        source = _text(opened, name := Path(sheets[0].name).name)
    title = parse("", source, name).collection
    photos = next((each for each in members if each.name.endswith(f"/{_PHOTOS}")), None)
    return library.add(
        lab, source, name, _imported(lab, photos, title) if photos and title else None
    )


def _text(file: IO[bytes], name: str) -> str:
    if len(data := file.read(settings.WORKSHEET_BYTES + 1)) > settings.WORKSHEET_BYTES:
        raise TooLargeError(f"{name} is too long for a worksheet. Split it into several.")
    return library.decoded(data, name)


def _imported(lab: Lab, photos: Member, title: str) -> str:
    taken = {each.name.casefold() for each in classes.teachers_collections(lab)}
    title = title[: settings.NAME_LENGTH - 6]
    names = itertools.chain([title], (f"{title} ({n})" for n in itertools.count(2)))
    collection = collections.create(
        lab, Visitor(), next(n for n in names if n.casefold() not in taken)
    )
    upload = Upload(lab.db.incoming, collection.id)
    try:
        with photos.opened() as file, (upload.folder / _PHOTOS).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        upload.add(_PHOTOS, upload.folder / _PHOTOS)
        import_id = importer.start(lab, Visitor(), collection, upload)
        lab.jobs.wait(import_id, None)
        status = importer.status(lab, Visitor(), collection, import_id)
        if status.error or status.skipped:
            raise BadInputError(status.error or status.skipped[0]["reason"])
    except Exception:
        upload.discard()
        collections.delete(lab, collection)
        raise
    return collection.id
