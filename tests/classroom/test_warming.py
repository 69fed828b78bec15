import time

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


def test_assigning_a_worksheet_prepares_its_figures(school, fits):
    for each in school.teacher.get(school.url)["assignments"]:
        school.teacher.post(f"{school.url}/worksheets/{each['worksheet']}", mode="hidden")
    url = f"/worksheets/{school.teacher.post('/worksheets/new', text=SHEET)['id']}"
    site = site_of(school.app)
    site.is_served = True
    school.teacher.post(school.url + url, mode="practice")
    while site.lab.jobs.find(lambda _: True):
        time.sleep(0.05)
    prepared = len(fits)
    assert prepared >= 6  # two seeds, three folds
    for student in [school.student(f"n{n}") for n in range(5)]:
        student.get(f"{SAMPLE}/{student.get(url)['steps'][0]['step']['link']}")
    assert len(fits) == prepared
