import html
import re

import pytest
from scipy.stats import binomtest
from support import SAMPLE, encoded, orl, people, scene

EVALUATE = f"{SAMPLE}/evaluate"


@pytest.mark.parametrize(
    ("query", "correct"),
    [
        *(
            (f"components={k}", n)
            for k, n in [(10, 168), (20, 171), (50, 177), (100, 175), (199, 180)]
        ),
        ("distance=manhattan", 177),
        ("distance=cosine", 181),
        ("distance=mahalanobis", 164),
        ("skip=3", 166),
        ("method=pixels", 180),
        ("split=first:5", 177),
        ("split=half", 177),
        ("split=pattern:[1-5].pgm", 177),
    ],
)
def test_the_first_five_give_the_textbook_scores(reader, query, correct):
    score = reader.get(f"{EVALUATE}?{query}")
    assert (score["correct"], score["total"], score["people"]) == (correct, 200, 40)


@pytest.mark.parametrize(
    ("query", "correct", "total"),
    [
        ("split=odd-even&components=80%25", 190, 200),
        ("split=odd-even&components=95%25", 188, 200),
        ("split=leave-one-out&method=pixels", 390, 400),
        ("split=first:6&strangers=8&components=10", 121, 128),
        ("split=first:6&strangers=8&components=170", 120, 128),
    ],
)
def test_other_splits_give_theirs_within_a_photo(reader, query, correct, total):
    score = reader.get(f"{EVALUATE}?{query}")
    assert (score["correct"], score["total"]) == (pytest.approx(correct, abs=1), total)


def test_the_interval_is_wilsons_and_repeats_do_not_narrow_it(reader):
    expected = binomtest(177, 200).proportion_ci(method="wilson")
    assert reader.get(EVALUATE)["interval"] == pytest.approx(list(expected))
    repeated = reader.get(EVALUATE, split="random:5", repeats=10, size="23x28")
    assert repeated["total"] == 2000
    assert repeated["interval"][1] - repeated["interval"][0] > 0.04


def test_folds_test_each_photo_and_each_stranger_once(reader):
    score = reader.get(EVALUATE, split="folds:3", strangers=4, seed=5, size="23x28")
    assert (score["total"], score["strangers_total"], score["folds"]) == (360, 40, 3)


@pytest.mark.parametrize("query", ["", "split=folds:3&seed=2", "disturb=tilted&amount=30&seed=4"])
def test_a_mistake_opens_as_the_same_match(reader, query):
    mistake = reader.get(f"{EVALUATE}?{query}")["mistakes"][0]
    link = re.search(r'class="mistakes">\s*<a href="([^"]+)"', reader.page(f"{EVALUATE}?{query}"))
    match = reader.get(f"{html.unescape(link[1])}&by=person")
    assert (match["right"], match["ranking"][0]["photo"]) == (False, mistake["nearest"]["photo"])
    assert match["ranking"][mistake["rank"] - 1]["person"] == mistake["query"]["person"]


@pytest.mark.parametrize("plan", [{}, {"disturb": "covered", "amount": 30}])
def test_each_curve_passes_through_the_plain_score(reader, plan):
    correct = reader.get(EVALUATE, **plan)["correct"]
    for vary, at in [("components", 50), ("photos", 5), ("size", 92)]:
        points = reader.get(f"{EVALUATE}/curves", vary=vary, **plan)["points"]
        assert {"at": at, "correct": correct, "total": 200} in points
        assert points[0]["correct"] < correct


def test_the_confusion_table_adds_up_to_the_score(reader):
    table = reader.get(f"{EVALUATE}/people")
    assert sum(row[i] for i, row in enumerate(table["grid"])) == 177
    assert sum(count for _, _, count in table["mixed_up"]) == 23
    assert (
        sum(each["precision"] * each["named"] for each in table["people"] if each["named"]) == 177
    )


def test_the_comparison_repeats_the_textbook_scores(reader):
    eigenfaces, _, _, pixels, _ = reader.get(f"{EVALUATE}/compare")["methods"]
    expected = {"euclidean": 177, "manhattan": 177, "cosine": 181, "mahalanobis": 164}
    assert (eigenfaces["correct"], pixels["correct"]["euclidean"]) == (expected, 180)


def test_relighting_breaks_eigenfaces_and_not_robust(reader):
    rows = reader.get(f"{EVALUATE}/compare", disturb="relit", amount=80)["methods"]
    right = {row["method"]: row["correct"][row["distance"]] for row in rows[:4]}
    assert right["eigenfaces"] < 150 < 190 < right["robust"]


def test_a_stricter_threshold_names_fewer_strangers(reader):
    strict, loose = (reader.get(f"{EVALUATE}/strangers", strictness=s) for s in (0.01, 0.5))
    assert strict["strangers_named"] < loose["strangers_named"] <= loose["strangers_total"] == 80
    assert strict["equal_error_rate"] == loose["equal_error_rate"] < 0.3


def test_a_split_can_be_applied_to_the_galleries(user):
    url = user.create(people(numbers=range(1, 5)))
    before = user.get(f"{url}/evaluate", split="odd-even")["correct"]
    user.post(f"{url}/evaluate/apply", split="odd-even")
    assert {photo["name"][-5] for photo in user.photos(url, "test")} == {"2", "4"}
    assert user.get(f"{url}/evaluate")["correct"] == before


def test_the_report_needs_nothing_but_itself(reader):
    report = reader.page(f"{EVALUATE}/report", strangers=8, save=1)
    assert "Protocol" in report
    assert "equal-error" in report
    assert all(url.startswith("data:") for url in re.findall(r'(?:src|href)="([^"]*)"', report))


@pytest.mark.parametrize("count", [4, 40])
def test_a_threshold_from_the_curve_gives_the_errors_that_it_promised(user, count):
    url = f"{user.create(people(range(1, count + 1), range(1, 7)))}/evaluate/strangers"
    accepts, rejects = user.get(url)["charts"]["errors"]["series"]
    for at in (0, len(accepts["x"]) // 2, -2):
        typed = user.get(url, threshold=f"{accepts['x'][at]:,}")
        assert 100 * typed["strangers_named"] / typed["strangers_total"] == pytest.approx(
            accepts["y"][at]
        )
        assert 100 * typed["named_right"] / typed["known_total"] <= 100.001 - rejects["y"][at]


def test_a_test_photo_with_no_face_counts_as_wrong_on_every_page(user):
    files = {f"s{p}/{n}.jpg": scene((p, n)) for p in (6, 13) for n in (1, 2, 3, 4)}
    url = f"{user.create(files | {'s6/4.jpg': scene(), 'IMG_1.jpg': scene((2, 1))})}/evaluate"
    score = user.get(url)
    assert (score["correct"], score["total"], score["no_face"], score["left_out"]) == (3, 4, 1, 1)
    assert score["charts"]["rank"]["series"][0]["y"][0] == 75
    assert user.get(f"{url}/compare")["total"] == user.get(f"{url}/curves")["best"]["total"] == 4
    assert sum(each["tested"] for each in user.get(f"{url}/people")["people"]) == 4
    folds = user.get(url, split="folds:2")
    assert (folds["total"], folds["left_out"]) == (8, 1)


def test_one_person_alone_gets_no_score(user):
    assert "needs two" in user.get(f"{user.create(people([1]))}/evaluate", 422)["error"]


@pytest.mark.parametrize(
    "change", [lambda i: encoded(i.reduce(2)), lambda i: encoded(i, "JPEG", quality=60)]
)
def test_copies_stay_on_one_side_of_a_split_and_are_marked_across_galleries(user, change):
    files = people(range(1, 9), range(1, 5))
    copies = {f"s{p}/{n}b.jpg": change(orl(p, n)) for p in range(1, 9) for n in range(1, 5)}
    url = user.create(files | copies)
    user.post(f"{url}/evaluate/apply", split="odd-even")
    assert {photo["name"][3] for photo in user.photos(url, "test")} == {"2", "4"}
    user.post(f"{url}/photos/edit", action="test", all="yes", q="s1/1b")
    assert user.get(url)["copies"] == 2


def test_the_other_methods_are_compared_on_their_own_defaults(reader):
    *_, pixels, _ = reader.get(f"{EVALUATE}/compare", lighting="tan-triggs", classifier="vote:5")[
        "methods"
    ]
    assert pixels["correct"]["euclidean"] == 180


def test_under_a_vote_the_mistakes_and_the_rank_curve_agree_with_the_score(reader):
    score = reader.get(EVALUATE, classifier="vote:5", top=200)
    assert score["charts"]["rank"]["series"][0]["y"][0] == pytest.approx(100 * score["accuracy"])
    assert all(
        each["nearest"]["person"] == each["named"] and each["rank"] > 1
        for each in score["mistakes"]
    )


def test_curves_stop_at_the_components_there_are_and_work_without_any(reader):
    assert [each["at"] for each in reader.get(f"{EVALUATE}/curves", at="5,500")["points"]] == [
        5,
        199,
    ]
    assert reader.get(f"{EVALUATE}/curves", method="pixels")["vary"] == "photos"
