"""Requests that must be turned away, with the reason."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from support import JSON, SAMPLE, User, people, png, zipped

from eigenweb.core.recipe import NAMES
from eigenweb.errors import StorageError
from eigenweb.housekeeping import open_lab
from eigenweb.lab.pages.evaluate.experiment import PLAN_NAMES
from eigenweb.web import site_of

WRONG = ["nonsense", "9" * 30, "-11", "nan", "inf", "1e999", "\0", "٣x", "1,2,3,nan"]
PARAMETERS = {
    "": ["gallery", "page", "show", "import"],
    "/eigenfaces": [*NAMES, "first", "chart"],
    "/eigenfaces/one": ["number"],
    "/eigenfaces/map": ["x", "y"],
    "/eigenfaces/steps": ["size"],
    "/reconstruct": ["k", "at", "photo", "query", "pick", "page"],
    "/reconstruct/build": ["seed", "w1", "w8"],
    "/reconstruct/morph": ["from", "to", "mix"],
    "/match": [*NAMES, "photo", "query", "by", "top", "fold"],
    "/match/methods": ["photo", "method"],
    "/evaluate": [*NAMES, *PLAN_NAMES, "page", "top"],
    "/evaluate/people": ["split"],
    "/evaluate/curves": ["vary", "at"],
    "/evaluate/compare": ["disturb", "amount"],
    "/evaluate/strangers": ["strangers"],
    "/evaluate/report": ["split"],
    "/model.npz": ["components"],
}


@pytest.mark.parametrize("page", PARAMETERS)
def test_every_wrong_parameter_gets_a_reason(reader, page):
    for name in PARAMETERS[page]:
        for value in WRONG:
            response = reader.client.get(SAMPLE + page, query_string={name: value}, headers=JSON)
            assert 400 <= response.status_code < 500, (name, value)
            assert response.json["error"].endswith(".")


@pytest.mark.parametrize(
    "query",
    ["size=257x10", "size=3x9", "skip=199", "classifier=vote:100", "strictness=1.1", "strangers=40"]
    + [f"split={split}" for split in ("first:10", "folds:1", "folds:101", "pattern:zz", "half:2")]
    + ["split=random:5&repeats=51"],
)
def test_values_just_past_a_bound_are_refused(reader, query):
    response = reader.client.get(f"{SAMPLE}/evaluate?{query}", headers=JSON)
    assert 400 <= response.status_code < 500


def test_raw_bytes_in_a_url_get_a_reason_too(reader):
    raw = {"QUERY_STRING": "components=\xff"}
    assert reader.client.get(f"{SAMPLE}/match", environ_overrides=raw).status_code == 400


def test_every_form_sent_empty_or_wrong_gets_a_reason(app, user):
    url = user.create(people())
    photo = user.photos(url)[0]["id"]
    fields = ["action", "framing", "box", "split", "query", "gallery", "shape", "photo", "files"]
    paths = ["framing", "photos", "photos/edit", "people", "match", "reconstruct", "match/keep"]
    paths += ["evaluate/apply", "withdraw", "imports/none/undo", "imports/none/shape"]
    for path in ["/collections", "/jobs/none/cancel", *(f"{url}/{each}" for each in paths)]:
        for form in [{}, *(dict.fromkeys(fields, value) for value in WRONG)]:
            response = user.client.post(path, data=form, headers=JSON)
            assert 400 <= response.status_code < 500, (path, form)
    for value in WRONG:
        user.post(f"{url}/photos/{photo}/crop", 400, box=value)
    user.post(f"{url}/rename", 400, name="x" * 121)
    user.get(f"{url}/photos/{'9' * 30}/picture", 404)


@pytest.mark.parametrize(
    ("request_is", "reason"),
    [
        ({"environ_base": {"REMOTE_ADDR": "192.0.2.7"}}, "another address"),
        ({"headers": {"Host": "localhost.example:8000"}}, "Host"),
        ({"headers": {"X-Forwarded-For": "192.0.2.7"}}, "proxy"),
        ({"headers": {"Forwarded": "for=192.0.2.7"}}, "proxy"),
    ],
)
def test_only_this_computer_is_answered(reader, request_is, reason):
    for path in ("/", f"{SAMPLE}/photos/1/picture", "/static/style.css"):
        response = reader.client.get(path, **request_is)
        assert response.status_code == 403
        assert reason in response.text


@pytest.mark.parametrize(
    "headers",
    [{"Origin": each} for each in ("https://other.example", "null", "http://localhost:9")]
    + [{"Sec-Fetch-Site": each} for each in ("cross-site", "same-site")],
)
def test_a_post_from_another_site_is_refused(user, headers):
    assert user.client.post("/collections", data={"name": "x"}, headers=headers).status_code == 403
    assert len(user.get("/")["collections"]) == 1


def test_pages_are_strict_and_never_cached(reader):
    headers = reader.client.get(f"{SAMPLE}/match").headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"


def test_an_error_in_a_swap_is_a_fragment_in_plain_words(reader):
    response = reader.client.get(f"{SAMPLE}/match?components=many", headers={"HX-Request": "true"})
    assert response.status_code == 400
    assert "<html" not in response.text
    assert "a count such as 50" in response.text


def test_damaged_uploads_never_break_the_app(user):
    url = user.create(people([1, 2], [1]))

    @hypothesis_settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(
        st.sampled_from([png(1, 2), zipped(people([3], [1]))]),
        st.floats(0, 1),
        st.binary(max_size=9),
    )
    def mutated(data, where, patch):
        at = int(where**4 * len(data))
        report = user.add(url, {"file": data[:at] + patch + data[at + 4 :]})
        assert report["state"] == "done"
        assert report["added"] or report["skipped"]

    mutated()


def test_a_full_disk_is_said_and_harms_nothing(app, user):
    url = user.create(people())
    before = user.layout(url)
    with site_of(app).lab.db.write() as sql:
        sql.execute("PRAGMA max_page_count = 1")  # as low as SQLite allows: its present size
    report = user.add(url, people(range(4, 9)))
    assert (report["state"], user.layout(url)) == ("failed", before)
    assert "no room left" in report["error"]
    assert "no room left" in user.post(f"{SAMPLE}/copy", 507)["error"]
    assert user.match(url, png(1, 1), method="robust")["person"] == "s1"


def test_data_from_a_newer_version_is_left_alone(folder):
    with closing(sqlite3.connect(folder / "eigenweb.db")) as db:
        db.execute("PRAGMA user_version = 999")
    before = (folder / "eigenweb.db").read_bytes()
    with pytest.raises(StorageError, match="newer Eigenweb"):
        open_lab(folder)
    assert (folder / "eigenweb.db").read_bytes() == before


def test_a_damaged_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "eigenweb.db").write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match=r"damaged eigenweb\.db"):
        open_lab(tmp_path)
    assert (tmp_path / "eigenweb.db").read_bytes() == b"not a database" * 100


def test_the_wsgi_app_opens_its_folder_on_the_first_request(folder, monkeypatch):
    monkeypatch.setenv("EIGENWEB_DATA_DIR", str(folder))
    from app import app

    assert User(app).get(SAMPLE)["training"]["count"] == 200
    site_of(app).lab.close()
