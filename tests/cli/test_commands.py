import json
import os
import shlex

import pytest
from support import SAMPLE, eigenweb, people, png, scene, write, zipped


@pytest.fixture(scope="module")
def faces(tmp_path_factory):
    files = people(range(1, 7), range(1, 7)) | {"README": b"Not a photo"}
    return write(tmp_path_factory.mktemp("cli") / "faces", files)


def as_json(*words, **options):
    run = eigenweb(*words, "--json", **options)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_evaluate_halves_each_person_and_stores_nothing(faces, tmp_path):
    score = as_json("evaluate", faces, env=os.environ | {"EIGENWEB_DATA_DIR": str(tmp_path / "d")})
    assert (score["total"], score["people"], score["protocol"]["split"]) == (18, 6, "half")
    assert [each["file"] for each in score["skipped"]] == ["faces/README"]
    assert not (tmp_path / "d").exists()


def test_evaluate_takes_a_test_gallery_and_strangers(faces, tmp_path):
    write(tmp_path, {"new.zip": zipped(people(range(1, 7), [9]))})
    score = as_json("evaluate", faces, tmp_path / "new.zip", "--strangers", 2, "--method", "robust")
    assert (score["correct"], score["total"], score["strangers_total"]) == (4, 4, 14)
    assert score["named_right"] > score["strangers_named"]


def test_the_command_on_the_page_repeats_its_result(reader, tmp_path):
    plan = {"split": "random:4", "repeats": 2, "seed": 7, "disturb": "shifted", "amount": 20}
    page = reader.get(f"{SAMPLE}/evaluate", components="90%", size="23x28", **plan)
    words = shlex.split(page["command"])
    write(tmp_path, {words[2]: reader.get(f"{SAMPLE}/download")})
    again = as_json(*words[1:], cwd=tmp_path)
    assert (again["correct"], again["protocol"]) == (page["correct"], page["protocol"])


def test_match_gives_one_object_a_photo(faces, tmp_path):
    write(tmp_path, {"a.png": png(3, 2), "b.jpg": scene((6, 2))})
    one, other = as_json("match", faces, tmp_path / "a.png", tmp_path / "b.jpg")
    assert (one["verdict"], len(one["ranking"])) == ("known", 36)
    assert one["ranking"][0] | {"photo_id": 0} == {
        "person": "s3",
        "photo": "faces/s3/2.png",
        "distance": 0,
        "photo_id": 0,
    }
    assert other["ranking"][0]["person"] == "s6"
    assert "a.png: known, s3" in eigenweb("match", faces, tmp_path / "a.png").stdout


def test_the_summary_reads_plainly(faces):
    text = eigenweb("evaluate", faces, "--vary", "photos", "--compare", "--strangers", 1).stdout
    for words in ("of 15 right", "Protocol: data", "Equal-error rate", "fisherfaces", "README"):
        assert words in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evaluate nowhere", "does not exist"),
        ("evaluate faces --split first:9", "leaves nobody"),
        ("evaluate faces --components 0", "components is “0”"),
        ("evaluate faces/README", "README is not an image"),
        ("match faces faces/README", "README is not an image"),
        ("match faces", "Missing argument"),
        ("serve --plain-http", "needs --classroom"),
    ],
)
def test_bad_input_exits_2_with_one_line(faces, words, cause):
    run = eigenweb(*words.split(), cwd=faces.parent, env=os.environ | {"PYTHONUTF8": "1"})
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)
    assert cause in run.stderr
