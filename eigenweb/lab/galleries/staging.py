"""Storing photos as they are read, so that a large upload is never all in memory."""

from collections.abc import Iterable

from eigenweb.figures import pictures
from eigenweb.intake.photos import IncomingPhoto
from eigenweb.intake.reader import Item
from eigenweb.lab.access import Visitor
from eigenweb.lab.arrivals import Arrival
from eigenweb.lab.galleries import quotas
from eigenweb.lab.laboratory import Lab
from eigenweb.runtime.jobs import Job
from eigenweb.store import photos
from eigenweb.store.collections import Collection
from eigenweb.store.photos import Photo
from eigenweb.threads import mapped

_BATCH_PHOTOS, _BATCH_PIXELS = 200, 8_000_000


def stage(
    lab: Lab,
    visitor: Visitor,
    collection: Collection,
    import_id: str,
    items: Iterable[Item],
    job: Job,
) -> Arrival:
    """The photos belong to the import, and to no collection until it publishes them."""
    arrival = Arrival()
    batch: list[tuple[Photo, IncomingPhoto]] = []

    def flush() -> None:
        rows = list(mapped(_encoded, batch, job.cores))
        with lab.db.write():
            quotas.check_student(lab, visitor, len(rows), sum(len(data) for _, _, data in rows))
            arrival.photos += photos.stage(lab.db, import_id, rows)
        batch.clear()

    for item in items:
        job.progress(job.share)
        if not isinstance(item, IncomingPhoto):
            arrival.take(item)
            continue
        record = arrival.note(item)._replace(student_id=visitor.id)
        if collection.class_id:  # a file's name may say more than its owner agreed to show
            record = record._replace(name=f"photo {record.digest[:6]}")
        batch.append((record, item))
        pixels = sum(each.width * each.height for each, _ in batch)
        if len(batch) >= _BATCH_PHOTOS or pixels > _BATCH_PIXELS:
            flush()
    flush()
    return arrival


def _encoded(pair: tuple[Photo, IncomingPhoto]) -> tuple[Photo, bytes, bytes]:
    record, item = pair
    return record, pictures.thumbnail(item.image), item.picture.stored()
