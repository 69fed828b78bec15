import time

import pytest
from support import User, bytes_in, scene, slices


def leave_traces(school, student, person):
    """Add photos, use them, and return pieces of them as they are stored."""
    own = student.create({"secret-name.jpg": scene((person, 1)), "b.jpg": scene((person, 3))})
    student.add(school.photos, {"me.jpg": scene((person, 4))}, consent="yes")
    student.post("/worksheets/2-how-well", **{"step-3": f"Words of {person}"})
    pieces = []
    for url in (own, school.photos):
        student.page(f"{url}/match")
        photo = student.photos(url)[-1]["id"]
        for kind in ("picture", "thumbnail"):
            pieces += slices(student.get(f"{url}/photos/{photo}/{kind}"))[:10]
    return pieces


def found(folder, pieces):
    stored = bytes_in(folder)
    return sum(piece in stored for piece in pieces)


@pytest.mark.parametrize("how", ["wipe", "remove"])
def test_nothing_is_left_of_a_student(school, folder, how):
    ada = school.student("Adalbertine")
    pieces = [*leave_traces(school, ada, 1), b"Adalbertine", b"secret-name", b"Words of 1"]
    assert found(folder, pieces) > 0.9 * len(pieces)
    school.teacher.post(f"{school.url if how == 'wipe' else school.url_of('Adalbertine')}/{how}")
    assert found(folder, pieces) == 0
    ada.get("/", 401)


def test_withdrawing_takes_only_that_students_photos(school, folder):
    ada, bo = school.student("Ada"), school.student("Bo")
    hers, his = leave_traces(school, ada, 1)[-10:], leave_traces(school, bo, 2)[-10:]
    ada.post(f"{school.photos}/withdraw")
    assert (found(folder, hers), found(folder, his) > 0) == (0, True)
    assert [each["person"] for each in ada.get(f"{school.photos}/match")["ranking"]] == ["Bo"]


@pytest.mark.parametrize(("days", "kept"), [(6.9, True), (7.1, False)])
def test_photos_expire_at_start_up_even_without_a_classroom(
    school, start, folder, monkeypatch, days, kept
):
    ada = school.student("Ada")
    pieces = leave_traces(school, ada, 1)
    later = time.time() + days * 86_400
    assert time.strftime("%B %Y", time.localtime(school.group["expires"])) in ada.page("/")
    monkeypatch.setattr(time, "time", lambda: later)
    User(start()).get("/")
    assert bool(found(folder, pieces)) == kept
    assert found(folder, [b"Words of 1"])
