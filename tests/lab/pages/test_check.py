"""Each test is a student's code, right or with one mistake."""

# ruff: noqa: E501

import functools
import hashlib
import io
import json
import re
import tracemalloc

import nbformat
import numpy as np
import pytest
import scipy.io
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from support import SAMPLE, eigenweb, matlab_string, people, write

SOLUTION = """
mean = X.mean(axis=0)
A = X - mean
B = T - mean
mu, V = np.linalg.eigh(A @ A.T)
mu, V = mu[::-1], V[:, ::-1]
eigenvalues = mu[:k] / (len(X) - 1)
eigenfaces = V[:, :k].T @ A
eigenfaces = eigenfaces / np.linalg.norm(eigenfaces, axis=1, keepdims=True)
weights, test_weights = A @ eigenfaces.T, B @ eigenfaces.T
predictions = y[cdist(test_weights, weights).argmin(axis=1)]
"""
STAGES = ["mean", "eigenfaces", "eigenvalues", "weights", "predictions"]
CENTRING, SORTING = "A = X - mean\nB = T - mean", "mu[::-1], V[:, ::-1]"
SMALL = {"size": "46x56"}


@functools.cache
def data_of(user, split="galleries", size=SMALL["size"]):
    return dict(np.load(io.BytesIO(user.get(f"{SAMPLE}/data.npz", split=split, size=size))))


@pytest.fixture(scope="module")
def data(reader):
    return data_of(reader)


def run(data, old="", new="", after="", k=30):
    names = {"X": data["X_train"] * 1.0, "T": data["X_test"] * 1.0, "y": data["y_train"]}
    names |= {"np": np, "cdist": cdist, "PCA": PCA, "k": k, "truth": data["y_test"]}
    assert old in SOLUTION
    exec(SOLUTION.replace(old, new, 1) + after, names)
    return {name: names[name] for name in STAGES if name in names}


def saved(arrays, kind="npz"):
    file = io.BytesIO()
    np.savez(file, **arrays) if kind == "npz" else scipy.io.savemat(file, arrays)
    return file.getvalue()


def check(user, arrays, kind="npz", **query):
    file = io.BytesIO(arrays if isinstance(arrays, bytes) else saved(arrays, kind)), f"a.{kind}"
    answer = user.post(f"{SAMPLE}/check", results=file, **SMALL | query)
    return {each["name"]: each for each in answer["checks"]}


def faults(checks):
    return [(name, each["cause"]) for name, each in checks.items() if not each["ok"]]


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
        ("", "", "eigenfaces = eigenfaces.reshape(k, 56, 46) + 0j", "complex"),
        ("", "", "eigenvalues = np.diag(mu)", "You gave 200"),
        ("", "", "weights = -weights; del eigenfaces", ""),
        ("", "", "del eigenfaces, weights", ""),
    ],
)
def test_a_convention_is_accepted_and_named(reader, data, old, new, after, said):
    checks = check(reader, run(data, old, new, after), components=30)
    assert (faults(checks), {each["rests_on"] for each in checks.values()}) == ([], {None})
    assert said in str([each["conventions"] for each in checks.values()])


@pytest.mark.parametrize("k", [10, 20, 50, 100])
@pytest.mark.parametrize(("split", "size"), [("galleries", "46x56"), ("first:8", "12x14")])
def test_a_randomised_solver_passes(reader, k, split, size):
    data = data_of(reader, split, size)
    for seed in range(3):
        pca = PCA(k, svd_solver="randomized", random_state=seed)
        weights = pca.fit_transform(data["X_train"])
        nearest = KNeighborsClassifier(1 + 2 * seed).fit(weights, data["y_train"])
        arrays = {"mean": pca.mean_, "eigenfaces": pca.components_, "weights": weights}
        arrays["eigenvalues"] = pca.explained_variance_
        arrays["predictions"] = nearest.predict(pca.transform(data["X_test"]))
        task = {"components": k, "classifier": f"vote:{1 + 2 * seed}", "split": split, "size": size}
        assert faults(check(reader, arrays, "mat", **task)) == []


MISTAKES = [
    ("eigenfaces", "too-few", "mean =", "k = 1\nmean =", ""),
    ("eigenfaces", "too-many", "mean =", "k += 1\nmean =", ""),
    ("eigenfaces", "no-mean", CENTRING, "A, B = X, T", ""),
    ("eigenfaces", "wrong-axis", CENTRING, "A, B = (Z - Z.mean(1)[:, None] for Z in (X, T))", ""),
    ("eigenfaces", "overflow", CENTRING, "A, B = ((Z.astype('u1') - mean.astype('u1')) * 1.0 for Z in (X, T))", ""),
    ("eigenfaces", "clipped", CENTRING, "A, B = (np.rint(Z - mean).clip(0) for Z in (X, T))", ""),
    ("eigenfaces", "standardised", CENTRING, "A, B = ((Z - mean) / X.std(0, ddof=1) for Z in (X, T))", ""),
    ("eigenfaces", "cov-of-photos", "eigh(A @ A.T)", "eigh(np.cov(A) * (len(X) - 1))", ""),
    ("eigenfaces", "ascending", SORTING, "mu, V", ""),
    ("eigenfaces", "ascending", SORTING, "mu[-k:], V[:, -k:]", ""),
    ("eigenfaces", "unsorted", SORTING, "(Z[..., np.r_[-1, -3, -2, -4:-100:-1]] for Z in (mu, V))", ""),
    ("eigenfaces", "rows", "V[:, :k].T", "(V * np.resize([1, -1, -1], len(V)))[:k]", ""),
    ("eigenfaces", "not-lifted", "", "", "eigenfaces = V[:, :k].T"),
    ("eigenfaces", "not-unit", "eigenfaces / np", "eigenfaces + 0 * np", ""),
    ("eigenfaces", "display-scaled", "", "", "E = eigenfaces.T; eigenfaces = (255 * (E - E.min(0)) / np.ptp(E, 0)).astype('u1')"),
    ("eigenfaces", None, "V[:, :k].T", "V[:, np.r_[: k - 1, k + 3]].T", "del eigenvalues"),
    ("eigenfaces", None, "V[:, :k].T @ A", "V[:, :k].T @ np.sqrt(X)", "del eigenvalues"),
    ("eigenfaces", None, "V[:, :k].T @ A", "np.sin(np.arange(k * A.shape[1]) ** 2.0).reshape(k, -1)", ""),
    ("mean", "wrong-axis", "", "", "mean = X.mean(axis=1)"),
    ("mean", "overflow", "X.mean(axis=0)", "sum(X.astype('u1')) / len(X)", ""),
    ("mean", "rounded", "X.mean(axis=0)", "X.mean(axis=0).round()", ""),
    ("mean", None, "", "", "mean[3] = np.nan"),
    ("eigenvalues", "singular-values", "", "", "eigenvalues = np.sqrt(mu[:k])"),
    ("eigenvalues", "variance-shares", "", "", "eigenvalues = 100 * mu[:k] / mu.sum()"),
    ("eigenvalues", "ascending", "", "", "eigenvalues = np.diag(mu[::-1])"),
    ("eigenvalues", "too-few", "", "", "eigenvalues = eigenvalues[:3]"),
    ("eigenvalues", None, "", "", "eigenvalues[-1] *= 0.95"),
    ("weights", "projected-uncentred", "A @ eigenfaces.T, B @", "X @ eigenfaces.T, T @", ""),
    ("weights", "test-weights", "", "", "weights = test_weights"),
    ("weights", "whitened", "predictions =", "weights, test_weights = (W / weights.std(0) for W in (weights, test_weights))\npredictions =", ""),
    ("weights", "too-few", "", "", "weights = weights[:, :2]"),
    ("weights", "ascending", SORTING, "mu[-k:], V[:, -k:]", "del eigenfaces, eigenvalues"),
    ("weights", None, "", "", "weights = weights[::-1]"),
    ("predictions", "test-uncentred", "B = T - mean", "B = T", ""),
    ("predictions", "refitted-on-test", "cdist(test_weights, weights)", "cdist(PCA(k, svd_solver='full').fit_transform(T), weights)", ""),
    ("predictions", "farthest", "argmin", "argmax", ""),
    ("predictions", "other-distance", "weights).argmin", "weights, 'seuclidean', V=eigenvalues).argmin", ""),
    ("predictions", "off-by-one", "", "", "predictions = predictions - 1"),
    ("predictions", "off-by-one", ".argmin(axis=1)", ".argmin(axis=1) - 1", ""),
    ("predictions", "test-labels", "", "", "predictions = truth"),
    ("predictions", None, "", "", "predictions[::7] = 1"),
]  # fmt: skip


@pytest.mark.parametrize(("split", "k"), [("galleries", 20), ("first:3", 50)])
def test_a_mistake_is_reported_once_and_named_only_if_shown(reader, split, k):
    for stage, cause, *change in MISTAKES:
        checks = check(reader, run(data_of(reader, split), *change, k=k), components=k, split=split)
        assert faults(checks) == [(stage, cause)], change
        assert checks[stage]["hint"]


@pytest.mark.parametrize(
    ("cause", "old", "new"),
    [
        ("fitted-on-test-too", "mean = X.mean(axis=0)", "X = np.vstack([X, T]); mean = X.mean(axis=0); y = np.r_[y, truth]"),
        ("pixel-order", "mean =", "X, T = (Z.reshape(-1, 56, 46).reshape(200, -1, order='F') for Z in (X, T))\nmean ="),
    ],
)  # fmt: skip
def test_a_mistake_in_two_stages_is_named_at_the_first(reader, data, cause, old, new):
    checks = check(reader, run(data, old, new, "del weights, predictions"))
    assert faults(checks) == [("mean", cause), ("eigenfaces", None)]


def test_the_task_is_what_is_marked_and_what_is_shown(reader, data):
    task = {"components": "30", "skip": "3", "distance": "cosine"}
    assert faults(check(reader, run(data), **task))[0] == ("eigenfaces", "not-skipped")
    skipping = run(
        data,
        SORTING,
        "mu[-4::-1], V[:, -4::-1]",
        "predictions = y[cdist(test_weights, weights, 'cosine').argmin(1)]",
    )
    assert faults(check(reader, skipping, **task)) == []
    assert re.search(
        "30, after skipping 3.*Cosine.*nearest photo", reader.page(f"{SAMPLE}/check", **task), re.S
    )
    assert faults(check(reader, run(data, k=7), method="fisherfaces")) == []
    assert "components=" not in re.search('hx-post="(.*?)"', reader.page(f"{SAMPLE}/check"))[1]


def test_matlab_and_octave_files_are_read(reader, data):
    mat = scipy.io.loadmat(io.BytesIO(reader.get(f"{SAMPLE}/data.mat", **SMALL)))
    assert (mat["X_train"].dtype, mat["y_train"].dtype) == (float, float)
    arrays = run(data, k=3)
    names = np.array([f"s{n}" for n in arrays["predictions"]], object)
    whole = saved(arrays | {"predictions": names, "weights": arrays["weights"] + 0j}, "mat")
    assert [e["ok"] for e in check(reader, whole + matlab_string("note"), "mat").values()] == [
        True
    ] * 5
    file = io.BytesIO(saved({"mean": 1}, "mat") + matlab_string("predictions")), "a.mat"
    assert "string" in reader.post(f"{SAMPLE}/check", 400, results=file)["error"]
    text = io.StringIO()
    for name, array in arrays.items():
        rows, columns = np.atleast_2d(array).shape
        text.write(f"# name: {name}\n# type: matrix\n# rows: {rows}\n# columns: {columns}\n")
        np.savetxt(text, np.atleast_2d(array), footer="\n", comments="")
    assert [e["ok"] for e in check(reader, text.getvalue().encode(), "mat").values()] == [True] * 5


@pytest.mark.parametrize("kind", ["npz", "mat"])
def test_a_large_array_is_never_loaded_whole(reader, data, kind):
    values, file = np.pad(run(data, k=199)["eigenvalues"], (0, 46 * 56 - 199)), io.BytesIO()
    arrays = dict.fromkeys(["eigenvalues", "eigenfaces", "C"], np.diag(values)) | {
        "weights": np.zeros((2000, 2500))
    }
    np.savez_compressed(file, **arrays) if kind == "npz" else scipy.io.savemat(
        file, arrays, do_compression=True
    )
    check(reader, {"mean": 1})
    tracemalloc.start()
    checks = check(reader, file.getvalue(), kind, components=20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ([name for name, _ in faults(checks)], peak < 20e6) == (["eigenfaces", "weights"], True)


def test_a_damaged_mat_file_gets_an_answer(reader, data):
    whole, chance = saved(run(data_of(reader, size="4x5"), k=2), "mat"), np.random.default_rng(0)
    for place in chance.integers(128, 500, 60):
        for damaged in (whole[:place], whole[:place] + b"\xff" + whole[place + 1 :]):
            form = {"results": (io.BytesIO(damaged), "a.mat"), "size": "4x5"}
            assert reader.client.post(f"{SAMPLE}/check", data=form).status_code in (200, 400)


def test_any_array_gets_an_answer(reader):
    chance = np.random.default_rng(0)
    shapes = [(), (0,), (3,), (40,), (99,), (360,), (40, 40), (2, 99), (40, 2, 2), (3, 3, 3)]
    for shape in shapes:
        for array in (chance.normal(size=shape), np.zeros(shape), np.full(shape, "a")):
            checks = check(reader, dict.fromkeys(STAGES, array), size="9x11", split="first:1")
            assert all(e["hint"] and (e["rests_on"] or not e["ok"]) for e in checks.values())
            np.savez(file := io.BytesIO(), **dict.fromkeys(STAGES, array))
            form = {"results": (io.BytesIO(file.getvalue()), "a.npz"), "size": "9x11"}
            page = reader.client.post(f"{SAMPLE}/check?split=first:1", data=form)
            assert len(re.findall("✗ Wrong|>Follows<", page.text)) == len(STAGES)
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
    checks = check(reader, np.load("results.npz"), split="first:3", size="92x112")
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


def test_eigenvalues_alone_get_a_cause_only_if_it_gives_them(reader, data):
    A = data["X_train"] - data["X_train"].mean(axis=0)
    for small, cause in [(np.cov(A), "cov-of-photos"), (A @ A.T / A.shape[1], None)]:
        found = check(reader, {"eigenvalues": np.linalg.eigvalsh(small)[:-21:-1]})
        assert faults(found) == [("eigenvalues", cause)]


def test_one_photo_left_out_of_the_fit_shows(reader, data):
    fitted = PCA(20, svd_solver="full").fit(data["X_train"][:-1] * 1.0)
    assert faults(check(reader, {"eigenfaces": fitted.components_})) == [("eigenfaces", None)]


def test_the_svm_that_the_task_describes_passes(reader, data):
    results = run(data)
    W, T = results["weights"], (data["X_test"] - results["mean"]) @ results["eigenfaces"].T
    scale = np.sqrt((W**2).sum(axis=1).mean())
    svm = LinearSVC(C=10, dual=False).fit(W / scale, data["y_train"])
    assert "LinearSVC(C=10, dual=False)" in reader.page(f"{SAMPLE}/check", classifier="svm")
    found = check(reader, results | {"predictions": svm.predict(T / scale)}, classifier="svm")
    assert faults(found) == []
