"""Choices that reproduce a teacher's own answer key."""

import io

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score
from support import SAMPLE, people, png

STRETCHED = {"size": "32x32", "resize": "stretch"}


def test_stretched_faces(reader, portraits):
    tiles = reader.get(f"{SAMPLE}/eigenfaces", **STRETCHED)["eigenfaces"]
    assert [round(100 * each["share"], 2) for each in tiles[:3]] == [20.99, 13.92, 7.90]
    assert reader.get(f"{SAMPLE}/evaluate", **STRETCHED)["correct"] == 178
    data = np.load(io.BytesIO(reader.get(f"{SAMPLE}/data.npz", **STRETCHED)))
    assert np.array_equal(data["X_train"][0], np.ravel(portraits[0].resize((32, 32))))


def test_an_upload_is_stretched_as_the_gallery_is(user):
    url = user.create(people())
    before = user.match(url, png(2, 6), **STRETCHED)["ranking"][0]["distance"]
    user.add(url, {"s2/6.png": png(2, 6)}, gallery="test")
    assert user.get(f"{url}/match", **STRETCHED)["ranking"][0]["distance"] == before


@pytest.mark.parametrize(
    ("split", "total"), [("first:70%", 5), ("random:50%", 8), ("first:99%", 3)]
)
def test_a_split_takes_a_share_of_each_person(user, split, total):
    url = user.create(people([1], range(1, 11)) | people([2], range(1, 5)) | people([3], [1, 2]))
    assert user.get(f"{url}/evaluate", split=split)["total"] == total


def test_verification_agrees_with_scikit_learn(reader):
    found = reader.get(f"{SAMPLE}/evaluate/verify")
    model, data = (np.load(io.BytesIO(reader.get(f"{SAMPLE}/{n}.npz"))) for n in ("model", "data"))
    weights = (data["X_test"] - model["mean"]) @ model["eigenfaces"].T
    nearest = cdist(weights, model["weights"]).reshape(200, 40, 5).min(axis=2)
    area = roc_auc_score((data["y_test"][:, None] == np.arange(1, 41)).ravel(), -nearest.ravel())
    assert (found["genuine"], found["impostors"], round(area, 4)) == (200, 7800, 0.9885)
    assert (found["auc"], round(found["equal_error_rate"], 3)) == (pytest.approx(area), 0.065)
