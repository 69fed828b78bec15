"""Slow work: progress, cancelling, doing it once, and sharing the cores."""

import re
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from support import SAMPLE, User, people, png

from eigenweb import settings
from eigenweb.lab import bench, cropping, laboratory, preparing
from eigenweb.lab.cache import Cache
from eigenweb.lab.jobs import Jobs, PendingError


def counting(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args: calls.append(args) or real(*args))
    return calls


def test_a_hundred_requests_for_one_model_fit_it_once(app, monkeypatch):
    fits = counting(monkeypatch, bench, "train")
    with ThreadPoolExecutor(100) as pool:
        found = list(
            pool.map(
                lambda n: User(app).get(f"{SAMPLE}/match", photo=n, method="robust"), range(1, 101)
            )
        )
    assert (len(found), len(fits)) == (100, 1)


def test_a_slow_page_shows_progress_and_can_be_cancelled(user, monkeypatch):
    stopped = threading.Event()

    def endless(*args):
        try:
            while not stopped.wait(0.005):
                args[-1](0.5)
        finally:
            stopped.set()

    monkeypatch.setattr(bench, "train", endless)
    monkeypatch.setattr(settings, "PATIENCE_SECONDS", 0.05)
    while "Learning the faces" not in (page := user.client.get(f"{SAMPLE}/match?skip=1").text):
        assert "<progress" in page
    user.post(re.search(r'action="(/jobs/[^"]+)"', page)[1])
    assert stopped.wait(10)


def test_adding_a_photo_prepares_only_that_photo_even_after_a_restart(start, monkeypatch):
    user = User(start())
    url = user.create(people())
    user.get(f"{url}/match", method="robust")
    user = User(start())
    framed = counting(monkeypatch, cropping.Framer, "face")
    described = counting(monkeypatch, preparing, "describe")
    user.add(url, {"s1/4.png": png(1, 4)})
    user.get(f"{url}/match", method="robust")
    assert len(framed) == 1
    assert {len(faces) for faces, _ in described} == {1}


@pytest.mark.parametrize(
    ("damage", "refits"), [("data", 0), ("substr(data, 1, 99)", 1), ("x'00'", 1)]
)
def test_a_slow_model_is_kept_across_a_restart_unless_damaged(
    start, folder, monkeypatch, damage, refits
):
    monkeypatch.setattr(laboratory, "_SLOW_SECONDS", -1)
    before = User(start()).get(f"{SAMPLE}/match", method="fisherfaces")
    with closing(sqlite3.connect(folder / "eigenweb.db")) as db, db:
        assert db.execute(f"UPDATE results SET data = {damage}").rowcount
    fits = counting(monkeypatch, bench, "train")
    assert User(start()).get(f"{SAMPLE}/match", method="fisherfaces") == before
    assert len(fits) == refits


def test_one_students_endless_work_does_not_stall_another():
    jobs = Jobs()

    def hog(job):
        with job.turn("Hogging"):
            while True:
                threading.Event().wait(0.005)
                job.progress(0)

    def quick(job):
        with job.turn("Matching"):
            return "done"

    for owner in ["greedy"] * 10 + ["a", "b", "c", "d"]:
        jobs.start(owner, "sample", object(), hog)
    assert jobs.answer("patient", "sample", "page", quick, patience=20) == "done"
    jobs.stop(lambda _: True)


def test_nobody_waits_behind_another_students_queue_and_unwatched_work_ends(monkeypatch):
    jobs, cache, begun = Jobs(), Cache(10_000), threading.Semaphore(0)

    def hog(job):
        with job.turn("Hogging"):
            begun.release()
            while True:
                threading.Event().wait(0.005)
                job.progress(0)

    def shared(job):
        def compute():
            with job.turn("Fitting"):
                return job.owner

        return cache.get(cache.scope("sample"), "model", job, compute)

    for key, work in enumerate([hog, hog, shared]):
        with pytest.raises(PendingError):
            jobs.answer("greedy", "sample", key, work, patience=0.05)
        assert work is shared or begun.acquire(timeout=10)
    assert jobs.answer("patient", "sample", 0, shared, patience=20) == "patient"
    running = [job.outcome for job in jobs.find(lambda _: True)]
    monkeypatch.setattr("eigenweb.lab.jobs._UNWATCHED_SECONDS", 0)
    assert not wait(running, timeout=10).not_done


def test_the_cache_keeps_to_its_budget_and_refuses_what_is_stale():
    cache = Cache(100_000)
    scope = cache.scope("faces")
    for key in range(5):
        cache.put(scope, key, bytes(40_000))
    assert [key for key in range(5) if cache.peek(scope, key)] == [3, 4]
    cache.forget("faces")
    cache.put(scope, "late", b"made from a deleted photo")
    assert cache.peek(scope, "late") is cache.peek(scope, 4) is None
