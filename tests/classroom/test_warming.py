import time

import pytest
from support import SAMPLE

from eigenweb.web import site_of

SHEET = """title = "Few"
[variants]
seed = [1, 2]
[[steps]]
title = "Folds"
link = "evaluate?size=9x11&split=folds:3&seed={seed}"
question = "Why?"
"""


@pytest.mark.parametrize("is_assigned_first", [False, True])
def test_a_classs_figures_are_ready_before_it_asks(school, fits, is_assigned_first):
    for each in school.teacher.get(school.url)["assignments"]:
        school.teacher.post(f"{school.url}/worksheets/{each['worksheet']}", mode="hidden")
    url = f"/worksheets/{school.teacher.post('/worksheets/new', text=SHEET)['id']}"
    site, students = site_of(school.app), []
    site.is_served = True
    for deed in ["assign", "join"] if is_assigned_first else ["join", "assign"]:
        if deed == "assign":
            school.teacher.post(school.url + url, mode="practice")
        else:
            students = [school.student(f"n{n}") for n in range(5)]
    while site.lab.jobs.find(lambda _: True):
        time.sleep(0.05)
    prepared = len(fits)
    assert prepared >= 6  # two seeds, three folds
    for student in students:
        student.get(f"{SAMPLE}/{student.get(url)['steps'][0]['step']['link']}")
    assert len(fits) == prepared
