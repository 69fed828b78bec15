"""A match: the ranking of the training photos for one face, and the verdict."""

from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image

from eigenweb import settings
from eigenweb.core.arrays import Bytes, Floats
from eigenweb.core.matching.matcher import Ranking
from eigenweb.core.recipe import Recipe
from eigenweb.core.verdict.judge import Judge, judge
from eigenweb.framing.faces import find_faces
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.evaluate.experiment import Experiment
from eigenweb.lab.pages.query import Picker, Query, picker, query_of
from eigenweb.lab.pages.reconstruct.rebuild import Rebuilt, rebuild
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
    person: str | None  # whom the classifier picks, whatever the verdict
    right: bool | None  # where the query's person is stated, and has training photos
    is_outsider: bool  # where they have none
    components_used: int
    photos: int
    ranking: list[Ranked]
    # The rest stay None where no verdict was asked for. `core.verdict` explains them.
    verdict: str | None = None
    reason: str | None = None
    score: float | None = None
    threshold: float | None = None
    stranger_threshold: float | None = None
    face_distance: float | None = None
    face_threshold: float | None = None
    edge_distance: float | None = None
    edge_threshold: float | None = None
    rebuilt: Rebuilt | None = field(default=None, metadata=NOT_IN_JSON)
    spread: Spread | None = field(default=None, metadata=NOT_IN_JSON)


@dataclass(frozen=True)
class MatchPage(Result):
    """A match, with what its page shows around it."""

    match: Match
    available: int
    picker: Picker
    plan: dict[str, str]  # where the model is that of one fold of an evaluation
    catching_up: bool


def page(source: Source, params: Params) -> Match:
    recipe = fits.recipe_of(source, params)
    return match_query(source, params, recipe, *query_and_rows(source, params, recipe))


def with_surroundings(source: Source, params: Params) -> MatchPage:
    """A large gallery's thresholds take a while, so its page asks for the verdict afterwards."""
    source = source.for_method(params.get("method"))
    is_small = len(source.snapshot.training) <= settings.BASIS_COMPONENTS
    found = page(source, Params({"top": "10", "verdict": "yes" if is_small else "no"} | params))
    plan = {}
    if "fold" in params:
        plan = Experiment.of(source, params).plan.typed() | {"fold": params["fold"]}
    available, choices = fits.available(source, found.recipe), picker(source, params, found.recipe)
    return MatchPage(found, available, choices, plan, source.catching_up, recipe=found.recipe)


def query_and_rows(source: Source, params: Params, recipe: Recipe) -> tuple[Query, fits.Rows]:
    """With `fold=`, a match repeats one test of an evaluation: same training photos, same face."""
    query = query_of(source, params, recipe)
    if "fold" not in params:
        return query, None
    experiment = Experiment.of(source, params)
    folds = experiment.folds(source)
    rows = tuple(folds[params.count("fold", 0, 0, len(folds) - 1)][0].tolist())
    if query.photo_id is not None:
        query = replace(
            query,
            face=experiment.queries(source)[experiment.dataset(source).rows[query.photo_id]].copy(),
        )
    return query, rows


def match_query(
    source: Source, params: Params, recipe: Recipe, query: Query, rows: fits.Rows
) -> Match:
    dataset, model = datasets.load(source, recipe), fits.model(source, recipe, rows)
    ranking = model.rank(query.face[None])
    distances = ranking.distances[0]
    order = np.argsort(distances, kind="stable")
    if params.choice("by", "photo", "person") == "person":
        # Each unlabelled photo stands for a person of its own.
        owners = np.where(model.labels < 0, -1 - np.arange(len(order)), model.labels)[order]
        order = order[np.sort(np.unique(owners, return_index=True)[1])]
    order = order[: params.count("top", len(order), 1, settings.PHOTOS_PER_COLLECTION)]
    person = dataset.person(int(ranking.people[0]))
    is_enrolled = query.person in map(dataset.person, np.unique(model.labels).tolist())
    found = Match(
        recipe=recipe,
        query=query,
        person=person,
        right=person == query.person if query.person and is_enrolled else None,
        is_outsider=bool(query.person) and not is_enrolled,
        components_used=model.components_used,
        photos=len(distances),
        ranking=[
            Ranked(photo.person, photo.name, photo.id, float(distances[place]), dataset.faces[row])
            for place, row in zip(
                order, order if rows is None else np.take(rows, order), strict=True
            )
            for photo in [dataset.photos[row]]
        ],
    )
    if params.choice("verdict", "yes", "no") == "no":
        return found
    return _judged(source, found, ranking, fits.judge(source, recipe, rows))


def _judged(source: Source, found: Match, ranking: Ranking, learned: Judge) -> Match:
    face, framed = found.query.face, found.query.framed

    def detected(_: int) -> bool:
        if framed in ("found", "missed"):
            return framed == "found"
        with source.working("Looking for a face"):
            return bool(find_faces(Image.fromarray(face)))

    said = judge(learned, found.recipe, face[None], ranking, detected, framed == "missed")
    marks = [float(said.score[0]), said.threshold, said.stranger_threshold]
    return replace(
        found,
        verdict=str(said.verdict[0]),
        reason=str(said.reason[0]),
        score=marks[0],
        threshold=said.threshold,
        stranger_threshold=said.stranger_threshold,
        face_distance=float(said.face_distance[0]),
        face_threshold=said.face_threshold,
        edge_distance=float(said.edge_distance[0]),
        edge_threshold=said.edge_threshold,
        rebuilt=rebuild(learned.face_space, face, [len(learned.face_space.eigenvalues)])[0],
        spread=_spread(learned.calibration.same, learned.calibration.different, marks),
    )


def _spread(same: Floats, different: Floats, marks: list[float | None]) -> Spread | None:
    if not len(same) and not len(different):
        return None
    values = np.concatenate([same, different, [mark for mark in marks if mark is not None]])
    edges = np.histogram_bin_edges(values[np.isfinite(values)], _BINS)
    shares = [np.histogram(part, edges)[0] / max(1, len(part)) for part in (same, different)]
    return Spread(float(edges[0]), float(edges[-1]), shares[0], shares[1])
