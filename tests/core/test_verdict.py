import numpy as np
import pytest

from benchmarks.face_sets import non_faces
from eigenweb.core.evaluation import scoring
from eigenweb.core.methods.prior import Prior
from eigenweb.core.model import describe, train
from eigenweb.core.recipe import Recipe
from eigenweb.core.verdict.judge import judge, learn_judge

METHODS = ["eigenfaces", "fisherfaces", "robust", "pixels"]


def verdicts(faces, labels, queries, recipe):
    model = train(faces, labels, recipe)
    learned = learn_judge(model, faces, describe(faces, recipe))
    ranking = model.rank(queries)
    return judge(learned, recipe, queries, ranking, lambda _: False), ranking.people


@pytest.mark.parametrize("method", METHODS)
def test_few_of_the_samples_test_photos_are_called_strangers(orl, method):
    faces, labels, number = orl
    said, _ = verdicts(faces[number < 5], labels[number < 5], faces[number >= 5], Recipe(method))
    assert (said.verdict == "stranger").sum() <= 10
    assert (said.verdict == "known").sum() >= 90
    assert "not_a_face" not in said.verdict


def rates(orl, recipe, count, people=40):
    """Over many galleries: friends named rightly, friends called strangers, strangers named."""
    faces, labels, number = (array[: 10 * people] for array in orl)
    rng, tallies = np.random.default_rng(count), []
    for _ in range(120 // count):
        friend = np.isin(labels, rng.choice(people, count, replace=False))
        trains, asked = friend & (number < 5), (friend & (number >= 5)) | (~friend & (number == 0))
        said, named = verdicts(faces[trains], labels[trains], faces[asked], recipe)
        friend, known = friend[asked], said.verdict == "known"
        right, refused = known & (named == labels[asked]), said.verdict == "stranger"
        tallies.append([right[friend].mean(), refused[friend].mean(), known[~friend].mean()])
    return np.mean(tallies, axis=0)


# These two test what docs/method.md promises under "Verdicts".
@pytest.mark.parametrize("method", ["robust", "eigenfaces"])
@pytest.mark.parametrize("count", [3, 5, 12])
def test_both_errors_stay_near_the_strictness_and_most_friends_are_named(orl, method, count):
    named_rightly, *errors = rates(orl, Recipe(method), count)
    assert max(errors) <= 0.08
    if method == "robust" or count >= 10:
        assert named_rightly >= {"robust": 0.8, "eigenfaces": 0.5}[method]


@pytest.mark.parametrize("count", [3, 8])
def test_the_same_holds_under_a_prior_from_other_people(orl, count):
    prior = Prior.learn(describe(orl[0][200:], Recipe("robust")), orl[1][200:])
    named_rightly, *errors = rates(orl, Recipe("robust", prior=prior), count, people=20)
    assert named_rightly >= 0.8
    assert max(errors) <= 0.08


@pytest.mark.parametrize("method", ["eigenfaces", "robust"])
@pytest.mark.parametrize(
    ("extra", "under"),
    [([0, 11], [1, 0]), ([5, 6, 7, 8, 9], [9] * 5)],
    ids=["misfiled", "joined twice"],
)
def test_a_slip_in_the_labels_leaves_the_other_people_known(orl, method, extra, under):
    faces, labels, number = (array[:50] for array in orl)
    clean, others = np.flatnonzero(number < 5), faces[(number >= 5) & (labels >= 2)]
    before, _ = verdicts(faces[clean], labels[clean], others, Recipe(method))
    after, _ = verdicts(
        faces[[*clean, *extra]], np.r_[labels[clean], under], others, Recipe(method)
    )
    assert after.threshold == pytest.approx(before.threshold, rel=0.2)
    assert (after.verdict == "known").sum() >= (before.verdict == "known").sum() - 1 > 0


def test_an_outvoted_nearest_person_is_not_passed_off_as_known(orl):
    photos = [*range(9), 10, 20, 30, 31, 40, 41]
    recipe = Recipe(classifier="vote:3", threshold=1e9)
    said, named = verdicts(orl[0][photos], orl[1][photos], orl[0][[17, 18, 27, 28]], recipe)
    wrong = named != [1, 1, 2, 2]
    assert wrong.any()
    assert set(said.reason[wrong]) == {"outvoted"}


def test_two_friends_are_enough_to_refuse_non_faces_and_each_test_has_its_use(orl):
    faces, labels = (array[np.r_[0:5, 10:15]] for array in orl[:2])
    said, _ = verdicts(faces, labels, non_faces((112, 92), 2, None), Recipe())
    assert (said.verdict == "not_a_face").mean() >= 0.95
    assert {"residual", "edges"} <= set(said.reason)


def test_a_prior_from_other_people_keeps_a_training_photo_at_zero_and_exports(orl):
    faces, labels, _ = orl
    prior = Prior.learn(describe(faces[200:], Recipe("robust")), labels[200:])
    model = train(faces[:25], labels[:25], Recipe("robust", prior=prior))
    assert not model.rank(faces[:25]).distances.diagonal().any()
    saved, plain = model.arrays(), describe(faces[25:26], Recipe("robust"))
    point = (plain - saved["mean"]) @ saved["eigenfaces"].T @ saved["fisher"]
    expected = model.embed(faces[25:26])[:, :-1]
    np.testing.assert_allclose(point, expected, atol=0.02 * np.abs(expected).max())


def test_fisherfaces_name_few_strangers_in_a_gallery_of_many(pixels):
    labels, recipe = np.arange(400) // 10, Recipe("fisherfaces")
    trains, strangers = (labels % 4 > 0) & (np.arange(400) % 10 < 5), labels % 4 == 0
    fold = np.flatnonzero(trains), np.flatnonzero(strangers)
    verdicts = scoring.score(scoring.Inputs(pixels, labels, [fold]), recipe, lambda _: True).said(
        "verdict"
    )
    assert np.mean(verdicts == "known") <= 0.05
