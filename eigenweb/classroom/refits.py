"""Keeping a class collection's model ready while a whole class adds photos to it.

A fit for each upload would keep everyone waiting. So one job refits in the background, and pages
use the last snapshot that it finished. Any change but adding photos empties the cache, so that
snapshot never holds a deleted photo.
"""

import logging
import threading
import time
from functools import partial

from eigenweb.errors import CancelledError, NotFoundError, UnfitGalleryError
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models import fits
from eigenweb.lab.models.snapshot import Snapshot
from eigenweb.lab.models.source import Key
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.params import Params
from eigenweb.runtime.jobs import Job
from eigenweb.runtime.scheduler import Service
from eigenweb.store.collections import Collection

# After a fit, the job waits this many times as long, so that new photos share the next fit.
_PAUSE, _LONGEST_PAUSE_SECONDS = 5, 6
_FINISHED, _JOB = "the last finished snapshot", "refit"
_starting = threading.Lock()


def start(lab: Lab, collection: Collection) -> None:
    with _starting:
        if collection.class_id and not is_running(lab, collection.id):
            lab.jobs.start(Service.REFITS, collection.id, _JOB, partial(_catch_up, lab))


def is_running(lab: Lab, collection_id: str) -> bool:
    return bool(lab.jobs.find(lambda job: job.scope == collection_id and job.key == _JOB))


def ready(source: StoredSource) -> StoredSource:
    """The source, on the last finished snapshot. A student waits until their photos are in it."""
    lab, job, newest = source.lab, source.job, source.snapshot
    while source.collection.class_id and is_running(lab, source.collection.id):
        finished: Snapshot = lab.cache.peek(source.scope, _FINISHED) or newest
        if all(p.id in finished.by_id for p in newest.photos if p.student_id == job.owner):
            source.snapshot, source.catching_up = finished, finished.revision < newest.revision
            break
        job.title = "Learning your photos"
        job.rest(0.05)
    return source


def _catch_up(lab: Lab, job: Job) -> None:
    try:
        while True:
            source = StoredSource(lab, job.scope, job)
            if lab.cache.peek(source.scope, _FINISHED) is source.snapshot:
                return
            job.rest(min(_PAUSE * _refit(source), _LONGEST_PAUSE_SECONDS))
    except (CancelledError, NotFoundError, UnfitGalleryError):
        pass  # the class has ended, or has no face yet
    except Exception:
        logging.getLogger(__name__).exception("Refitting a class collection failed")


def _refit(source: StoredSource) -> float:
    """Returns the seconds that it took."""
    began, recipe, cache = time.thread_time(), fits.recipe_of(source, Params({})), source.lab.cache
    fits.judge(source, recipe)
    fits.basis(source, recipe, 1)
    cache.put(source.scope, _FINISHED, source.snapshot)
    # A hundred older revisions would push all else out of the cache.
    revision = source.snapshot.revision
    cache.drop(source.scope, lambda key: isinstance(key, Key) and key.revision < revision)
    return time.thread_time() - began
