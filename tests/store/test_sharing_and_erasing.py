"""A copy shares its original's pixels, and deleting works when the disk is nearly full."""

import random
import shutil

from support import SAMPLE, bytes_in, noise, people, slices


def test_pixels_last_exactly_as_long_as_some_copy_of_them(user, folder):
    chance, urls = random.Random(1), [user.create({f"a/{n}.png": noise(n) for n in range(3)})]
    picture = user.get(f"{urls[0]}/photos/{user.photos(urls[0])[0]['id']}/picture")
    for _ in range(4):
        urls.append(f"/collections/{user.post(f'{chance.choice(urls)}/copy')['id']}")
        assert user.get(f"{urls[-1]}/eigenfaces")["photos"] == 3
    while urls:
        for url in urls:
            assert user.match(url, noise(0), size="46x56")["ranking"][0]["distance"] == 0
        assert bytes_in(folder).count(slices(picture)[0]) == 1
        user.post(f"{urls.pop(0)}/delete")
    stored = bytes_in(folder)
    assert not any(piece in stored for piece in [*slices(picture), b"a/0.png"])


def test_an_unchanged_copy_of_the_sample_shares_its_model_and_keeps_its_own_photos(user, fits):
    url, theirs = f"/collections/{user.post(f'{SAMPLE}/copy')['id']}", user.get(f"{SAMPLE}/match")
    fits.clear()
    own = user.get(f"{url}/match")["ranking"][0]
    assert (fits, own["photo"]) == ([], theirs["ranking"][0]["photo"])
    user.post(f"{url}/photos/edit", action="delete", photo=own["photo_id"])
    assert user.get(f"{url}/match")["ranking"][0]["photo"] != own["photo"]
    assert user.get(f"{SAMPLE}/match") == theirs


def test_on_a_full_disk_adding_is_refused_and_deleting_succeeds(user, folder, monkeypatch):
    url = user.create({f"a/{n}.png": noise(n) for n in range(20)})
    reserved = (folder / "reserve").stat().st_size
    usage = shutil.disk_usage(folder)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "no room left" in user.add(url, people())["error"]
    user.post(f"{url}/delete")
    assert (folder / "reserve").stat().st_size < reserved
    assert b"a/7.png" not in bytes_in(folder)
