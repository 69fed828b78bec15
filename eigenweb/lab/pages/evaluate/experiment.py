"""An experiment: a recipe, a plan that cuts a collection into folds, and their protocol."""

import shlex
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from PIL import Image

from eigenweb import settings
from eigenweb.core.arrays import Bytes, count_people, places
from eigenweb.core.evaluation import scoring
from eigenweb.core.evaluation.disturbances import DISTURBANCES, disturb
from eigenweb.core.evaluation.scoring import Inputs, Outcome
from eigenweb.core.evaluation.splits import Fold, Split
from eigenweb.core.recipe import Recipe
from eigenweb.errors import BadInputError, UnfitGalleryError
from eigenweb.framing.faces import find_faces
from eigenweb.lab.models import datasets, fits, near_copies
from eigenweb.lab.models.snapshot import Dataset
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Result
from eigenweb.store.photos import Photo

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
class Parts:
    folds: list[Fold]  # rows of the dataset
    # Test photos that cannot be named, because no face was found in them or in any training photo
    # of their person. They count as wrong. Each has the number of its fold.
    missed: list[tuple[int, Photo]]
    galleries: dict[int, str | None]  # by photo id: its side in the first fold
    left_out: int  # photos that neither train nor are scored


@dataclass(frozen=True)
class Experiment:
    recipe: Recipe
    plan: Plan
    photos_each: int | None = None  # each person trains on only their first so many
    validating: bool = False  # cross-validate inside the training photos, and see no test photo

    @classmethod
    def of(cls, source: Source, params: Params) -> "Experiment":
        labelled_tests = any(photo.person for photo in source.snapshot.test)
        return cls(
            fits.recipe_of(source, params), Plan.parse(params, has_test_gallery=labelled_tests)
        )

    def dataset(self, source: Source) -> Dataset:
        return (datasets.load if self.plan.split else datasets.for_training)(source, self.recipe)

    def parts(self, source: Source) -> "Parts":
        undisturbed = replace(self.plan, disturb=None, amount=0)
        return _parts(source, Experiment(self.recipe.only("faces"), undisturbed))

    def folds(self, source: Source) -> list[Fold]:
        folds = self.parts(source).folds
        labels = self.dataset(source).labels
        if self.validating:
            named = folds[0][0][labels[folds[0][0]] >= 0]
            inner = Split("folds", "5").folds(labels[named], [], self.plan.seed, 1)
            folds = [(named[training], named[test]) for training, test in inner]
        if self.photos_each is None:
            return folds
        return [(rows[places(labels[rows]) < self.photos_each], test) for rows, test in folds]

    def test_faces(self, source: Source) -> Bytes | None:
        """The dataset's faces with the tested ones disturbed, if the plan says so."""
        alike = Experiment(self.recipe.only("faces"), self.plan)
        return _disturbed(source, alike) if self.plan.disturb and not self.validating else None

    def queries(self, source: Source) -> Bytes:
        """The faces as they are tested, for showing."""
        faces = self.test_faces(source)
        return self.dataset(source).faces if faces is None else faces

    def inputs(self, source: Source) -> Inputs:
        dataset = self.dataset(source)
        folds, seen = self.folds(source), fits.features(source, self.recipe)
        return Inputs(dataset.faces, dataset.labels, folds, self.test_faces(source), seen)

    def meets_strangers(self, source: Source) -> bool:
        """Whether some tested people are not trained on, so that verdicts are worth counting."""
        labels, (first, *more) = self.dataset(source).labels, self.folds(source)
        return bool(self.plan.strangers) or not (
            more or np.isin(labels[first[1]], labels[first[0]]).all()
        )

    def total(self, source: Source) -> int:
        """How many photos of known people are tested."""
        labels = self.dataset(source).labels
        known = (np.isin(labels[test], labels[rows]).sum() for rows, test in self.folds(source))
        return int(sum(known)) + len(self.parts(source).missed)

    def count(self, source: Source, judged: bool = False) -> tuple[int, int]:
        """How many photos of known people were named rightly, and how many there were."""
        scored = outcome(source, self, judged)
        missed = 0 if self.validating else len(self.parts(source).missed)
        return int(scored.right.sum()), int(scored.known.sum()) + missed


@dataclass(frozen=True, kw_only=True)
class Evaluation(Result):
    """What every page of this tab shows about its experiment."""

    protocol: Protocol
    plan: Plan = field(metadata=NOT_IN_JSON)
    components_used: int
    available: int


def evaluation_fields(
    source: Source, experiment: Experiment, judged: bool = False, used: int | None = None
) -> dict[str, Any]:
    """`used` is how many components the model has, if that is known without scoring it."""
    recipe, plan, snapshot = experiment.recipe, experiment.plan, source.snapshot
    typed, training = plan.typed(), max(len(rows) for rows, _ in experiment.folds(source))
    if (
        not judged
        and count_people(experiment.dataset(source).labels[experiment.folds(source)[0][0]]) < 2
    ):
        raise UnfitGalleryError(
            "A score needs two people or more: with one, every answer is right. Add another person."
        )
    protocol = Protocol(
        snapshot.fingerprint, snapshot.framing, typed["split"], plan.seed, typed, recipe
    )
    return {
        "recipe": recipe,
        "protocol": protocol,
        "plan": plan,
        "components_used": int(outcome(source, experiment, judged).components_used.max())
        if used is None
        else used,
        "available": fits.available(source, recipe, training),
    }


@derived("Testing {0.recipe.method}")
def outcome(source: Source, experiment: Experiment, judged: bool) -> Outcome:
    photos, faces = experiment.dataset(source).photos, experiment.queries(source)

    def detected(row: int) -> bool:
        return source.snapshot.was_found(photos[row]) or bool(
            find_faces(Image.fromarray(faces[row]))
        )

    return scoring.score(experiment.inputs(source), experiment.recipe, detected if judged else None)


@derived("Disturbing the photos")
def _disturbed(source: Source, experiment: Experiment) -> Bytes:
    faces, plan = experiment.dataset(source).faces.copy(), experiment.plan
    tested = np.unique(np.concatenate([test for _, test in experiment.folds(source)]))
    faces[tested] = disturb(faces[tested], str(plan.disturb), plan.amount / 100, plan.seed)
    return faces


@derived("Splitting the photos")
def _parts(source: Source, experiment: Experiment) -> Parts:
    """The split is drawn over all labelled photos, whether or not a face was found in them."""
    dataset, plan, people = experiment.dataset(source), experiment.plan, source.snapshot.people
    if not people:
        raise UnfitGalleryError(
            "No photo has a person, so no answer can be marked right or wrong. Put each "
            "person's photos in a folder of their own, or label them in the browser."
            if dataset.photos
            else "There are no faces to test. Add photos of a few people first."
        )
    if plan.strangers >= len(people):
        raise BadInputError(
            f"strangers is {plan.strangers}, but must be fewer than the {len(people)} people."
        )
    withheld = set(people[len(people) - plan.strangers :])
    strangers = [photo for photo in dataset.photos if photo.person in withheld]
    sides = _sides(source, plan, [p for p in source.snapshot.photos if p.person not in withheld])
    # Each repeat tests every stranger. Folds divide the strangers among them.
    ways, rows = 1 if plan.repeats > 1 else len(sides), dataset.rows
    folds, missed, used = list[Fold](), [], set[int]()
    for number, (training, test) in enumerate(sides):
        usable = [photo for photo in training if photo.id in rows]
        enrolled, learned = {p.person for p in training}, {p.person for p in usable}
        lost = {
            p for p in test if p.person in enrolled and not (p.id in rows and p.person in learned)
        }
        tested = [p for p in test if p.id in rows and p not in lost] + strangers[
            number % ways :: ways
        ]
        folds.append(
            (
                np.array([rows[p.id] for p in usable], np.intp),
                np.array([rows[p.id] for p in tested], np.intp),
            )
        )
        missed += [(number, photo) for photo in test if photo in lost]
        used.update(photo.id for photo in (*usable, *tested, *lost))
    if not any(np.isin(dataset.labels[test], dataset.labels[rows]).any() for rows, test in folds):
        raise UnfitGalleryError(
            f"The split {plan.split or _GALLERIES} leaves nobody with both a training photo and "
            "a test photo. Choose another split, or add more photos of each person."
        )
    training, test = sides[0]
    galleries: dict[int, str | None] = {photo.id: "test" for photo in test + strangers}
    galleries |= {photo.id: "training" for photo in training}
    return Parts(folds, missed, galleries, len(source.snapshot.photos) - len(used))


def _sides(
    source: Source, plan: Plan, photos: list[Photo]
) -> list[tuple[list[Photo], list[Photo]]]:
    """Each fold's training and test photos. Copies of one picture stay on one side."""
    labelled = [photo for photo in photos if photo.person]
    if plan.split is None or plan.split.kind == "training":
        training = [photo for photo in photos if photo.gallery == "training"]
        tested = "training" if plan.split else "test"
        return [(training, [photo for photo in labelled if photo.gallery == tested])]
    # A pattern names its files, and what the user has stated holds.
    original = {} if plan.split.kind == "pattern" else near_copies.originals(source)
    copies: dict[tuple[str | None, int], list[Photo]] = defaultdict(list)
    for photo in labelled:
        copies[photo.person, original.get(photo.id, photo.id)].append(photo)
    groups = list(copies.values())
    numbers = {person: n for n, person in enumerate(dict.fromkeys(p.person for p in labelled))}
    labels = np.array([numbers[group[0].person] for group in groups])
    folds = plan.split.folds(labels, [group[0].name for group in groups], plan.seed, plan.repeats)
    return [
        ([p for n in a for p in groups[n]], [p for n in b for p in groups[n]]) for a, b in folds
    ]
