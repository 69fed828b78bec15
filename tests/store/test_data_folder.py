"""`format-1.db.gz` was written by release 0.1.0. Its photos are `noise`, 20 by 24."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import SAMPLE, User, noise, write

from eigenweb.store import collections
from eigenweb.store.collections import Collection
from eigenweb.store.database import Database
from eigenweb.web import Classroom


@pytest.fixture
def folder(tmp_path):
    released = Path(__file__).with_name("format-1.db.gz").read_bytes()
    return write(tmp_path, {"eigenweb.db": gzip.decompress(released)})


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
