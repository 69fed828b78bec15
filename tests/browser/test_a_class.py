import base64
import io
import re

from accessibility import faults
from PIL import ExifTags, Image
from playwright.sync_api import expect
from support import Server, bytes_in, encoded, scene, slices

_AS_BASE64 = """async (url) => {
    const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());
    return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}"""


def stored_pieces(student):
    """Slices of the student's first photo, and of its face, as the database holds them."""
    student.goto(
        student.locator(".person", has_text=student.nickname)
        .locator("a")
        .first.get_attribute("href")
    )
    photo = student.evaluate(_AS_BASE64, student.locator("img.photo").get_attribute("src"))
    face = student.locator("img.face").get_attribute("src").partition(",")[2]
    pixels = Image.open(io.BytesIO(base64.b64decode(face))).tobytes()
    assert faults(student) == []
    student.go_back()
    return slices(base64.b64decode(photo))[:10] + slices(pixels)[:10]


def sideways_and_large(data):
    """As a phone saves it. The page reduces such a photo before it sends it."""
    exif, image = Image.Exif(), Image.open(io.BytesIO(data)).resize((3200, 2400))
    exif[ExifTags.Base.Orientation] = 6
    return encoded(image.rotate(90, expand=True), "JPEG", quality=100, exif=exif)


def test_a_class_from_joining_to_wiping(visit, folder):
    def found(pieces):
        stored = bytes_in(folder)
        return sum(piece in stored for piece in pieces)

    with Server(folder, "--classroom", "--host", "127.0.0.1") as server:
        url = f"https://lab.test:{server.port}"
        teacher, ada, bo = visit(url), visit(url), visit(url, 390)
        teacher.goto(server.teacher_link.replace("127.0.0.1", "lab.test"))
        teacher.get_by_label("Name").fill("Tuesday")
        teacher.get_by_role("button", name="Open the class").click()
        teacher.get_by_role("link", name="Project the code").click()
        code = teacher.locator(".code").inner_text()
        assert faults(teacher) == []
        teacher.go_back()

        for student, student.nickname, person in [(ada, "Ada", 1), (bo, "<b>Bo</b>", 2)]:
            student.goto("/")
            assert faults(student) == []
            student.get_by_label("The code").fill(code)
            student.get_by_label("A nickname").fill(student.nickname)
            student.get_by_role("button", name="Join").click()
            student.get_by_role("link", name="Tuesday: class photos").click()
            student.get_by_label("These are photos of me").check()
            photos = [scene((person, 1)), sideways_and_large(scene((person, 3)))]
            student.get_by_label("Add files").set_input_files(
                [{"name": "IMG_1.jpg", "mimeType": "image/jpeg", "buffer": each} for each in photos]
            )
            expect(student.locator("#report")).to_contain_text("Added 2 photos")
            expect(student.locator(".mark")).to_have_count(0)
            assert faults(student) == []
        hers, his = stored_pieces(ada), stored_pieces(bo)
        assert found(hers + his) >= 36

        bo.get_by_role("link", name="Match", exact=True).click()
        query = {"name": "me.jpg", "mimeType": "image/jpeg", "buffer": scene((2, 5))}
        bo.get_by_label("Choose a photo").set_input_files(query)
        expect(bo).to_have_url(re.compile("query="))
        expect(bo.locator(".ranking li").first).to_contain_text("<b>Bo</b>")
        assert faults(bo) == []

        bo.goto("/worksheets/2-how-well")
        bo.locator(".step", has_text="Two hundred matches").get_by_role("link").click()
        score = bo.frame_locator("iframe").locator(".score")
        correct = re.search(r"(\d+) of 200", score.inner_text())[1]
        bo.get_by_role("button", name="Back to the question").click()
        bo.get_by_label("How many of the 200 test photos").press_sequentially(correct)
        expect(bo.locator("[data-status=step-2]")).to_contain_text("Right")
        bo.get_by_role("button", name="Hand in").click()
        expect(teacher.get_by_role("row", name="<b>Bo</b>")).to_contain_text("Handed in")
        assert faults(teacher) == []

        ada.get_by_role("button", name="Withdraw my 2 photos").click()
        ada.get_by_role("button", name="Withdraw them").click()
        expect(ada.locator(".person")).to_have_count(1)
        assert (found(hers), found(his) >= 17) == (0, True)

        teacher.get_by_role("button", name="End and wipe").click()
        teacher.get_by_role("button", name="End and wipe the class").click()
        expect(teacher.get_by_role("heading", name="Classes")).to_be_visible()
        assert found(hers + his) == 0
        bo.goto("/")
        expect(bo.get_by_role("heading", name="Join the class")).to_be_visible()


def test_over_plain_http_the_phones_own_camera_is_offered(visit, folder):
    with Server(folder, "--classroom", "--host", "127.0.0.1", "--plain-http") as server:
        teacher = visit(f"http://lab.test:{server.port}", 390)
        teacher.goto(server.teacher_link.replace("127.0.0.1", "lab.test"))
        teacher.goto("/collections/sample/match")
        expect(teacher.get_by_role("button", name="Use the camera")).to_be_hidden()
        photo = {"name": "image.jpg", "mimeType": "image/jpeg", "buffer": scene((6, 2))}
        teacher.get_by_label("Take a photo").set_input_files(photo)
        expect(teacher.locator(".ranking li").first).to_contain_text("s6")
