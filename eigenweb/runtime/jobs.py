"""Work that runs beside the requests, shows progress, can be cancelled and shares the cores."""

import math
import secrets
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from concurrent import futures
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from eigenweb import settings
from eigenweb.errors import CancelledError, NotFoundError, TooManyError
from eigenweb.progress import reporting
from eigenweb.threads import CORES

T = TypeVar("T")
Owner = str | None  # None is whoever runs the server

_SLICE_SECONDS = 0.1
_UNWATCHED_SECONDS, _UNCLAIMED_SECONDS = 5, 60
# Work that has begun holds its memory while it waits for another turn.
_BEGUN_PER_OWNER = 2


class PendingError(Exception):
    """The answer is not ready: show the job's progress and ask again."""

    def __init__(self, job: "Job") -> None:
        self.job = job


class Turns:
    """Hands the cores to heavy work, first to the owner who has used them least."""

    def __init__(self, cores: int) -> None:
        self.cores = cores
        self._changed = threading.Condition()
        self._waiting: list[Job] = []
        self._running: dict[Job, float] = {}
        self._spent: defaultdict[Owner, float] = defaultdict(float)
        self._places: dict[Owner, threading.Semaphore] = {}

    def places_of(self, owner: Owner) -> threading.Semaphore:
        with self._changed:
            return self._places.setdefault(owner, threading.Semaphore(_BEGUN_PER_OWNER))

    def forgive(self, owner: Owner) -> None:
        """Forget the time that an owner has had."""
        with self._changed:
            self._spent.pop(owner, None)

    def take(self, job: "Job") -> None:
        with self._changed:
            self._waiting.append(job)
            while len(self._running) >= self.cores or job is not self._next():
                self._changed.wait(1)
            self._waiting.remove(job)
            self._running[job] = time.monotonic()
            self._changed.notify_all()

    def give_back(self, job: "Job") -> None:
        with self._changed:
            self._spent[job.owner] += time.monotonic() - self._running.pop(job)
            self._changed.notify_all()

    def share(self, job: "Job") -> None:
        """Let others go first if this job has had its slice."""
        since = self._running.get(job)
        if since and self._waiting and time.monotonic() - since > _SLICE_SECONDS:
            self.give_back(job)
            self.take(job)

    def _next(self) -> "Job":
        return min(self._waiting, key=lambda job: self._spent[job.owner])


class Job:
    def __init__(self, turns: Turns, owner: Owner, scope: str, key: Hashable) -> None:
        self.id = secrets.token_urlsafe(9)
        self.owner, self.scope, self.key = owner, scope, key
        self.title = "Waiting for a turn"
        self.share = 0.0
        self.cancelled = False
        self.outcome: futures.Future[Any] = futures.Future()
        self.watchers = 0
        self.last_watched = math.inf  # an import goes on with nobody watching
        self.cores = turns.cores if owner is None else 1  # others must share them
        self._has_core = False
        self._turns = turns

    def progress(self, share: float) -> None:
        """Heavy work calls this often: it is where a job is cancelled or gives way."""
        self.share = share
        self._turns.share(self)
        if not self.watchers and time.monotonic() - self.last_watched > _UNWATCHED_SECONDS:
            self.cancelled = True
        if self.cancelled:
            raise CancelledError

    @contextmanager
    def turn(self, title: str) -> Iterator[None]:
        """Hold a core, and hear the progress of the loops inside. Turns may be nested."""
        outer, self.title = self.title, title
        with nullcontext() if self._has_core else self._core(), reporting(self.progress):
            self.progress(0)
            yield
        self.title = outer if self._has_core else title

    def wait_for(self, result: futures.Future[Any]) -> None:
        """Leave the core to others until another job has the result."""
        if self._has_core:
            self._turns.give_back(self)
        try:
            while not futures.wait([result], 0.1).done:
                self.progress(0)
        finally:
            if self._has_core:
                self._turns.take(self)

    @contextmanager
    def _core(self) -> Iterator[None]:
        places = self._turns.places_of(self.owner)
        while not places.acquire(timeout=0.1):
            self.progress(0)
        self._turns.take(self)
        self._has_core = True
        try:
            yield
        finally:
            self._has_core = False
            self._turns.give_back(self)
            places.release()

    def rest(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(left, 0.05))
            self.progress(self.share)


class Jobs:
    """Each job has a thread. Its `scope` names the data that it works on."""

    def __init__(self) -> None:
        self._turns = Turns(CORES)
        self._lock = threading.RLock()
        self._alive: set[Job] = set()
        self._answers: dict[Hashable, Job] = {}  # asked for through `answer`, not yet handed over

    def start(self, owner: Owner, scope: str, key: Hashable, work: Callable[[Job], Any]) -> Job:
        job = Job(self._turns, owner, scope, key)
        with self._lock:
            theirs = Counter(each.cancelled for each in self._alive if each.owner == owner)
            if owner is not None and theirs.total() >= 2 * settings.JOBS_PER_VISITOR:
                raise TooManyError("Too much of your work is waiting. Try again in a moment.")
            if theirs[False] >= settings.JOBS_PER_VISITOR:
                self._abandon(lambda each: each.owner == owner and not each.watchers)
            if not theirs:
                self._turns.forgive(owner)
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
    ) -> T:
        """The work's result, or PendingError if it takes longer than `patience` seconds.

        Asking again with the same key goes on waiting for the same job.
        """
        key = owner, scope, key
        with self._lock:
            job = self._answers.get(key)
            if job is None or job.cancelled:
                job = self._answers[key] = self.start(owner, scope, key, work)
            job.watchers += 1
        finished = futures.wait([job.outcome], patience).done
        with self._lock:
            job.watchers -= 1
            job.last_watched = time.monotonic()
            if self._answers.get(key) is not job:
                job.cancelled |= not job.watchers
            elif finished:
                del self._answers[key]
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
