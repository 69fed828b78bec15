import csv
import io

import numpy as np
import pytest
from PIL import Image
from sklearn.decomposition import PCA
from support import SAMPLE, noise, orl


def test_the_spectrum_is_the_textbook_one(reader):
    learned = reader.get(f"{SAMPLE}/eigenfaces", components="95%")
    assert learned["eigenvalues"][0] == pytest.approx(3_073_962.66, rel=2e-5)
    assert (learned["components_used"], learned["components_for"]["95"]) == (110, 110)


def test_reconstruction_errors_agree_with_scikit_learn(reader):
    training = np.array([np.ravel(orl(p, n)) for p in range(1, 41) for n in range(1, 6)], float)
    pca, face = PCA(25, svd_solver="full").fit(training), np.ravel(orl(3, 8))[None].astype(float)
    mse = np.mean((pca.inverse_transform(pca.transform(face)) - face) ** 2)
    page = reader.get(f"{SAMPLE}/reconstruct", photo="s3/8.pgm", k=25, at="25, 1;5")
    assert (page["rebuilt"]["mse"], page["rebuilt"]["rmse"]) == pytest.approx((mse, mse**0.5), 1e-4)
    assert [each["components"] for each in page["strip"]] == [1, 5, 25]
    error = np.mean((pca.inverse_transform(pca.transform(training)) - training) ** 2) ** 0.5
    assert page["charts"]["error"]["series"][0]["y"][25] == pytest.approx(error, 1e-4)
    assert page["numbers_after"] == 10304 + 25 * (10304 + 200)


def test_a_training_photo_is_rebuilt_without_error(reader):
    assert reader.get(f"{SAMPLE}/reconstruct", photo="s3/1.pgm", k=199)["rebuilt"]["mse"] == 0


def test_a_picture_that_is_no_face_can_be_rebuilt(reader):
    page = reader.post(f"{SAMPLE}/reconstruct", photo=(io.BytesIO(noise(size=(300, 200))), "x.png"))
    assert page["rebuilt"]["rmse"] > 25


def test_a_random_face_follows_its_seed_and_sliders_overrule_it(reader):
    one, same, other = (reader.get(f"{SAMPLE}/reconstruct/build", seed=s) for s in (1, 1, 2))
    assert one["sliders"] == same["sliders"] != other["sliders"]
    assert reader.get(f"{SAMPLE}/reconstruct/build", seed=1, w2=-2.5)["sliders"][1] == [-2.5]


def test_the_ends_of_an_eigenface_are_the_ends_of_the_map(reader):
    ends = reader.get(f"{SAMPLE}/eigenfaces/one", number=3)
    points = sorted(reader.get(f"{SAMPLE}/eigenfaces/map", x=3)["points"], key=lambda p: p["x"])
    assert (ends["lowest"][0][0], ends["highest"][-1][0]) == (
        points[0]["shown"],
        points[-1]["shown"],
    )


def test_the_five_solvers_agree(reader):
    solvers = reader.get(f"{SAMPLE}/eigenfaces/steps")["solvers"]
    assert len(solvers) == 5
    assert max(max(each["eigenvalue_gap"], each["direction_gap"]) for each in solvers) < 1e-6


@pytest.mark.parametrize(
    "page",
    ["eigenfaces", "eigenfaces/map", "reconstruct", "evaluate"]
    + [f"evaluate/{view}" for view in ("people", "curves", "compare", "strangers")],
)
def test_every_chart_downloads_as_svg_png_and_csv(reader, page):
    url = f"{SAMPLE}/{page}"
    charts = reader.get(url)["charts"]
    assert charts
    for name, chart in charts.items():
        assert b"prefers-color-scheme:dark" in reader.get(url, chart=name, format="svg")
        assert Image.open(io.BytesIO(reader.get(url, chart=name, format="png"))).width >= 1200
        text = reader.get(url, chart=name, format="csv").decode("utf-8-sig")
        numbers = [float(row[2]) for row in list(csv.reader(io.StringIO(text)))[1:]]
        assert numbers == [y for series in chart["series"] for y in series["y"]]
