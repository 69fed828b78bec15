import time
from dataclasses import replace

from support import JSON, User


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
