"""Each way in which a gallery could be framed wrongly without the user's knowing."""

import pytest
from PIL import ImageOps
from support import SAMPLE, encoded, orl, people, png, scene

FRIENDS = {
    f"{name}/{n}.jpg": scene((p, n))
    for name, p in [("Ada", 6), ("Ben", 13), ("Cy", 21)]
    for n in range(1, 5)
}


def marks(user, url):
    return {photo["name"]: photo["mark"] for photo in user.photos(url, "marked")}


@pytest.mark.parametrize("pair", [[(6, 5), (13, 5)], [(13, 5), (6, 5)]])
def test_of_two_faces_the_persons_own_is_taken_and_can_be_changed(user, pair):
    url = user.create(FRIENDS | {"Ada/both.jpg": scene(*pair)})
    assert marks(user, url) == {"Ada/both.jpg": "2 faces: is this the right one?"}
    photo = f"{url}/photos/{user.photos(url, 'marked')[0]['id']}"
    page = user.get(photo)
    assert (page["box"]["x"] < 300) == (pair[0] == (6, 5))
    assert user.get(f"{url}/match", photo="Ada/both.jpg")["ranking"][1]["person"] == "Ada"

    (bens,) = (box for box in page["boxes"] if box != page["box"])
    user.post(f"{photo}/crop", box="{x},{y},{width},{angle}".format(**bens))
    assert marks(user, url) == {"Ada/both.jpg": "Looks more like Ben"}


@pytest.mark.parametrize("how", ["undo", "delete"])
def test_the_framing_suits_the_photos_that_remain(user, how):
    url = user.create()
    wrong = user.add(url, people(range(1, 31), [1, 2], "crops/"))
    user.add(url, FRIENDS)
    assert user.get(url)["framing"] == "as-is"
    if how == "undo":
        user.post(f"{wrong['job']}/undo")
    else:
        user.post(f"{url}/photos/edit", action="delete", all="yes", q="crops")
    assert user.get(url)["framing"] == "find"


def test_undoing_an_earlier_import_leaves_the_later_ones_framed(user):
    url = user.create()
    first = user.add(url, {"Dee/1.jpg": scene((30, 1))})
    user.add(url, FRIENDS)
    user.add(url, FRIENDS)
    assert f"{first['job']}/undo" in user.page(url)
    user.post(f"{first['job']}/undo")
    assert (user.get(url)["framing"], user.get(url)["people"]) == ("find", ["Ada", "Ben", "Cy"])


def test_a_downloaded_zips_framing_leaves_with_its_photos(user):
    url = user.create()
    report = user.add(url, {"old.zip": user.get(f"{user.create(people())}/download")})
    user.post(f"{report['job']}/undo")
    user.add(url, FRIENDS)
    assert user.get(url)["framing"] == "find"


@pytest.mark.parametrize(("size", "form"), [((480, 640), {}), ((240, 320), {"camera": "yes"})])
def test_a_face_that_fills_a_portrait_camera_is_still_found(user, size, form):
    shots = {f"{n}.jpg": encoded(ImageOps.fit(orl(6, n), size), "JPEG") for n in range(1, 6)}
    assert user.get(user.create(shots, person="Ada", **form))["framing"] == "find"


def test_among_crops_a_miss_is_marked_and_kept_out_until_it_is_cropped(user):
    url = f"/collections/{user.post(f'{SAMPLE}/copy')['id']}"
    user.add(url, {"a.jpg": scene((6, 7)), "wall.jpg": scene()}, person="s6")
    assert marks(user, url).get("wall.jpg") == "No face found"
    assert "Odd size" not in str(marks(user, url))
    assert user.get(f"{url}/match")["photos"] == 201
    photo = f"{url}/photos/{user.photos(url, q='wall')[0]['id']}"
    assert "Use this crop" in user.page(photo)
    user.post(f"{photo}/crop", box="300,200,150,0")
    assert user.get(f"{url}/match")["photos"] == 202


def test_merged_people_who_share_a_picture_come_back_from_their_zip(user):
    url = user.create(people() | {"s9/1.png": png(1, 1)})
    user.post(f"{url}/people", person="s9", name="s1")
    archive = {"all.zip": user.get(f"{url}/download")}
    again = user.create(archive)
    assert user.get(f"{again}/evaluate")["protocol"] == user.get(f"{url}/evaluate")["protocol"]
    assert user.add(again, archive)["added"] == 0
