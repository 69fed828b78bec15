"""Each `format-N.db.gz` was written by the release of that format. Its photos are `noise`."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import SAMPLE, User, bytes_in, noise, write

from eigenweb.store import collections
from eigenweb.store.collections import Collection
from eigenweb.store.database import Database
from eigenweb.web import Classroom


@pytest.fixture
def folder(tmp_path, request):
    released = Path(__file__).with_name(f"format-{getattr(request, 'param', 1)}.db.gz")
    return write(tmp_path, {"eigenweb.db": gzip.decompress(released.read_bytes())})


def test_collections_of_format_1_open_whole(user):
    url = f"/collections/{user.get('/')['collections'][1]['id']}"
    training = {("training", f"p{n // 3}", f"p{n // 3}/{n}.png") for n in range(9)}
    assert user.layout(url) == training | {("test", "Zoë", "t.png")}
    best = user.match(url, noise(4, (20, 24)), method="fisherfaces")["ranking"][0]
    assert (best["photo"], best["distance"]) == ("p1/4.png", 0)
    assert user.get(f"{SAMPLE}/evaluate")["correct"] == 177
    steps = user.get("/worksheets/2-how-well")["steps"]
    assert {s["step"]["title"]: s["answer"] for s in steps}["Read the mistakes"] == "Done alone"
    user.post(f"{url}/imports/{user.get(url)['last_import']}/undo")
    assert user.layout(url) == training


def test_a_class_of_format_1_opens_whole(start):
    teacher = User(start(Classroom("secret", ["http://lab.test"])))
    teacher.get("/teacher/sign-in", key="secret")
    group = teacher.get(f"/classes/{teacher.get('/classes')['classes'][0]['id']}")
    (ada,) = group["students"]
    (work,) = (each for each in ada["work"] if each["id"] == "2-how-well")
    assert (ada["nickname"], work["answered"], work["right"]) == ("Ada", 2, 1)
    assert work["handed_in"]
    sheet = teacher.get("/worksheets/2-how-well/download.toml").decode()
    teacher.post("/worksheets/2-how-well/edit", text=sheet.replace("k = [", "k = [1, 2, 3, "))
    report = teacher.get(f"/classes/{group['id']}/worksheets/2-how-well/students/{ada['id']}")
    (step,) = (each for each in report["steps"] if each["answer"] == "175")
    assert (step["step"]["link"], step["right"]) == ("evaluate?components=30", True)
    assert teacher.get(f"/collections/{group['collection']}")["people"] == ["Ada"]


@pytest.mark.parametrize("folder", [2], indirect=True)
def test_a_graded_class_of_format_2_opens_whole(start, folder):
    teacher = User(start(Classroom("secret", ["http://lab.test"])))
    teacher.get("/teacher/sign-in", key="secret")
    group, sheet = f"/classes/{teacher.get('/classes')['classes'][0]['id']}", "/worksheets/lab"

    def marks():
        return teacher.get(f"{group}{sheet}/marks.csv").decode().replace('"', "").splitlines()[1:]

    assert marks() == ["Ann Alpha,3001,2005-03-01,extra time,3.5", "Bob Beta,3002,2004-11-09,,3.5"]
    ann = teacher.get(group)["students"][0]
    work = teacher.get(f"{group}{sheet}/students/{ann['id']}")
    assert (ann["name"], work["returned"], bool(work["handed_in"])) == ("Ann Alpha", True, True)
    assert [(s["answer"], s["right"], s["comment"]) for s in work["steps"][1:]] == [
        ("9", True, ""),
        ("", None, ""),
        ("Kept words", None, "Nearly"),
    ]
    # That release stored a wrong key for good, and parted step 3 from its answers.
    text = teacher.get(f"{sheet}/edit")["text"].replace("= 7", "= 6").replace("= 9", "= 8")
    teacher.post(f"{sheet}/edit", text=text, restore="3")
    teacher.post(f"{group}{sheet}/remark")
    assert (
        teacher.get(f"{group}{sheet}/students/{ann['id']}")["steps"][-1]["answer"] == "Lost words"
    )
    assert "Date of birth, Accommodations" in teacher.page(group)
    teacher.post(f"{group}/roster/columns", column=["Name", "Student ID"])
    assert marks() == ["Ann Alpha,3001,8.5", "Bob Beta,3002,8.5"]
    assert b"extra time" not in bytes_in(folder)


def test_a_face_that_other_code_made_is_made_again(start, folder):
    with closing(sqlite3.connect(folder / "eigenweb.db")) as db, db:
        assert db.execute("UPDATE prepared SET data = zeroblob(length(data))").rowcount
    user = User(start())
    url = f"/collections/{user.get('/')['collections'][1]['id']}"
    assert user.get(f"{url}/eigenfaces")["available"] == 8


def test_a_read_inside_a_transaction_sees_its_writes(tmp_path):
    with closing(Database(tmp_path / "new")) as db, db.write():
        collections.add(db, Collection("id", "New"))
        assert collections.get(db, "id").name == "New"
