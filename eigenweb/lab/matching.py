"""A match: the ranking of the training photos for one face, and the verdict."""

from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image

from eigenweb import settings
from eigenweb.core.arrays import Floats, Ints
from eigenweb.core.recipe import METHODS, Recipe
from eigenweb.core.verdict import judge
from eigenweb.errors import UnfitGalleryError
from eigenweb.intake.framing import find_faces
from eigenweb.lab import reconstructing, subjects
from eigenweb.lab.bench import Bench
from eigenweb.lab.learning import most_components
from eigenweb.lab.params import Params
from eigenweb.lab.reconstructing import Rebuilt
from eigenweb.lab.results import Result
from eigenweb.lab.roster import Faces
from eigenweb.lab.subjects import Picker, Subject
from eigenweb.lab.trials import Trial

_BINS = 36


@dataclass(frozen=True)
class Ranked:
    person: str | None
    photo: str
    photo_id: int
    distance: float
    face: Faces


@dataclass(frozen=True)
class Spread:
    """Held-out distances of the gallery's own photos, as shares in equal bins."""

    low: float
    high: float
    same: Floats
    different: Floats


@dataclass(frozen=True)
class Match(Result):
    query: Subject
    verdict: str
    person: str | None  # whom the classifier picks, whatever the verdict
    right: bool | None  # where the query's person is known
    score: float
    threshold: float | None
    on_features: bool  # in a small gallery, `score` is not one of the ranking's distances
    face_distance: float
    face_threshold: float
    components_used: int
    photos: int
    ranking: list[Ranked]
    spread: Spread | None = field(repr=False)


@dataclass(frozen=True)
class MatchPage(Result):
    """A match, with what its page shows around it."""

    match: Match
    available: int
    rebuilt: Rebuilt | None
    picker: Picker
    plan: dict[str, str]  # where the model is that of one fold of an evaluation
    catching_up: bool


@dataclass(frozen=True)
class Opinion:
    method: str
    verdict: str | None = None
    person: str | None = None
    right: bool | None = None
    nearest: Ranked | None = None
    need: str | None = None  # why the method could not run


@dataclass(frozen=True)
class Opinions(Result):
    methods: list[Opinion]


def match(bench: Bench, params: Params) -> Match:
    recipe = bench.recipe(params)
    subject, rows = _subject_and_rows(bench, params, recipe)
    return _match(bench, params, recipe, subject, rows)


def page(bench: Bench, params: Params) -> MatchPage:
    found = match(bench, Params({"top": "10"} | params))
    recipe, rebuilt = found.recipe, None
    count = reconstructing.component_count(bench, recipe)
    basis = bench.basis(replace(recipe, lighting="none"), count)
    if len(basis.eigenvalues) and "fold" not in params:
        (rebuilt,) = reconstructing.rebuild(basis, found.query.face, [count])
    plan = {}
    if "fold" in params:
        plan = Trial.of(bench, params).plan.typed() | {"fold": params["fold"]}
    return MatchPage(
        recipe=recipe,
        match=found,
        available=most_components(bench, recipe),
        rebuilt=rebuilt,
        picker=subjects.picker(bench, params, recipe),
        plan=plan,
        catching_up=bench.catching_up,
    )


def opinions(bench: Bench, params: Params) -> Opinions:
    """What each of the other methods says, on its own defaults."""
    recipe, said = bench.recipe(params), []
    subject, rows = _subject_and_rows(bench, params, recipe)
    for method in (each for each in METHODS if each != recipe.method):
        try:
            found = _match(bench, Params({"top": "1"}), recipe.with_method(method), subject, rows)
            said.append(Opinion(method, found.verdict, found.person, found.right, found.ranking[0]))
        except UnfitGalleryError as error:
            said.append(Opinion(method, need=str(error)))
    return Opinions(recipe=recipe, methods=said)


def _subject_and_rows(bench: Bench, params: Params, recipe: Recipe) -> tuple[Subject, Ints | None]:
    """With `fold=`, a match repeats one test of an evaluation: same training photos, same face."""
    subject = subjects.subject(bench, params, recipe)
    if "fold" not in params:
        return subject, None
    trial = Trial.of(bench, params)
    rows = trial.folds[params.count("fold", 0, 0, len(trial.folds) - 1)][0]
    if subject.photo_id is not None:
        subject = replace(
            subject, face=trial.queries()[trial.dataset.rows[subject.photo_id]].copy()
        )
    return subject, rows


def _match(
    bench: Bench, params: Params, recipe: Recipe, subject: Subject, rows: Ints | None
) -> Match:
    trained = bench.trained(recipe) if rows is None else bench.trained_on(recipe, rows)
    dataset, model, calibration = trained.dataset, trained.model, trained.calibration
    ranking = model.rank(subject.face[None])
    said = judge(
        model, calibration, subject.face[None], ranking, recipe.strictness, recipe.threshold
    )
    verdict = str(said.verdict[0])
    # A face that the detector sees is a face, however unlike the gallery's it is framed.
    if subject.framed == "found" or (verdict == "not_a_face" and _shows_a_face(bench, subject)):
        verdict = str(said.identity[0])
    elif subject.framed == "missed" and verdict != "not_a_face":  # the whole frame names nobody
        verdict = "unsure"
    distances = ranking.distances[0]
    order = np.argsort(distances, kind="stable")
    if params.choice("by", "photo", "person") == "person":
        # Each unlabelled photo stands for a person of its own.
        owners = np.where(model.labels < 0, -1 - np.arange(len(order)), model.labels)[order]
        order = order[np.sort(np.unique(owners, return_index=True)[1])]
    order = order[: params.count("top", len(order), 1, settings.PHOTOS_PER_COLLECTION)]
    person, few = dataset.person(int(ranking.people[0])), calibration.feature_matcher is not None
    marks = [said.score[0], said.threshold]
    return Match(
        recipe=recipe,
        query=subject,
        verdict=verdict,
        person=person,
        right=person == subject.person if subject.person else None,
        score=float(said.score[0]),
        threshold=said.threshold,
        on_features=few and recipe.threshold is None,
        face_distance=float(said.face_distance[0]),
        face_threshold=float(calibration.face_threshold),
        components_used=model.components_used,
        photos=len(distances),
        ranking=[
            Ranked(photo.person, photo.name, photo.id, float(distances[place]), dataset.faces[row])
            for place, row in zip(order, trained.rows[order], strict=True)
            for photo in [dataset.photos[row]]
        ],
        spread=None
        if few and recipe.threshold is not None
        else _spread(calibration.same, calibration.different, marks),
    )


def _shows_a_face(bench: Bench, subject: Subject) -> bool:
    image = Image.fromarray(subject.face)
    return subject.framed != "missed" and bool(
        bench.derive(None, "Looking for a face", lambda _: find_faces(image))
    )


def _spread(same: Floats, different: Floats, marks: list[float | None]) -> Spread | None:
    if not len(same) and not len(different):
        return None
    values = np.concatenate([same, different, [mark for mark in marks if mark is not None]])
    edges = np.histogram_bin_edges(values[np.isfinite(values)], _BINS)
    shares = [np.histogram(part, edges)[0] / max(1, len(part)) for part in (same, different)]
    return Spread(float(edges[0]), float(edges[-1]), shares[0], shares[1])
