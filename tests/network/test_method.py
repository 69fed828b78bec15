"""The network, as a method like the others."""

import io
import json

import numpy as np
import pytest
from support import SAMPLE, User, bytes_in, eigenweb, noise, people, png, scene, write

from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.network import running

pytestmark = pytest.mark.usefixtures("network")
NETWORK = {"method": "network"}


def friends(user, *persons):
    return user.create({f"s{p}/1.jpg": scene((p, 1)) for p in persons})


@pytest.fixture
def described(monkeypatch):
    """How many faces the network is given, each time."""
    counts, real = [], running.unit_length
    monkeypatch.setattr(running, "unit_length", lambda rows: counts.append(len(rows)) or real(rows))
    return counts


@pytest.mark.parametrize("persons", [[1], [1, 2, 3]])
def test_one_photo_each_names_friends_and_refuses_strangers(user, persons):
    url = friends(user, *persons)
    for person in persons:
        found = user.match(url, scene((person, 9)), **NETWORK)
        assert (found["verdict"], found["person"]) == ("known", f"s{person}")
    said = [user.match(url, scene((p, 2)), **NETWORK)["verdict"] for p in range(10, 20)]
    assert (said.count("known"), said.count("stranger") >= 8) == (0, True)
    assert user.match(url, noise(0, (640, 480)), **NETWORK)["verdict"] != "known"


def test_every_page_and_download_takes_it_and_no_other_score_changes(user, monkeypatch):
    url = user.create(people(range(1, 5), range(1, 5)))
    for page in [*PAGES, "evaluate/report"]:
        assert "Not yet" not in user.page(f"{url}/{page}", **NETWORK), page
    assert user.get(f"{url}/evaluate", split="first:1", **NETWORK)["correct"] == 12
    lines = user.get(f"{url}/evaluate/curves", vary="photos", against="method")["lines"]
    assert lines[-1]["value"] == "network"
    model = np.load(io.BytesIO(user.get(f"{url}/model.npz", **NETWORK)))
    assert model["coordinates"].shape == (16, 128)
    frame = user.client.post(f"{url}/match/mirror?method=network", data=scene((3, 7)))
    assert "Nearest: s3" in frame.text
    rows = user.get(f"{url}/evaluate/compare", disturb="covered")["methods"]
    monkeypatch.delenv("EIGENWEB_MODELS")
    without = user.get(f"{url}/evaluate/compare", disturb="covered")["methods"]
    assert [row["correct"] for row in without] == [*(row["correct"] for row in rows[:4]), {}]
    assert rows[4]["undisturbed"] == 8


def test_a_picked_face_or_a_crop_decides_whom_it_describes(user):
    url, both = friends(user, 6, 13, 20), scene((6, 2), (13, 2))
    query = user.match(url, both, **NETWORK)["query"]
    boxes = ["{x},{y},{width},{angle}".format(**box) for box in query["boxes"]]
    named = [
        user.get(f"{url}/match", query=query["token"], box=box, **NETWORK)["person"]
        for box in [*boxes, "170,250,150,0", "425,260,130,5"]
    ]
    assert (sorted(named[:2]), named[2:]) == (["s13", "s6"], ["s6", "s13"])
    user.add(url, {"both.jpg": both}, gallery="test")
    (photo,) = user.photos(url, "test")
    for box, person in [("170,250,150,0", "s6"), ("425,260,130,5", "s13")]:
        user.post(f"{url}/photos/{photo['id']}/crop", box=box)
        assert user.get(f"{url}/match", **NETWORK)["person"] == person
    again = user.match(url, both, **NETWORK)
    assert (again["person"], len(again["query"]["boxes"])) == ("s13", 2)


def test_a_photo_is_described_once_and_its_numbers_go_with_it(start, folder, described):
    user = User(start())
    url = user.create(people())
    assert described == []
    rows = np.load(io.BytesIO(user.get(f"{url}/model.npz", **NETWORK)))["coordinates"]
    user = User(start())
    user.add(url, people([4], [1]))
    described.clear()
    user.get(f"{url}/evaluate", **NETWORK)
    assert sum(described) <= 2
    assert rows[0].tobytes()[:64] in bytes_in(folder)
    user.post(f"{url}/photos/edit", action="delete", photo=user.photos(url)[0]["id"])
    assert rows[0].tobytes()[:64] not in bytes_in(folder)


def test_the_commands_take_it(tmp_path):
    write(tmp_path, people(under="faces/") | {"q.png": png(2, 8)})
    run = eigenweb("match", "faces", "q.png", "--method", "network", "--json", cwd=tmp_path)
    assert [(each["verdict"], each["person"]) for each in json.loads(run.stdout)] == [
        ("known", "s2")
    ]


def test_an_unsure_verdict_on_an_ordinary_photo_points_to_it(user):
    token = user.match(SAMPLE, scene((2, 6)))["query"]["token"]
    page = user.page(f"{SAMPLE}/match", query=token, strictness=1e-9)
    assert 'method=network">network</a>' in page
