"""A student's predictions: what the task's classifier answers from their own weights."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eigenweb.core.arrays import Array, Flags, Floats, Ints
from eigenweb.core.matching.matcher import DISTANCES, Matcher, Ranking
from eigenweb.core.methods.principal import DEFAULT_COMPONENTS
from eigenweb.core.recipe import Recipe
from eigenweb.lab.models import fits
from eigenweb.lab.pages.check.findings import Earlier, Finding, Space, shaped
from eigenweb.lab.pages.check.reference import Reference, project

TIES = "Where people tie, you pick another than the lab."
_TIED = 1e-4  # Distances that differ by this share may change places in float32.


def judge(theirs: Array, lab: Reference, earlier: Earlier) -> Finding:
    data = lab.data
    if theirs.shape != data.y_test.shape:
        return shaped(theirs.shape, f"Give one person for each of the {data.test:,} test photos.")
    misses = []
    for space in earlier.spaces or [lab_space(lab, earlier)]:
        ranking = rank(lab, space)
        if (agree := _agreeing(theirs, ranking, lab, data.recipe)).all():
            is_same = np.array_equal(theirs, ranking.people + 1)
            return Finding(conventions=[TIES * (not is_same)], rests_on=space.rests_on)
        misses.append((int(np.sum(~agree)), space, ranking))
    differing, space, ranking = misses[0]
    for cause, measured, agree in _mistakes(theirs, lab, space, ranking):
        if agree.all():
            return Finding(cause, measured)
    words, whose = data.task.words, "your" if earlier.spaces else "the lab's"
    return Finding(
        measured=f"{differing:,} of {data.test:,} are not what {whose} {len(space.directions)} "
        f"weights give ({words['Distance']} distance, {words['Classifier']})."
        + " Save your eigenfaces too, to be judged by those."
        * (not earlier.spaces)
    )


def lab_space(lab: Reference, earlier: Earlier) -> Space:
    own = len(earlier.spaces[0].directions) if earlier.spaces else earlier.eigenvalues
    return Space(lab.centre, lab.eigenfaces[: lab.count or own or DEFAULT_COMPONENTS])


def rank(lab: Reference, space: Space) -> Ranking:
    points, queries = _points(lab, space)
    return _ranked(points, queries, lab, lab.data.recipe)


def _ranked(points: Floats, queries: Floats, lab: Reference, recipe: Recipe) -> Ranking:
    return Matcher(points, lab.data.y_train - 1, recipe.distance, recipe.classifier).rank(queries)


def _points(lab: Reference, space: Space) -> tuple[Floats, Floats]:
    return project(lab.data.X_train, *space[:2]), project(lab.data.X_test, *space[:2])


def _agreeing(theirs: Array, ranking: Ranking, lab: Reference, recipe: Recipe) -> Flags:
    """For each test photo: whether their person is the classifier's, or ties with that one."""
    distances, y = ranking.distances, lab.data.y_train
    agree: Flags = theirs == ranking.people + 1
    if recipe.classifier == "nearest":
        nearest = distances.min(axis=1, where=y == theirs[:, None], initial=np.inf)
        agree |= nearest <= (1 + _TIED) * distances.min(axis=1)
    if (votes := recipe.classifier.removeprefix("vote:")).isdecimal():
        voters = y[np.argsort(distances, axis=1, kind="stable")[:, : int(votes)]]
        support = [(voters == each[:, None]).sum(axis=1) for each in (theirs, ranking.people + 1)]
        agree |= (support[0] == support[1]) & (support[0] > 0)
    return agree


def _mistakes(
    theirs: Array, lab: Reference, space: Space, ranking: Ranking
) -> Iterator[tuple[str, str, Flags]]:
    """Each cause, what it adds to the hint, and the test photos for which it gives their answer."""
    data, recipe, (points, queries) = lab.data, lab.data.recipe, _points(lab, space)
    nearest: Ints = ranking.distances.argmin(axis=1)

    def given(queries: Floats, recipe: Recipe = recipe) -> Flags:
        return _agreeing(theirs, _ranked(points, queries, lab, recipe), lab, recipe)

    for step in (1, -1):
        yield "off-by-one", "", _agreeing(theirs + step, ranking, lab, recipe)
        yield "off-by-one", "", theirs == np.roll(data.y_train, step)[nearest]
    for first in (0, 1):
        yield "row-numbers", "", theirs == nearest + first
    farthest = ranking.distances.max(axis=1, where=data.y_train == theirs[:, None], initial=0)
    yield "farthest", "", farthest >= (1 - _TIED) * ranking.distances.max(axis=1)
    yield "test-uncentred", "", given(queries + space.directions @ lab.mean)
    yield "test-own-mean", "", given(queries - queries.mean(axis=0))
    for distance in (each for each in DISTANCES if each != recipe.distance):
        said = (
            f"Yours is {distance.capitalize()}, and the task's is {recipe.distance.capitalize()}."
        )
        yield "other-distance", said, given(queries, replace(recipe, distance=distance))
    for name in ("nearest", "vote:3", "vote:5", "mean") if data.y_train.any() else ():
        other = Recipe.parse({"classifier": name, "distance": recipe.distance})
        said = f"Yours is {name}, and the task's is {data.task.classifier}."
        yield "other-classifier", said, given(queries, other)
    yield "test-labels", "", theirs == data.y_test
    last = data.task.skip + queries.shape[1]
    refitted = fits.basis(lab.source, recipe, last, data.rows[1]).weights[:, data.task.skip : last]
    if refitted.shape == queries.shape:
        yield "refitted-on-test", "", given(refitted)
