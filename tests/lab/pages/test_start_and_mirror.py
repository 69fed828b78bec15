import html
import re

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from support import JSON, SAMPLE, bytes_in, noise, scene, slices, write

from eigenweb.runtime.frames import FrameGate


def angle(direction):
    return np.degrees(np.arctan2(direction[1], direction[0])) % 180


def test_the_lines_are_those_of_scikit_learn(reader):
    story = reader.get(f"{SAMPLE}/start")
    few, lit = (np.array([(d["x"], d["y"]) for d in story[name]]) for name in ("few", "lit"))
    line = reader.get("/start/line", points=",".join(map(str, few.ravel())))
    assert line == pytest.approx(story["line"])
    assert line["angle"] == pytest.approx(angle(PCA().fit(few).components_[0]))
    assert [line["variance"], line["error"]] == pytest.approx(PCA().fit(few).explained_variance_)
    fisher = LinearDiscriminantAnalysis().fit(lit, [dot["person"] for dot in story["lit"]])
    assert story["fisher_angle"] == pytest.approx(angle(fisher.coef_[0]), abs=0.01)
    reader.get("/start/line", 400, points="1,2,3")


def test_the_closing_code_gets_the_labs_score(reader, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write(tmp_path, {"data.npz": reader.get(f"{SAMPLE}/data.npz")}))
    exec(html.unescape(re.search("<code>(.*)</code>", reader.page(f"{SAMPLE}/start"), re.S)[1]), {})
    assert float(capsys.readouterr().out) == reader.get(f"{SAMPLE}/evaluate")["accuracy"]


def test_a_frame_is_matched_and_not_kept(user, folder):
    def send(frame):
        return user.client.post(f"{SAMPLE}/match/mirror?k=7", data=frame, headers=JSON)

    seen = send(frame := scene((7, 6))).json
    assert (seen["nearest"]["person"], seen["rebuilt"]["components"]) == ("s7", 7)
    assert send(scene()).json is None
    for bad in (b"", frame[:900], noise(), scene(size=(2000, 50))):
        assert send(bad).status_code == 400
    stored = bytes_in(folder)
    assert not any(piece in stored for piece in slices(frame))


def test_students_frames_are_dropped_and_never_keep_the_teacher_waiting():
    gate = FrameGate()
    with gate.admit("Ada") as ada, gate.admit("Bo") as bo, gate.admit(None) as teacher:
        assert (ada, bo, teacher) == (True, False, True)
