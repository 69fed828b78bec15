import re

from playwright.sync_api import expect
from support import ROOT, Server, scene


def photo(name, data):
    return {"name": name, "mimeType": "image/jpeg", "buffer": data}


def test_three_friends_from_one_photo_each_and_a_stranger(visit, folder):
    with Server(folder) as server:
        page = visit(server.url)
        page.goto("/")
        page.get_by_label("Name").fill("Friends")
        page.get_by_role("button", name="Create").click()
        friends = {"Ada": 1, "Bo": 2, "Cy": 3}
        files = [photo(f"{name}.jpg", scene((person, 1))) for name, person in friends.items()]
        page.get_by_label("Add files").set_input_files(files)
        page.get_by_role("link", name="Match a face").click()
        page.get_by_role("link", name="Network", exact=True).click()
        page.get_by_label("Choose the two files").set_input_files(
            [*ROOT.glob(".venv/network/*.onnx")]
        )
        for headline, person in [*friends.items(), (re.compile("A stranger|Not sure"), 12)]:
            page.get_by_label("Choose a photo").set_input_files(
                photo(f"{person}.jpg", scene((person, 8)))
            )
            expect(page.locator("figcaption").first).to_contain_text(f"{person}.jpg")
            expect(page.locator(".verdict")).to_have_text(headline)
        expect(page).to_have_url(re.compile("method=network"))
        page.goto("/start")
        page.locator("#next").scroll_into_view_if_needed()
        expect(page.locator("#next image")).to_have_count(100)
