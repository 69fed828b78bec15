"""The data behind a page as plain arrays, and a notebook that starts on them."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from eigenweb.core.arrays import Array, Bytes, Ints
from eigenweb.core.model import describe
from eigenweb.core.recipe import Recipe
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.evaluate.experiment import Experiment
from eigenweb.lab.pages.reconstruct.rebuild import component_count
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Result


@dataclass(frozen=True)
class Handout(Result):
    training: int
    test: int
    done: list[str]  # what was done to the photos, in sentences
    X_train: Bytes
    X_test: Bytes
    # People count from 1, as in MATLAB and in most data sets. 0 is nobody.
    y_train: Ints = field(metadata=NOT_IN_JSON)
    y_test: Ints = field(metadata=NOT_IN_JSON)
    shape: tuple[int, int] = field(metadata=NOT_IN_JSON)
    text: dict[str, list[str]] = field(metadata=NOT_IN_JSON)
    is_whole_gallery: bool = field(metadata=NOT_IN_JSON)

    def arrays(self) -> dict[str, Array]:
        names = ("X_train", "y_train", "X_test", "y_test")
        return {name: getattr(self, name) for name in names} | {"image_shape": np.array(self.shape)}


def page(source: Source, params: Params) -> Handout:
    """With no split, these are the two galleries. With several runs, `fold` picks one."""
    recipe, snapshot = fits.recipe_of(source, params), source.snapshot
    dataset, done = datasets.for_training(source, recipe), _history(source, recipe)
    training: Ints
    test: Ints
    training, test = np.split(np.arange(len(dataset.photos)), [len(snapshot.training)])
    queries, is_planned = dataset.faces, bool(params.keys() & {"split", "strangers", "disturb"})
    if is_planned:
        experiment = Experiment.of(source, params)
        folds, plan = experiment.folds(source), experiment.plan
        fold = params.count("fold", 0, 0, len(folds) - 1)
        (training, test), queries = folds[fold], experiment.queries(source)
        done += [f"The split is {plan.split}: this is run {fold + 1} of {len(folds)}."] * bool(
            plan.split
        )
        done += [f"The test photos are {plan.disturb}."] * bool(plan.disturb)
    plain = Recipe(lighting=recipe.lighting)
    return Handout(
        recipe=recipe,
        training=len(training),
        test=len(test),
        done=done,
        X_train=describe(dataset.faces[training], plain),
        X_test=describe(queries[test], plain),
        y_train=dataset.labels[training] + 1,
        y_test=dataset.labels[test] + 1,
        shape=(queries.shape[1], queries.shape[2]),
        text={
            "people": snapshot.people,
            "photos_train": [dataset.photos[row].name for row in training],
            "photos_test": [dataset.photos[row].name for row in test],
        },
        is_whole_gallery=np.array_equal(training, np.arange(len(snapshot.training))),
    )


def notebook(source: Source, params: Params) -> bytes:
    """`starter.txt` as a notebook. Its cells are Markdown and code in turn."""
    count = component_count(source, fits.recipe_of(source, params))
    text = Path(__file__).with_name("starter.txt").read_text("utf-8").replace("{k}", str(count))
    kinds: list[dict[str, object]] = [
        {"cell_type": "markdown"},
        {"cell_type": "code", "outputs": [], "execution_count": None},
    ]
    cells = [
        {"id": f"cell-{n}", "metadata": {}, "source": cell.strip(), **kinds[n % 2]}
        for n, cell in enumerate(text.split("\n---\n"))
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    whole = {"nbformat": 4, "nbformat_minor": 5, "metadata": kernel, "cells": cells}
    return json.dumps(whole, indent=1).encode()


def _history(source: Source, recipe: Recipe) -> list[str]:
    snapshot, size = source.snapshot, recipe.size or source.snapshot.size
    photos = snapshot.training + snapshot.test
    resized, cropped = sum(p.size != size for p in photos), sum(bool(p.crop) for p in photos)
    found = snapshot.framing == "find"
    sentences = {
        "Photos are in grey, from 0 to 255, in the order of their people and file names.": True,
        f"Each face was found, levelled and cut out at {size} pixels.": found,
        f"{resized:,} photos were cropped to fit and resized to {size}.": resized and not found,
        "No photo was cropped or resized.": not (found or resized or cropped),
        f"{cropped:,} photos were cropped by hand.": cropped,
        f"{len(snapshot.faceless):,} photos with no face are left out.": snapshot.faceless,
        f"The lighting was evened out by {recipe.lighting}.": recipe.lighting != "none",
        "A photo that was added twice for one person and gallery is here once.": True,
    }
    return [sentence for sentence, is_true in sentences.items() if is_true]
