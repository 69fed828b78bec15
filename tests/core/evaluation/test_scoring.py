import numpy as np
import pytest

from eigenweb.core.evaluation.scoring import Inputs, score
from eigenweb.core.evaluation.sweeps import correct_by_components
from eigenweb.core.model import describe, train
from eigenweb.core.recipe import DISTANCES, Recipe
from eigenweb.core.verdict.judge import judge, learn_judge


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


@pytest.mark.parametrize("method", ["eigenfaces", "fisherfaces", "robust", "pixels"])
def test_folds_agree_with_models_that_never_saw_the_test_photos(orl, method):
    faces, labels, number = (array[:90] for array in orl)
    folds, recipe = [fold(number % 3 != turn) for turn in range(3)], Recipe.parse({}, method)
    plain, judged = (
        score(Inputs(faces, labels, folds), recipe, sees) for sees in (None, lambda _: False)
    )
    for turn, (training, test) in enumerate(folds):
        model = train(faces[training], labels[training], recipe)
        ranking, here = model.rank(faces[test]), plain.fold == turn
        learned = learn_judge(model, faces[training], describe(faces[training], recipe))
        said = judge(learned, recipe, faces[test], ranking, lambda _: False)
        np.testing.assert_allclose(plain.distance[here], ranking.distances.min(axis=1), rtol=1e-3)
        assert (plain.predicted[here] == ranking.people).all()
        assert (judged.said("verdict")[here] == said.verdict).all()


def test_leave_one_out_on_orl(orl):
    folds = [fold(np.arange(400) != photo) for photo in range(400)]
    assert right(*orl[:2], folds) == pytest.approx(393, abs=1)
