import re

from support import SAMPLE, User, bytes_in, people, png, scene, slices


def test_the_sample_is_ready_and_credited(reader):
    sample = reader.get(SAMPLE)
    assert (sample["training"]["count"], sample["test"]["count"]) == (200, 200)
    assert "AT&amp;T Laboratories Cambridge" in reader.page("/")


def test_the_sample_is_read_only_but_its_copy_is_not(user):
    assert "own copy" in user.post(f"{SAMPLE}/delete", 403)["error"]
    copy = f"/collections/{user.post(f'{SAMPLE}/copy')['id']}"
    assert user.get(f"{copy}/evaluate")["correct"] == 177
    user.post(f"{copy}/photos/edit", action="delete", all="yes", gallery="test")
    assert (user.get(copy)["test"]["count"], user.get(SAMPLE)["test"]["count"]) == (0, 200)


def test_a_collection_is_created_renamed_and_deleted(user):
    url = user.create(name="  Old \n name ")
    assert user.get(url)["name"] == "Old name"
    user.post(f"{url}/rename", name="新しい")
    assert [card["name"] for card in user.get("/")["collections"]] == ["ORL sample", "新しい"]
    user.post(f"{url}/delete")
    user.get(url, 404)


def test_deleting_asks_a_person_first(user):
    url = user.create(people())
    assert "Delete “Mine”?" in user.client.post(f"{url}/delete").text
    form = {"action": "delete", "all": "yes"}
    assert "Delete 9 photos?" in user.client.post(f"{url}/photos/edit", data=form).text
    assert user.get(url)["training"]["count"] == 9
    user.client.post(f"{url}/photos/edit", data=form | {"confirmed": "yes"})
    assert user.get(url)["training"]["count"] == 0


def test_photos_that_arrive_while_asking_are_not_deleted(user):
    url, form = user.create(people([1])), {"action": "delete", "all": "yes"}
    asked = user.client.post(f"{url}/photos/edit", data=form).text
    user.add(url, people([2]))
    fields = dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', asked))
    user.client.post(f"{url}/photos/edit", data=fields | {"confirmed": "yes"})
    assert user.get(url)["people"] == ["s2"]


def test_everything_survives_a_restart(start):
    user = User(start())
    url = user.create(people() | people(numbers=[6], under="test/"))
    before = user.layout(url), user.match(url, png(2, 7))["ranking"]
    user = User(start())
    assert (user.layout(url), user.match(url, png(2, 7))["ranking"]) == before


def test_a_download_imports_again_as_the_same_collection(user):
    url = user.create({"张三/a.jpg": scene((1, 1)), "test/张三/b.jpg": scene((1, 2))})
    user.add(url, {"IMG_0042.jpg": scene((2, 1))})
    user.add(url, {"x.jpg": scene((3, 1))}, person="../a/b: CON")
    user.post(f"{url}/photos/{user.photos(url)[0]['id']}/crop", box="160,240,150,5")
    again = user.create({"all.zip": user.get(f"{url}/download")})
    assert user.layout(again) == user.layout(url)
    assert user.get(f"{again}/evaluate")["protocol"] == user.get(f"{url}/evaluate")["protocol"]


def test_deleted_photos_leave_no_bytes_and_no_place_in_a_model(user, folder):
    url = user.create(people(range(1, 9), range(1, 6)), name="Small")
    user.add(url, {f"new/{n}.jpg": scene((n, 1), size=(300, 400)) for n in range(10, 30)})
    user.post(f"{url}/framing", framing="as-is")
    doomed = user.photos(url, q="new")
    pieces = [
        piece
        for photo in doomed
        for kind in ("picture", "thumbnail")
        for piece in slices(user.get(f"{url}/photos/{photo['id']}/{kind}"))[:8]
    ]
    assert len(user.match(url, png(1, 6), method="robust")["ranking"]) == 60
    stored = bytes_in(folder)
    assert sum(piece in stored for piece in pieces) > 0.9 * len(pieces)
    user.post(f"{url}/photos/edit", action="delete", photo=[photo["id"] for photo in doomed])
    stored = bytes_in(folder)
    assert not any(piece in stored for piece in pieces)
    assert len(user.match(url, png(1, 6), method="robust")["ranking"]) == 40
