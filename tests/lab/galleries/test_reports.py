"""An import's report is true, and nothing that follows from it destroys work unasked."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from support import SAMPLE, encoded, noise, orl, people, png, scene


def report(user, url, job):
    page = user.page(url, **{"import": job.rpartition("/")[2]})
    found = re.search(r'<section class="notice (\w*)" id="report".*?</section>', page, re.S)
    return found[1], " ".join(re.sub("<.*?>", "", found[0]).split())


def test_another_reading_keeps_the_names_given_by_hand(user):
    url = user.create()
    files = {f"{'ab'[n % 2]}/s{p}_{n}.png": png(p, n) for p in (1, 2) for n in range(1, 5)}
    job = user.add(url, files)["job"]
    user.post(f"{url}/people", person="a", name="Ada")
    user.post(f"{job}/people", people="names")
    assert user.get(url)["people"] == ["Ada", "s1", "s2"]
    assert "4 photos keep the person that you gave" in report(user, url, job)[1]
    user.post(f"{job}/people", people="names", by_hand="replace")
    assert user.get(url)["people"] == ["s1", "s2"]


@pytest.mark.parametrize("first", [0, 1])
def test_undo_removes_only_what_no_other_import_brought(user, first):
    url = user.create()
    jobs = [user.add(url, people(some))["job"] for some in ([1], [1, 2])]
    question = user.client.post(f"{jobs[first]}/undo").text
    assert [f"import of s{first + 1}?" in question, f"{3 * first} photos will be" in question] == [
        1,
        1,
    ]
    user.post(f"{jobs[first]}/undo")
    assert user.get(url)["people"] == [["s1", "s2"], ["s1"]][first]
    user.post(f"{jobs[1 - first]}/undo")
    assert user.get(url)["people"] == []


def test_a_report_leads_with_what_went_wrong_and_stays_true(user):
    url = user.create({"Ada/1.jpg": scene((1, 1))})
    walls = {f"{n}.png": noise(n, (320, 240)) for n in range(3)}
    job = user.add(url, walls, person="Bo", camera="yes")["job"]
    kind, words = report(user, url, job)
    assert (kind, words.startswith("No face was found in any")) == ("bad", True)
    job = user.add(url, {"Cy/1.jpg": scene((3, 1))}, gallery="test")["job"]
    kind, words = report(user, url, job)
    assert (kind, "Cy has no training photo" in words, "in the test gallery" in words) == (
        "bad",
        1,
        1,
    )
    user.post(f"{url}/photos/edit", action="training", all="yes", gallery="test")
    kind, words = report(user, url, job)
    assert (kind, "in the training gallery" in words) == ("good", True)


def test_people_of_a_second_set_can_be_kept_apart(user):
    url = user.create(people([1, 2]))
    status = user.add(url, {f"s{p}/{n}.png": png(p + 5, n) for p in (2, 3) for n in (1, 2)})
    assert status["joined"] == ["s2"]
    assert "s2 had photos here already" in report(user, url, status["job"])[1]
    user.post(f"{status['job']}/people", joined="apart")
    assert user.get(url)["people"] == ["s1", "s2", "s2 (2)", "s3"]


def test_a_kept_query_is_the_whole_photo_whatever_the_recipe(user):
    url = user.create(people())
    token = user.match(url, scene((4, 1)), size="23x28")["query"]["token"]
    user.post(f"{url}/match/keep?query={token}&size=23x28", person="Di")
    picture = user.get(f"{url}/photos/{user.photos(url, q='Di')[0]['id']}/picture")
    assert Image.open(io.BytesIO(picture)).size == (640, 480)
    assert (user.get(url)["framing"], user.match(url, scene((4, 2)))["person"]) == ("as-is", "Di")


def test_a_form_that_is_sent_twice_makes_one_collection(user):
    for path, form in [(f"{SAMPLE}/copy", {}), ("/collections", {"name": "A"})]:
        made = [user.post(path, once=once, **form)["id"] for once in "aab"]
        assert made[0] == made[1] != made[2]
    assert [each["training"] for each in user.get("/")["collections"]].count(200) == 3


def test_a_wrong_shape_can_be_taken_back(user):
    file, url = io.BytesIO(), user.create()
    np.save(file, np.random.default_rng(0).integers(0, 256, (6, 600), "u1"))
    question = user.add(url, {"faces.npy": file.getvalue()})["job"]
    for shape, size in [("20x30", (20, 30)), ("25x24", (25, 24))]:
        job = user.wait(user.post(f"{question}/shape", shape=shape)["job"])["job"]
        photos = user.photos(url)
        picture = Image.open(io.BytesIO(user.get(f"{url}/photos/{photos[0]['id']}/picture")))
        assert (len(photos), picture.size) == (6, size)
        assert "Choose again" in report(user, url, job)[1]


@pytest.mark.parametrize(
    "name", ["set/{side}/{p}{letter}.png", "jpg/i{p:03}q{letter}-{sex}n.png", "all/{letter}{p}.png"]
)
def test_a_reading_is_offered_that_parts_the_names_evenly(user, name):
    def path(p, n):
        return name.format(p=p, letter="abc"[n], side="xyz"[n], sex="fm"[p % 2])

    url = user.create()
    job = user.add(url, {path(p, n): png(p, n + 1) for p in range(1, 13) for n in range(3)})["job"]
    rule = next(r["rule"] for r in user.get(f"{job}/people")["readings"] if r["people"] == 12)
    user.post(f"{job}/people", people=rule)
    assert [len(group["photos"]) for group in user.get(url)["groups"]] == [3] * 12


def test_a_set_named_as_a_person_a_mask_and_bare_pixels(user):
    files = {f"s1/{name}": data for name, data in people().items()}
    files["mask.png"] = encoded(Image.fromarray(np.indices((112, 92))[0] > 30))
    files["1223"] = orl(1, 1).tobytes()
    status = user.add(url := user.create(), files)
    assert (user.get(url)["people"], status["added"]) == (["s1", "s2", "s3"], 9)
    reasons = " ".join(each["reason"] for each in status["skipped"])
    assert ("is a mask" in reasons, "with no header" in reasons) == (True, True)
