"""A teacher writes a worksheet with no access to the server's disk."""

import html
import io
import re
import shutil

import numpy as np
import pytest
from support import ROOT, SAMPLE, User, people, zipped

from eigenweb.web import create_app, site_of

HEAD = 'title = "Lab"\n[variants]\nk = [2, 3]\npair = [{a = 1, b = 2}]\n'


def step(title="Step", question="Why?", **keys):
    lines = [f"{name} = {value!r}" for name, value in keys.items()]
    return "\n".join(["[[steps]]", f"title = {title!r}", f"question = {question!r}", *lines, ""])


def written(user, text):
    return f"/worksheets/{user.post('/worksheets/new', text=text)['id']}"


@pytest.mark.parametrize(
    ("keys", "slip"),
    [
        ({"link": "evaluate?component=5"}, "Did you mean “components”?"),
        ({"link": "evaluate?components=many"}, "many"),
        ({"link": "eigenfaces?split=half"}, "takes no “split”"),
        ({"link": "match?photo=s{k}0/77.pgm"}, "no photo “s30/77.pgm”"),
        ({"chart": "spektrum"}, "no chart “spektrum”"),
        ({"faces": ["maen"]}, "no picture “maen”"),
        ({"answer": "photos.x"}, "no number"),
        ({"text": "Use {K}."}, "{K} is not among"),
        ({"text": "Use {pair.c}."}, "{pair.c} is not among"),
        ({"text": "$x^$"}, "maths"),
        ({"choices": ["A", "B"], "expect": "C"}, "None of its choices"),
    ],
)
def test_the_preview_finds_a_slip(reader, keys, slip):
    found = reader.post("/worksheets/new", action="preview", text=HEAD + step(**keys))
    assert slip in " ".join(found["slips"])


def test_the_editors_own_example_has_no_slip(reader):
    text = html.unescape(
        re.search(r"<textarea.*?>(.*)</textarea>", reader.page("/worksheets/new"), re.S)[1]
    )
    assert reader.post("/worksheets/new", action="preview", text=text)["slips"] == []


def test_a_slip_in_a_figure_changes_no_mark(user):
    url = written(user, HEAD + step(link="evaluate", answer="correct", chart="rnak"))
    assert user.post(url, **{"step-1": "177"})["right"] == 1
    assert "✓ Right" in user.page(f"{url}/report")


@pytest.mark.parametrize(
    ("keys", "right", "wrong"),
    [
        ({"link": "evaluate", "answer": "accuracy"}, ["88.5%", "0.885"], ["88", "0.9", "0.89"]),
        ({"link": "evaluate", "answer": "correct"}, ["177", "177.0"], ["176.6", "180"]),
        ({"answer": "eigenfaces.0.share", "scale": 100}, ["18.8", "18,8 %"], ["19", "18.7"]),
        ({"answer": "eigenvalues.0"}, ["3,073,963", "3073962.7"], ["3000000", "3073961"]),
        (
            {"link": "reconstruct?photo=s1/6.pgm", "answer": "rebuilt.rmse"},
            ["21.56", "21.6"],
            ["22"],
        ),
        ({"expect": 2 / 3}, ["0.67", "0,667"], ["0.7", "0.66"]),
        ({"expect": -5}, ["–5", "−5", "— 5"], ["5"]),
        ({"expect": "−5"}, ["-5.0"], ["5"]),
        ({"expect": 5}, ["5"], ["–5"]),
        ({"expect": 0.004}, ["0.004"], ["0"]),
        ({"expect": "{pair.b}"}, ["2", "2.0"], ["1"]),
        ({"expect": "Gram matrix"}, [" gram  Matrix."], ["matrix"]),
        ({"expect": 5, "choices": [5, 50]}, ["5"], ["50"]),
    ],
)
def test_what_counts_as_right(user, keys, right, wrong):
    url = written(user, HEAD + step(**keys))
    marks = [user.post(url, **{"step-1": typed})["right"] for typed in right + wrong]
    assert marks == [1] * len(right) + [0] * len(wrong)


def test_text_is_markdown_with_maths_and_runs_nothing(user):
    text = "**B** `c` $x^{k}$ 2*3*4, $5 or $6 <script>a</script> [a](javascript:b) ![](//x/y.png)"
    page = user.page(
        written(user, HEAD + step(text=text + r" $\href{javascript:b}{<b>}$ $\text{<b>}$"))
    )
    prose = page.partition('class="prose"')[2].partition("</div>")[0]
    for kept in ("<strong>B<", "<code>c<", "<msup>", "2*3*4, $5 or $6", "&lt;script&gt;"):
        assert kept in prose
    assert not re.search('<script|<img|<b>|href="javascript', prose)


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", '<mtd class="right tight-right">'),
        ("$$\n\\arg\\min_i d\n- 1\n$$", "<munder>"),
        (r"\[ \operatorname*{argmax}_u u \]", "<munder>"),
        (r"\( \mathbf{x} - \boldsymbol{\mu} \)", "<mi>𝐱</mi><mo>−</mo><mi>𝝁</mi>"),
        (r"92$\times$112", "×</mo></math>112"),
        ("$95% x$", "<mi>x</mi>"),
    ],
)
def test_the_maths_of_a_course_is_shown(user, text, markup):
    sheet = f"{HEAD}{step()}text = '''{text}'''"
    assert user.post("/worksheets/new", action="preview", text=sheet)["slips"] == []
    assert markup in user.page(written(user, sheet))


@pytest.mark.parametrize(
    ("text", "slip"),
    [
        (r"'$\lamda$'", "Unknown command"),
        (r'"$2 \times 3$"', "was lost"),
        (r'"$\nu$"', "was lost"),
        (r'"$\theta$"', "was lost"),
        (r"'$$a \\ b$$'", "aligned"),
        (r"'The mean $\mu is'", "outside any maths"),
        (f"'${'x^{' * 300}{'}' * 300}$'", "too deep"),
    ],
    ids=range(7),
)
def test_maths_that_would_look_wrong_is_a_slip(reader, text, slip):
    found = reader.post("/worksheets/new", action="preview", text=f"{HEAD}{step()}text = {text}")
    assert slip in " ".join(found["slips"])


@pytest.mark.parametrize("depth", [50, 900, 5000])
def test_deep_nesting_is_refused(reader, depth):
    for value in ("[" * depth + "1" + "]" * depth, "[{" + "a." * depth + "a = 1}]"):
        assert reader.post("/worksheets/new", 400, text=f"{HEAD}deep = {value}\n{step()}")["error"]


def test_a_report_has_a_name_a_date_and_the_students_own_numbers(user):
    url = written(user, HEAD + step(text="Start from {pair.b}.", expect=4))
    report = user.page(f"{url}/report", name="Zoë")
    assert re.search(r"Zoë.*printed \d+ \w+ 20\d\d.*Start from 2\.", report, re.S)
    assert 'class="protocol"' not in report


def test_a_stale_editor_overwrites_nothing(user):
    url = written(user, old := HEAD + step())
    user.post(f"{url}/edit", text=HEAD + step("Newer"), was=old)
    user.post(f"{url}/edit", 409, text=HEAD + step("Stale"), was=old)
    assert b"Newer" in user.get(f"{url}/download.toml")


def test_a_worksheet_travels_with_its_photos(user, folder_with_sample, tmp_path):
    data = user.create(people(), name="Birds")
    url = written(user, 'collection = "birds"\n' + HEAD + step(answer="photos"))
    user.post(f"{data}/rename", name="Renamed")
    package = user.get(f"/worksheets/{user.post(f'{url}/copy')['id']}/download.zip")
    home = User(app := create_app(shutil.copytree(folder_with_sample, tmp_path / "home")))
    for _ in range(2):  # the second time, its collection's name is taken
        url = f"/worksheets/{home.post('/worksheets', file=(io.BytesIO(package), 'a.zip'))['id']}"
        assert home.post(url, **{"step-1": "9"})["right"] == 1
    for bad in (package[:-30], zipped(people()), b"\xff"):
        assert "a.zip" in home.post("/worksheets", 400, file=(io.BytesIO(bad), "a.zip"))["error"]
    site_of(app).lab.close()


def test_a_step_can_ask_for_a_passed_check(user):
    url = written(user, HEAD + step(check=["mean"], link="check?size=23x28", points=4))
    X = np.load(io.BytesIO(user.get(f"{SAMPLE}/data.npz", size="23x28")))["X_train"]
    assert user.post(url, **{"step-1": "Passed: mean"})["answered"] == 0
    for axis, points in [(1, 0), (0, 4), (1, 4)]:
        np.savez(file := io.BytesIO(), mean=X.mean(axis=axis))
        user.post(f"{url}/steps/1/check", results=(io.BytesIO(file.getvalue()), "a.npz"))
        assert user.get(url)["points"] == points


@pytest.mark.parametrize("name", [path.stem for path in ROOT.glob("eigenweb/*/built_in/[014]*")])
def test_built_in_worksheets_have_no_slip(reader, name):
    assert reader.get(f"/worksheets/{name}/preview")["slips"] == []
