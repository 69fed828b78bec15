"""A match: the ranking of the training photos for one face, and the verdict."""

from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image

from eigenweb import settings
from eigenweb.core.arrays import Bytes, Floats, Ints
from eigenweb.core.recipe import Recipe
from eigenweb.core.verdict import judge
from eigenweb.framing.faces import find_faces
from eigenweb.lab.models import fits
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.evaluate.experiment import Experiment
from eigenweb.lab.pages.query import Picker, Query, picker, query_of
from eigenweb.lab.pages.reconstruct.rebuild import Rebuilt, component_count, rebuild
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Result

_BINS = 36


@dataclass(frozen=True)
class Ranked:
    person: str | None
    photo: str
    photo_id: int
    distance: float
    face: Bytes


@dataclass(frozen=True)
class Spread:
    """Held-out distances of the gallery's own photos, as shares in equal bins."""

    low: float
    high: float
    same: Floats
    different: Floats


@dataclass(frozen=True)
class Match(Result):
    query: Query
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
    spread: Spread | None = field(metadata=NOT_IN_JSON)


@dataclass(frozen=True)
class MatchPage(Result):
    """A match, with what its page shows around it."""

    match: Match
    available: int
    rebuilt: Rebuilt | None
    picker: Picker
    plan: dict[str, str]  # where the model is that of one fold of an evaluation
    catching_up: bool


def page(source: Source, params: Params) -> Match:
    recipe = source.recipe(params)
    query, rows = query_and_rows(source, params, recipe)
    return match_query(source, params, recipe, query, rows)


def with_surroundings(source: Source, params: Params) -> MatchPage:
    found = page(source, Params({"top": "10"} | params))
    recipe, rebuilt = found.recipe, None
    count = component_count(source, recipe)
    basis = fits.basis(source, replace(recipe, lighting="none"), count)
    if len(basis.eigenvalues) and "fold" not in params:
        (rebuilt,) = rebuild(basis, found.query.face, [count])
    plan = {}
    if "fold" in params:
        plan = Experiment.of(source, params).plan.typed() | {"fold": params["fold"]}
    return MatchPage(
        recipe=recipe,
        match=found,
        available=fits.available(source, recipe),
        rebuilt=rebuilt,
        picker=picker(source, params, recipe),
        plan=plan,
        catching_up=source.catching_up,
    )


def query_and_rows(source: Source, params: Params, recipe: Recipe) -> tuple[Query, Ints | None]:
    """With `fold=`, a match repeats one test of an evaluation: same training photos, same face."""
    query = query_of(source, params, recipe)
    if "fold" not in params:
        return query, None
    experiment = Experiment.of(source, params)
    rows = experiment.folds(source)[params.count("fold", 0, 0, len(experiment.folds(source)) - 1)][
        0
    ]
    if query.photo_id is not None:
        query = replace(
            query,
            face=experiment.queries(source)[experiment.dataset(source).rows[query.photo_id]].copy(),
        )
    return query, rows


def match_query(
    source: Source, params: Params, recipe: Recipe, query: Query, rows: Ints | None
) -> Match:
    trained = fits.trained(source, recipe, rows)
    dataset, model, calibration = trained.dataset, trained.model, trained.calibration
    ranking = model.rank(query.face[None])
    said = judge(model, calibration, query.face[None], ranking, recipe.strictness, recipe.threshold)
    verdict = str(said.verdict[0])
    # A face that the detector sees is a face, however unlike the gallery's it is framed.
    if query.framed == "found" or (verdict == "not_a_face" and _shows_a_face(source, query)):
        verdict = str(said.identity[0])
    elif query.framed == "missed" and verdict != "not_a_face":  # the whole frame names nobody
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
        query=query,
        verdict=verdict,
        person=person,
        right=person == query.person if query.person else None,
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


def _shows_a_face(source: Source, query: Query) -> bool:
    with source.working("Looking for a face"):
        return query.framed != "missed" and bool(find_faces(Image.fromarray(query.face)))


def _spread(same: Floats, different: Floats, marks: list[float | None]) -> Spread | None:
    if not len(same) and not len(different):
        return None
    values = np.concatenate([same, different, [mark for mark in marks if mark is not None]])
    edges = np.histogram_bin_edges(values[np.isfinite(values)], _BINS)
    shares = [np.histogram(part, edges)[0] / max(1, len(part)) for part in (same, different)]
    return Spread(float(edges[0]), float(edges[-1]), shares[0], shares[1])
