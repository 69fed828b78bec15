import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from eigenweb.errors import BadInputError
from eigenweb.framing.choice import choose_framing, uniform_size
from eigenweb.framing.cropped_gallery import CroppedGallery
from eigenweb.framing.faces import find_faces, frame_query
from eigenweb.framing.geometry import FOUND_SIZE, Box, cut_face, fit_face, grey_face
from eigenweb.intake.images import decode

BICUBIC = Image.Resampling.BICUBIC
TRAINING = np.arange(400) % 10 < 5


def clutter(size, seed=0):
    noise = np.random.default_rng(seed).integers(40, 200, (15, 20), dtype=np.uint8)
    return Image.fromarray(noise).resize(size, BICUBIC)


def scene(portrait, zoom=2.0, tilt=0, at=(250, 90), page=None):
    page = page or clutter((640, 480))
    photo = ImageOps.scale(portrait, zoom).convert("RGBA").rotate(-tilt, BICUBIC, expand=True)
    page.paste(photo, at, photo)
    return page


def likeness(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


def nearest(face, gallery):
    return np.square(gallery - face.astype(np.float32)).sum(axis=(1, 2)).argmin()


@pytest.fixture(scope="module")
def gallery(pixels):
    return CroppedGallery(pixels[TRAINING], (92, 112))


class TestFaces:
    def test_a_query_is_read_by_its_luma_and_not_its_red_channel(self, portraits, gallery):
        query = Image.merge("RGB", [portraits[10], portraits[0], portraits[0]])
        face = frame_query(query, (92, 112), gallery).face
        assert np.array_equal(face, np.asarray(query.convert("L")))
        assert nearest(face, gallery.faces) == 0

    def test_only_large_photos_are_reduced(self, portraits, pixels):
        assert np.array_equal(grey_face(portraits[0]), pixels[0])
        assert grey_face(Image.new("RGB", (640, 480))).shape == (192, 256)

    @pytest.mark.parametrize("size", [(112, 92), (125, 150), (400, 100)])
    def test_fitting_never_stretches(self, size):
        image = Image.new("L", size)
        ImageDraw.Draw(image).circle((size[0] / 2, size[1] / 2), 30, fill=255)
        disc = fit_face(np.asarray(image), (92, 112)) > 127
        assert disc.shape == (112, 92)
        assert abs(disc.any(axis=0).sum() - disc.any(axis=1).sum()) <= 1

    def test_a_box_cuts_what_its_corners_enclose(self, portraits, pixels):
        assert np.array_equal(cut_face(portraits[0], Box(46, 56, 92, 0)), pixels[0])
        turned, box = portraits[0].transpose(Image.Transpose.ROTATE_270), Box(56, 46, 92, 90)
        assert np.array_equal(cut_face(turned, box), pixels[0])
        assert np.allclose(box.corners(), [(112, 0), (112, 92), (0, 92), (0, 0)])

    @pytest.mark.parametrize("box", [(1, 1, 0, 0), (math.nan, 1, 9, 0), (1, 1, 1e30, 0)])
    def test_an_impossible_crop_is_refused(self, portraits, box):
        with pytest.raises(BadInputError, match="crop"):
            cut_face(portraits[0], Box(*box))


class TestFinding:
    def test_tight_crops_are_found(self, portraits):
        assert all(len(find_faces(image)) == 1 for image in portraits[::20])

    @pytest.mark.parametrize(("zoom", "tilt"), [(0.7, 0), (2, -28), (2, 15), (3.3, 0)])
    def test_size_and_tilt_do_not_change_the_face(self, portraits, zoom, tilt):
        for portrait in portraits[::100]:
            plain, photo = scene(portrait), scene(portrait, zoom, tilt)
            (expected,), (box,) = find_faces(plain), find_faces(photo)
            assert box.angle == pytest.approx(expected.angle + tilt, abs=7)
            assert likeness(cut_face(photo, box), cut_face(plain, expected)) > 0.75

    def test_a_face_in_poor_light_is_found(self, portraits):
        assert find_faces(scene(portraits[0]).point(lambda level: level // 6))

    def test_a_group_has_all_its_faces_and_the_main_one_first(self, portraits):
        page = clutter((1024, 680))
        for n in range(8):
            scene(portraits[n * 30], 0.55, at=(30 + 120 * n, 80), page=page)
        assert len(find_faces(page)) == 8
        boxes = find_faces(scene(portraits[200], 2, at=(400, 300), page=page), background=True)
        assert len(boxes) == 9
        assert boxes[0].y > 300

    def test_things_are_not_faces(self):
        text = Image.new("L", (400, 300), 255)
        ImageDraw.Draw(text).text((5, 5), "o o 0 - _ T eigen\n" * 9, font_size=28)
        things = [text, Image.linear_gradient("L"), *(clutter((480, 360), n) for n in range(5))]
        assert not any(find_faces(thing) for thing in things)

    def test_threads_find_what_one_alone_finds(self, portraits):
        with ThreadPoolExecutor(6) as pool:
            assert list(pool.map(find_faces, portraits[:6])) == list(map(find_faces, portraits[:6]))


class TestChoosing:
    @pytest.mark.parametrize(
        ("make", "framing"),
        [
            (lambda p: p, "as-is"),
            (lambda p: ImageOps.fit(p, (200, 200)), "as-is"),
            (lambda p: scene(p, 2.1, at=(70, 4), page=Image.new("L", (320, 243), 255)), "as-is"),
            (lambda p: clutter((300, 340)), "as-is"),
            (lambda p: scene(p, 1.2, at=(70, 55), page=clutter((250, 250))), "find"),
            (scene, "find"),
            (lambda p: ImageOps.fit(p, (768, 1024)), "find"),
        ],
    )
    def test_a_uniform_set(self, portraits, make, framing):
        images = [make(portrait) for portrait in portraits[:30:10]]
        assert choose_framing(images, list(Counter({images[0].size: 90}).elements())) == framing

    def test_photos_of_many_sizes_need_finding(self, portraits):
        images = [portraits[0], scene(portraits[1]), clutter((1024, 768))]
        assert choose_framing(images, [image.size for image in images]) == "find"

    def test_only_a_uniform_set_has_a_uniform_size(self):
        assert uniform_size(list(Counter({(168, 192): 64, (640, 480): 1}).elements())) == (168, 192)
        assert uniform_size(list(Counter({(168, 192): 5, (640, 480): 4}).elements())) is None
        assert uniform_size([]) is None


class TestQueriesUnderFind:
    def test_a_query_is_framed_as_a_gallery_photo_is(self, portraits):
        photo = scene(portraits[0])
        face, boxes, box, how = frame_query(photo, (64, 64), None)
        assert (how, boxes, box) == ("found", find_faces(photo), boxes[0])
        assert np.array_equal(face, fit_face(cut_face(photo, box), (64, 64)))

    def test_a_miss_says_so_and_a_hand_crop_mends_it(self):
        photo, box = clutter((200, 150)), Box(100, 70, 50, 5)
        assert frame_query(photo, FOUND_SIZE, None)[1:] == ([], None, "missed")
        assert frame_query(photo, FOUND_SIZE, None, box)[1:] == ([], box, "by-hand")


class TestQueriesAgainstAnAsIsGallery:
    def test_the_sets_own_photos_stay_as_they_are(self, portraits, pixels, gallery):
        for portrait, expected in zip(portraits, pixels, strict=True):
            face, _, box, how = frame_query(portrait, (92, 112), gallery)
            assert (how, box) == ("as-is", None)
            assert np.array_equal(face, expected)

    def test_they_do_so_at_another_size_too(self, portraits, pixels):
        faces = np.stack([fit_face(face, (32, 32)) for face in pixels[:50:2]])
        gallery = CroppedGallery(faces, (92, 112))
        assert {frame_query(p, (32, 32), gallery).how for p in portraits[:50]} == {"as-is"}

    def test_a_gallery_photo_of_any_size_is_itself(self, portraits):
        photos = [portraits[0], portraits[10].resize((125, 150)), scene(portraits[20])]
        faces = np.stack([fit_face(grey_face(photo), (92, 112)) for photo in photos])
        for photo, face in zip(photos, faces, strict=True):
            assert np.array_equal(frame_query(photo, (92, 112), CroppedGallery(faces)).face, face)

    @pytest.mark.parametrize(
        "change",
        [
            lambda p: ImageOps.scale(p, 5),
            lambda p: p.rotate(12, BICUBIC),
            lambda p: p.rotate(-20, BICUBIC, expand=True, fillcolor=255),
            lambda p: scene(p, page=Image.new("L", (640, 480), 255)),
            lambda p: scene(p, tilt=10),
        ],
    )
    @pytest.mark.parametrize("seen", [True, False], ids=["faces", "unseen by the detector"])
    def test_an_altered_gallery_photo_finds_itself(self, pixels, gallery, encode, change, seen):
        gallery = gallery if seen else CroppedGallery(255 - pixels[TRAINING][:, ::-1])
        for index in (3, 77, 151):
            query = decode(encode(change(Image.fromarray(gallery.faces[index])), "JPEG"), "q").image
            assert nearest(frame_query(query, (92, 112), gallery).face, gallery.faces) == index

    def test_a_new_photo_in_a_scene_finds_its_person(self, portraits, gallery):
        queries = [frame_query(scene(p), (92, 112), gallery) for p in portraits[5:200:10]]
        assert {query.how for query in queries} == {"found"}
        assert sum(nearest(q.face, gallery.faces) // 5 == n for n, q in enumerate(queries)) >= 17

    def test_the_user_picks_among_faces(self, portraits, gallery):
        photo = scene(portraits[20], 1.5, at=(40, 90), page=scene(portraits[0], at=(300, 90)))
        first = frame_query(photo, (92, 112), gallery)
        second = frame_query(photo, (92, 112), gallery, Box(*map(round, first.boxes[1])))
        assert [nearest(query.face, gallery.faces) for query in (first, second)] == [0, 10]
        assert second.how == "found"

    def test_a_hand_crop_is_taken_as_drawn(self, portraits, pixels, gallery):
        framed = frame_query(scene(portraits[0], 1), (92, 112), gallery, Box(296, 146, 92, 0))
        assert framed.how == "by-hand"
        assert np.array_equal(framed.face, pixels[0])

    def test_no_face_is_a_miss(self, gallery):
        assert frame_query(clutter((400, 300)), (92, 112), gallery).how == "missed"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("photo_size", [(1, 1), (1024, 1), (2, 900), (50, 50)])
@pytest.mark.parametrize("size", [(4, 4), (256, 4), (92, 112)])
def test_any_photo_gives_a_face_of_the_size_asked(photo_size, size):
    for gallery in (None, CroppedGallery(np.zeros((1, size[1], size[0]), np.uint8))):
        face = frame_query(clutter(photo_size), size, gallery).face
        assert (face.shape, face.dtype) == (size[::-1], np.uint8)
