"""A teacher changes a worksheet that has marks. Uploads for its steps, and the close."""

import io
import random
import re
import threading

import numpy as np
import pytest
from support import SAMPLE, people, write

from eigenweb.web.site import site_of

SHEET = "/worksheets/lab"
HEAD = 'title = "Lab"\n[variants]\npair = [{a = 3, twice = 7}, {a = 4, twice = 8}]\n'
TWICE = '[[steps]]\ntitle = "Twice"\nquestion = "Twice {pair.a}?"\nexpect = "{pair.twice}"\n'
WHY = '[[steps]]\ntitle = "Why"\nquestion = "Why?"\nkey = "So"\n'


def text_of(school):
    return school.teacher.get(f"{SHEET}/edit")["text"]


def save(school, text, **form):
    """As a browser does. Returns what the teacher was told before it was saved."""
    before, client = text_of(school), school.teacher.client
    page = client.post(f"{SHEET}/edit", data={"text": text} | form)
    if page.status_code == 303:
        return ""
    assert (page.status_code, text_of(school)) == (200, before)
    confirmed = re.search('name="confirmed" value="(.*?)"', page.text)[1]
    assert (
        client.post(f"{SHEET}/edit", data={"text": text, "confirmed": confirmed}).status_code == 303
    )
    return re.search(r"touches students.*?</ul>", page.text, re.S)[0]


def answered(school, count=8):
    """Students who have doubled their own number, and said why."""
    school.teacher.post(school.url + SHEET, mode="graded")
    students = [school.student(f"n{n}") for n in range(count)]
    for student in students:
        drawn = int(student.get(SHEET)["steps"][0]["step"]["question"][-2])
        student.post(SHEET, **{"step-1": 2 * drawn, "step-2": "Words"})
    school.teacher.post(school.url + SHEET, returned="yes")
    return students


def totals(students):
    return [each.get(SHEET)["points"] for each in students]


@pytest.mark.parametrize("is_file", [False, True])
def test_a_corrected_variant_reaches_those_who_drew_it(school, folder, is_file):
    def put(text):
        if is_file:
            return write(folder, {"worksheets/lab.toml": text.encode()})
        return school.teacher.post(f"{SHEET}/edit" if "6" in text else "/worksheets/new", text=text)

    put(HEAD + TWICE + WHY)
    students = answered(school, 14)
    before, questions = totals(students), [s.get(SHEET)["steps"][0]["step"] for s in students]
    pairs = (
        "pair = [{a = 5, twice = 10, b = 1}, {a = 4, twice = 8, b = 2}, {a = 3, twice = 6, b = 3}]"
    )
    put(re.sub("pair = .*", pairs, HEAD) + TWICE + WHY + 'text = "{pair.b}"')
    assert totals(students) == before
    assert school.teacher.get(school.url + SHEET)["outdated"] == before.count(0) > 0
    school.teacher.post(f"{school.url}{SHEET}/remark")
    assert totals(students) == [1] * 14
    for student, old in zip(students, questions, strict=True):
        twice, why = (each["step"] for each in student.get(SHEET)["steps"])
        assert (twice, why["text"]) == (old, {"3": "3", "4": "2"}[old["question"][-2]])


def test_steps_with_no_id_never_take_each_others_answers(school, folder):
    write(folder, {"worksheets/lab.toml": (HEAD + TWICE + WHY).encode()})
    (student,) = answered(school, 1)
    before = student.get(SHEET)["steps"]
    for steps in (WHY + TWICE, WHY, WHY.replace("Why", "New") + TWICE + WHY):
        assert "id" in school.teacher.post(f"{SHEET}/edit", 409, text=HEAD + steps)["error"]
        write(folder, {"worksheets/lab.toml": (HEAD + steps).encode()})
        assert student.get(SHEET)["steps"] == before
        assert "lab.toml" in school.teacher.get(school.url)["troubles"][0]


@pytest.mark.parametrize("seed", range(3))
def test_no_edit_parts_an_answer_from_its_question_or_changes_a_total_unannounced(school, seed):
    chance, made = random.Random(seed), iter(range(100))

    def new_step():
        n, indent = next(made), chance.choice(["", "  ", "\t"])
        lines = [
            "[[steps]]",
            f'title = "T{n}"',
            f'question = "Q{n}"',
            f"expect = {n}",
            "points = 1",
        ]
        lines.append(f"text = '''step {n}\n [[steps]] inside a text'''")
        return "".join(f"{indent}{line}\n" for line in lines)

    school.teacher.post("/worksheets/new", text=HEAD + "".join(new_step() for _ in range(4)))
    school.teacher.post(school.url + SHEET, mode="graded")
    students = [school.student(name) for name in "ab"]
    for student in students:
        student.post(SHEET, **{f"step-{n + 1}": n for n in range(4)})
    school.teacher.post(school.url + SHEET, returned="yes")
    for _ in range(20):
        head, *steps = re.split(r"(?m)^(?=[ \t]*\[\[steps\]\]$)", text_of(school))
        form, before, at = {}, totals(students), chance.randrange(len(steps))
        removed = school.teacher.get(f"{SHEET}/edit")["removed"]
        for edit in chance.sample(["add", "remove", "move", "reword", "points", "restore"], 2):
            if edit == "add":
                steps.insert(at, new_step())
            elif edit == "remove" and len(steps) > 2:
                steps.pop(at)
            elif edit == "move":
                chance.shuffle(steps)
            elif edit == "restore" and removed:
                form["restore"] = chance.choice(removed)["id"]
            elif edit == "reword":
                steps[0] = re.sub('(title|question) = "', r"\g<0>re", steps[0]).replace(
                    "expect = ", "expect = 1"
                )
            else:
                steps[0] = re.sub(r"points = \d", f"points = {chance.randrange(4)}", steps[0])
            at = 0
        told = save(school, head + "".join(steps), **form)
        assert ("total changes at once for 2 students" in told) == (totals(students) != before)
        shown = {
            int(s["step"]["text"].split()[1]): s["answer"] for s in students[0].get(SHEET)["steps"]
        }
        assert shown == {n: str(n) if n < 4 else "" for n in shown}
        kept = school.teacher.get(f"{SHEET}/edit")["removed"]
        assert sum(n < 4 for n in shown) + len(kept) == 4


def test_marks_can_be_closed_and_returned_without_the_photos(school):
    photos = school.teacher.create(people())
    school.teacher.post("/worksheets/new", text='collection = "Mine"\n' + HEAD + TWICE + WHY)
    school.teacher.post(school.url + SHEET, mode="graded")
    school.teacher.post(f"{photos}/delete")
    (ada := school.student("Ada")).post(SHEET, **{"step-1": "0"})
    for terms in ({"closes": "now"}, {"returned": "yes"}):
        school.teacher.post(school.url + SHEET, **terms)
    late = ada.client.post(SHEET, data={"step-1": "1"}, headers={"HX-Request": "true"})
    assert re.search("Not saved.*Wrong.*0 of 1", late.text, re.S)


def results(student, k):
    X = np.load(io.BytesIO(student.get(f"{SAMPLE}/data.npz")))["X_train"] * 1.0
    A, file = X - X.mean(axis=0), io.BytesIO()
    axes = np.linalg.eigh(A @ A.T)[1][:, : -k - 1 : -1].T @ A
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    np.savez(file, mean=X.mean(axis=0), eigenfaces=axes, weights=A @ axes.T)
    return io.BytesIO(file.getvalue()), "results.npz"


def test_one_upload_counts_for_every_step_that_it_passes(school):
    ada, url = school.student("Ada"), "/worksheets/4-write-pca"
    k = int(ada.get(url)["steps"][0]["step"]["link"][-2:])
    for count, passed in [(1, ["The mean"]), (k, ["The mean", "The weights"])]:
        ada.post(f"{url}/steps/4/check", results=results(ada, count))
        assert [each["step"]["title"] for each in ada.get(url)["steps"] if each["right"]] == passed


def test_an_upload_is_judged_by_its_arrival(school):
    ada, url = school.student("Ada"), "/worksheets/4-write-pca"
    lab, file, release = site_of(school.app).lab, results(ada, 1), threading.Event()

    def hold_a_core(job):
        with job.working("Busy"):
            release.wait(30)

    for n in range(4):
        lab.jobs.start(f"busy {n}", "", n, hold_a_core)
    upload = threading.Thread(target=lambda: ada.post(f"{url}/steps/1/check", results=file))
    upload.start()
    while not lab.jobs.find(lambda job: job.scope == "sample"):
        assert upload.is_alive()
    school.teacher.post(school.url + url, returned="yes")
    release.set()
    upload.join()
    assert ada.get(url)["points"] == 1
    ada.post(f"{url}/steps/5/check", 403, results=results(ada, 1))


def test_choices_that_differ_by_case_are_different_and_a_reworded_one_keeps_its_mark(school):
    text = """title = "Lab"
[[steps]]
title = "Which"
question = "Which?"
choices = ['$A A^T$', '$a a^T$']
expect = '$A A^T$'
"""
    school.teacher.post("/worksheets/new", text=text)
    school.teacher.post(school.url + SHEET, mode="graded")
    students = [school.student(name) for name in ("Ada", "Bo")]
    for student, picked in zip(students, ["$A A^T$", "$a a^T$"], strict=True):
        student.post(SHEET, **{"step-1": picked})
    school.teacher.post(school.url + SHEET, returned="yes")
    assert totals(students) == [1, 0]
    assert "1 student picked is gone" in save(school, text.replace("A A^T", r"A A^\top"))
    school.teacher.post(f"{school.url}{SHEET}/remark")
    assert totals(students) == [1, 0]


def test_a_value_with_every_field_replaced_stays_with_those_who_drew_it(school):
    text = HEAD.replace("7", "6") + TWICE + WHY
    school.teacher.post("/worksheets/new", text=text)
    students = answered(school, 14)
    assert "stays with" in save(school, text.replace("a = 3, twice = 6", "a = 7, twice = 14"))
    school.teacher.post(f"{school.url}{SHEET}/remark")
    assert totals(students) == [1] * 14
    said = save(school, text_of(school).replace("twice = 8", "twice = 9"))
    assert "from {a = 4, twice = 8} to {a = 4, twice = 9}" in said
