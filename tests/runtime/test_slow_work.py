"""Slow work as users meet it: progress, cancelling, doing it once, and sharing the cores."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from support import SAMPLE, User, people, png

from eigenweb import settings
from eigenweb.web import Classroom

ENDLESS = f"{SAMPLE}/evaluate?split=leave-one-out&strangers=1&size=9x11"
HEAVY = f"{SAMPLE}/evaluate?method=robust&split=leave-one-out&strangers=1"


def comes_to_rest(fits, seconds):
    for _ in range(4 * seconds):
        before = len(fits)
        time.sleep(0.25)
        if len(fits) == before:
            return True
    return False


@pytest.fixture
def progress_page(user, fits):
    """Of work that would take 20 seconds, once it is under way."""
    fits.before = lambda _: time.sleep(0.05)
    while "<progress" not in (page := user.client.get(ENDLESS).text) or not fits:
        assert len(fits) < 100
    return page


def test_many_requests_for_one_model_fit_it_once(app, fits):
    with ThreadPoolExecutor(50) as pool:
        found = list(
            pool.map(
                lambda n: User(app).get(f"{SAMPLE}/match", photo=n, verdict="no"), range(1, 51)
            )
        )
    assert (len(found), fits) == (50, [200])


def test_a_slow_page_shows_progress_and_can_be_cancelled(user, fits, progress_page):
    assert not comes_to_rest(fits, 1)
    user.post(re.search(r'action="(/jobs/[^"]+)"', progress_page)[1])
    assert comes_to_rest(fits, 2)  # Left alone, it would go on for five seconds.


def test_work_that_nobody_waits_for_ends(fits, progress_page):
    assert comes_to_rest(fits, 10)
    assert len(fits) < 200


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


def test_one_students_endless_work_does_not_stall_another(start, monkeypatch):
    app = start(Classroom("secret", ["http://lab.test"]))
    teacher, greedy, patient = User(app), User(app), User(app)
    teacher.get("/teacher/sign-in", key="secret")
    code = teacher.post("/classes", name="Tuesday")["code"]
    for nickname, student in [("Greedy", greedy), ("Patient", patient)]:
        student.post("/join", code=code, nickname=nickname)
    monkeypatch.setattr(settings, "PATIENCE_SECONDS", 0.05)
    urls = [f"{HEAVY}&seed={seed}" for seed in range(6)] + [f"{SAMPLE}/match?skip=2"]
    for url in urls:
        greedy.client.get(url)
    assert patient.get(urls[-1])["components_used"] == 50
    assert "<progress" in greedy.client.get(urls[0]).text


def test_pages_are_right_when_the_cache_holds_almost_nothing(start, monkeypatch):
    monkeypatch.setattr(settings, "CACHE_BYTES", 10_000)
    user = User(start())
    assert user.get(f"{SAMPLE}/evaluate")["correct"] == 177
    assert user.match(SAMPLE, png(2, 6))["person"] == "s2"
