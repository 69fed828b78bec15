import io
import re
from contextlib import closing

from PIL import Image
from playwright.sync_api import expect
from support import SAMPLE, encoded, noise, people, png, scene, write


def upload(data, name="query.jpg"):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def create(page, name):
    page.goto("/")
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_role("heading", name="Add the first photos")).to_be_visible()


def best_match(page):
    return page.locator(".ranking li").first


def test_from_an_empty_collection_through_a_folder_to_a_match(page, tmp_path):
    create(page, "Folder")
    folder = write(tmp_path / "faces", people(range(1, 6)) | {"notes.txt": b"Not a photo"})
    page.get_by_label("Add a folder").set_input_files(folder)
    expect(page.locator("#report")).to_contain_text("Added 15 photos of 5 people")
    expect(page.locator("#report")).to_contain_text("faces/notes.txt is not an image")
    page.get_by_role("link", name="Match a face").click()
    expect(page.get_by_text("used 14")).to_be_visible()
    page.get_by_label("Choose a photo").set_input_files(upload(png(4, 9)))
    expect(page).to_have_url(re.compile("query="))
    expect(best_match(page)).to_contain_text("s4")

    page.get_by_label("Components, as a slider").fill("5")
    expect(page).to_have_url(re.compile(r"components=5\b"))
    page.get_by_text("More options").click()
    page.get_by_label("Distance").first.select_option("manhattan")
    expect(page.get_by_text("by Manhattan distance")).to_be_visible()
    ranking = page.locator(".ranking").inner_text()
    page.get_by_role("link", name="Eigenfaces", exact=True).first.click()
    expect(page.get_by_label("Components", exact=True)).to_have_value("5")
    page.go_back()
    expect(page.locator(".ranking")).to_have_text(ranking, use_inner_text=True)


def test_photos_are_ticked_moved_renamed_and_deleted(page):
    create(page, "Editing")
    files = [upload(png(p, n), f"p{p}_{n}.png") for p in (1, 2) for n in (1, 2, 3)]
    page.get_by_label("Add files").set_input_files(files)
    page.get_by_label("Select p1_1.png").check()
    page.get_by_role("button", name="Move to test").click()
    expect(page.get_by_role("link", name="Test 1")).to_be_visible()
    page.get_by_text("rename").nth(1).click()
    page.get_by_label("New name").first.fill("Ada")
    page.keyboard.press("Enter")
    expect(page.locator(".person").first).to_contain_text("Ada")
    page.get_by_label("Select all 5").check()
    page.locator("#edit").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", name="Delete 5 photos?")).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("link", name="Training 0")).to_be_visible()


def test_a_folder_can_be_dropped(page, tmp_path):
    create(page, "Dropped")
    folder = write(tmp_path / "faces", people(range(1, 4)))
    drag = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": drag})
    expect(page.locator("#report")).to_contain_text("Added 9 photos of 3 people")


def test_a_pasted_photo_is_matched_and_one_of_its_faces_picked(page):
    page.goto(f"{SAMPLE}/match")
    page.evaluate(
        """(bytes) => {
            const clipboardData = new DataTransfer();
            clipboardData.items.add(new File([new Uint8Array(bytes)], "image.jpg"));
            document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        list(scene((6, 2), (13, 2))),
    )
    seen = set()
    for number in (1, 2):
        with page.expect_navigation(url=re.compile("box=")):
            page.get_by_role("link", name=f"Match face {number}").click()
        seen.add(best_match(page).locator("b").inner_text())
    assert seen == {"s6", "s13"}


def test_a_missed_face_is_cropped_by_dragging(page):
    page.goto(f"{SAMPLE}/match")
    page.get_by_label("Choose a photo").set_input_files(upload(scene()))
    expect(page.get_by_text("No face was found in this photo")).to_be_visible()
    page.get_by_role("img", name="The photo and its crop").click(position={"x": 140, "y": 200})
    page.get_by_role("button", name="Use this crop").click()
    expect(page).to_have_url(re.compile(r"box=1[5-7]\d&"))
    expect(page.locator(".verdict")).to_have_text("Not a face")


def test_the_camera_enrols_a_person_and_then_knows_them(page):
    create(page, "Friends")
    page.get_by_label("Person, if all are of one").fill("Grace")
    page.get_by_role("button", name="Use the camera").click()
    page.get_by_role("button", name="Take 5 photos").click()
    expect(page.locator(".person")).to_contain_text("Grace")
    page.get_by_label("Add files").set_input_files([upload(scene((2, 1)), "Alan 1.jpg")])
    expect(page.locator(".person").first).to_contain_text("Alan")
    page.get_by_role("link", name="Match a face").click()
    page.get_by_role("button", name="Use the camera").click()
    page.get_by_role("button", name="Take the photo").click()
    expect(page).to_have_url(re.compile("query="))
    expect(best_match(page)).to_contain_text("Grace")


def test_errors_show_in_place_and_mend(page):
    page.goto(f"{SAMPLE}/match")
    page.get_by_label("Choose a photo").set_input_files(upload(b"words", "essay.doc"))
    expect(page.get_by_role("alert").first).to_contain_text("essay.doc is not an image")
    page.get_by_label("Components", exact=True).fill("many")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert").first).to_contain_text("a count such as 50")
    page.get_by_label("Components", exact=True).fill("95%")
    page.keyboard.press("Enter")
    expect(page.locator("#announce")).to_contain_text("The best match is")


def test_a_slider_ends_on_its_last_value(page):
    page.goto(f"{SAMPLE}/reconstruct?photo=1")
    page.get_by_label("Components, as a slider").focus()
    for key in ["Home", *["ArrowRight"] * 12, "End"]:
        page.keyboard.press(key)
    expect(page.locator("#announce")).to_have_text("With 199 eigenfaces, the RMSE is 0.00.")


def test_a_long_run_shows_progress_and_then_its_result(page):
    page.goto(f"{SAMPLE}/evaluate?method=robust")
    page.get_by_label("Which photos train").select_option("leave-one-out")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("link", name="usual choices").click()
    page.get_by_label("Which photos train").select_option("first")
    page.get_by_label("N", exact=True).fill("2")
    page.keyboard.press("Enter")
    expect(page.locator(".score")).to_contain_text("of 320")
    expect(page).to_have_url(re.compile("split=first:2$"))
    page.goto(f"{SAMPLE}/evaluate?components=49&split=leave-one-out&size=6x7")
    expect(page.locator(".score")).to_contain_text("of 400")
    page.get_by_label("Components", exact=True).fill("50")
    page.keyboard.press("Enter")
    expect(page.locator(".protocol")).to_contain_text("components 50")


def test_it_all_works_without_javascript(visit, server):
    page = visit(server.url, java_script_enabled=False)
    create(page, "Plain")
    files = [upload(png(p, n), f"p{p}_{n}.png") for p in (1, 2) for n in (1, 2, 3)]
    page.get_by_label("Add files").set_input_files(files)
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name="Match a face").click()
    page.get_by_label("Choose a photo").set_input_files(upload(png(2, 8)))
    page.get_by_role("button", name="Upload").click()
    page.get_by_label("Components", exact=True).fill("2")
    page.get_by_role("button", name="Update").click()
    expect(page).to_have_url(re.compile("query=.*components=2"))
    expect(best_match(page)).to_contain_text("p2")


def test_a_reload_during_an_import_shows_its_progress_and_cancel_works(page):
    create(page, "Slow")
    walls = [
        upload(
            encoded(Image.open(io.BytesIO(noise(n, (90, 60)))).resize((1000, 700)), "JPEG"),
            f"{n}.jpg",
        )
        for n in range(45)
    ]
    page.get_by_label("Add files").set_input_files(walls)
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Cancel").click(delay=900)
    expect(page.locator("#import .working")).to_have_count(0)
    expect(page.get_by_role("heading", name="Add the first photos")).to_be_visible()


def test_on_a_small_phone_nothing_hides_the_ticked_photo_or_widens_the_page(visit, server):
    page = visit(server.url, 320)
    create(page, "Phone")
    page.get_by_label("Person, if all are of one").fill("W" * 100)
    page.get_by_label("Add files").set_input_files(
        [upload(png(p, 1), f"{p}.png") for p in range(1, 41)]
    )
    box = page.get_by_label("Select 21.png")
    box.evaluate("(box) => box.closest('li').scrollIntoView({block: 'end'})")
    box.check()
    photo = page.get_by_alt_text("21.png").bounding_box()
    assert photo["y"] + photo["height"] <= page.locator(".actions").bounding_box()["y"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_choices_follow_the_user_only_where_they_still_hold(page):
    page.goto(f"{SAMPLE}/evaluate/strangers?split=first:3&threshold=2000")
    page.get_by_text("More options").click()
    page.get_by_label("Distance").first.select_option("cosine")
    expect(page).to_have_url(re.compile("distance=cosine"))
    assert not re.search("threshold|strangers=", page.url)
    page.get_by_role("link", name="Match", exact=True).click()
    page.get_by_label("Components, as a slider").fill("5")
    expect(page).to_have_url(re.compile("components=5"))
    page.get_by_role("link", name="Evaluate").click()
    expect(page.locator(".score")).to_contain_text("of 280")
    page.get_by_label("Components", exact=True).fill("100%")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Components, as a slider")).to_have_value("119")


def test_a_progress_bar_survives_a_lost_request_and_a_reload(browser, server):
    with closing(browser.new_context(base_url=server.url)) as context:
        page = context.new_page()
        page.goto(f"{SAMPLE}/evaluate?components=48&size=12x14")
        page.get_by_label("Which photos train").select_option("leave-one-out")
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        page.reload()
        page.route("**/evaluate?*", lambda route: route.abort(), times=2)
        expect(page.locator(".score")).to_contain_text("of 400")


def test_a_slider_stays_within_safaris_limit_on_changes_of_address(page):
    page.add_init_script(
        """const real = history.replaceState.bind(history), times = [];
        history.replaceState = (...words) => {
            times.push(Date.now());
            if (times.at(-1) - times.at(-7) < 1800) throw Error("Over 100 in 30 s");
            real(...words);
        };"""
    )
    page.goto("/collections/sample/reconstruct?k=1")
    for _ in range(39):
        page.get_by_label("Components, as a slider").press("ArrowRight", delay=30)
    expect(page).to_have_url(re.compile("k=40"))
    expect(page.locator(".stage")).to_contain_text("from 40 eigenfaces")


def test_a_page_that_back_restores_is_loaded_afresh(page):
    page.goto("/collections/sample/reconstruct?k=1")
    page.get_by_label("Components", exact=True).fill("9")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("k=9"))
    with page.expect_navigation():  # as Safari does
        page.evaluate(
            "view.reset(), dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))"
        )
    expect(page.get_by_label("Components, as a slider")).to_have_value("9")
