"""Slow work as users meet it: progress, cancelling, doing it once, and sharing the cores."""

import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from PIL import Image
from support import SAMPLE, User, people, png

from eigenweb import settings
from eigenweb.web import Classroom

ENDLESS = f"{SAMPLE}/evaluate?method=robust&split=leave-one-out&strangers=1"


@pytest.fixture
def solved(monkeypatch):
    """The size of each eigenvalue problem that numpy is given."""
    sizes, eigh = [], np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda matrix: sizes.append(len(matrix)) or eigh(matrix))
    return sizes


def comes_to_rest(solved):
    for _ in range(40):
        before = len(solved)
        time.sleep(0.5)
        if len(solved) == before:
            return True
    return False


def test_many_requests_for_one_model_fit_it_once(app, solved):
    with ThreadPoolExecutor(100) as pool:
        found = list(
            pool.map(lambda n: User(app).get(f"{SAMPLE}/reconstruct", photo=n), range(1, 101))
        )
    assert (len(found), solved) == (100, [200])


def test_a_slow_page_shows_progress_and_can_be_cancelled(user, solved):
    while not re.search('<progress[^>]* value="0', page := user.client.get(ENDLESS).text):
        assert "<progress" in page
    user.post(re.search(r'action="(/jobs/[^"]+)"', page)[1])
    assert comes_to_rest(solved)


def test_work_that_nobody_waits_for_ends(user, solved):
    assert "<progress" in user.client.get(ENDLESS).text
    while not solved:
        time.sleep(0.05)
    assert comes_to_rest(solved)


def test_adding_a_photo_reads_no_other_photo_even_after_a_restart(start, monkeypatch):
    user = User(start())
    url = user.create(people(range(1, 9), range(1, 6)))
    user.post(f"{url}/framing", framing="as-is")
    user.get(f"{url}/match", method="robust")
    user, new, opened, real = User(start()), png(1, 9), [], Image.open
    monkeypatch.setattr(Image, "open", lambda *a, **k: opened.append(real(*a, **k)) or opened[-1])
    user.add(url, {"s1/9.png": new})
    assert user.get(f"{url}/match", method="robust")["photos"] == 41
    assert len({image.tobytes() for image in opened}) == 1


@pytest.mark.parametrize(
    ("damage", "refits"), [("data", False), ("substr(data, 1, 99)", True), ("x'00'", True)]
)
def test_a_slow_model_is_kept_across_a_restart_unless_damaged(
    start, folder, monkeypatch, solved, damage, refits
):
    monkeypatch.setattr(settings, "SAVED_MODEL_SECONDS", -1)
    before = User(start()).get(f"{SAMPLE}/match", method="fisherfaces")
    with closing(sqlite3.connect(folder / "eigenweb.db")) as db, db:
        assert db.execute(f"UPDATE results SET data = {damage}").rowcount
    solved.clear()
    assert User(start()).get(f"{SAMPLE}/match", method="fisherfaces") == before
    assert bool(solved) == refits


def test_one_students_endless_work_does_not_stall_another(start, monkeypatch):
    app = start(Classroom("secret", ["http://lab.test"]))
    teacher, greedy, patient = User(app), User(app), User(app)
    teacher.get("/teacher/sign-in", key="secret")
    code = teacher.post("/classes", name="Tuesday")["code"]
    for nickname, student in [("Greedy", greedy), ("Patient", patient)]:
        student.post("/join", code=code, nickname=nickname)
    monkeypatch.setattr(settings, "PATIENCE_SECONDS", 0.05)
    urls = [f"{ENDLESS}&seed={seed}" for seed in range(6)] + [f"{SAMPLE}/match?skip=2"]
    for url in urls:
        greedy.client.get(url)
    assert patient.get(urls[-1])["components_used"] == 50
    assert "<progress" in greedy.client.get(urls[0]).text


def test_pages_are_right_when_the_cache_holds_almost_nothing(start, monkeypatch):
    monkeypatch.setattr(settings, "CACHE_BYTES", 10_000)
    user = User(start())
    assert user.get(f"{SAMPLE}/evaluate")["correct"] == 177
    assert user.match(SAMPLE, png(2, 6))["person"] == "s2"
