"""Opening a laboratory, and keeping it tidy while it runs."""

import ctypes
import logging
import platform
import threading
import time
from functools import partial
from pathlib import Path

from eigenweb import settings
from eigenweb.classroom import classes, refits
from eigenweb.classroom.marking import sheets
from eigenweb.intake.sample import read_sample
from eigenweb.lab.access import SAMPLE, Visitor
from eigenweb.lab.galleries import importer
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.uploads import Choices
from eigenweb.store import collections, imports, photos
from eigenweb.store.collections import Collection

_TIDY_SECONDS = 20


def open_lab(folder: Path, *, classroom: bool = False) -> Lab:
    """Take the data folder, clear up after a crash, and see that the sample is there."""
    lab = Lab(folder, classroom=classroom)
    lab.after_import.append(partial(refits.start, lab))
    for import_id in imports.running(lab.db):
        imports.end(lab.db, import_id, "failed", {"error": importer.INTERRUPTED})
    sheets.migrate_draws(lab)
    tidy(lab)
    lab.db.scrub()
    sample = Collection(SAMPLE, "ORL sample", "as-is", framing_fixed=True)
    if not collections.get(lab.db, SAMPLE):
        collections.add(lab.db, sample)
    if not photos.usage(lab.db, "collection_id", SAMPLE).photos:
        importer.add_now(lab, Visitor(), sample, read_sample(), Choices())
    return lab


def tidy(lab: Lab) -> None:
    """Forget whatever has had its time."""
    lab.queries.forget()
    lab.jobs.tidy()
    lab.drop_undecided(lambda upload: time.monotonic() - upload.began > settings.QUERY_SECONDS)
    classes.purge_expired(lab)
    if lab.db.has_leftovers():
        lab.db.scrub()
    lab.db.rewrite_if_due()


def keep_tidy(lab: Lab) -> None:
    def forever() -> None:
        while not lab.closed.wait(_TIDY_SECONDS):
            try:
                tidy(lab)
                _give_memory_back()
            except Exception:  # a full disk, say: expiry must go on next time
                logging.getLogger(__name__).exception("Tidying up failed")

    threading.Thread(target=forever, daemon=True).start()


def _give_memory_back() -> None:
    """glibc keeps what a busy minute has freed, until it is asked."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
