"""Adding photos to a stored collection: all of an upload or none of it, with a report."""

import logging
import secrets
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from eigenweb.errors import BadInputError, EigenwebError, NotFoundError, StorageError
from eigenweb.intake import reader
from eigenweb.intake.photos import Answers, IncomingPhoto, UnclearError
from eigenweb.intake.reader import Item
from eigenweb.lab import arrivals
from eigenweb.lab.access import Visitor
from eigenweb.lab.galleries import editing, quotas, staging, standing
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models import stored_faces
from eigenweb.lab.uploads import Choices, Upload
from eigenweb.runtime.jobs import Job
from eigenweb.store import collections, imports, photos
from eigenweb.store.collections import Collection
from eigenweb.store.photos import Photo

Items = Generator[Item]

INTERRUPTED = "Eigenweb stopped before this import finished, so none of it was added. Add it again."


@dataclass(frozen=True, kw_only=True)
class Report:
    """How an import ended. The store keeps it as JSON."""

    error: str | None = None
    added: int = 0
    skipped: list[dict[str, str]] = field(default_factory=list)
    training: int = 0
    test: int = 0
    people: int = 0
    unlabelled: int = 0
    faceless: int = 0
    framing: str | None = None  # where this import chose it
    names: list[str] = field(default_factory=list)  # of its first few people, or photos
    joined: list[str] = field(default_factory=list)  # its people who were here already
    asked: str | None = None  # the import whose question this one answers
    rule: str | None = None  # by which the people were read
    camera: bool = False
    ended: float | None = None


@dataclass(frozen=True)
class Status(Report):
    id: str
    state: str
    title: str = ""
    share: float = 1.0
    # Where it waits for an answer: each choice has a `shape` or `labels`, and its `previews`.
    shapes: list[dict[str, Any]] = field(default_factory=list)
    pairings: list[dict[str, Any]] = field(default_factory=list)


def start(lab: Lab, visitor: Visitor, collection: Collection, upload: Upload) -> str:
    """Import in the background. Returns the import's id."""
    import_id = secrets.token_urlsafe(9)

    def let_go(_: object) -> None:
        if import_id in lab.undecided:
            return
        if asked := upload.choices.asked:  # The answer may have been the wrong one.
            upload.answered_by, lab.undecided[asked] = import_id, upload
        else:
            upload.discard()

    def read(job: Job) -> Items:
        try:
            yield from reader.read(upload.files, upload.choices.answers, job.progress, job.cores)
        except UnclearError as error:
            upload.question, lab.undecided[import_id] = error, upload
            raise BadInputError(error.question) from None

    job = _begin(lab, visitor, collection, import_id, read, upload.choices)
    job.outcome.add_done_callback(let_go)
    return import_id


def add_now(
    lab: Lab,
    visitor: Visitor,
    collection: Collection,
    items: list[IncomingPhoto],
    choices: Choices,
) -> str:
    """Import photos that have been read already, and wait for it."""
    import_id = secrets.token_urlsafe(9)
    _begin(
        lab, visitor, collection, import_id, lambda _: (each for each in items), choices
    ).outcome.result()
    return import_id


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
    items: Iterable[Item],
    choices: Choices,
    job: Job,
) -> None:
    db = lab.db
    with job.working("Reading the photos"):
        if choices.camera:
            items = (
                replace(i, framing="find") if isinstance(i, IncomingPhoto) else i for i in items
            )
        arrival = staging.stage(lab, visitor, collection, import_id, items, job)
        present, exact = photos.of_collection(db, collection.id), arrival.exact
        placed = arrival.placed(choices, present)
        framing = editing.suitable_framing(lab, collection, present + placed)
    framer = stored_faces.framer_of(db, present + placed, framing)
    sizes = stored_faces.prepare(db, placed, framer, job)

    def with_these(held: list[Photo]) -> list[Photo]:
        return held + arrivals.without_repeats(placed, exact, held)[0]

    with editing.reframing(
        lab, collection, with_these, keep_derived=bool(collection.class_id)
    ) as after:
        job.progress(1)
        present = photos.of_collection(db, collection.id)
        fresh, repeats = arrivals.without_repeats(placed, exact, present)
        if collection.class_id:
            fresh, theirs = arrivals.without_classmates(fresh, present)
            repeats += theirs
        quotas.check_collection(visitor, collection, present + fresh)
        photos.publish(db, collection.id, fresh)
        imports.note_repeats(db, import_id, arrivals.brought_again(placed, present))
        stated = zip(placed, arrival.clues, strict=True)
        photos.change(
            db, "stated", {photo.id: clue.person for photo, clue in stated if clue.person}
        )
        before = collections.get(db, collection.id) or collection
        report = Report(
            added=len(fresh),
            skipped=[each._asdict() for each in arrival.skipped + repeats],
            training=sum(photo.gallery == "training" for photo in fresh),
            test=sum(photo.gallery == "test" for photo in fresh),
            people=len({photo.person for photo in fresh} - {None}),
            unlabelled=sum(photo.person is None for photo in fresh),
            faceless=sum(photo.id not in sizes for photo in fresh),
            framing=after
            if after != before.framing or not (present or before.framing_fixed)
            else None,
            names=list(dict.fromkeys(photo.person or photo.name for photo in fresh))[:3],
            joined=standing.joined(fresh, present),
            asked=choices.asked,
            rule=arrival.rule,
            camera=choices.camera,
            ended=time.time(),
        )
        imports.end(db, import_id, "done", asdict(report))
    for listener in lab.after_import:
        listener(collection)


def status(lab: Lab, visitor: Visitor, collection: Collection, import_id: str) -> Status:
    # The job is looked for first: one that ends in between has recorded its end by then.
    jobs = lab.jobs.find(lambda job: job.key == import_id)
    record = imports.get(lab.db, import_id)
    if not record or (record.collection_id, record.student_id) != (collection.id, visitor.id):
        raise NotFoundError("There is no such import in this collection.")
    if record.state != "running":
        waiting = lab.undecided.get(import_id)
        found = Status(import_id, record.state, **record.report)
        if found.asked not in lab.undecided:
            found = replace(found, asked=None)
        if waiting and (question := waiting.question):
            choices = [{question.field: c.answer, "previews": c.previews} for c in question.choices]
            (found.shapes if question.field == "shape" else found.pairings).extend(choices)
        return found
    if jobs:
        return Status(import_id, "running", jobs[0].title, jobs[0].share)
    return Status(import_id, "failed", error="The disk filled up, so nothing was added.")


def undo(lab: Lab, visitor: Visitor, collection: Collection, import_id: str) -> None:
    """Stop an import that is running, and take back whatever it added."""
    status(lab, visitor, collection, import_id)
    lab.jobs.stop(lambda job: job.key == import_id)
    gone, _ = undoing(lab, import_id)
    with editing.reframing(lab, collection, lambda held: [p for p in held if p not in gone]):
        photos.change(lab.db, "import_id", imports.heirs(lab.db, import_id))
        imports.end(lab.db, import_id, "undone", {})


def undoing(lab: Lab, import_id: str) -> tuple[set[Photo], int]:
    """The photos that would go, and how many would stay because another import brought them."""
    staying, own = imports.heirs(lab.db, import_id), photos.of_import(lab.db, import_id)
    return {photo for photo, _ in own if photo.id not in staying}, len(staying)


def history(lab: Lab, visitor: Visitor, collection: Collection) -> list[Status]:
    """The visitor's imports that are running or still have photos here, newest first."""
    return [
        replace(status(lab, visitor, collection, each), added=held)
        for each, held in imports.live(lab.db, collection.id, visitor.id).items()
    ]


def retry(
    lab: Lab, visitor: Visitor, collection: Collection, import_id: str, answers: Answers
) -> str:
    """Import a waiting matrix by this answer, in place of what any earlier answer gave."""
    status(lab, visitor, collection, import_id)
    upload = lab.undecided.pop(import_id, None)
    if upload is None:
        raise NotFoundError("That upload is no longer held here. Add the file again.")
    both = Answers(*(new or old for new, old in zip(answers, upload.choices.answers, strict=True)))
    upload.choices = replace(upload.choices, answers=both, asked=import_id)
    if upload.answered_by:
        undo(lab, visitor, collection, upload.answered_by)
    return start(lab, visitor, collection, upload)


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
