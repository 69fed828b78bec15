"""A page claims only what is so, and shows every setting in force."""

import re

from playwright.sync_api import expect
from support import JSON, SAMPLE, png


def choose(page, label, data):
    page.get_by_label(label).set_input_files({"name": "q.png", "mimeType": "a/b", "buffer": data})


def test_only_a_known_face_is_headlined_by_its_name(page):
    looks = set()
    for asked, headline in [
        ("photo=s2/6.pgm", "s2"),
        ("photo=s2/6.pgm&strictness=0.000001", "Not sure"),
        ("photo=s2/6.pgm&threshold=1", "A stranger"),
    ]:
        page.goto(f"{SAMPLE}/match?{asked}")
        expect(page.locator(".verdict")).to_have_text(headline)
        expect(page.locator(".answer p")).to_have_text(
            "Known" if headline == "s2" else "Nearest: s2"
        )
        style = "(it) => (({ background, border }) => background + border)(getComputedStyle(it))"
        looks.add(page.locator(".answer").evaluate(style))
    assert len(looks) == 3


def test_the_home_page_matches_in_the_collection_that_it_names(page):
    copy = page.request.post(f"{SAMPLE}/copy", headers=JSON).json()["id"]
    page.goto("/")
    page.get_by_label("Look for the face in").select_option(copy)
    expect(page.locator("#try .ask")).to_have_attribute("action", re.compile(copy))
    choose(page, "Match a photo", png(2, 6))
    expect(page).to_have_url(re.compile(f"{copy}/match"))


def test_strangers_leads_to_its_own_model_and_a_threshold_stays_with_it(page):
    page.goto(f"{SAMPLE}/evaluate/strangers?method=fisherfaces&size=23x28")
    page.get_by_role("link", name="count with it here").click()
    page.get_by_role("link", name="Try this model in Match").click()
    choose(page, "Choose a photo", png(40, 1))
    expect(page).to_have_url(re.compile("query="))
    expect(page.get_by_text("from the 160 photos")).to_be_visible()
    expect(page.locator(".verdict")).to_have_text("A stranger")
    for link in page.locator("#tabs a, #methods a:not([aria-current])").all():
        assert "threshold" not in link.get_attribute("href")
    page.get_by_text("More options").click()
    page.get_by_label("Kernel", exact=True).fill("rbf:20")
    page.keyboard.press("Enter")
    expect(page.locator(".in-force")).to_contain_text("rbf:20")
    assert "threshold" not in page.locator(".in-force").inner_text()


def test_a_setting_shows_on_every_page_that_it_reaches_and_clears_in_one_click(page):
    page.goto(f"{SAMPLE}/evaluate/compare?size=23x28")
    page.locator("select[name=disturb]").select_option("covered")
    for view in ("People", "Curves", "Strangers"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator(".subtabs [aria-current]")).to_have_text(view)
        expect(page.locator(".in-force.used")).to_contain_text("covered")
    page.locator(".tabs").get_by_role("link", name="Eigenfaces").click()
    expect(page.locator(".in-force.ignored")).to_contain_text("covered")
    page.get_by_role("link", name="Clear Test photos are").click()
    expect(page).to_have_url(re.compile(r"eigenfaces\?size=23x28$"))


def test_a_value_typed_without_enter_goes_along_with_the_next_click(page):
    page.goto(f"{SAMPLE}/evaluate")
    page.get_by_label("Components", exact=True).fill("7")
    page.get_by_role("link", name="People", exact=True).click(delay=60)
    expect(page).to_have_url(re.compile(r"people\?components=7$"))
    page.get_by_label("Components", exact=True).fill("8")
    page.get_by_role("link", name="Score", exact=True).click()
    expect(page).to_have_url(re.compile(r"evaluate\?components=8$"))


def test_the_values_of_one_kind_of_line_are_not_kept_for_another(page):
    page.goto(f"{SAMPLE}/evaluate/curves?size=23x28&at=all&against=skip&values=0,3")
    page.get_by_text("More options").click()
    page.get_by_label("A line for each").select_option("distance")
    expect(page.locator("th.group")).to_have_count(4)
