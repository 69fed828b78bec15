import time
from dataclasses import replace

import pytest
from support import JSON, User, scene


def test_nobody_is_trusted_for_their_address(school):
    stranger = User(school.app)
    stranger.get("/", 401)
    stranger.get("/teacher/sign-in", 403, key="guess")
    assert stranger.client.get("/classes").location == "/join"
    assert "stored on the teacher's computer" in stranger.page("/join")


def test_a_code_works_however_it_is_typed_and_so_does_the_qr_code(school):
    code = school.group["code"].lower()
    User(school.app).post("/join", code=f" {code[:3]} {code[3:]}", nickname="Typed")
    invitation = school.teacher.get(f"{school.url}/projector")["invitation"]
    User(school.app).post(invitation.removeprefix("http://lab.test"), nickname="Scanned")
    assert school.teacher.get(f"{school.url}/projector")["joined"] == 2


def test_a_nickname_cannot_be_taken_twice(school):
    school.student("Ada")
    refusal = User(school.app).post("/join", 400, code=school.group["code"], nickname="ADA")
    assert "taken" in refusal["error"]


def test_closed_joining_lets_nobody_in(school):
    school.teacher.post(f"{school.url}/joining", joining="closed")
    User(school.app).post("/join", 403, code=school.group["code"], nickname="Late")
    User(school.app).post("/join", 403, invitation=school.group["id"], nickname="Late")


def test_a_return_code_restores_a_sign_in_once(school):
    lost = school.student("Ada")
    mine = lost.create()
    code = school.teacher.post(f"{school.url_of('Ada')}/restore")["return_code"]
    school.teacher.post("/join", 403, code=code)
    found = User(school.app)
    found.post("/join", code=code)
    found.get(mine)
    lost.get(mine, 401)
    User(school.app).post("/join", 400, code=code)


def test_guessing_is_stopped_without_locking_out_the_address(school, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    wrong, guesser = {"code": "222222", "nickname": "x"}, User(school.app)
    statuses = [guesser.client.post("/join", data=wrong).status_code for _ in range(12)]
    assert statuses == [400] * 10 + [429] * 2
    guesser.post("/join", 429, code=school.group["code"], nickname="Lucky")
    without_cookies = [User(school.app).client.post("/join", data=wrong) for _ in range(40)]
    assert without_cookies[-1].status_code == 429
    assert waits[-1] > 0
    assert school.student("Honest").client.get("/", headers=JSON).status_code == 200


def test_the_teachers_sign_in_ends_with_the_secret_link(school, start, classroom):
    again = User(start(replace(classroom, teacher_key="another")))
    again.client.set_cookie("eigenweb", school.teacher.client.get_cookie("eigenweb").value)
    again.get("/classes", 401)


def test_a_sign_in_survives_a_restart(school, start, classroom):
    cookie = school.student("Ada").client.get_cookie("eigenweb")
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    again = User(start(classroom))
    again.client.set_cookie("eigenweb", cookie.value)
    assert "Ada" in again.page("/")


def twin_of(school, user):
    twin = User(school.app)
    twin.client.set_cookie("eigenweb", user.client.get_cookie("eigenweb").value)
    return twin


def test_the_second_tap_on_join_signs_in_the_same_student(school):
    form = {"code": school.group["code"], "nickname": "Ada"}
    for _ in range(2):  # by the class's code, then by a return code
        (first := User(school.app)).page("/join")
        second = twin_of(school, first)
        for tap in (first, second, second):
            tap.post("/join", **form)
        assert "Ada" in second.page("/")
        form = {"code": school.teacher.post(f"{school.url_of('Ada')}/restore")["return_code"]}
    assert len(school.teacher.get(school.url)["students"]) == 1


@pytest.mark.parametrize("box", ["code", "nickname"])
def test_a_return_code_works_on_the_qr_page(school, box):
    school.student("Ada")
    code = school.teacher.post(f"{school.url_of('Ada')}/restore")["return_code"]
    (back := User(school.app)).post("/join", invitation=school.group["id"], **{box: code})
    assert "Ada" in back.page("/")


def test_another_classs_link_asks_first(school):
    ada, friday = school.student("Ada"), school.open_class("Friday")["id"]
    assert "signed in as <bdi>Ada" in ada.page("/join", invitation=friday)
    ada.post("/join", invitation=friday, nickname="Ada", switch="yes")
    assert "Friday" in ada.page("/")


def test_signing_out_ends_every_copy_of_the_cookie(school):
    for user in (school.student("Ada"), school.teacher):
        copy = twin_of(school, user)
        user.post("/sign-out")
        copy.get("/", 401)


def test_whoever_is_signed_out_is_told_why(school, start, classroom):
    ada = school.student("Ada")
    school.teacher.post(f"{school.url_of('Ada')}/remove")
    assert "removed you" in ada.client.get("/", follow_redirects=True).text
    school.app = start(classroom)
    assert "restarted" in twin_of(school, school.teacher).page(f"{school.url}/projector", 401)


def test_an_expired_class_invites_no_photos(school, monkeypatch):
    ada, later = school.student("Ada"), time.time() + 8 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert "Add files" not in ada.page(school.photos)


def test_a_class_photo_belongs_to_one_student_who_may_delete_it(school):
    ada, bo = school.student("Ada"), school.student("Bo")
    ada.add(school.photos, {f"{n}.jpg": scene((1, n)) for n in (1, 3)}, consent="yes")
    assert bo.add(school.photos, {"me.jpg": scene((1, 1))}, consent="yes")["added"] == 0
    ada.post(
        f"{school.photos}/photos/edit", action="delete", photo=ada.photos(school.photos)[0]["id"]
    )
    assert len(bo.photos(school.photos)) == 1
