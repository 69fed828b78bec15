import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.decomposition import PCA
from support import ROOT

from eigenweb.core import eigenfaces as lesson
from eigenweb.core import fit
from eigenweb.core.fast.pca import fit as fast_fit
from eigenweb.core.recipe import Share
from eigenweb.errors import BadInputError


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
@pytest.mark.parametrize(("distinct", "copies", "side"), [(12, 1, 40), (90, 1, 4), (8, 3, 9)])
def test_wide_tall_and_rank_deficient_data_agree_with_svd(distinct, copies, side, dtype):
    images = np.random.default_rng(0).integers(0, 256, (distinct, side, side)).astype(dtype)
    images = images.repeat(copies, axis=0)
    rows, rank = images.reshape(len(images), -1).astype(float), min(distinct - 1, side**2)
    ours, theirs = fit(images, None), PCA(rank, svd_solver="full").fit(rows)
    np.testing.assert_allclose(ours.eigenvalues, theirs.explained_variance_)
    np.testing.assert_allclose(ours.components.reshape(rank, -1), theirs.components_, atol=1e-5)
    np.testing.assert_allclose(ours.weights, theirs.transform(rows), atol=1e-3)


@pytest.mark.parametrize("distinct", [1300, 10])
def test_iteration_agrees_with_the_full_solution(orl, distinct):
    shifted = np.concatenate([orl[0][:, s : s + 108 : 3, s : s + 88 : 2] for s in range(4)])
    images = shifted[np.arange(1300) % distinct]
    found, exact = fit(images, 30), fit(images, None).first(30)
    np.testing.assert_allclose(found.eigenvalues, exact.eigenvalues, rtol=1e-4)
    np.testing.assert_allclose(found.project(images), found.weights, atol=0.01)


@settings(derandomize=True, deadline=None, database=None)
@given(arrays(np.uint8, array_shapes(min_dims=3, max_dims=3), elements=st.integers(0, 255)))
def test_all_components_rebuild_any_training_images(images):
    eigenfaces = fit(images, None)
    np.testing.assert_allclose(
        eigenfaces.reconstruct(eigenfaces.project(images)), images, atol=0.01
    )


def test_the_spectrum_of_orl(orl):
    faces, _, number = orl
    eigenfaces = fit(faces[number < 5], Share(0.95))
    assert len(eigenfaces.eigenvalues) == 110
    assert eigenfaces.eigenvalues[0] == pytest.approx(3_073_962.66, rel=1e-4)
    np.testing.assert_allclose(np.linalg.norm(eigenfaces.components, axis=(1, 2)), 1, rtol=1e-5)


@pytest.mark.parametrize(
    "images", [np.ones((3, 3)), np.ones((0, 3, 3)), np.full((2, 2, 2), np.nan)]
)
def test_bad_images_are_refused(images):
    with pytest.raises(BadInputError):
        fit(images)


@pytest.mark.parametrize("name", ["eigenfaces", "fisher", "distances"])
def test_a_lesson_runs_alone_in_an_empty_folder(tmp_path, name):
    shutil.copy(ROOT / f"eigenweb/core/{name}.py", tmp_path)
    script = f"import sys, {name}; assert 'eigenweb' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("components", [1, 20, None])
def test_the_fast_solver_equals_the_plain_one(orl, components):
    images, new = orl[0][:60], orl[0][60:65]
    plain, fast = lesson.fit(images, components), fit(images, components)
    np.testing.assert_allclose(fast.eigenvalues, plain.eigenvalues)
    np.testing.assert_allclose(fast.components, plain.components, atol=1e-6)
    np.testing.assert_allclose(fast.weights, plain.weights, atol=1e-6)
    np.testing.assert_allclose(fast.project(new), plain.project(new), atol=0.01)
    assert fast.total_variance == pytest.approx(plain.total_variance)


def test_a_large_fit_has_the_eigenvalues_of_an_exact_one():
    chance = np.random.default_rng(0)
    rows = chance.normal(128, 300 / np.arange(8, 1309) ** 0.7, (1250, 1301)).clip(0, 255).round()
    exact = np.linalg.svd(rows - rows.mean(axis=0), compute_uv=False)[:100] ** 2 / 1249
    assert fast_fit(rows.astype(np.uint8)[:, None], 100).eigenvalues == pytest.approx(exact, 1e-3)
