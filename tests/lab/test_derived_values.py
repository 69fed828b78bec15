"""A value that was kept is the value that would be computed."""

import random
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image
from support import SAMPLE, User, encoded, noise, orl, people, png, scene

from eigenweb.core.methods import METHODS
from eigenweb.core.methods.eigenfaces import EigenfaceMethod
from eigenweb.core.methods.method import Features
from eigenweb.framing import detection
from eigenweb.lab.pages.catalogue import PAGES

NEEDS_NO_UPLOAD = [page for page in PAGES if page not in ("match/find", "eigenfaces/solvers")]


def without_ids(value):
    """Ids, names of collections and times are all that may differ between equal collections."""
    if isinstance(value, list):
        return [without_ids(each) for each in value]
    if not isinstance(value, dict):
        return round(value, 3) if isinstance(value, float) else value
    own = ("_id", "_ids", "seconds", "collection", "command", "try_it")
    return {name: without_ids(each) for name, each in value.items() if not name.endswith(own)}


def every_page(user, url):
    headers = {"Accept": "application/json"}
    return {
        page: without_ids(user.client.get(f"{url}/{page}?size=23x28", headers=headers).json)
        for page in NEEDS_NO_UPLOAD
    }


def afresh(user, url, files):
    fresh, groups = user.create(), {}
    for gallery, person, name in user.layout(url):
        groups.setdefault((gallery, person), {})[name] = files[name]
    for (gallery, person), some in groups.items():
        user.add(fresh, some, gallery=gallery, person=person)
    user.post(f"{fresh}/framing", framing=user.get(url)["framing"])
    return fresh


@pytest.mark.parametrize("seed", range(3))
def test_after_any_history_every_page_is_that_of_a_fresh_import(start, seed):
    chance, user = random.Random(seed), User(start())
    files = people(range(1, 5), range(1, 9)) | {f"s{n}/wall.png": noise(n) for n in (1, 2)}
    spare = chance.sample(sorted(files), len(files))
    url = user.create({name: files[name] for name in spare[14:]})
    user.post(f"{url}/framing", framing="as-is")
    deeds = ["add", "undo", "test", "person", "delete", "copy", "restart", "framing"]
    for deed in chance.sample(deeds, len(deeds)):
        user.client.get(f"{url}/evaluate?size=23x28")  # so that there is something to go stale
        some = [photo["id"] for photo in chance.sample(user.photos(url), 3)]
        if deed in ("add", "undo"):
            new = {name: files[name] for name in [spare.pop(0) for _ in range(5)]}
            job = user.add(url, new, gallery=chance.choice(["training", "test"]))["job"]
            if deed == "undo":
                every_page(user, url)
                user.post(f"{job}/undo")
        elif deed == "copy":
            url = f"/collections/{user.post(f'{url}/copy')['id']}"
        elif deed == "restart":
            user = User(start())
        elif deed == "framing":
            user.post(f"{url}/framing", framing=["as-is", "find"][seed % 2])
        else:
            user.post(f"{url}/photos/edit", action=deed, photo=some, person="s2")
    pages, expected = every_page(user, url), every_page(user, afresh(user, url, files))
    assert pages["evaluate"]["total"]
    for page in pages:
        assert pages[page] == expected[page], page


def test_a_copy_without_its_faceless_photos_has_its_own_score(user):
    url = user.create({f"s{p}/{n}.jpg": scene((p, n)) for p in (1, 2) for n in (1, 2, 3)})
    user.add(url, {"s1/4.jpg": scene((1, 4)), "s1/wall.png": noise(1, (640, 480))}, gallery="test")
    before, copy = user.get(f"{url}/evaluate"), f"/collections/{user.post(f'{url}/copy')['id']}"
    user.post(f"{copy}/photos/edit", action="delete", all="yes", q="wall", gallery="test")
    after = user.get(f"{copy}/evaluate")
    assert [(each["correct"], each["total"]) for each in (before, after)] == [(1, 2), (1, 1)]
    assert before["protocol"]["data"] != after["protocol"]["data"]


@pytest.mark.parametrize("gallery", ["test", "training"])
def test_one_photo_of_the_sample_does_not_flip_the_prior(user, gallery):
    def unlike_the_sample(person, number):
        return encoded(Image.fromarray(255 - np.asarray(orl(person, number))[::-1]))

    url = user.create({f"p{p}/{n}.png": unlike_the_sample(p, n) for p in (1, 2) for n in (1, 2, 3)})
    for photo in user.photos(url):
        user.post(f"{url}/photos/{photo['id']}/crop", box="46,56,92,0")
    user.post(f"{url}/framing", framing="find")
    before = user.get(f"{url}/match", photo="p1/1.png")
    user.add(url, {"s7/1.jpg": scene((7, 1))}, gallery=gallery)
    after = user.get(f"{url}/match", photo="p1/1.png")
    assert before["recipe"]["prior"] == after["recipe"]["prior"] == "yes"
    if gallery == "test":
        assert (after["threshold"], after["ranking"]) == (before["threshold"], before["ranking"])


def test_the_samples_own_photos_get_no_prior_unless_it_is_asked_for(user):
    url = user.create({f"s{p}/{n}.jpg": scene((p, n)) for p in (1, 2) for n in (1, 2)})
    plain, asked = user.get(f"{url}/match"), user.get(f"{url}/match", prior="yes")
    assert (plain["recipe"]["prior"], asked["recipe"]["prior"]) == ("no", "yes")
    assert plain["ranking"][1]["distance"] != asked["ranking"][1]["distance"]


@pytest.mark.parametrize("method", ["eigenfaces", "fisherfaces", "robust"])
@pytest.mark.parametrize("more", [{}, {"distance": "cosine", "skip": 1, "split": "folds:2"}])
def test_curves_equals_score_at_each_point(user, method, more):
    url, recipe = user.create(people(range(1, 7), range(1, 7))), {"method": method, **more}
    points = user.get(f"{url}/evaluate/curves", at="1,2,3,7,11", **recipe)["points"]
    assert len(points) == 5
    for point in points:
        score = user.get(f"{url}/evaluate", components=point["at"], **recipe)
        assert (point["correct"], point["total"]) == (score["correct"], score["total"]), point


def test_a_new_method_with_features_of_its_own_is_one_class_and_one_line(start, monkeypatch):
    def thumbnails(faces):
        return np.array([Image.fromarray(face).resize((8, 16)) for face in faces], "f4") / 255

    @dataclass(frozen=True)
    class Trial(EigenfaceMethod):
        features = Features("thumbnails", 1, thumbnails)
        is_plain_pca = False

    monkeypatch.setitem(METHODS, "trial", Trial)
    user = User(start())
    url = user.create({f"s{p}/{n}.jpg": scene((p, n)) for p in (1, 2, 3) for n in (1, 2, 3, 4)})
    robust = user.get(f"{url}/match")
    for page in NEEDS_NO_UPLOAD:
        user.page(f"{url}/{page}", method="trial")
    trial = user.get(f"{url}/match", method="trial")
    assert (trial["right"], "prior" in trial["recipe"]) == (True, False)
    user = User(start())
    assert (user.get(f"{url}/match"), user.get(f"{url}/match", method="trial")) == (robust, trial)
    assert user.match(SAMPLE, png(2, 6), method="trial")["person"] == "s2"


def test_faces_are_not_looked_for_while_others_wait_to_write(user, folder, monkeypatch):
    real, locked = detection.find, []

    def find(*given):
        with closing(sqlite3.connect(folder / "eigenweb.db", timeout=0.5)) as db:
            try:
                db.execute("BEGIN IMMEDIATE")
                locked.append(False)
            except sqlite3.OperationalError:
                locked.append(True)
        return real(*given)

    monkeypatch.setattr(detection, "find", find)
    url = user.create({f"s1/{n}.jpg": scene((1, n), size=(320, 400)) for n in (1, 2, 3)})
    job = user.add(url, people([2], [1, 2, 3, 4]))["job"]
    user.post(f"{url}/photos/edit", action="delete", photo=user.photos(url)[0]["id"])
    user.post(f"{job}/undo")
    assert set(locked) == {False}
