"""Every worksheet that there is: built in, in the data folder, or written in the browser."""

import itertools
import re
from pathlib import Path

from eigenweb.classroom import classes
from eigenweb.classroom.worksheets.format import Worksheet, parse
from eigenweb.classroom.worksheets.step_ids import with_old_ids
from eigenweb.errors import BadInputError, ConflictError, NotFoundError
from eigenweb.lab.access import SAMPLE
from eigenweb.lab.laboratory import Lab
from eigenweb.store import answers, collections, worksheets
from eigenweb.store.worksheets import Written

_BUILT_IN = Path(__file__).parents[1] / "built_in"


def files(lab: Lab) -> dict[str, Path]:
    folders = _BUILT_IN, lab.folder / "worksheets"
    return {path.stem: path for each in folders for path in sorted(each.glob("[!.]*.toml"))}


def written(lab: Lab) -> dict[str, Written]:
    return {each.id: each for each in worksheets.every(lab.db)}


def every(lab: Lab) -> tuple[list[Worksheet], list[str]]:
    """The usable worksheets, and what is wrong with any other."""
    found, troubles = [], []
    for worksheet_id, place in (files(lab) | written(lab)).items():
        try:
            found.append(_read(worksheet_id, place))
        except BadInputError as error:
            troubles.append(str(error))
    return found, troubles


def get(lab: Lab, worksheet_id: str) -> Worksheet:
    place = written(lab).get(worksheet_id) or files(lab).get(worksheet_id)
    if place is None:
        raise NotFoundError("There is no such worksheet.")
    try:
        return _read(worksheet_id, place)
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
    stem = re.sub(r"[\W_]+", "-", Path(name).stem if name else title.lower()).strip("-")[:60]
    with lab.db.write():
        taken = {"", "new", *files(lab), *written(lab)}
        ids = itertools.chain([stem], (f"{stem or 'worksheet'}-{n}" for n in itertools.count(2)))
        worksheet = parse(next(each for each in ids if each not in taken), source, name)
        collection_id = collection_id or known_collection(lab, worksheet)
        worksheets.keep(lab.db, Written(worksheet.id, source, collection_id))
    return worksheet


def change(lab: Lab, worksheet_id: str, source: str, was: str | None) -> Worksheet:
    """`was` is the text that the editor opened on."""
    with lab.db.write():
        old = get(lab, worksheet_id)
        new = with_old_ids(source, old, answers.answered_steps(lab.db, old.id))
        if was is not None and old.source.strip() not in (was.strip(), new.source.strip()):
            raise ConflictError(
                "This worksheet was changed in another tab. Save again to replace that with this."
            )
        collection_id = known_collection(lab, new)
        worksheets.keep(lab.db, Written(new.id, new.source, collection_id))
        worksheets.set_collection(lab.db, new.id, collection_id)
    return new


def delete(lab: Lab, worksheet: Worksheet) -> None:
    """A changed file goes back to the file. Any other goes, with its answers."""
    if worksheet.id not in written(lab):
        raise BadInputError("This worksheet is a file. Hide it from a class on the class's page.")
    with lab.db.write():
        worksheets.delete(lab.db, worksheet.id)
        if worksheet.id in files(lab):
            worksheets.set_collection(lab.db, worksheet.id, None)
        else:
            worksheets.delete_work(lab.db, worksheet.id)


def _read(worksheet_id: str, place: Path | Written) -> Worksheet:
    if isinstance(place, Written):
        return parse(worksheet_id, place.text, worksheet_id)
    try:
        return parse(worksheet_id, decoded(place.read_bytes(), place.name), place.name)
    except OSError as error:
        raise BadInputError(f"{place.name} cannot be read ({error.strerror}).") from None
