import io
import re
import threading

import numpy as np
import pytest
from PIL import Image
from support import SAMPLE, User, bytes_in, encoded, noise, orl, people, png, scene, slices

from eigenweb import settings
from eigenweb.core.methods import METHODS
from eigenweb.core.recipe import DISTANCES
from eigenweb.lab.pages.catalogue import PAGES


def test_an_upload_finds_its_person_with_the_whole_ranking(reader):
    match = reader.match(SAMPLE, png(2, 6))
    distances = [each["distance"] for each in match["ranking"]]
    assert (match["verdict"], match["ranking"][0]["person"]) == ("known", "s2")
    assert (len(distances), distances) == (200, sorted(distances))


@pytest.mark.parametrize("distance", DISTANCES)
def test_the_last_training_photo_matches_itself_at_zero(reader, distance):
    best = reader.match(SAMPLE, png(40, 5), distance=distance)["ranking"][0]
    assert (best["photo"], best["distance"]) == ("s40/5.pgm", 0)


def test_a_colour_query_is_not_read_from_its_red_channel(reader):
    tinted = Image.merge("RGB", [Image.new("L", (92, 112), 110), orl(7, 1), orl(7, 1)])
    assert reader.match(SAMPLE, encoded(tinted))["ranking"][0]["person"] == "s7"


def test_ranking_by_person_lists_each_once(reader):
    ranking = reader.match(SAMPLE, png(2, 6), by="person")["ranking"]
    assert len(ranking) == len({each["person"] for each in ranking}) == 40


def test_a_face_on_a_larger_background_finds_its_person(reader):
    match = reader.match(SAMPLE, scene((6, 2)))
    assert (match["query"]["framed"], match["person"]) == ("found", "s6")


def test_of_several_faces_the_user_picks_one(reader):
    match = reader.match(SAMPLE, scene((6, 2), (13, 2)))
    boxes = ["{x},{y},{width},{angle}".format(**box) for box in match["query"]["boxes"]]
    picked = [
        reader.get(f"{SAMPLE}/match", query=match["query"]["token"], box=box) for box in boxes
    ]
    assert {each["person"] for each in picked} == {"s6", "s13"}


@pytest.mark.parametrize("picture", [noise(), scene(), encoded(Image.new("L", (92, 112), 120))])
def test_what_is_no_face_is_said_to_be_none(reader, picture):
    match = reader.match(SAMPLE, picture)
    assert (match["verdict"], len(match["ranking"])) == ("not_a_face", 200)


def test_a_typed_threshold_overrules_the_strictness(reader):
    verdicts = [reader.match(SAMPLE, png(2, 6), threshold=t)["verdict"] for t in (0.001, 1e9)]
    assert verdicts == ["stranger", "known"]


def test_asking_for_too_many_components_says_how_many_were_used(reader):
    assert "used 199" in reader.page(f"{SAMPLE}/match", components=500)


def test_the_other_methods_give_their_opinions(reader):
    said = reader.get(f"{SAMPLE}/match/methods", photo="s2/6.pgm")["methods"]
    assert {each["method"]: each["right"] for each in said} == {
        "fisherfaces": True,
        "robust": True,
        "pixels": True,
        "network": None,
    }


def test_a_query_joins_no_gallery_unless_asked_and_is_soon_forgotten(start, folder, monkeypatch):
    user = User(start())
    url, photo = user.create(people()), scene((9, 1))
    token = user.match(url, photo)["query"]["token"]
    assert user.get(f"{url}/match", query=token, components=3)["components_used"] == 3
    assert not any(piece in bytes_in(folder) for piece in slices(photo)[:5])
    user.post(f"{url}/match/keep", query=token, person="Ada", gallery="training")
    assert user.match(url, photo)["person"] == "Ada"
    monkeypatch.setattr(settings, "QUERY_SECONDS", 0)
    user = User(start())
    assert "forgotten" in user.match(url, photo, 404)["error"]


def test_a_bad_query_is_named(reader):
    assert "cat.jpg is not an image" in reader.match(SAMPLE, b"miaow", 400, "cat.jpg")["error"]


def test_duplicates_give_finite_mahalanobis_distances(user):
    url = user.create(people() | {f"twin/{n}.png": png(1, n) for n in (1, 2, 3)})
    ranking = user.match(url, png(2, 9), components="100%", distance="mahalanobis")["ranking"]
    assert ranking[0]["person"] == "s2"
    assert all(0 < each["distance"] < 20 for each in ranking)


GALLERIES = {
    "empty": {},
    "one photo": people([1], [1]),
    "identical": {f"p{n}/1.png": png(1, 1) for n in range(3)},
    "one person": people([1]),
    "one each": people(numbers=[1]),
    "2-1-1-1": people([1, 2, 3, 4], [1]) | people([1], [2]),
    "unlabelled": {f"{n}.png": png(n, 1) for n in (1, 2, 3)},
    "only test": people(under="test/"),
    "specks": {f"p{n % 2}/{n}.png": noise(n, (1, 2)) for n in range(4)},
}


@pytest.mark.parametrize("gallery", GALLERIES)
def test_every_page_works_on_a_thin_gallery_or_says_what_it_needs(user, gallery):
    url = user.create(GALLERIES[gallery])
    for method in METHODS:
        for page in PAGES:
            assert "fault of its own" not in user.page(f"{url}/{page}", method=method)
    if gallery in ("empty", "only test"):
        assert "training gallery is empty" in user.page(f"{url}/match")
    elif gallery != "specks":
        assert user.match(url, png(1, 1), method="robust")["ranking"][0]["distance"] == 0


def test_matches_racing_with_edits_never_mix_two_revisions(app):
    editor, stop = User(app), threading.Event()
    url = editor.create(people([2, 4, 6]))

    def edit():
        while not stop.is_set():
            editor.post(f"{editor.add(url, people([1, 3, 5], [1]))['job']}/undo")

    editing = threading.Thread(target=edit)
    editing.start()
    try:
        for _ in range(60):
            ranking = User(app).match(url, png(6, 3))["ranking"]
            assert len(ranking) in (9, 12)
            assert (ranking[0]["photo"], ranking[0]["distance"]) == ("s6/3.png", 0)
    finally:
        stop.set()
        editing.join()


def test_a_model_file_reproduces_a_match(reader):
    from scipy.io import loadmat

    model = np.load(io.BytesIO(reader.get(f"{SAMPLE}/model.npz")))
    weights = model["eigenfaces"] @ (np.asarray(orl(5, 8)).ravel() - model["mean"])
    distances = np.linalg.norm(model["weights"] - weights, axis=1)
    best = reader.match(SAMPLE, png(5, 8))["ranking"][0]
    assert model["labels"][distances.argmin()] == best["person"]
    assert distances.min() == pytest.approx(best["distance"], rel=1e-4)
    matlab = loadmat(io.BytesIO(reader.get(f"{SAMPLE}/model.mat")), squeeze_me=True)
    assert np.array_equal(matlab["weights"], model["weights"])
    assert (list(matlab["labels"]), list(matlab["image_shape"])) == (
        list(model["labels"]),
        [112, 92],
    )


@pytest.mark.parametrize("page", ["match", "reconstruct"])
def test_an_expired_query_leads_to_a_page_with_a_chooser(reader, page):
    html = reader.client.get(f"{SAMPLE}/{page}?query=gone", follow_redirects=True).text
    assert (
        "was forgotten" in html,
        html.count('type="file" name="photo" class'),
        "gone" in html,
    ) == (True, 1, False)


@pytest.mark.parametrize(("components", "epsilon"), [(10, 2989.3), (50, 2188.0)])
def test_match_opens_on_the_first_test_photo_with_its_distance_from_face_space(
    reader, components, epsilon
):
    match = reader.get(f"{SAMPLE}/match", components=components)
    assert (match["query"]["name"], match["face_distance"]) == (
        "s1/6.pgm",
        pytest.approx(epsilon, abs=0.1),
    )
    assert match["face_threshold"] > match["face_distance"]


@pytest.mark.parametrize("method", ["eigenfaces", "robust"])
def test_typing_the_threshold_as_it_is_printed_changes_no_known(user, method):
    url = user.create(people(range(1, 5), range(1, 6)) | people(range(1, 5), range(6, 11), "test/"))
    for photo in user.photos(url, "test"):
        shown = re.search(r"known up to ([\d,.]+)", user.page(f"{url}/match", method=method))[1]
        auto, typed = (
            user.get(f"{url}/match", photo=photo["id"], method=method, threshold=t)
            for t in ("", shown)
        )
        assert (auto["verdict"] == "known", auto["threshold"]) == (
            typed["verdict"] == "known",
            typed["threshold"],
        )


def test_a_large_gallery_ranks_first_and_judges_afterwards(user, monkeypatch):
    monkeypatch.setattr(settings, "BASIS_COMPONENTS", 100)
    assert "Working out how sure" in user.page(f"{SAMPLE}/match")
    assert "threshold of" in user.page(f"{SAMPLE}/match", verdict="yes")


def test_nothing_learned_from_the_sample_helps_on_the_samples_people(user):
    def uses_the_sample(flip):
        def photo(*face):
            image = Image.open(io.BytesIO(scene(face)))
            return encoded(
                image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if flip else image, "JPEG"
            )

        url = user.create({f"s{p}/{n}.jpg": photo(p, n) for p in (1, 2) for n in (1, 2, 3)})
        for each in user.photos(url) if flip else []:
            user.post(f"{url}/photos/{each['id']}/crop", box="160,240,150,0")
        return "differ in the sample" in user.page(f"{url}/eigenfaces")

    assert (uses_the_sample(flip=False), uses_the_sample(flip=True)) == (False, True)
