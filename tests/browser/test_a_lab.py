"""A graded lab, and the ways in which students could lose answers."""

import csv

import pytest
from accessibility import faults
from playwright.sync_api import expect
from support import Server, people, zipped

LAB = """title = "Own lab"
collection = "Ours"
[[steps]]
title = "Count"
text = 'The mean is $m = \\frac{1}{n} \\sum_i x_i$.'
question = "How many photos?"
answer = "photos"
points = 2
[[steps]]
title = "Pick"
question = "Is the mean sharp?"
choices = ["Yes", "No"]
expect = "No"
[[steps]]
title = "Think"
question = "Why not?"
key = "The faces differ."
points = 3
"""


def file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


@pytest.fixture
def sheet(page):
    """The URL of a fresh worksheet."""
    form = {"text": LAB.replace('collection = "Ours"', "")}
    made = page.request.post("/worksheets/new", form=form, headers={"Accept": "application/json"})
    return f"/worksheets/{made.json()['id']}"


def stored(page, sheet):
    found = page.request.get(sheet, headers={"Accept": "application/json"}).json()
    return [step["answer"] for step in found["steps"]]


def test_an_answer_outlasts_a_dropped_connection_and_a_reload(page, sheet):
    page.goto(sheet)
    box, status = page.get_by_label("Why not?"), page.locator("[data-status=step-3]")
    page.context.set_offline(True)
    box.fill("Typed offline")
    expect(status).to_contain_text("Not saved. Eigenweb did not answer")
    page.context.set_offline(False)
    expect(status).to_have_text("Saved")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route(f"**{sheet}", lose_the_reply, times=1)
    box.fill("The reply was lost")
    expect(status).to_contain_text("did not answer")
    box.fill("Typed just before a reload")
    page.reload()
    expect(box).to_have_value("Typed just before a reload")
    expect(status).to_have_text("Saved")
    assert stored(page, sheet)[2] == "Typed just before a reload"
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize("scripts", [True, False])
def test_a_stale_tab_erases_nothing(visit, server, sheet, scripts):
    first = visit(server.url, java_script_enabled=scripts)
    second = first.context.new_page()
    for tab in (first, second):
        tab.goto(sheet)
    second.get_by_label("Why not?").fill("Newer")
    second.get_by_label("No", exact=True).check()
    second.get_by_label("How many").press("Enter")
    expect(second.locator("[data-status=step-3]")).to_have_text("Saved")
    first.get_by_label("Why not?").fill("Older")
    first.get_by_label("How many").fill("200")
    first.get_by_label("How many").press("Enter")
    expect(first.locator("[data-status=step-3]")).to_contain_text("something newer")
    expect(first.locator("[data-status=step-1]")).to_contain_text("Right")
    assert stored(first, sheet) == ["200", "No", "Newer"]
    if scripts:
        first.get_by_role("button", name="Save mine instead").click()
        expect(first.locator("[data-status=step-3]")).to_have_text("Saved")
        first.evaluate("document.forms.saved.reset()")  # as Safari does on Back
        first.get_by_label("How many").press("Enter")
        assert stored(first, sheet) == ["200", "No", "Older"]


def test_a_whole_lab(visit, folder):
    with Server(folder, "--classroom", "--host", "127.0.0.1") as server:
        teacher = visit(server.url, 1280)

        def press(page, name, role="button"):
            page.get_by_role(role, name=name, exact=True).click()

        teacher.goto(server.teacher_link)
        teacher.goto("/")
        teacher.get_by_label("Name").fill("Ours")
        press(teacher, "Create")
        teacher.get_by_label("Add files").set_input_files(file("ours.zip", zipped(people())))
        expect(teacher.locator("#report")).to_contain_text("Added 9 photos")
        press(teacher, "Worksheets", "link")
        slipped = LAB.replace('answer = "photos"', 'answer = "fotos"')
        teacher.get_by_label("Upload one").set_input_files(file("own.toml", slipped.encode()))
        expect(teacher.get_by_role("alert")).to_contain_text("no number “fotos”")
        assert faults(teacher) == []
        teacher.get_by_label("The worksheet").fill(LAB)
        press(teacher, "Save")
        expect(teacher.get_by_text("Every step works")).to_be_visible()

        press(teacher, "Classes", "link")
        teacher.get_by_label("Name").fill("Tuesday")
        press(teacher, "Open the class")
        teacher.get_by_role("row", name="Own lab").get_by_role("button", name="Graded").click()
        teacher.get_by_label("Or paste it").fill(
            "Name\tID\tBorn\nAda L\t007\tMay\nBo K\t008\nTA\t1"
        )
        press(teacher, "Read it")
        teacher.get_by_role("checkbox", name="Line 4").uncheck()
        expect(teacher.get_by_role("button", name="Enrol 2 students")).to_be_visible()
        assert faults(teacher) == []
        press(teacher, "Enrol 2 students")
        expect(teacher.locator(".slip")).to_have_count(2)
        assert faults(teacher) == []
        students = []
        for link, count, width in zip(
            teacher.locator(".slip a").all(), "98", (1280, 390), strict=True
        ):
            students.append(student := visit(server.url, width))
            student.goto(link.get_attribute("href"))
            student.get_by_role("button", name="Join").dblclick()
            press(student, "Worksheets", "link")
            press(student, "Start Own lab", "link")
            student.get_by_label("How many").fill(count)
            student.get_by_label("No", exact=True).check()
            student.get_by_label("Why not?").fill("It is an average.")
            assert faults(student) == []
            student.context.set_offline(True)
            press(student, "Hand in")
            expect(student.get_by_text("Not handed in")).to_be_visible()
            student.context.set_offline(False)
            press(student, "Hand in")
            expect(student.get_by_text("Handed in on")).to_be_visible()
            expect(student.get_by_text("✓ Right")).to_have_count(0)

        press(teacher, "Back to the class", "link")
        projector = teacher.context.new_page()
        projector.goto(f"{teacher.url}/projector")
        teacher.get_by_role("link", name="Own lab").click()
        assert faults(teacher) == []
        press(teacher, "3. Think", "link")
        expect(teacher.get_by_label("Points for Ada L")).to_be_focused()
        teacher.keyboard.type("3\n1,5")
        teacher.keyboard.press("Tab")
        teacher.keyboard.type("Say why")
        expect(teacher.get_by_text("Saved", exact=True)).to_have_count(3)
        assert faults(teacher) == []
        press(teacher, "Own lab", "link")
        press(teacher, "Return the marks")
        with teacher.expect_download() as download:
            press(teacher, "Marks (CSV)", "link")
        rows = list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))
        assert rows == [
            ["Name", "ID", "Own lab total"],
            ["Ada L", "007", "6.0"],
            ["Bo K", "008", "2.5"],
        ]
        students[1].reload()
        expect(students[1].locator("main")).to_contain_text(["2.5 of 6"])
        expect(students[1].get_by_text("Say why")).to_be_visible()

        press(teacher, "Tuesday", "link")
        press(teacher, "End and wipe")
        press(teacher, "End and wipe the class")
        expect(projector.get_by_role("alert")).to_contain_text("may have been ended")


def test_a_handed_in_answer_stays_right_when_the_variants_grow(page):
    text = 'title = "Drawn"\n[variants]\nk = [7]\n[[steps]]\ntitle = "A"\nquestion = "Type {k}"\n'
    page.goto("/worksheets/new")
    page.get_by_label("The worksheet").fill(text := text + 'expect = "{k}"')
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Try it").click()
    page.get_by_label("Type 7").fill("7")
    expect(page.get_by_text("✓ Right")).to_be_visible()
    page.request.post(page.url, form={"action": "hand-in"})
    page.request.post(f"{page.url}/edit", form={"text": text.replace("[7]", str([*range(99)]))})
    page.reload()
    expect(page.get_by_label("Type 7")).to_have_value("7")
    expect(page.get_by_text("✓ Right")).to_be_visible()


def test_a_removed_step_is_announced_and_can_be_brought_back(page, sheet):
    page.request.post(sheet, form={"step-3": "Mine"})
    page.goto(f"{sheet}/edit")
    box = page.get_by_label("The worksheet")
    box.fill(box.input_value().rpartition("[[steps]]")[0])
    for button, told in [("Save", "“Think” is removed"), ("Bring it back Think", "comes back")]:
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.get_by_role("alert")).to_contain_text(told)
        page.get_by_role("button", name="Save with these changes").click()
        expect(page.get_by_role("alert")).to_have_count(0)
        assert ("Mine" in stored(page, sheet)) == (button != "Save")


def test_brackets_stretch_and_the_figure_has_no_upload_of_its_own(page):
    text = LAB.replace('collection = "Ours"', "").replace('answer = "photos"', "check = true")
    text = text.replace("m = ", r"\left( \begin{matrix} 1 \\ 2 \\ 3 \end{matrix} \right)")
    made = page.request.post("/worksheets/new", form={"text": text})
    page.goto(made.url.removesuffix("/preview"))
    page.evaluate("document.fonts.ready")
    assert page.locator("mo").first.bounding_box()["height"] > 40  # a line is 24
    figure = page.frame_locator("iframe")
    expect(figure.get_by_text("Upload your results beside the question")).to_be_visible()
    expect(figure.get_by_text("Choose your results")).to_be_hidden()
