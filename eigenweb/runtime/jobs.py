"""Work that runs beside the requests, shows progress, can be cancelled and shares the cores."""

import math
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import Any, TypeVar

from eigenweb import settings
from eigenweb.errors import CancelledError, NotFoundError, TooManyError
from eigenweb.progress import reporting
from eigenweb.runtime.scheduler import Owner, Scheduler
from eigenweb.threads import CORES, using

T = TypeVar("T")

_UNWATCHED_SECONDS, _UNCLAIMED_SECONDS = 5, 60
# Background work counts as this much later. Or else a save waits 8 s behind a class's imports.
_BACKGROUND_DELAY = 30
_SLICE_SECONDS = 1  # After this, long work goes to the back of the queue if others wait.


class PendingError(Exception):
    """The answer is not ready: show the job's progress and ask again."""

    def __init__(self, job: "Job") -> None:
        self.job = job


class Job:
    def __init__(
        self, scheduler: Scheduler, owner: Owner, scope: str, key: Hashable, delay: float
    ) -> None:
        self.id = secrets.token_urlsafe(9)
        self.owner, self.scope, self.key = owner, scope, key
        self.title = "Waiting"
        self.share = 0.0
        self.cancelled = False
        self.outcome: futures.Future[Any] = futures.Future()
        self.watchers = 0
        self.last_watched = math.inf  # an import goes on with nobody watching
        self.cores = scheduler.cores if owner is None else 1  # others must share them
        self._scheduler, self._delay = scheduler, delay
        self._place: threading.Event | None = None  # while it runs, or waits to
        # Its later steps keep its place. Or else a whole class's half-done work is held at once.
        self._arrived, self._since, self._worked = time.monotonic(), 0.0, 0.0

    @property
    def student_id(self) -> str | None:
        return self.owner if isinstance(self.owner, str) else None

    def progress(self, share: float) -> None:
        """Heavy work calls this often: it is where a job is cancelled or gives way."""
        self.share = share
        self._check_wanted()
        now = time.monotonic()
        self._worked, self._since = self._worked + bool(self._place) * (now - self._since), now
        if self._place and self._worked > _SLICE_SECONDS and self._scheduler.is_wanted():
            self._arrived, self._worked = now, 0.0
            self._leave()
            self._join()

    @contextmanager
    def working(self, title: str) -> Iterator[None]:
        """Wait for the scheduler, then hear the progress of the loops inside. It may be nested."""
        outer, self.title, is_nested = self.title, title, bool(self._place)
        try:
            if not is_nested:
                self._join()
            with reporting(self.progress), using(self.cores):
                self.progress(0)
                yield
        finally:
            if not is_nested:
                self._leave()
        self.title = outer if is_nested else title

    def wait_for(self, result: futures.Future[Any]) -> None:
        """Let others run until another job has the result."""
        was_running = bool(self._place)
        self._leave()
        while not futures.wait([result], 0.25).done:
            self._check_wanted()
        if was_running:
            self._join()

    def _join(self) -> None:
        self._place = self._scheduler.join(self.owner, self._arrived + self._delay)
        while not self._place.wait(0.25):
            self._check_wanted()
        self._since = time.monotonic()

    def _leave(self) -> None:
        if self._place:
            self._scheduler.leave(self.owner, self._place)
        self._place = None

    def _check_wanted(self) -> None:
        if not self.watchers and time.monotonic() - self.last_watched > _UNWATCHED_SECONDS:
            self.cancelled = True
        if self.cancelled:
            raise CancelledError

    def rest(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(left, 0.05))
            self.progress(self.share)


class Jobs:
    """Each job has a thread. Its `scope` names the data that it works on."""

    def __init__(self) -> None:
        self._scheduler = Scheduler(CORES)
        self._lock = threading.RLock()
        self._alive: set[Job] = set()
        self._answers: dict[Hashable, Job] = {}  # asked for through `answer`, not yet handed over

    def start(
        self,
        owner: Owner,
        scope: str,
        key: Hashable,
        work: Callable[[Job], Any],
        delay: float = _BACKGROUND_DELAY,
    ) -> Job:
        job = Job(self._scheduler, owner, scope, key, delay)
        with self._lock:
            theirs = Counter(each.cancelled for each in self._alive if each.owner == owner)
            if owner is not None and theirs.total() >= 2 * settings.JOBS_PER_VISITOR:
                raise TooManyError("Too much of your work is waiting. Try again in a moment.")
            if theirs[False] >= settings.JOBS_PER_VISITOR:
                self._abandon(lambda each: each.owner == owner and not each.watchers)
            self._alive.add(job)
        threading.Thread(target=self._run, args=(job, work), daemon=True).start()
        return job

    def answer(
        self,
        owner: Owner,
        scope: str,
        key: Hashable,
        work: Callable[[Job], T],
        patience: float | None,
        has_left: Callable[[], bool],
    ) -> T:
        """The work's result, or PendingError if it takes longer than `patience` seconds.

        Asking again with the same key goes on waiting for the same job. The job is cancelled
        if the asker `has_left`.
        """
        key = owner, scope, key
        with self._lock:
            job = self._answers.get(key)
            if job is None or job.cancelled:
                job = self._answers[key] = self.start(owner, scope, key, work, delay=0)
            job.watchers += 1
        finished = futures.wait([job.outcome], 0.25 if patience is None else patience).done
        while not finished and patience is None and not has_left():
            finished = futures.wait([job.outcome], 0.25).done
        with self._lock:
            job.watchers -= 1
            job.last_watched = time.monotonic()
            if self._answers.get(key) is not job:
                job.cancelled |= not job.watchers
            elif finished or (patience is None and not job.watchers):
                del self._answers[key]
                job.cancelled = not finished
        if not finished and patience is None:
            raise CancelledError
        if not finished:
            raise PendingError(job)
        result: T = job.outcome.result()
        return result

    def wait(self, key: Hashable, seconds: float | None) -> None:
        """Until the job with this key has ended, if that is soon."""
        futures.wait([job.outcome for job in self.find(lambda job: job.key == key)], seconds)

    def find(self, wanted: Callable[[Job], bool]) -> list[Job]:
        with self._lock:
            return [job for job in self._alive if wanted(job)]

    def cancel(self, owner: Owner, job_id: str) -> None:
        with self._lock:
            jobs = [job for job in {*self._alive, *self._answers.values()} if job.id == job_id]
            if not jobs or jobs[0].owner != owner:
                raise NotFoundError("That work has already ended.")
            jobs[0].cancelled = True
            self._abandon(lambda job: job is jobs[0])

    def stop(self, wanted: Callable[[Job], bool]) -> None:
        """Cancel jobs, and wait until they have let go of what they held."""
        with self._lock:
            self._abandon(wanted)
            jobs = self.find(wanted)
            for job in jobs:
                job.cancelled = True
        futures.wait([job.outcome for job in jobs], timeout=30)

    def forget(self, scope: str) -> None:
        """The data has changed: whoever asks from now on starts afresh."""
        self._abandon(lambda job: job.scope == scope)

    def tidy(self) -> None:
        long_ago = time.monotonic() - _UNCLAIMED_SECONDS
        self._abandon(lambda job: not job.watchers and job.last_watched < long_ago)

    def _abandon(self, wanted: Callable[[Job], bool]) -> None:
        with self._lock:
            for job in [job for job in self._answers.values() if wanted(job)]:
                del self._answers[job.key]
                job.cancelled |= not job.watchers

    def _run(self, job: Job, work: Callable[[Job], Any]) -> None:
        try:
            job.outcome.set_result(work(job))
        except Exception as error:
            job.outcome.set_exception(error)
        finally:
            with self._lock:
                self._alive.discard(job)
