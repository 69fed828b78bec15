import io
import re
import threading
import time

from support import JSON, SAMPLE, User, people, png, scene

from eigenweb import settings
from eigenweb.classroom import refits
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.lab.pages.downloads import FILES
from eigenweb.web.site import site_of

OPEN_TO_ALL = {"static", "sign_in.join", "sign_in.teacher"}
TAKING = {"home.copy", "home.archive", "pages.file", "pages.check"}


def requests_for(app, **known):
    """Every rule of the URL map as (endpoint, method, URL), with each of its pages and kinds."""
    for rule in app.url_map.iter_rules():
        options = dict(re.findall(r"<any\((.*?)\):(\w+)>", rule.rule))
        variants = [{name: each} for text, name in options.items() for each in text.split(", ")]
        if rule.endpoint == "pages.show":
            variants = [{"page": page} for page in PAGES]
        if rule.endpoint == "pages.file":
            variants = [dict(zip(["name", "kind"], f.split("."), strict=True)) for f in FILES]
        for variant in variants or [{}]:
            values = {
                name: (known | variant)[name] for name in rule.arguments - set(rule.defaults or ())
            }
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                yield rule.endpoint, method, rule.build(values, append_unknown=False)[1]


def test_the_whole_url_map_is_guarded(school):
    teacher, owner, classmate = school.teacher, school.student("Ada"), school.student("Bo")
    outsider, stranger = school.student("Cy", school.open_class("Friday")), User(school.app)
    private, own, shared = owner.create(), teacher.create(), teacher.create()
    teacher.post(f"{school.url}/shares", collection=shared.rpartition("/")[2])
    faces = {f"s{p}/{n}.jpg": scene((p, n)) for p in (1, 2) for n in (1, 3)}
    shut_out = {
        private: (owner, [classmate, outsider, teacher]),
        own: (teacher, [owner, classmate, outsider]),
        shared: (teacher, [outsider]),
        school.photos: (owner, [outsider]),
    }
    for url, (adder, others) in shut_out.items():
        known = {
            "collection_id": url.rpartition("/")[2],
            "import_id": adder.add(url, faces, consent="yes")["id"],
            "photo_id": adder.photos(url)[0]["id"],
            "class_id": school.group["id"],
            "student_id": school.url_of("Ada").rpartition("/")[2],
            "worksheet_id": "2-how-well",
            "step_id": "1",
            "job_id": "none",
            "name": "data",
            "page": "match",
            "filename": "style.css",
        }
        before = adder.layout(url)
        for endpoint, method, path in requests_for(school.app, **known):

            def status(user, method=method, path=path):
                return user.client.open(path, method=method, headers=JSON).status_code

            if endpoint not in OPEN_TO_ALL:
                assert status(stranger) == 401, path
            if endpoint.startswith(
                ("teacher.", "marking.", "editor.", "rosters.", "network.install")
            ):
                assert {status(user) for user in (owner, classmate, outsider)} == {403}, path
            if not path.startswith(url):
                continue
            assert {status(user) for user in others} == {404}, path
            if url == school.photos and endpoint in TAKING:
                assert {status(user) for user in (owner, classmate, teacher)} == {403}, path
            elif endpoint.startswith("imports.") and url in (shared, school.photos):
                assert status(teacher if url == school.photos else classmate) == 403, path
            elif method == "GET":
                assert status(adder) in (200, 422), path
            elif url == school.photos and endpoint == "galleries.edit":
                classmate.post(path, 403, action="delete", photo=known["photo_id"])
            elif url in (shared, school.photos) and endpoint not in {
                *TAKING,
                "pages.ask",
                "pages.reflect",
            }:
                assert status(classmate) == 403, path
        assert adder.layout(url) == before
    assert [card["kind"] for card in classmate.get("/")["collections"]] == [
        "sample",
        "class",
        "shared",
    ]
    assert [card["kind"] for card in outsider.get("/")["collections"]] == ["sample", "class"]


def test_a_query_an_import_and_a_job_belong_to_their_student(school, monkeypatch):
    ada, bo = school.student("Ada"), school.student("Bo")
    token = ada.match(SAMPLE, png(1, 6))["query"]["token"]
    job = ada.add(school.photos, {"me.jpg": scene((1, 1))}, consent="yes")["job"]
    monkeypatch.setattr(settings, "PATIENCE_SECONDS", 0)
    waiting = ada.client.get(f"{SAMPLE}/evaluate?split=folds:5").text
    for other in (bo, school.teacher):
        other.get(f"{SAMPLE}/match", 404, query=token)
        other.post(re.search(r'action="(/jobs/[^"]+)"', waiting)[1], 404)
    bo.get(job, 404)
    bo.post(f"{job}/undo", 404)


def test_students_work_stays_hidden_after_a_restart_without_a_classroom(school, start):
    ada = school.student("Ada")
    private = ada.create(people())
    ada.post("/worksheets/2-how-well", **{"step-3": "My own words"})
    anyone = User(start())
    assert [card["id"] for card in anyone.get("/")["collections"]] == ["sample"]
    for url in (private, school.photos, school.url):
        anyone.get(url, 404)
    assert "My own words" not in anyone.page("/worksheets/2-how-well")


def test_class_photos_need_consent_and_never_reach_a_report(school):
    ada, bo = school.student("Ada"), school.student("Bo")
    assert "could save them" in ada.page(school.photos)
    ada.post(f"{school.photos}/photos", 400, files=(io.BytesIO(scene((1, 1))), "me.jpg"))
    for student, faces in [(ada, [(1, 1), (2, 3)]), (bo, [(2, 1), (1, 3)])]:
        files = {f"x/{n}.jpg": scene(face) for n, face in enumerate(faces)}
        student.add(school.photos, files, consent="yes", person="Somebody else")
    assert bo.get(school.photos)["people"] == ["Ada", "Bo"]
    assert ".jpg" not in str(bo.get(school.photos)) + str(bo.get(f"{school.photos}/match"))
    report = bo.page(f"{school.photos}/evaluate/report", save=1)
    assert "taken for" in report
    assert not re.search("image/(png|jpeg)", report)
    assert "One of my" not in bo.page("/worksheets/2-how-well/report", photos="yes")


def test_students_have_quotas(school, monkeypatch):
    ada = school.student("Ada")
    monkeypatch.setattr(settings, "STUDENT_PHOTOS", 10)
    monkeypatch.setattr(settings, "STUDENT_COLLECTIONS", 2)
    monkeypatch.setattr(settings, "STUDENT_CLASS_PHOTOS", 1)
    assert "at most 1 photos" in ada.add(school.photos, people([1]), consent="yes")["error"]
    assert "may keep 10 photos" in ada.add(ada.create(people()), people([4]))["error"]
    ada.post(f"{SAMPLE}/copy", 413)
    ada.create()
    ada.post("/collections", 413, name="One too many")


def test_a_match_may_lag_behind_new_photos_but_never_holds_a_deleted_one(school, fits):
    ada, bo, cy = (school.student(name) for name in ("Ada", "Bo", "Cy"))

    def seen():
        return {each["person"] for each in cy.get(f"{school.photos}/match")["ranking"]}

    for student, person in [(ada, 1), (cy, 3)]:
        student.add(school.photos, {"me.jpg": scene((person, 1))}, consent="yes")
    while refits.is_running(site_of(school.app).lab, school.group["collection"]):
        threading.Event().wait(0.01)
    go_on = threading.Event()
    # A fit of three photos does not end until the test lets it.
    fits.before = lambda photos: photos != 3 or go_on.wait(20)
    bo.add(school.photos, {"me.jpg": scene((2, 1))}, consent="yes")
    assert seen() == {"Ada", "Cy"}
    ada.post(f"{school.photos}/withdraw")
    assert seen() == {"Bo", "Cy"}
    go_on.set()


def test_a_failed_refit_is_logged(school, fits, caplog):
    fits.before = lambda _: 1 / 0
    school.student("Ada").add(school.photos, people([1]), consent="yes")
    deadline = time.monotonic() + 20
    while "ZeroDivisionError" not in caplog.text and time.monotonic() < deadline:
        time.sleep(0.01)
    assert "Refitting a class collection failed" in caplog.text
