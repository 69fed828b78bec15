"""The experiments that university assignments ask for."""

import io

import numpy as np
import pytest
from PIL import Image
from sklearn.decomposition import KernelPCA
from support import SAMPLE, orl, people

from eigenweb.core import search
from eigenweb.core.eigenfaces import fit
from eigenweb.core.model import train
from eigenweb.core.recipe import Recipe


@pytest.mark.parametrize(
    ("recipe", "name", "rights"),
    [
        ({"method": "fisherfaces", "components": 50}, "directions", {5: 155, 10: 165, 39: 178}),
        ({}, "kernel", {"rbf:20": 177, "poly:3": 176, "linear": 177}),
        (
            {"method": "pixels"},
            "classifier",
            {"subspace:0": 170, "subspace:2": 176, "subspace:4": 177},
        ),
        ({}, "split", {"training": 200}),
    ],
)
def test_independent_figures(reader, recipe, name, rights):
    for value, right in rights.items():
        assert (
            abs(reader.get(f"{SAMPLE}/evaluate", **recipe, **{name: value})["correct"] - right) <= 1
        )
        assert reader.get(f"{SAMPLE}/match", **recipe, **{name: value})["ranking"]


@pytest.mark.parametrize(
    ("kernel", "theirs"),
    [("rbf:20", {"kernel": "rbf", "gamma": 20 / 644}), ("poly:3", {"kernel": "poly", "degree": 3})],
)
def test_kernel_pca_is_scikit_learns(pixels, kernel, theirs):
    faces = np.ascontiguousarray(pixels[:80, ::4, ::4])
    rows = faces.reshape(80, -1) / 255
    model = train(
        faces[::2], np.arange(40) // 5, Recipe.parse({"kernel": kernel, "components": "9"})
    )
    expected = KernelPCA(9, **theirs).fit(rows[::2]).transform(rows[1::2])
    assert np.allclose(np.abs(model.embed(faces[1::2])), np.abs(expected))


def test_fisherfaces_in_full(reader):
    fisher = {"method": "fisherfaces"}
    scatter = reader.get(f"{SAMPLE}/eigenfaces", **fisher)["scatter"]
    assert scatter == {"within_rank": 160, "between_rank": 39, "dimensions": 10304}
    errors = [
        reader.get(f"{SAMPLE}/reconstruct", basis=basis, k=39, photo="s1/1.pgm")["rebuilt"]["mse"]
        for basis in ("eigenfaces", "fisherfaces")
    ]
    assert errors[0] < errors[1]
    coordinates = np.load(io.BytesIO(reader.get(f"{SAMPLE}/model.npz", **fisher)))["coordinates"]
    shown = reader.get(f"{SAMPLE}/eigenfaces/map", **fisher, galleries="both", person=["s2", "s9"])
    assert (shown["picked"], shown["photos"]) == (["s2", "s9"], 400)
    assert np.allclose(shown["charts"]["map"]["series"][0]["x"], coordinates[:5, 0])
    assert b"s1/1.pgm" in reader.get(f"{SAMPLE}/eigenfaces/map", chart="map", format="csv")
    assert b"<image" in reader.get(f"{SAMPLE}/eigenfaces/map", chart="map", format="svg")


def test_three_solvers_agree(reader):
    solvers = reader.get(f"{SAMPLE}/eigenfaces/solvers", side=28)["solvers"]
    assert [each["matrix"] for each in solvers] == [[644, 644], [200, 200], [200, 644]]
    assert max(each["direction_gap"] for each in solvers) < 1e-8


def test_a_pictures_own_svd(reader):
    U, s, Vt = np.linalg.svd(face := np.asarray(orl(1, 6), float))
    own = reader.get(f"{SAMPLE}/reconstruct/compress", rank=7)["own"]
    assert own["mse"] == pytest.approx(np.mean((face - U[:, :7] * s[:7] @ Vt[:7]) ** 2))


def test_the_distance_map_is_that_of_each_window(pixels):
    space = fit(search.standardised(pixels[:40, ::4, ::4]), 8)
    window = search.standardised(pixels[50, 9:37, 30:53])
    weights, found = space.project(window), search.distances(pixels[50], space)
    left = np.mean((window - space.reconstruct(weights)) ** 2)
    usual = (space.total_variance - space.eigenvalues.sum()) / (window.size - 8)
    within = usual * np.sum(weights**2 / space.eigenvalues) / window.size
    expected = [np.mean((window - space.mean) ** 2), left, left + within]
    assert [each[9, 30] for each in found] == pytest.approx(expected, rel=1e-4)


def test_eigenfaces_find_some_of_the_faces_in_the_scene(reader):
    found = reader.get(f"{SAMPLE}/match/find")
    assert 7 <= found["agreed"] <= len(found["cascade"]) == 8
    assert found["by_measure"]["from"][1] < found["by_measure"]["scenery"][1] == found["agreed"]
    large = reader.get(f"{SAMPLE}/match/find", smallest=100, largest=140)
    assert all(99 < place["box"]["width"] < 141 for place in large["places"])


def test_each_point_of_a_sweep_is_a_score(reader):
    for asked, last in [
        ({"at": "10,30", "against": "skip", "values": "0,3"}, {"components": 30, "skip": 3}),
        (
            {"vary": "vote", "against": "distance"},
            {"classifier": "vote:9", "distance": "mahalanobis"},
        ),
        ({"at": "20", "against": "kernel"}, {"components": 20, "kernel": "poly:3"}),
    ]:
        lines = reader.get(f"{SAMPLE}/evaluate/curves", size="23x28", **asked)["lines"]
        score = reader.get(f"{SAMPLE}/evaluate", size="23x28", **last)
        assert lines[-1]["points"][-1]["correct"] == score["correct"]
    assert reader.get(f"{SAMPLE}/evaluate/curves", size="23x28", against="skip", chart="heat")


def test_cross_validation_never_sees_the_test_photos(reader):
    clean, spoiled = (
        reader.get(f"{SAMPLE}/evaluate/curves", size="23x28", choose="cv", disturb=disturb)
        for disturb in ("none", "covered")
    )
    assert clean["points"] == spoiled["points"]
    score = reader.get(f"{SAMPLE}/evaluate", size="23x28", components=clean["chosen"]["at"])
    assert clean["chosen"]["correct"] == score["correct"] > spoiled["chosen"]["correct"]


@pytest.mark.parametrize("name", ["eigenfaces", "fisherfaces", "reconstructions"])
def test_a_grid_grows_with_its_count(reader, name):
    few, many = (
        Image.open(io.BytesIO(reader.get(f"{SAMPLE}/{name}.png", count=n))) for n in (4, 16)
    )
    assert many.width > 1.8 * few.width


def test_long_names_stay_distinct_in_a_chart(user):
    files = {f"Student of the year 2024-00{name[1:]}": data for name, data in people().items()}
    chart = user.get(f"{user.create(files)}/evaluate/people", chart="confusion", format="svg")
    assert all(f"2024-00{n}<".encode() in chart for n in (1, 2, 3))


def test_a_subspace_never_fills_the_whole_space(reader):
    scores = [
        reader.get(f"{SAMPLE}/evaluate", components=3, classifier=f"subspace:{k}") for k in (2, 4)
    ]
    assert scores[0]["correct"] == scores[1]["correct"] > 20
