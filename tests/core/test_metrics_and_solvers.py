import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import roc_curve

from eigenweb.core.evaluation import metrics
from eigenweb.core.evaluation.disturbances import DISTURBANCES, disturb
from eigenweb.core.solvers import SOLVERS


@pytest.mark.parametrize("shape", [(12, 40), (30, 8)])
@pytest.mark.parametrize("name", SOLVERS)
def test_each_solver_agrees_with_scikit_learn(name, shape):
    data = np.random.default_rng(0).normal(size=shape) * np.geomspace(10, 1, shape[1])
    values, vectors = SOLVERS[name](data - data.mean(axis=0), 4)
    reference = PCA(4, svd_solver="full").fit(data)
    assert values == pytest.approx(reference.explained_variance_)
    assert np.abs(vectors @ reference.components_.T) == pytest.approx(np.eye(4), abs=1e-6)


def test_error_rates_agree_with_scikit_learn():
    known, strangers = np.random.default_rng(0).normal([[0], [2]], size=(2, 2000)).round(2)
    thresholds = np.unique([known, strangers])
    accepted, rejected = metrics.error_rates(known, strangers, thresholds)
    truth, nearness = np.repeat([1, 0], 2000), -np.concatenate([known, strangers])
    false_positives, true_positives, _ = roc_curve(truth, nearness, drop_intermediate=False)
    assert accepted == pytest.approx(false_positives[1:])
    assert rejected == pytest.approx(1 - true_positives[1:])
    assert metrics.equal_error(thresholds, accepted, rejected) == pytest.approx((1, 0.159), rel=0.1)


@pytest.mark.parametrize("kind", DISTURBANCES)
def test_a_disturbance_follows_its_seed_and_amount(kind):
    faces = np.tile(np.add.outer(np.arange(30), np.arange(20) * 3).astype(np.uint8) + 20, (6, 1, 1))
    change = [
        np.abs(disturb(faces, kind, each, 1) - faces.astype(int)).sum() for each in (0, 0.3, 0.9)
    ]
    assert 0 == change[0] < change[1] < change[2]
    assert np.array_equal(disturb(faces, kind, 0.5, 1), disturb(faces, kind, 0.5, 1))
    assert not np.array_equal(disturb(faces, kind, 0.5, 1), disturb(faces, kind, 0.5, 2))
