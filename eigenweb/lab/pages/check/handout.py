"""The data behind a page as plain arrays, and a notebook that starts on them."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from eigenweb.core.arrays import Array, Bytes, Ints
from eigenweb.core.model import describe
from eigenweb.core.recipe import Recipe
from eigenweb.lab.models import datasets
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.check.task import Task
from eigenweb.lab.pages.evaluate.experiment import Experiment
from eigenweb.lab.pages.reconstruct.rebuild import component_count
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Result


@dataclass(frozen=True)
class Handout(Result):
    task: Task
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
    rows: tuple[tuple[int, ...], ...] = field(metadata=NOT_IN_JSON)  # of the dataset, on each side

    def arrays(self) -> dict[str, Array]:
        names = ("X_train", "y_train", "X_test", "y_test")
        return {name: getattr(self, name) for name in names} | {"image_shape": np.array(self.shape)}


def page(source: Source, params: Params) -> Handout:
    """With no split, these are the two galleries. With several runs, `fold` picks one."""
    task, snapshot = Task.parse(params), source.snapshot
    recipe = replace(task.recipe, size=task.recipe.size or snapshot.size)
    dataset, done = datasets.for_training(source, recipe), _history(source, recipe)
    training: Ints
    test: Ints
    training, test = np.split(np.arange(len(dataset.photos)), [len(snapshot.training)])
    queries = dataset.faces
    if task.plan:
        experiment = replace(Experiment.of(source, Params(task.plan)), recipe=recipe)
        folds, plan = experiment.folds(source), experiment.plan
        fold = params.count("fold", 0, 0, len(folds) - 1)
        (training, test), queries = folds[fold], experiment.queries(source)
        if plan.split:
            done.append(f"The split is {plan.split}: this is run {fold + 1} of {len(folds)}.")
            task = replace(task, split=str(plan.split))
        done += [f"The last {plan.strangers} people are only tested."] * bool(plan.strangers)
        done += [f"The test photos are {plan.disturb}."] * bool(plan.disturb)
    plain = Recipe(lighting=recipe.lighting)
    return Handout(
        recipe=recipe,
        task=task,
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
        rows=(tuple(training.tolist()), tuple(test.tolist())),
    )


def notebook(source: Source, params: Params) -> bytes:
    """`starter.txt` as a notebook. Its cells are Markdown and code in turn."""
    task, text = Task.parse(params), Path(__file__).with_name("starter.txt").read_text("utf-8")
    count = component_count(
        source, replace(task.recipe, size=task.recipe.size or source.snapshot.size)
    )
    text = text.replace("{k}", str(count))
    text = text.replace("{task}", "\n".join(f"- {k}: {v}" for k, v in task.words.items()))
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
    fitted = "stretched" if recipe.resize == "stretch" else "cropped to fit and resized"
    sentences = {
        "Photos are in grey, from 0 to 255, in the order of their people and file names.": True,
        f"Each face was found, levelled and cut out at {size} pixels.": found,
        f"{resized:,} photos were {fitted} to {size}.": resized and not found,
        "No photo was cropped or resized.": not (found or resized or cropped),
        f"{cropped:,} photos were cropped by hand.": cropped,
        f"{len(snapshot.faceless):,} photos with no face are left out.": snapshot.faceless,
        f"The lighting was evened out by {recipe.lighting}.": recipe.lighting != "none",
        "A photo that was added twice for one person and gallery is here once.": True,
    }
    return [sentence for sentence, is_true in sentences.items() if is_true]
