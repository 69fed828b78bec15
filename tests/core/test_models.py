import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.svm import LinearSVC

from eigenweb import settings
from eigenweb.core.arrays import unit_length
from eigenweb.core.fisher import fisher_directions
from eigenweb.core.matching import svm
from eigenweb.core.matching.classifiers import vote
from eigenweb.core.matching.matcher import DISTANCES
from eigenweb.core.model import describe, train
from eigenweb.core.recipe import CHOICES, Recipe
from eigenweb.core.verdict.judge import judge, learn_judge
from eigenweb.errors import BadInputError, UnfitGalleryError

METHODS = ["eigenfaces", "fisherfaces", "robust", "pixels"]


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("method", METHODS)
def test_every_training_photo_matches_itself_at_zero_among_duplicates(orl, method, distance):
    faces, labels = (array[np.r_[0:4, 0:40]] for array in orl[:2])
    model = train(faces, labels, Recipe.parse({"distance": distance}, method))
    ranking = model.rank(faces)
    assert not ranking.distances.diagonal().any()
    assert np.isfinite(ranking.distances).all()
    assert (ranking.people == labels).all()


@pytest.mark.parametrize("method", ["pixels", "robust"])
@pytest.mark.parametrize(
    ("photos", "labels"),
    [
        ([0], [0]),
        ([0, 1, 2], [0, 0, 0]),
        ([0, 10, 20], [0, 1, 2]),
        ([0, 1, 10, 20, 30], [0, 0, 1, 2, 3]),
        ([0, 10, 20], [-1, -1, -1]),
        ([0, 0, 0], [0, 0, 1]),
    ],
)
def test_odd_galleries_work(orl, method, photos, labels):
    faces, query = orl[0][photos], orl[0][[6]]
    model = train(faces, labels, Recipe.parse({}, method))
    ranking = model.rank(query)
    assert ranking.distances.min() > 0
    learned = learn_judge(model, faces, describe(faces, model.recipe))
    assert judge(learned, model.recipe, query, ranking, lambda _: False).verdict != "not_a_face"


@pytest.mark.parametrize(
    ("count", "typed"), [(0, {}), (1, {}), (5, {"skip": "4"}), (5, {"method": "fisherfaces"})]
)
def test_an_unfit_gallery_is_refused(orl, count, typed):
    with pytest.raises(UnfitGalleryError):
        train(orl[0][:count], orl[1][:count], Recipe.parse(typed))


@pytest.mark.parametrize("typed", [{"components": "21"}, {"components": "99%"}, {"skip": "25"}])
def test_a_large_gallery_keeps_fewer_components(orl, monkeypatch, typed):
    monkeypatch.setattr(settings, "LARGE_GALLERY", 300)
    monkeypatch.setattr(settings, "LARGE_GALLERY_COMPONENTS", 20)
    with pytest.raises(UnfitGalleryError, match="more than 20 components"):
        train(*orl[:2], Recipe.parse(typed))
    assert train(*orl[:2], Recipe.parse({"components": "50%"})).components_used == 6


@pytest.mark.parametrize("lighting", CHOICES["lighting"].options)
@pytest.mark.parametrize("method", ["pixels", "robust"])
def test_a_description_does_not_depend_on_the_batch(orl, method, lighting):
    faces, recipe = orl[0][:11], Recipe.parse({"lighting": lighting}, method)
    alone = np.concatenate([describe(face[None], recipe) for face in faces])
    assert np.array_equal(describe(faces, recipe), alone)


def test_exported_arrays_reproduce_a_match(orl):
    model = train(orl[0][:40], orl[1][:40], Recipe.parse({}, "fisherfaces"))
    saved = model.arrays()
    point = (orl[0][50].ravel() - saved["mean"]) @ saved["eigenfaces"].T @ saved["fisher"]
    distances = np.linalg.norm(saved["coordinates"] - point, axis=1)
    np.testing.assert_allclose(distances, model.rank(orl[0][[50]]).distances[0], rtol=1e-4)


@pytest.mark.parametrize(
    ("distance", "metric"),
    [
        ("euclidean",) * 2,
        ("manhattan", "cityblock"),
        ("cosine",) * 2,
        ("mahalanobis", "seuclidean"),
    ],
)
@pytest.mark.parametrize("method", ["pixels", "eigenfaces"])
def test_distances_agree_with_scipy(orl, method, distance, metric):
    model = train(orl[0][:30], orl[1][:30], Recipe.parse({"distance": distance}, method))
    queries, known = (np.float64(each) for each in (model.embed(orl[0][30:35]), model.coordinates))
    spread = {"V": known.var(axis=0, ddof=1)} if distance == "mahalanobis" else {}
    expected = cdist(queries, known, metric, **spread)
    np.testing.assert_allclose(model.rank(orl[0][30:35]).distances, expected, rtol=1e-7)


def test_a_tied_vote_goes_to_the_nearest_of_the_tied():
    distances, labels = np.array([[1.0, 5, 2, 3, 4]]), np.array([0, 2, 2, 1, 1])
    assert [vote(distances, labels, votes)[0] for votes in (2, 4, 5)] == [0, 1, 2]


def test_the_svm_agrees_with_scikit_learn():
    rng, labels = np.random.default_rng(0), np.arange(120) % 6
    points = rng.normal(size=(6, 9))[labels] + rng.normal(size=(120, 9))
    theirs = LinearSVC(C=svm.C, dual=False, tol=1e-10).fit(points, labels)
    expected = np.column_stack([theirs.coef_, theirs.intercept_])
    np.testing.assert_allclose(svm.fit_planes(points, labels), expected, atol=1e-4)


@pytest.mark.parametrize("distance", DISTANCES)
def test_many_queries_at_once_get_the_distances_of_the_plain_formulas(orl, distance):
    model, queries = train(orl[0][:30], orl[1][:30], Recipe(distance=distance)), orl[0][30:35]
    one_by_one = [model.rank(face[None]).distances[0] for face in queries]
    np.testing.assert_allclose(model.rank(queries).distances, one_by_one, rtol=1e-4)


def test_fishers_directions_agree_with_scikit_learn():
    rng, labels = np.random.default_rng(0), np.arange(120) % 4
    points = rng.normal(size=(4, 9))[labels] + rng.normal(size=(120, 9))
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(points, labels).scalings_[:, :3]
    cosines = np.vecdot(
        unit_length(fisher_directions(points, labels, 3, 0).T), unit_length(theirs.T)
    )
    np.testing.assert_allclose(np.abs(cosines), 1, atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_a_recipe_has_one_set_of_defaults(method):
    assert Recipe(method) == Recipe.parse({"method": method})


@pytest.mark.parametrize("wrong", [{"method": "lbph"}, {"distance": "far"}, {"components": 0}])
def test_a_wrong_recipe_cannot_be_made(wrong):
    with pytest.raises(BadInputError, match=next(iter(wrong))):
        Recipe(**wrong)
