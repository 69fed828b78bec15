import csv
import io
import random
import re
import zipfile

import pytest
from support import people

SHEET = "/worksheets/2-how-well"
NICKNAMES = ["=cmd|'/c calc'!A1", "<script>alert(1)</script>", "../../عائشة", '李, "雷"']


def test_students_get_their_own_variants_and_the_teacher_the_key(school):
    students = {f"n{n}": school.student(f"n{n}") for n in range(8)}
    rows = next(
        r
        for r in school.teacher.get(f"{school.url}{SHEET}/key")["steps"]
        if r[0]["step"]["id"] == "2"
    )
    assert len(rows) > 1
    for row in rows:
        for nickname in row["nicknames"]:
            submission = students[nickname].post(SHEET, **{"step-2": f"{row['number']:.0f} of 200"})
            assert submission["right"] == 1
    progress = [each["work"][2] for each in school.teacher.get(school.url)["students"]]
    assert [(submission["answered"], submission["right"]) for submission in progress] == [
        (1, 1)
    ] * 8


def test_nicknames_and_answers_stay_text_everywhere(school):
    for nickname in NICKNAMES:
        student = school.student(nickname)
        student.post(SHEET, action="hand-in", **{"step-3": f"\t{nickname}\n@SUM(1)"})
        for url in (SHEET, f"{SHEET}/report"):
            assert "<script>alert" not in student.page(url)
    for url in (school.url, f"{school.url}{SHEET}/key"):
        assert "<script>alert" not in school.teacher.page(url)

    text = school.teacher.get(f"{school.url}{SHEET}/marks.csv").decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text)))[1:]
    assert {row[0].removeprefix("'") for row in rows} == set(NICKNAMES)
    assert not any(cell.lstrip().startswith(("=", "@")) for row in rows for cell in row)

    archive = zipfile.ZipFile(io.BytesIO(school.teacher.get(f"{school.url}{SHEET}/reports.zip")))
    assert len(archive.namelist()) == 4
    for name in archive.namelist():
        assert not set(name) & set('/\\<>"|')
        assert b"<script" not in archive.read(name)


LAB = """
title = "Lab"
collection = "Mine"
[variants]
k = [1, 2, 3]
[[steps]]
title = "Count"
link = "eigenfaces?components={k}"
question = "How many is {k}?"
answer = "components_used"
points = 2
[[steps]]
title = "Think"
question = "Why?"
points = 3
"""


@pytest.fixture
def lab(school):
    """The URL of a graded worksheet on the teacher's own photos."""
    data, early = school.teacher.create(people()), school.student("Early")
    url = f"/worksheets/{school.teacher.post('/worksheets/new', text=LAB)['id']}"
    for status in (404, 200):
        early.get(url, status)
        early.get(data, status)
        school.teacher.post(school.url + url, mode="graded")
    return url


def drawn(student, url):
    return student.get(url)["steps"][0]["step"]["question"][-2]


def test_a_graded_sheet_tells_nothing_until_it_is_returned(school, lab):
    ada = school.student("Ada")
    for typed in ("7", "", "8", drawn(ada, lab), drawn(ada, lab) + ".0"):
        ada.post(lab, **{"step-1": typed, "step-2": "Words"})
    her = ada.get(lab)["student_id"]
    form = {f"points-{her}": "2.5", f"comment-{her}": "Nearly"}
    school.teacher.post(f"{school.url}{lab}/steps/2", **form)
    school.teacher.post(f"{school.url}{lab}/steps/2", 400, **{f"points-{her}": "25"})
    for url in (lab, f"{lab}/report"):
        assert (ada.get(url)["right"], ada.get(url)["points"]) == (0, 0)
        assert not re.search("✓ Right|Nearly", ada.page(url))
    assert school.teacher.get(school.url + lab)["steps"][0]["tries"] == 3
    school.teacher.post(school.url + lab, returned="yes")
    assert (ada.get(lab)["points"], "Nearly" in ada.page(lab)) == (4.5, True)
    ada.post(lab, 403, **{"step-2": "Better words"})


def test_nothing_changes_after_the_close(school, lab):
    ada, bo = school.student("Ada"), school.student("Bo")
    ada.post(lab, action="hand-in")
    school.teacher.post(school.url + lab, closes="2001-01-01T09:00")
    ada.post(lab, 403, action="take-back")
    late = bo.client.post(lab, data={"step-2": "Too late", "was-step-2": ""})
    assert (late.status_code, "Too late" in late.text) == (403, True)
    school.teacher.post(school.url + lab, closes="")
    ada.post(lab, action="take-back")


def test_variants_and_marks_stay_until_the_teacher_marks_again(school, lab):
    students = [school.student(f"n{n}") for n in range(6)]
    for student in students:
        student.post(lab, action="hand-in", **{"step-1": drawn(student, lab)})
    before = [drawn(student, lab) for student in students]
    text = LAB.replace("1, 2, 3", "4, 1, 2, 3, 5")
    for change, again, right in [("", True, 6), ("scale = 2", False, 6), ("scale = 2", True, 0)]:
        school.teacher.post(f"{lab}/edit", text=text.replace("points = 2", change))
        if again:
            school.teacher.post(f"{school.url}{lab}/remark")
        assert school.teacher.get(school.url + lab)["steps"][0]["right"] == right
    assert [drawn(student, lab) for student in students] == before


def test_the_teacher_sees_where_the_class_is_stuck(school, lab):
    for n in range(3):
        student = school.student(f"n{n}")
        student.post(lab, **{"step-1": "9" if n else drawn(student, lab)})
    assert [step["stuck"] for step in school.teacher.get(school.url + lab)["steps"]] == [2, 1]


def test_no_order_of_saves_from_two_pages_loses_a_text_unseen(school, lab):
    ada, chance = school.student("Ada"), random.Random(0)
    pages, stored = ["", ""], ""
    for n in range(40):
        tab, is_typed = chance.randrange(2), chance.random() < 0.6
        text = f"Line {n}\r\nand more" if is_typed else pages[tab]
        answer = ada.client.post(lab, data={"step-2": text, "was-step-2": pages[tab]})
        assert answer.status_code == (409 if is_typed and pages[tab] != stored else 303)
        stored = text if is_typed and answer.status_code == 303 else stored
        assert ada.get(lab)["steps"][1]["answer"] == stored.replace("\r", "")
        pages[tab] = stored


def test_points_outlast_a_changed_answer_which_is_then_to_mark_again(school, lab):
    ada, url = school.student("Ada"), school.url + lab
    her = ada.post(lab, **{"step-2": "Words"})["student_id"]
    seen = re.search(f'name="seen-{her}" value="(\\w+)"', school.teacher.page(f"{url}/steps/2"))[1]
    ada.post(lab, **{"step-2": "Other words"})
    school.teacher.post(f"{url}/steps/2", **{f"points-{her}": "3", f"seen-{her}": seen})
    assert school.teacher.get(url)["steps"][1]["unmarked"] == 1
    button = re.search(f'name="action" value="({her} \\w+)"', school.teacher.page(f"{url}/steps/2"))
    school.teacher.post(f"{url}/steps/2", action=button[1])
    assert school.teacher.get(url)["steps"][1]["unmarked"] == 0
    school.teacher.post(f"{lab}/edit", text=LAB.replace("points = 3", "points = 1"))
    assert school.teacher.get(f"{url}/students/{her}")["points"] == 1


def test_neither_a_stale_tab_nor_taking_marks_back_opens_hand_in(school, lab):
    school.teacher.post(school.url + lab, returned="yes")
    school.teacher.post(school.url + lab, returned="no", closes="", **{"was-closes": ""})
    school.student("Ada").post(lab, 403, **{"step-2": "Late"})
