"""Start here, the live mirror, and the figures that move."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from support import SAMPLE


def drag(page, element, *places):
    """From one place to the next, each as shares of the element's width and height."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    for number, (x, y) in enumerate(places):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        if not number:
            page.mouse.down()
    page.mouse.up()


def test_the_best_line_has_the_least_error_and_follows_the_points(page):
    page.goto("/")
    page.get_by_role("link", name="Start here").first.click()
    part = page.locator("#line")

    def shown(name):
        return float(part.locator(f"[data-shows={name}]").inner_text())

    tried = []
    for angle in range(0, 180, 30):
        part.get_by_label("Turn the line").fill(str(angle))
        tried.append((shown("error"), shown("sum")))
    part.get_by_role("button", name="Show the best line").click()
    assert shown("error") <= min(tried)[0]
    assert {total for _, total in tried} == {shown("sum")}

    assert shown("error") == 151.6
    expect(part.get_by_label("Turn the line")).to_be_enabled()
    before = shown("sum")
    drag(page, part.locator(".plot"), (0.6, 0.4), (0.95, 0.85))
    part.locator(".dot").first.press("ArrowUp")
    assert shown("sum") > before
    places = part.locator(".dot").evaluate_all("(dots) => dots.map(placeOf)")
    scale = float(part.locator(".plot").get_attribute("data-frame").split()[2])
    least = np.linalg.eigvalsh(np.cov(np.transpose(places) / scale))[0]
    near = "|".join(f"{least + step / 10:.1f}" for step in range(-3, 4))
    expect(part.locator("[data-shows=error]")).to_have_text(re.compile(f"^({near})$"))
    assert 30 < float(part.get_by_label("Turn the line").input_value()) - 16 < 150


def test_each_play_button_comes_to_its_own_end(page):
    page.goto("/start")
    for part in ("#direction", "#sum"):
        page.locator(part).get_by_role("button", name="Play").click()
    expect(page.locator("#direction [data-play]")).to_have_text("Play")


def test_the_other_figures_move_by_pointer_and_keyboard(page):
    page.goto("/start")
    drag(page, page.locator("#point .plot"), (0.5, 0.5), (0.1, 0.01))
    top, bottom = map(int, page.locator("#point output").inner_text().split(","))
    assert top < 10 and bottom > 245
    for _ in range(25):
        page.locator("#nearest .handle").press("ArrowLeft")
    expect(page.locator("#nearest output")).not_to_have_text("s1")
    page.get_by_role("button", name="Fisher's line").click()
    expect(page.locator("[data-shows=mixed]")).to_have_text("0 of 50")
    page.locator("#sum").get_by_role("button", name="Play").click()
    expect(page.locator("#sum").get_by_text("+ 2 eigenfaces")).to_be_visible()


def test_play_rebuilds_a_face_and_the_map_shows_one(page):
    page.goto(f"{SAMPLE}/reconstruct")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".stage")).to_contain_text(re.compile(r"from \d eigenfaces"))
    page.get_by_role("button", name="Pause").click()
    page.goto(f"{SAMPLE}/eigenfaces/map")
    mean = page.locator("#probe").get_attribute("src")
    drag(page, page.locator(".map"), (0.5, 0.5), (0.8, 0.3))
    assert page.locator("#probe").get_attribute("src") != mean


def test_the_mirror_finds_the_cameras_face_with_one_frame_at_a_time(page):
    flying, most = set(), []
    page.goto(f"{SAMPLE}/match/mirror")
    page.on("request", lambda r: r.method == "POST" and (flying.add(r), most.append(len(flying))))
    page.on("response", lambda response: flying.discard(response.request))
    page.get_by_role("button", name="Start the camera").click()
    expect(page.locator("#reflection")).to_contain_text("Nearest: s7")
    page.get_by_label("Eigenfaces", exact=True).fill("3")
    expect(page.locator("#reflection")).to_contain_text("from 3 eigenfaces")
    page.get_by_role("button", name="Stop the camera").click()
    assert max(most) == 1


@pytest.mark.parametrize("size", [(1280, 800), (1024, 768)])
def test_each_result_fits_the_first_screen(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    for path, selector in {
        "eigenfaces": ".faces.large",
        "eigenfaces/map": ".map",
        "reconstruct": ".stage",
        "match": ".stage, .ranking li:nth-child(5)",
        "match/mirror": ".stage",
        "evaluate": ".chart",
        "evaluate/people": ".confusion",
        "evaluate/curves": ".chart",
        "evaluate/strangers": ".chart img",
    }.items():
        page.goto(f"{SAMPLE}/{path}")
        page.locator("#cancel").wait_for(state="detached")
        boxes = [each.bounding_box() for each in page.locator(selector).all()]
        assert max(box["y"] + box["height"] for box in boxes) <= size[1], path


def test_results_are_checked_on_the_page_and_in_a_worksheet(page, pixels, tmp_path):
    faces = pixels[np.arange(400) % 10 < 5].reshape(200, -1)
    for url, status in [(f"{SAMPLE}/check", ".checks"), ("/worksheets/4-write-pca", ".step")]:
        page.goto(url)
        for axis, said in [(1, "wrong axis"), (0, "✓ Right")]:  # mended, under the same name
            np.savez(tmp_path / "results.npz", mean=faces.mean(axis=axis), eigenvalues=[3073963, 1])
            page.get_by_label("Choose your results").first.set_input_files(tmp_path / "results.npz")
            expect(page.locator(status).first).to_contain_text(said)
    expect(page.locator("[data-status=step-1]")).to_have_text("Passed: mean")
