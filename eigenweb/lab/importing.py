"""Adding photos to a stored collection: all of an upload or none of it, with a report."""

import logging
import secrets
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PIL import Image

from eigenweb.errors import BadInputError, EigenwebError, NotFoundError, StorageError
from eigenweb.intake import images, reading
from eigenweb.intake import photos as incoming
from eigenweb.lab import arranging, preparing, quotas, staging
from eigenweb.lab.access import Visitor
from eigenweb.lab.arranging import Arrival
from eigenweb.lab.jobs import Job
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.subjects import Subject
from eigenweb.store import collections, imports, photos
from eigenweb.store.collections import Collection

Items = Generator[incoming.Photo | incoming.Skipped]

INTERRUPTED = "Eigenweb stopped before this import finished, so none of it was added. Add it again."


class Upload:
    """Files on their way in, in a folder of their own until they have been read."""

    def __init__(self, lab: Lab, collection: Collection) -> None:
        self.collection_id = collection.id
        lab.db.incoming.mkdir(exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(dir=lab.db.incoming))
        self.began = time.monotonic()
        self.sources: list[reading.Source] = []
        self.choices = Choices()
        self.shapes: list[incoming.ShapeChoice] = []

    def add(self, name: str, path: Path) -> None:
        self.sources.append(reading.Source(name, path))

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


@dataclass(frozen=True)
class Choices:
    """What the user said about an upload."""

    gallery: str = "training"
    person: str | None = None
    shape: str | None = None


@dataclass(frozen=True)
class Status:
    id: str
    state: str
    title: str = ""
    share: float = 1.0
    error: str | None = None
    added: int = 0
    skipped: list[dict[str, str]] = field(default_factory=list)
    training: int = 0
    test: int = 0
    people: int = 0
    unlabelled: int = 0
    faceless: int = 0
    framing: str | None = None  # where this import chose it
    was: str | None = field(default=None, repr=False)  # the framing that undoing brings back
    shapes: list[incoming.ShapeChoice] = field(default_factory=list)


def start(lab: Lab, visitor: Visitor, collection: Collection, upload: Upload) -> str:
    """Import in the background. Returns the import's id."""
    import_id = secrets.token_urlsafe(9)

    def let_go(_: object = None) -> None:
        if import_id not in lab.undecided:
            upload.discard()

    def read(job: Job) -> Items:
        try:
            yield from reading.read(upload.sources, upload.choices.shape, job.progress)
        except incoming.AmbiguousShapeError as error:
            upload.shapes, lab.undecided[import_id] = error.choices, upload
            raise BadInputError(f"{error.file} does not say what shape its faces have.") from None
        finally:
            let_go()

    job = _begin(lab, visitor, collection, import_id, read, upload.choices)
    # A job that is cancelled before its first turn never reads.
    job.outcome.add_done_callback(let_go)
    return import_id


def add_now(
    lab: Lab,
    visitor: Visitor,
    collection: Collection,
    items: list[incoming.Photo],
    choices: Choices,
) -> str:
    """Import photos that have been read already, and wait for it."""
    import_id = secrets.token_urlsafe(9)
    _begin(
        lab, visitor, collection, import_id, lambda _: (each for each in items), choices
    ).outcome.result()
    return import_id


def keep_query(
    lab: Lab, visitor: Visitor, collection: Collection, subject: Subject, choices: Choices
) -> str:
    """Add an uploaded query to a gallery, framed as it was for the match."""
    picture, crop = lab.queries.get(subject.token or "", visitor.id).picture, subject.box
    if crop and collection.framing == "as-is":
        picture, crop = images.Picture(Image.fromarray(subject.face)), None
    photo = incoming.Photo(subject.name, picture, crop=crop, settled=True)
    return add_now(lab, visitor, collection, [photo], choices)


def _begin(
    lab: Lab,
    visitor: Visitor,
    collection: Collection,
    import_id: str,
    read: Callable[[Job], Items],
    choices: Choices,
) -> Job:
    def work(job: Job) -> None:
        with _recording_failure(lab, import_id), closing(read(job)) as items:
            _add(lab, visitor, collection, import_id, items, choices, job)

    imports.begin(lab.db, import_id, collection.id, visitor.id)
    with _recording_failure(lab, import_id):
        return lab.jobs.start(visitor.id, collection.id, import_id, work)


def _add(
    lab: Lab,
    visitor: Visitor,
    collection: Collection,
    import_id: str,
    items: Iterable[incoming.Photo | incoming.Skipped],
    choices: Choices,
    job: Job,
) -> None:
    db = lab.db
    with job.turn("Reading the photos"):
        arrival = staging.stage(lab, visitor, collection, import_id, items, job)
        chosen = _choose_framing(lab, collection, arrival)
    placed = arrival.placed(choices.gallery, choices.person)
    framer = preparing.framer_of(
        db, photos.of_collection(db, collection.id) + placed, chosen.framing
    )
    sizes = preparing.prepare(db, placed, framer, job)
    with lab.changing(collection.id, adding_to_class=bool(collection.class_id)):
        job.progress(1)
        present = photos.of_collection(db, collection.id)
        fresh, repeats = arranging.without_repeats(placed, present)
        quotas.check_collection(visitor, collection, present + fresh)
        photos.publish(db, collection.id, fresh)
        now = collections.get(db, collection.id) or collection
        reframed = (
            fresh and not now.framing_fixed and (chosen.framing != now.framing or not present)
        )
        if reframed:
            collections.set_framing(db, collection.id, chosen.framing, chosen.framing_fixed)
        galleries = Counter(photo.gallery for photo in fresh)
        report = {
            "added": len(fresh),
            "skipped": [each._asdict() for each in arrival.skipped + repeats],
            "people": len({photo.person for photo in fresh} - {None}),
            "unlabelled": sum(photo.person is None for photo in fresh),
            "faceless": sum(photo.id not in sizes for photo in fresh),
            "framing": chosen.framing if reframed else None,
            "was": now.framing,
        }
        imports.end(db, import_id, "done", report | galleries)
    if collection.class_id:
        lab.refit(collection.id)


def status(lab: Lab, visitor: Visitor, collection: Collection, import_id: str) -> Status:
    # The job is looked for first: one that ends in between has recorded its end by then.
    jobs = lab.jobs.find(lambda job: job.key == import_id)
    record = imports.get(lab.db, import_id)
    if not record or (record.collection_id, record.student_id) != (collection.id, visitor.id):
        raise NotFoundError("There is no such import in this collection.")
    if record.state != "running":
        waiting = lab.undecided.get(import_id)
        shapes = waiting.shapes if waiting else []
        return Status(import_id, record.state, shapes=shapes, **record.report)
    if jobs:
        return Status(import_id, "running", jobs[0].title, jobs[0].share)
    return Status(import_id, "failed", error="The disk filled up, so nothing was added.")


def undo(lab: Lab, visitor: Visitor, collection: Collection, import_id: str) -> None:
    """Stop an import that is running, and take back whatever it added."""
    status(lab, visitor, collection, import_id)
    lab.jobs.stop(lambda job: job.key == import_id)
    with lab.changing(collection.id):
        record = imports.get(lab.db, import_id)
        imports.end(lab.db, import_id, "undone", {})
        if record and record.report.get("framing") and not collection.framing_fixed:
            collections.set_framing(lab.db, collection.id, record.report["was"], fixed=False)


def retry(lab: Lab, visitor: Visitor, collection: Collection, import_id: str, shape: str) -> str:
    """Import a waiting matrix again, now that its shape has been picked."""
    status(lab, visitor, collection, import_id)
    upload = lab.undecided.pop(import_id, None)
    if upload is None:
        raise NotFoundError("That upload is no longer held here. Add the file again.")
    upload.choices = Choices(upload.choices.gallery, upload.choices.person, shape)
    return start(lab, visitor, collection, upload)


def _choose_framing(lab: Lab, collection: Collection, arrival: Arrival) -> Collection:
    """Until a user has set it, the framing suits all the photos, in whatever order they came."""
    if collection.framing_fixed or not arrival.photos:
        return collection
    present = photos.of_collection(lab.db, collection.id)
    if arrival.stated_framing and not present:
        return collection._replace(framing=arrival.stated_framing, framing_fixed=True)
    return collection._replace(
        framing=arranging.framing_for(present + arrival.photos, partial(preparing.image_of, lab.db))
    )


@contextmanager
def _recording_failure(lab: Lab, import_id: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reason = str(error)
        if not isinstance(error, EigenwebError):
            logging.getLogger(__name__).exception("An import failed")
            reason = "The import met a fault in Eigenweb, so nothing was added."
        with suppress(StorageError):  # `status` explains an import that could not record its end
            if import_id in imports.running(lab.db):
                imports.end(lab.db, import_id, "failed", {"error": reason})
                lab.db.scrub()
        raise
