import numpy as np
import pytest

from benchmarks.accuracy import friends
from benchmarks.face_sets import FaceSet, non_faces
from eigenweb.core.evaluation.scoring import Inputs, score
from eigenweb.core.evaluation.sweeps import correct_by_components
from eigenweb.core.methods import METHODS
from eigenweb.core.model import train
from eigenweb.core.recipe import DISTANCES, Recipe
from eigenweb.core.verdict import calibrate, judge


def fold(trains):
    return np.flatnonzero(trains), np.flatnonzero(~trains)


def right(faces, labels, folds, **typed):
    outcome = score(Inputs(faces, labels, folds), Recipe.parse(typed))
    return (outcome.predicted == labels[outcome.photo]).sum()


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({}, 177),
        ({"components": "199"}, 180),
        ({"distance": "manhattan"}, 177),
        ({"distance": "cosine"}, 181),
        ({"distance": "mahalanobis"}, 164),
        ({"skip": "3"}, 166),
        ({"method": "pixels"}, 180),
        ({"method": "robust"}, 200),
    ],
)
def test_the_first_five_figures_of_orl(orl, typed, expected):
    assert right(*orl[:2], [fold(orl[2] < 5)], **typed) == pytest.approx(expected, abs=1)


def test_the_figures_by_components_of_orl(orl):
    counts, correct = correct_by_components(Inputs(*orl[:2], [fold(orl[2] < 5)]), Recipe())
    assert counts.tolist() == list(range(1, 200))
    assert correct[[9, 19, 49, 99, 198]] == pytest.approx([168, 171, 177, 175, 180], abs=1)


@pytest.mark.parametrize(
    "typed", [*({"distance": name} for name in DISTANCES), {"classifier": "svm"}]
)
def test_the_sweep_agrees_with_refitting(orl, typed):
    given = orl[0][:100], orl[1][:100], [fold(orl[2][:100] < 2)]
    _, correct = correct_by_components(Inputs(*given), Recipe.parse(typed), [3, 12])
    assert correct.tolist() == [right(*given, components=k, **typed) for k in ("3", "12")]


@pytest.mark.parametrize("method", METHODS)
def test_folds_agree_with_models_that_never_saw_the_test_photos(orl, method):
    faces, labels, number = (array[:90] for array in orl)
    folds, recipe = [fold(number % 3 != turn) for turn in range(3)], Recipe.parse({}, method)
    plain, judged = (
        score(Inputs(faces, labels, folds), recipe, verdicts=on) for on in (False, True)
    )
    for turn, (training, test) in enumerate(folds):
        model = train(faces[training], labels[training], recipe)
        ranking, here = model.rank(faces[test]), plain.fold == turn
        said = judge(model, calibrate(model, faces[training]), faces[test], ranking, 0.05)
        np.testing.assert_allclose(plain.distance[here], ranking.distances.min(axis=1), rtol=1e-3)
        assert (plain.predicted[here] == ranking.people).all()
        assert (judged.verdict[here] == said.verdict).all()


@pytest.mark.parametrize(("method", "least"), [("robust", 0.88), ("eigenfaces", 0.6)])
def test_strangers_are_seldom_named(orl, method, least):
    faces, labels, number = orl
    folds = [fold((number < 6) & (labels < 32))]
    outcome = score(Inputs(faces, labels, folds), Recipe.parse({}, method), verdicts=True)
    is_named, known = outcome.verdict == "known", outcome.rank > 0
    assert (is_named & (outcome.predicted == labels[outcome.photo]))[known].mean() >= least
    assert is_named[~known].sum() <= 6
    assert "not_a_face" not in outcome.verdict


def test_two_friends_are_enough_to_refuse_non_faces(orl):
    faces, labels = (array[np.r_[0:5, 10:15]] for array in orl[:2])
    model, others = train(faces, labels, Recipe()), non_faces((112, 92), 2, None)
    verdict = judge(model, calibrate(model, faces), others, model.rank(others), 0.05).verdict
    assert (verdict == "not_a_face").mean() >= 0.95
    assert "known" not in verdict


@pytest.mark.parametrize(("people", "method"), [(2, "eigenfaces"), (3, "robust"), (5, "robust")])
def test_a_few_friends_are_known_and_strangers_are_not(orl, people, method):
    named, known, wrong, strangers = friends(FaceSet(*orl[:2]), people, method)
    assert named >= 0.8 * known
    assert wrong <= 0.05 * strangers


def test_leave_one_out_on_orl(orl):
    folds = [fold(np.arange(400) != photo) for photo in range(400)]
    assert right(*orl[:2], folds) == pytest.approx(393, abs=1)
