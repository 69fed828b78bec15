"""A trial: a collection cut into folds by a plan, and the protocol that says so."""

import shlex
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from eigenweb import settings
from eigenweb.core import evaluation
from eigenweb.core.arrays import Flags
from eigenweb.core.disturbances import DISTURBANCES, disturb
from eigenweb.core.evaluation import Outcome
from eigenweb.core.recipe import Recipe
from eigenweb.core.splits import Fold, Split
from eigenweb.errors import BadInputError, UnfitGalleryError
from eigenweb.lab.bench import Bench, Progress
from eigenweb.lab.params import Params
from eigenweb.lab.roster import Dataset, Faces, in_order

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
class Trial:
    bench: Bench
    plan: Plan
    recipe: Recipe
    dataset: Dataset
    folds: list[Fold]
    photos_each: int | None = None  # where the folds' training photos were thinned

    @classmethod
    def of(cls, bench: Bench, params: Params) -> "Trial":
        recipe = bench.recipe(params)
        labelled_tests = any(photo.person for photo in bench.roster.test)
        plan = Plan.parse(params, has_test_gallery=labelled_tests)
        dataset = bench.dataset(recipe) if plan.split else bench.training_set(recipe)
        key = "folds", bench.roster.revision, replace(plan, disturb=None, amount=0)
        folds = bench.derive(key, "Splitting the photos", lambda _: _folds(dataset, plan))
        return cls(bench, plan, recipe, dataset, folds)

    @property
    def protocol(self) -> Protocol:
        roster, plan = self.bench.roster, self.plan.typed()
        return Protocol(
            roster.fingerprint, roster.framing, plan["split"], self.plan.seed, plan, self.recipe
        )

    def with_recipe(self, recipe: Recipe) -> "Trial":
        return replace(self, recipe=recipe, dataset=self.bench.dataset(recipe))

    @property
    def key(self) -> Hashable:
        return self.recipe, tuple(self.plan.typed().items()), self.photos_each

    def test_faces(self) -> Faces | None:
        """The dataset's faces with the tested ones disturbed, if the plan says so."""
        plan, kind = self.plan, self.plan.disturb
        if not kind:
            return None

        def spoil(_: Progress) -> Faces:
            faces = self.dataset.faces.copy()
            tested = np.unique(np.concatenate([test for _, test in self.folds]))
            faces[tested] = disturb(faces[tested], kind, plan.amount / 100, plan.seed)
            return faces

        key = "disturbed", self.recipe.size, plan
        return self.bench.derive(key, "Disturbing the photos", spoil)

    def queries(self) -> Faces:
        """The faces as they are tested, for showing."""
        faces = self.test_faces()
        return self.dataset.faces if faces is None else faces

    def outcome(self, *, verdicts: bool = False, title: str = "Testing") -> Outcome:
        test_faces = self.test_faces()

        def run(progress: Progress) -> Outcome:
            return evaluation.score(
                self.dataset.faces,
                self.dataset.labels,
                self.folds,
                self.recipe,
                test_faces=test_faces,
                verdicts=verdicts,
                progress=progress,
            )

        return self.bench.derive(("outcome", self.key, verdicts), title, run, save=True)

    def marks(self, outcome: Outcome) -> tuple[Flags, Flags]:
        """Which tested photos are of known people, and which of those were named rightly."""
        known = outcome.rank > 0
        return known, known & (outcome.predicted == self.dataset.labels[outcome.photo])

    def count(self, title: str) -> tuple[int, int]:
        """How many photos of known people were named rightly, and how many there were."""
        known, right = self.marks(self.outcome(title=title))
        return int(right.sum()), int(known.sum())


def _folds(dataset: Dataset, plan: Plan) -> list[Fold]:
    people, labels = len(dataset.roster.people), dataset.labels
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
        training = np.arange(len(labels)) < len(dataset.roster.training)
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
    # Repeats each meet every stranger; the folds of one round share them out.
    ways = 1 if plan.repeats > 1 else len(folds)
    return [
        (training, np.concatenate([test, strangers[number % ways :: ways]]))
        for number, (training, test) in enumerate(folds)
    ]
