import threading
import time

import numpy as np
from support import SAMPLE

from eigenweb.classroom import warming
from eigenweb.web import site_of

SHEET = """title = "Few"
[variants]
seed = [1, 2]
[[steps]]
title = "Folds"
link = "evaluate?size=9x11&split=folds:3&seed={seed}"
question = "Why?"
"""


def test_a_classs_figures_are_ready_before_it_asks(school, monkeypatch):
    for each in school.teacher.get(school.url)["assignments"]:
        school.teacher.post(f"{school.url}/worksheets/{each['worksheet']}", mode="hidden")
    url = f"/worksheets/{school.teacher.post('/worksheets/new', text=SHEET)['id']}"
    school.teacher.post(school.url + url, mode="practice")
    students, fitted, eigh = [school.student(f"n{n}") for n in range(5)], [], np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda a: fitted.append(len(a)) or eigh(a))
    lab = site_of(school.app).lab
    threading.Thread(target=warming.keep_warm, args=[lab], daemon=True).start()
    deadline = time.monotonic() + 60
    while fitted.count(99) < 6 and time.monotonic() < deadline:  # two seeds, three folds
        time.sleep(0.05)
    for student in students:
        student.get(f"{SAMPLE}/{student.get(url)['steps'][0]['step']['link']}")
    assert fitted.count(99) == 6
