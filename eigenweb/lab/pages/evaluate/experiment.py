"""An experiment: a recipe, a plan that cuts a collection into folds, and their protocol."""

import shlex
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Bytes
from eigenweb.core.evaluation import scoring
from eigenweb.core.evaluation.disturbances import DISTURBANCES, disturb
from eigenweb.core.evaluation.scoring import Inputs, Outcome
from eigenweb.core.evaluation.splits import Fold, Split, places
from eigenweb.core.recipe import Recipe
from eigenweb.errors import BadInputError, UnfitGalleryError
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.snapshot import Dataset
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.ordering import in_order
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Result

PLAN_NAMES = ("split", "strangers", "repeats", "seed", "disturb", "amount")
_GALLERIES = "galleries"


@dataclass(frozen=True)
class Plan:
    split: Split | None  # None: the training gallery against the test gallery
    strangers: int
    repeats: int
    seed: int
    disturb: str | None
    amount: int  # per cent

    @classmethod
    def parse(cls, params: Params, *, has_test_gallery: bool) -> "Plan":
        text = params.get("split", _GALLERIES if has_test_gallery else "half")
        split = None if text == _GALLERIES else Split.parse(text)
        repeats = params.count("repeats", 1, 1, settings.REPEATS)
        kind = params.choice("disturb", "none", *DISTURBANCES)
        return cls(
            split,
            strangers=params.count("strangers", 0, 0, settings.PHOTOS_PER_COLLECTION),
            repeats=repeats if split and split.kind == "random" else 1,
            seed=params.seed(),
            disturb=None if kind == "none" else kind,
            amount=params.count("amount", 40, 0, 100),
        )

    def typed(self) -> dict[str, str]:
        """The text that `parse` turns back into this plan, less what has no effect."""
        values: dict[str, object] = {"split": self.split or _GALLERIES}
        if self.strangers:
            values["strangers"] = self.strangers
        if self.repeats > 1:
            values["repeats"] = self.repeats
        if self.disturb:
            values |= {"disturb": self.disturb, "amount": self.amount}
        if self.disturb or (self.split and self.split.kind in ("random", "folds")):
            values["seed"] = self.seed
        return {name: str(value) for name, value in values.items()}


@dataclass(frozen=True)
class Protocol:
    data: str
    framing: str
    split: str
    seed: int
    plan: dict[str, str]
    recipe: Recipe

    def command(self, path: str) -> str:
        flags = self.plan | {"framing": self.framing} | self.recipe.typed()
        usual = Recipe.parse({}, self.recipe.method).typed()
        words = ["eigenweb", "evaluate", path]
        for name, value in flags.items():
            if name in ("method", "components") or value != usual.get(name):
                words += [f"--{name}", value]
        return shlex.join(words)


@dataclass(frozen=True)
class Experiment:
    recipe: Recipe
    plan: Plan
    photos_each: int | None = None  # each person trains on only their first so many

    @classmethod
    def of(cls, source: Source, params: Params) -> "Experiment":
        labelled_tests = any(photo.person for photo in source.snapshot.test)
        return cls(source.recipe(params), Plan.parse(params, has_test_gallery=labelled_tests))

    def dataset(self, source: Source) -> Dataset:
        return (datasets.load if self.plan.split else datasets.for_training)(source, self.recipe)

    def folds(self, source: Source) -> list[Fold]:
        undisturbed = replace(self.plan, disturb=None, amount=0)
        folds = _folds(source, Experiment(Recipe(size=self.recipe.size), undisturbed))
        if self.photos_each is None:
            return folds
        labels = self.dataset(source).labels
        return [(rows[places(labels[rows]) < self.photos_each], test) for rows, test in folds]

    def test_faces(self, source: Source) -> Bytes | None:
        """The dataset's faces with the tested ones disturbed, if the plan says so."""
        alike = Experiment(Recipe(size=self.recipe.size), self.plan)
        return _disturbed(source, alike) if self.plan.disturb else None

    def queries(self, source: Source) -> Bytes:
        """The faces as they are tested, for showing."""
        faces = self.test_faces(source)
        return self.dataset(source).faces if faces is None else faces

    def inputs(self, source: Source) -> Inputs:
        dataset = self.dataset(source)
        return Inputs(dataset.faces, dataset.labels, self.folds(source), self.test_faces(source))

    def count(self, source: Source) -> tuple[int, int]:
        """How many photos of known people were named rightly, and how many there were."""
        scored = outcome(source, self, False)
        return int(scored.right.sum()), int(scored.known.sum())


@dataclass(frozen=True, kw_only=True)
class Evaluation(Result):
    """What every page of this tab shows about its experiment."""

    protocol: Protocol
    plan: Plan = field(metadata=NOT_IN_JSON)
    components_used: int
    available: int


def evaluation_fields(
    source: Source, experiment: Experiment, judged: bool = False
) -> dict[str, Any]:
    recipe, plan, snapshot = experiment.recipe, experiment.plan, source.snapshot
    typed, training = plan.typed(), max(len(rows) for rows, _ in experiment.folds(source))
    protocol = Protocol(
        snapshot.fingerprint, snapshot.framing, typed["split"], plan.seed, typed, recipe
    )
    return {
        "recipe": recipe,
        "protocol": protocol,
        "plan": plan,
        "components_used": int(outcome(source, experiment, judged).components_used.max()),
        "available": fits.available(source, recipe, training),
    }


@derived("Testing {0.recipe.method}", saved=True)
def outcome(source: Source, experiment: Experiment, judged: bool) -> Outcome:
    return scoring.score(experiment.inputs(source), experiment.recipe, verdicts=judged)


@derived("Disturbing the photos")
def _disturbed(source: Source, experiment: Experiment) -> Bytes:
    faces, plan = experiment.dataset(source).faces.copy(), experiment.plan
    tested = np.unique(np.concatenate([test for _, test in experiment.folds(source)]))
    faces[tested] = disturb(faces[tested], str(plan.disturb), plan.amount / 100, plan.seed)
    return faces


@derived("Splitting the photos")
def _folds(source: Source, experiment: Experiment) -> list[Fold]:
    dataset, plan = experiment.dataset(source), experiment.plan
    people, labels = len(dataset.snapshot.people), dataset.labels
    if not people:
        raise UnfitGalleryError(
            "No photo has a person, so no answer can be marked right or wrong. Put each "
            "person's photos in a folder of their own, or label them in the browser."
            if len(labels)
            else "There are no faces to test. Add photos of a few people first."
        )
    if plan.strangers >= people:
        raise BadInputError(
            f"strangers is {plan.strangers}, but must be fewer than the {people} people."
        )
    known = labels < people - plan.strangers
    strangers = np.flatnonzero(~known)
    if plan.split is None:
        training = np.arange(len(labels)) < len(dataset.snapshot.training)
        folds = [
            (np.flatnonzero(training & known), np.flatnonzero(~training & known & (labels >= 0)))
        ]
    else:
        photos = in_order(
            p for p, used in zip(dataset.photos, known & (labels >= 0), strict=True) if used
        )
        rows = np.array([dataset.rows[photo.id] for photo in photos])
        parts = plan.split.folds(labels[rows], [p.name for p in photos], plan.seed, plan.repeats)
        folds = [(rows[training], rows[test]) for training, test in parts]
    if not any(np.isin(labels[test], labels[training]).any() for training, test in folds):
        raise UnfitGalleryError(
            f"The split {plan.split or _GALLERIES} leaves nobody with both a training photo and "
            "a test photo. Choose another split, or add more photos of each person."
        )
    # Each repeat tests every stranger. Folds divide the strangers among them.
    ways = 1 if plan.repeats > 1 else len(folds)
    return [
        (training, np.concatenate([test, strangers[number % ways :: ways]]))
        for number, (training, test) in enumerate(folds)
    ]
