"""Each test is a student's code, right or with one mistake."""

# ruff: noqa: E501

import hashlib
import io
import json

import nbformat
import numpy as np
import pytest
import scipy.io
from sklearn.decomposition import PCA
from support import SAMPLE, eigenweb, people, write

SOLUTION = """
mean = X.mean(axis=0)
A = X - mean
B = T - mean
mu, V = np.linalg.eigh(A @ A.T)
mu, V = mu[::-1], V[:, ::-1]
eigenvalues = mu[:50] / (len(X) - 1)
eigenfaces = V[:, :50].T @ A
eigenfaces = eigenfaces / np.linalg.norm(eigenfaces, axis=1, keepdims=True)
weights, test_weights = A @ eigenfaces.T, B @ eigenfaces.T
predictions = y[np.linalg.norm(test_weights[:, None] - weights, axis=2).argmin(axis=1)]
"""
STAGES = ["mean", "eigenfaces", "eigenvalues", "weights", "predictions"]
CENTRING = "A = X - mean\nB = T - mean"


@pytest.fixture(scope="module")
def data(reader):
    return dict(np.load(io.BytesIO(reader.get(f"{SAMPLE}/data.npz"))))


def run(data, old="", new="", after=""):
    names = {"np": np, "X": data["X_train"] * 1.0, "T": data["X_test"] * 1.0, "y": data["y_train"]}
    exec(SOLUTION.replace(old, new, 1) + after, names)
    return {name: names[name] for name in STAGES}


def check(user, arrays, kind="npz", **query):
    file = io.BytesIO()
    np.savez(file, **arrays) if kind == "npz" else scipy.io.savemat(file, arrays)
    answer = user.post(
        f"{SAMPLE}/check", results=(io.BytesIO(file.getvalue()), f"a.{kind}"), **query
    )
    return {each["name"]: each for each in answer["checks"]}


def test_the_sample_is_orl_to_the_last_pixel(pixels):
    digest = "2e4844a9f4fa4397058f69d6208047170f2e9d399cda18b55c1e8d28f0a83431"
    assert hashlib.sha256(pixels.tobytes()).hexdigest() == digest


@pytest.mark.parametrize(
    ("old", "new", "after", "said"),
    [
        ("mean =", "X, T = X / 255, T / 255\nmean =", "", "0 to 1"),
        ("mean =", "X, T = X.astype('f4'), T.astype('f4')\nmean =", "", "float32"),
        ("(len(X) - 1)", "len(X)", "", "divided by n,"),
        ("", "", "eigenfaces, weights = -eigenfaces.T, -weights.T", "columns"),
        ("", "", "eigenfaces, weights = eigenfaces.reshape(50, 112, 92), test_weights", "test"),
    ],
)
def test_a_convention_is_accepted_and_named(reader, data, old, new, after, said):
    checks = check(reader, run(data, old, new, after))
    assert [name for name in STAGES if not checks[name]["ok"]] == []
    assert said in str([each["conventions"] for each in checks.values()])


@pytest.mark.parametrize(("count", "seed"), [(40, 0), (50, 1), (50, 4), (100, 3)])
def test_scikit_learn_passes_through_a_mat_file(reader, data, count, seed):
    pca = PCA(count, random_state=seed).fit(data["X_train"])
    arrays = {"mean": pca.mean_, "eigenfaces": pca.components_}
    arrays |= {"eigenvalues": pca.explained_variance_, "weights": pca.transform(data["X_train"])}
    assert [each["ok"] for each in check(reader, arrays, "mat").values()] == [True] * 4


@pytest.mark.parametrize(
    ("old", "new", "after", "stages", "cause"),
    [
        (CENTRING, "A, B = X, T", "", "eigenfaces eigenvalues weights", "not subtracted"),
        ("B = T - mean", "B = T", "weights = test_weights", "weights predictions", "training only"),
        ("axis=0)\n" + CENTRING, "axis=1, keepdims=True)\nA = X - mean\nB = T - T.mean(1)[:, None]", "", "mean eigenfaces eigenvalues weights", "wrong axis"),
        (CENTRING, "A, B = ((Z.astype('u1') - mean.astype('u1')) * 1.0 for Z in (X, T))", "", "eigenfaces eigenvalues weights predictions", "overflow"),
        ("X.mean(axis=0)", "sum(X.astype('u1')) / len(X)", "", "mean", "overflow"),
        ("mu[::-1], V[:, ::-1]", "mu, V", "", "eigenfaces eigenvalues weights predictions", "ascending"),
        ("mu[::-1], V[:, ::-1]", "mu[-50:], V[:, -50:]", "", "eigenfaces eigenvalues weights", "ascending"),
        ("V[:, :50].T", "V[:50]", "", "eigenfaces weights predictions", "Rows"),
        ("V[:, :50].T", "(V * np.resize([1, -1, -1], 200))[:50]", "", "eigenfaces", "Rows"),
        ("", "", "eigenfaces = V[:, :50].T", "eigenfaces", "Lift"),
        ("eigenfaces / np", "eigenfaces + 0 * np", "", "eigenfaces weights predictions", "unit length"),
        ("mean =", "X, T = (Z.reshape(-1, 112, 92).reshape(200, -1, order='F') for Z in (X, T))\nmean =", "", "mean eigenfaces", "other order"),
        ("", "", "predictions = predictions - 1", "predictions", "off by one"),
        (".argmin(axis=1)", ".argmin(axis=1) - 1", "", "predictions", "off by one"),
        ("", "", "eigenvalues = np.sqrt(mu[:50])", "eigenvalues", "singular"),
        ("V[:, :50].T", "V[:, np.r_[:40, 50:60]].T", "", "eigenfaces weights", "no usual"),
        ("", "", "weights = weights / weights.std(axis=0)", "weights", "whiten"),
        ("", "", "eigenfaces = np.sin(np.arange(103040.0) ** 2).reshape(10, -1)", "eigenfaces", "no usual"),
        ("", "", "mean[3] = np.nan", "mean", "NaN"),
    ],
)  # fmt: skip
def test_a_mistake_is_named(reader, data, old, new, after, stages, cause):
    checks = check(reader, run(data, old, new, after))
    for stage in stages.split():
        assert not checks[stage]["ok"]
        assert cause in checks[stage]["hint"], stage


def test_plain_pca_passes_under_any_recipe(reader, data):
    assert check(reader, run(data), method="fisherfaces")["predictions"]["ok"]


def test_any_array_gets_an_answer(reader):
    chance = np.random.default_rng(0)
    shapes = [(), (0,), (3,), (40,), (99,), (360,), (40, 40), (2, 99), (40, 2, 2), (3, 3, 3)]
    for shape in shapes:
        for array in (chance.normal(size=shape), np.zeros(shape), np.full(shape, "a")):
            checks = check(reader, dict.fromkeys(STAGES, array), size="9x11", split="first:1")
            assert all(each["hint"] and not each["ok"] for each in checks.values())
            np.savez(file := io.BytesIO(), **dict.fromkeys(STAGES, array))
            form = {"results": (io.BytesIO(file.getvalue()), "a.npz"), "size": "9x11"}
            page = reader.client.post(f"{SAMPLE}/check?split=first:1", data=form)
            assert page.text.count("✗ Wrong") == len(STAGES)
    for name in ("a.npz", "a.ipynb"):
        assert (
            name in reader.post(f"{SAMPLE}/check", 400, results=(io.BytesIO(b"PK"), name))["error"]
        )


def test_the_filled_in_notebook_passes(reader, tmp_path, monkeypatch):
    monkeypatch.chdir(
        write(tmp_path, {"data.npz": reader.get(f"{SAMPLE}/data.npz", split="first:3")})
    )
    notebook = nbformat.reads(reader.get(f"{SAMPLE}/starter.ipynb").decode(), 4)
    nbformat.validate(notebook)
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    for filling in [
        "X_train.mean(axis=0)",
        "X_train - mean",
        "np.linalg.svd(A, full_matrices=False).S[:k] ** 2 / (n - 1)",
        "np.linalg.svd(A, full_matrices=False).Vh[:k]",
        "A @ eigenfaces.T",
        "(X_test - mean) @ eigenfaces.T",
        "y_train[((test_weights[:, None] - weights) ** 2).sum(axis=2).argmin(axis=1)]",
    ]:
        code = code.replace("= ...", f"= {filling}", 1)
    exec(code, {})
    checks = check(reader, np.load("results.npz"), split="first:3")
    assert [checks[name]["ok"] for name in STAGES] == [True] * 5


def test_the_commands_give_the_data_and_check_it(tmp_path):
    faces = write(tmp_path / "faces", people())
    assert eigenweb("get", "data.mat", faces, "split=half", cwd=tmp_path).returncode == 0
    X = scipy.io.loadmat(tmp_path / "data.mat")["X_train"]
    np.savez(tmp_path / "a.npz", mean=X.mean(axis=0))
    assert (
        eigenweb("check", tmp_path / "a.npz", faces, "--split", "half").stdout == "mean: right.\n"
    )
    assert eigenweb("check", tmp_path / "a.npz", faces).returncode == 1
    assert (
        json.loads(eigenweb("get", "reconstruct/compress", faces, "rank=2").stdout)["numbers"]
        == 410
    )
