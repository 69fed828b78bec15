"""Every worksheet that there is: built in, in the data folder, or written in the browser."""

import itertools
import re
from contextlib import suppress
from pathlib import Path

from eigenweb.classroom import classes
from eigenweb.classroom.worksheets import editions, step_ids
from eigenweb.classroom.worksheets.format import Worksheet, parse
from eigenweb.errors import BadInputError, ConflictError, NotFoundError, StorageError
from eigenweb.lab.access import SAMPLE
from eigenweb.lab.laboratory import Lab
from eigenweb.store import collections, worksheets
from eigenweb.store.worksheets import Written

_BUILT_IN = Path(__file__).parents[1] / "built_in"


def files(lab: Lab) -> dict[str, Path]:
    folders = _BUILT_IN, lab.folder / "worksheets"
    return {path.stem: path for each in folders for path in sorted(each.glob("[!.]*.toml"))}


def written(lab: Lab) -> dict[str, Written]:
    return {each.id: each for each in worksheets.every(lab.db)}


def every(lab: Lab) -> tuple[list[Worksheet], list[str]]:
    """The usable worksheets, and what is wrong with any other."""
    found, troubles = [], list[str]()
    for worksheet_id, place in (files(lab) | written(lab)).items():
        try:
            worksheet, trouble = _in_force(lab, worksheet_id, place)
            found.append(worksheet)
            troubles += filter(None, [trouble])
        except BadInputError as error:
            troubles.append(str(error))
    return found, troubles


def get(lab: Lab, worksheet_id: str) -> Worksheet:
    place = written(lab).get(worksheet_id) or files(lab).get(worksheet_id)
    if place is None:
        raise NotFoundError("There is no such worksheet.")
    try:
        return _in_force(lab, worksheet_id, place)[0]
    except BadInputError:
        raise NotFoundError("This worksheet has a mistake. The teacher's list names it.") from None


def decoded(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise BadInputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def collection_of(lab: Lab, worksheet: Worksheet) -> str:
    """The id of the collection that its steps use."""
    if not worksheet.collection:
        return SAMPLE
    kept = written(lab).get(worksheet.id)
    if kept and kept.collection_id and _read(kept.id, kept).collection == worksheet.collection:
        return kept.collection_id
    own = [*classes.teachers_collections(lab), *filter(None, [collections.get(lab.db, SAMPLE)])]
    named = [c.id for c in own if c.name.casefold() == worksheet.collection.strip().casefold()]
    if len(named) != 1:
        raise BadInputError(
            f"The worksheet uses the collection “{worksheet.collection}”, but the teacher has "
            f"{'several' if named else 'none'} of that name."
        )
    return named[0]


def known_collection(lab: Lab, worksheet: Worksheet) -> str | None:
    try:
        return collection_of(lab, worksheet)
    except BadInputError:
        return None


def add(lab: Lab, source: str, name: str, collection_id: str | None = None) -> Worksheet:
    """Keep a new worksheet. Its id comes from `name`, or else from its title."""
    title = parse("", source, name or "This").title
    source = step_ids.numbered(source)
    stem = re.sub(r"[\W_]+", "-", Path(name).stem if name else title.lower()).strip("-")[:60]
    with lab.db.write():
        taken = {"", "new", *files(lab), *written(lab)}
        ids = itertools.chain([stem], (f"{stem or 'worksheet'}-{n}" for n in itertools.count(2)))
        worksheet = parse(next(each for each in ids if each not in taken), source, name)
        collection_id = collection_id or known_collection(lab, worksheet)
        worksheets.keep(lab.db, Written(worksheet.id, source, collection_id))
        editions.adopt(lab, worksheet)
    return worksheet


def change(lab: Lab, new: Worksheet) -> None:
    with lab.db.write():
        collection_id = known_collection(lab, new)
        worksheets.keep(lab.db, Written(new.id, new.source, collection_id))
        worksheets.set_collection(lab.db, new.id, collection_id)
        editions.adopt(lab, new)


def file_of(lab: Lab, worksheet: Worksheet) -> Worksheet | None:
    path = files(lab).get(worksheet.id)
    return _read(worksheet.id, path) if path else None


def delete(lab: Lab, worksheet: Worksheet) -> None:
    """A changed file goes back to the file. Any other goes, with its answers."""
    if worksheet.id not in written(lab):
        raise BadInputError("This worksheet is a file. Hide it from a class on the class's page.")
    with lab.db.write():
        worksheets.delete(lab.db, worksheet.id)
        if file := file_of(lab, worksheet):
            worksheets.set_collection(lab.db, worksheet.id, None)
            editions.adopt_file(lab, file)
        else:
            worksheets.delete_work(lab.db, worksheet.id)


def _in_force(lab: Lab, worksheet_id: str, place: Path | Written) -> tuple[Worksheet, str | None]:
    """A file changes outside the editor, so this is where its changes are met."""
    new, old = _read(worksheet_id, place), editions.in_force(lab, worksheet_id)
    if old is None or old.source != new.source:
        try:
            with suppress(StorageError), lab.db.write():  # a full disk should not stop a page
                # The editor may have saved since `place` was listed.
                new = _read(worksheet_id, written(lab).get(worksheet_id, place))
                editions.adopt_file(lab, new)
        except ConflictError as error:
            return (
                old or new,
                f"{worksheet_id}.toml has changed, but its old text is in use. {error}",
            )
    return new, None


def _read(worksheet_id: str, place: Path | Written) -> Worksheet:
    if isinstance(place, Written):
        return parse(worksheet_id, place.text, worksheet_id)
    try:
        return parse(worksheet_id, decoded(place.read_bytes(), place.name), place.name)
    except OSError as error:
        raise BadInputError(f"{place.name} cannot be read ({error.strerror}).") from None
