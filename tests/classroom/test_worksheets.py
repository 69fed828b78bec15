import pytest
from support import ROOT, SAMPLE, people

from eigenweb.classroom.marking import sheets
from eigenweb.classroom.worksheets import library
from eigenweb.web.site import site_of

SHEET = "/worksheets/own"
OWN = """
title = "Own"
[[steps]]
title = "Größe"
link = "eigenfaces/steps"
question = "How many pixels?"
answer = "pixels"
[[steps]]
title = "Accuracy"
link = "evaluate"
question = "What per cent?"
answer = "accuracy"
scale = 100
tolerance = 0.1
[[steps]]
title = "Think"
question = "Why?"
"""


def install(folder, text=OWN, encoding="utf-8"):
    (folder / "worksheets").mkdir(exist_ok=True)
    (folder / "worksheets/own.toml").write_bytes(text.encode(encoding))


@pytest.mark.parametrize("name", [path.stem for path in ROOT.glob("eigenweb/*/built_in/*.toml")])
def test_each_built_in_worksheet_can_be_done_from_its_pages(app, user, request, name):
    photos = SAMPLE
    if "next" in name:  # The network takes ten seconds for the whole sample.
        request.getfixturevalue("network")
        photos, text = (
            user.create(people(range(1, 6))),
            user.get(f"/worksheets/{name}/edit")["text"],
        )
        user.post(f"/worksheets/{name}/edit", text=f'collection = "Mine"\n{text}')
    lab, answers = site_of(app).lab, {}
    sheet = library.get(lab, name)
    steps = sheets.steps_of(sheet, sheets.get(lab, None, sheet))
    for step in steps:
        value = user.get(f"{photos}/{step.link}")
        for part in step.answer.split(".") if step.answer else []:
            value = value[int(part) if part.isdigit() else part]
        typed = f"{value * step.scale:.2f}" if step.answer else step.expect or "Because."
        answers[f"step-{step.id}"] = typed
    work, uploads = user.post(f"/worksheets/{name}", **answers), sum(bool(s.check) for s in steps)
    assert (work["answered"], work["right"]) == (len(steps) - uploads, work["numbers"] - uploads)
    report = user.page(f"/worksheets/{name}/report")
    assert report.count("<section") == len(steps)
    assert report.count('class="protocol"') == sum(
        bool(s.answer or s.chart or s.faces) for s in steps
    )


def test_numbers_count_however_people_type_them(user, folder):
    install(folder, OWN.replace("\n", "\r\n"), "utf-8-sig")
    for pixels, accuracy, right in [
        ("10304", "88.5", 2),
        ("10,304", "88,5 %", 2),
        ("10 304 pixels", "about 88.50%", 2),
        ("10.304", "８８.５", 2),
        ("10305", "885", 0),
        ("10304 or 5", "87 88.5", 0),
        ("nan", "1e999", 0),
    ]:
        assert user.post(SHEET, **{"step-1": pixels, "step-2": accuracy})["right"] == right


def test_the_key_is_never_sent_to_whoever_does_the_sheet(user, folder):
    install(folder)
    user.post(SHEET, **{"step-1": "5"})
    for url in (SHEET, f"{SHEET}/report", "/worksheets"):
        assert "10304" not in str(user.get(url)) + user.page(url).replace(",", "")


def test_a_handed_in_sheet_is_fixed_until_taken_back(user, folder):
    install(folder)
    user.post(SHEET, action="hand-in", **{"step-3": "First"})
    user.post(SHEET, 403, **{"step-3": "Second"})
    assert user.post(SHEET, action="take-back")["steps"][2]["answer"] == "First"


def test_a_report_holds_personal_photos_only_by_choice(user, folder):
    install(folder)
    user.create(people([1]))
    assert "One of my photos" not in user.page(f"{SHEET}/report")
    assert user.page(f"{SHEET}/report", photos="yes").count("One of my photos") == 3


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (OWN.replace('"Own"', "“Own”"), "utf-8", "line 2"),
        (OWN.replace("tolerance", "tolerence"), "utf-8", "unknown key “tolerence”"),
        (OWN.replace("100", '"100"'), "utf-8", "“scale” in step 2"),
        (OWN.replace('"evaluate"', '"https://example.org"'), "utf-8", "links to"),
        (OWN.replace('question = "Why?"', ""), "utf-8", "step 3 needs “question”"),
        (OWN, "cp1252", "Save it as UTF-8"),
    ],
)
def test_a_broken_worksheet_is_named_with_the_cause(user, folder, text, encoding, cause):
    install(folder, text, encoding)
    listing = user.get("/worksheets")
    assert "own" not in [each["worksheet"]["id"] for each in listing["worksheets"]]
    assert listing["troubles"][0].startswith("own.toml")
    assert cause in listing["troubles"][0]


def test_a_fault_of_ours_is_logged_and_not_blamed_on_the_worksheet(user, folder, fits, caplog):
    install(folder)
    fits.before = lambda _: [][0]
    step = user.post(SHEET, **{"step-2": "88.5"})["steps"][1]
    del fits.before
    assert (step["right"], "IndexError" in caplog.text) == (None, True)
    assert step["remark"].startswith("Eigenweb could not check")
    assert user.get(SHEET)["steps"][1]["right"]


def test_a_path_that_leads_nowhere_is_the_worksheets_mistake(user, folder):
    install(folder, OWN.replace('"accuracy"', '"acuracy"'))
    remark = user.post(SHEET, **{"step-2": "88.5"})["steps"][1]["remark"]
    assert remark.endswith("its page has no number “acuracy”.")
