"""Opening a laboratory, and keeping it tidy while it runs."""

import logging
import threading
import time
from pathlib import Path

from eigenweb import settings
from eigenweb.intake.sample import read_sample
from eigenweb.lab import classes, importing
from eigenweb.lab.access import SAMPLE, Visitor
from eigenweb.lab.laboratory import Lab
from eigenweb.store import collections, imports, photos
from eigenweb.store.collections import Collection

_TIDY_SECONDS = 20


def open_lab(folder: Path, *, classroom: bool = False) -> Lab:
    """Take the data folder, clear up after a crash, and see that the sample is there."""
    lab = Lab(folder, classroom=classroom)
    for import_id in imports.running(lab.db):
        imports.end(lab.db, import_id, "failed", {"error": importing.INTERRUPTED})
    tidy(lab)
    lab.db.scrub()
    sample = Collection(SAMPLE, "ORL sample", "as-is", framing_fixed=True)
    if not collections.get(lab.db, SAMPLE):
        collections.add(lab.db, sample)
    if not photos.usage(lab.db, "collection_id", SAMPLE).photos:
        importing.add_now(lab, Visitor(), sample, read_sample(), importing.Choices())
    return lab


def tidy(lab: Lab) -> None:
    """Forget whatever has had its time."""
    lab.queries.forget()
    lab.jobs.tidy()
    lab.drop_undecided(lambda upload: time.monotonic() - upload.began > settings.QUERY_SECONDS)
    classes.purge_expired(lab)


def keep_tidy(lab: Lab) -> None:
    def forever() -> None:
        while not lab.closed.wait(_TIDY_SECONDS):
            try:
                tidy(lab)
            except Exception:  # a full disk, say: expiry must go on next time
                logging.getLogger(__name__).exception("Tidying up failed")

    threading.Thread(target=forever, daemon=True).start()
