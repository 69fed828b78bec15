import io

import numpy as np
import pytest
from PIL import Image
from support import bytes_in, encoded, noise, orl, people, png, scene, zipped

from eigenweb import settings


def test_a_zip_with_train_and_test_trees_fills_both_galleries(user):
    files = people(under="set/Train/") | people(numbers=[6], under="set/testDB/")
    url = user.create()
    report = user.add(url, {"faces.zip": zipped(files)})
    assert (report["added"], report["training"], report["test"], report["people"]) == (12, 9, 3, 3)
    assert user.get(f"{url}/evaluate")["correct"] == 3


def test_bad_files_are_named_and_never_stop_the_rest(user):
    bad = {
        "s1/empty.png": b"",
        "s1/cut.png": png(1, 5)[:900],
        "notes.txt": b"hi",
        "x.zip": b"PK\3\4",
    }
    report = user.add(user.create(), people() | bad | {"s1/.DS_Store": b"litter"})
    assert report["added"] == 9
    assert {each["file"] for each in report["skipped"]} == set(bad)
    assert all(each["file"] in each["reason"] for each in report["skipped"])


def test_the_same_pixels_are_added_once(user):
    url = user.create(people())
    report = user.add(url, {"s1/again.bmp": encoded(orl(1, 1), "BMP"), "s1/4.png": png(1, 4)})
    assert report["added"] == 1
    assert "same pixels as s1/1.png" in report["skipped"][0]["reason"]


def test_copies_and_odd_sizes_are_marked(user):
    extra = {"s9/1.png": png(1, 1), "test/s2/1.png": png(2, 1), "s3/big.png": noise(size=(99, 120))}
    url = user.create(people() | extra)
    marks = {photo["name"]: photo["mark"] for photo in user.photos(url, "marked")}
    assert marks == {
        "s1/1.png": "Also under s9",
        "s9/1.png": "Also under s1",
        "s2/1.png": "Also in the test gallery",
        "test/s2/1.png": "Also in the training gallery",
        "s3/big.png": "Odd size: 99×120 among 92×112",
    }
    assert "may falsify" in user.page(f"{url}/evaluate")


def test_upload_order_changes_no_result(user):
    files = people(range(1, 7))
    forwards, backwards = user.create(files), user.create()
    for name in reversed(files):
        user.add(backwards, {name: files[name]})
    for method in ("eigenfaces", "robust"):
        one, other = (user.match(url, png(4, 8), method=method) for url in (forwards, backwards))
        assert [(r["photo"], r["distance"]) for r in one["ranking"]] == [
            (r["photo"], r["distance"]) for r in other["ranking"]
        ]


def test_an_import_can_be_undone(user):
    url = user.create(people())
    before = user.layout(url)
    report = user.add(url, {f"Ada {n}.jpg": scene((4, n)) for n in range(1, 6)})
    assert user.get(url)["framing"] == "find"
    user.post(f"{report['job']}/undo")
    assert (user.layout(url), user.get(url)["framing"]) == (before, "as-is")


def test_ordinary_photos_are_framed_and_the_choice_can_be_switched(user):
    url = user.create({f"s{p}/{n}.jpg": scene((p, n)) for p in (1, 2, 3) for n in (1, 3)})
    found = user.match(url, png(2, 1))
    assert (found["recipe"]["method"], found["recipe"]["size"]) == ("robust", "92x112")
    assert found["person"] == "s2"
    user.post(f"{url}/framing", framing="as-is")
    user.add(url, {"s3/4.jpg": scene((3, 4))})
    assert user.get(f"{url}/eigenfaces")["recipe"]["size"] == "256x192"


def test_ordinary_photos_added_to_cropped_ones_are_framed_like_them(user):
    crops, friend = people(range(1, 11)), {f"Ann/{n}.jpg": scene((30, n)) for n in (1, 2, 3)}
    url, other_way = user.create(crops), user.create(friend)
    user.add(url, friend)
    user.add(other_way, crops)
    one, other = (user.match(each, scene((30, 5))) for each in (url, other_way))
    assert (user.get(url)["framing"], one["person"]) == ("as-is", "Ann")
    assert one["score"] == other["score"]
    assert user.match(url, friend["Ann/2.jpg"])["ranking"][0]["distance"] == 0


def test_a_missed_face_is_kept_and_marked_until_it_is_cropped_by_hand(user):
    url = user.create(
        {"s1/1.jpg": scene((1, 1)), "s2/1.jpg": scene((2, 1)), "s3/wall.jpg": scene()}
    )
    (missed,) = user.photos(url, "marked")
    assert (missed["name"], missed["mark"]) == ("s3/wall.jpg", "No face found")
    assert len(user.match(url, png(1, 1))["ranking"]) == 2
    user.post(f"{url}/photos/{missed['id']}/crop", box=["300", "200", "150", "0"])
    assert len(user.match(url, png(1, 1))["ranking"]) == 3


def test_no_metadata_is_stored_or_served(user, folder):
    exif = Image.Exif()
    exif[0x010F] = "SecretCameraMaker"
    exif.get_ifd(0x8825)[0x001B] = "SecretPlace"
    files = {f"{w}.jpg": scene((1, 1), size=(w, 600), exif=exif) for w in (640, 2000)}
    assert all(b"SecretPlace" in data for data in files.values())
    url = user.create(files)
    served = [user.get(f"{url}/photos/{photo['id']}/picture") for photo in user.photos(url)]
    assert b"Secret" not in bytes_in(folder) + b"".join(served) + user.get(f"{url}/download")


def test_a_large_photo_is_reduced_and_still_matches_itself_exactly(user):
    large = encoded(Image.open(io.BytesIO(scene((1, 1)))).resize((4000, 3000)), "JPEG")
    url = user.create({"s1/big.jpg": large, "s2/1.jpg": scene((2, 1))})
    stored = user.get(f"{url}/photos/{user.photos(url)[0]['id']}/picture")
    assert Image.open(io.BytesIO(stored)).size == (1024, 768)
    assert user.match(url, large)["ranking"][0]["distance"] == 0


def test_an_unclear_matrix_offers_shapes_to_pick_from(user, folder):
    file = io.BytesIO()
    np.save(file, np.random.default_rng(0).integers(0, 256, (12, 30 * 40), "u1"))
    url = user.create()
    report = user.add(url, {"faces.npy": file.getvalue()})
    assert report["state"] == "failed"
    assert 'name="shape"' in user.page(url, **{"import": report["id"]})
    picked = user.post(f"{report['job']}/shape", 202, shape=report["shapes"][0]["shape"])
    assert user.wait(picked["job"])["added"] == 12
    user.add(url, {"faces.npy": file.getvalue()})
    user.post(f"{url}/delete")
    assert not list((folder / "incoming").iterdir())


def test_more_than_a_thousand_files_arrive_in_one_form(user):
    files = {f"p{n // 10}/{n}.png": noise(n, (8, 8)) for n in range(1100)}
    url = user.create(files)
    assert (user.get(url)["training"]["count"], user.get(url)["pages"]) == (1100, 19)


def test_a_full_collection_refuses_the_whole_upload(user, monkeypatch, folder):
    url = user.create(people())
    monkeypatch.setattr(settings, "PHOTOS_PER_COLLECTION", 10)
    report = user.add(url, people([4]))
    assert (report["state"], user.get(url)["training"]["count"]) == ("failed", 9)
    assert "at most 10" in report["error"]
    assert not list((folder / "incoming").iterdir())


@pytest.mark.parametrize(("limit", "value"), [("UPLOAD_BYTES", 5000), ("UPLOAD_FILES", 3)])
def test_an_upload_past_a_limit_is_refused(user, monkeypatch, folder, limit, value):
    url = user.create()
    monkeypatch.setattr(settings, limit, value)
    parts = [(io.BytesIO(data), name) for name, data in people().items()]
    assert "Send less" in user.post(f"{url}/photos", 413, files=parts)["error"]
    assert not list((folder / "incoming").iterdir())
