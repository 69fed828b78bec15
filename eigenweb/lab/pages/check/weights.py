"""A student's weights: each centred training photo's dot products with their own eigenfaces."""

from dataclasses import replace

import numpy as np

from eigenweb.core.arrays import Bytes, Floats, unit_length
from eigenweb.lab.pages.check import eigenfaces
from eigenweb.lab.pages.check.findings import (
    SCALE,
    Earlier,
    Finding,
    Space,
    as_rows,
    miscount,
    shaped,
)
from eigenweb.lab.pages.check.reference import EXACT, Reference, project

_OF_THE_WEIGHTS_TOO = "too-few", "too-many", "ascending", "unsorted", "not-skipped"


def judge(theirs: Floats, lab: Reference, earlier: Earlier) -> Finding:
    n, findings = lab.data.training, []
    for rows, convention in as_rows(theirs.T, n) if theirs.ndim < 3 else ():
        found = _from_eigenfaces(rows.T, lab, earlier) if earlier.spaces else None
        if not found and not (earlier.spaces and not earlier.spaces[0].rests_on):
            found = _alone(rows.T, lab, earlier)
        if found and found.ok:
            return replace(found, conventions=[convention, *found.conventions])
        findings.append(found)
    if found := next(filter(None, findings), None):
        return found
    if theirs.ndim < 3 and _are_of_test_photos(theirs, lab, earlier):
        return Finding("test-weights")
    if not findings:
        return shaped(
            theirs.shape, f"The weights must have a row for each of the {n:,} training photos."
        )
    return Finding(
        measured="These are not the dot products of the training photos, less their mean, with "
        f"{'your' if earlier.spaces else 'the'} eigenfaces."
    )


def _from_eigenfaces(theirs: Floats, lab: Reference, earlier: Earlier) -> Finding | None:
    """If they follow, rightly or by a known mistake, that becomes their likeliest space."""
    count, X = theirs.shape[1], lab.data.X_train
    spaces = [each._replace(directions=each.directions[:count]) for each in earlier.spaces]
    if count > len(spaces[0].directions):
        return miscount(count, lab)
    slack = np.full(count, EXACT / 2)
    if earlier.spread and not spaces[0].rests_on:  # A randomised solver estimates these too.
        shares = (earlier.spread.residuals / (earlier.spread.variances + lab.noise))[:count]
        slack[: len(shares)] += 2 * shares

    def follows(weights: Floats, space: Space) -> bool:
        lengths = np.linalg.norm(weights, axis=0)
        gaps = np.linalg.norm(theirs - weights, axis=0)
        if is_so := bool((gaps <= slack * lengths + 1e-4 * lengths.max()).all()):
            earlier.spaces.insert(0, space)
        return is_so

    for space in spaces:
        weights = project(X, *space[:2])
        for scale in (1, 255):
            if fault := count < len(earlier.spaces[0].directions) and miscount(count, lab):
                space = space._replace(rests_on="weights")
            if follows(weights / scale, space):
                return fault or Finding(conventions=[SCALE * (scale > 1)], rests_on=space.rests_on)
    directions = spaces[0].directions
    uncentred = Space(lambda photos: photos.astype(np.float32), directions, "weights")
    whole = project(X, *uncentred[:2])
    if follows(whole, uncentred) or follows(whole / 255, uncentred):
        return Finding("projected-uncentred")
    weights = project(X, *spaces[0][:2])
    for length in (1, np.sqrt(len(X) - 1)):
        scales = length / (np.linalg.norm(weights, axis=0) + 1e-30)
        whitened = Space(spaces[0].prepare, directions * scales[:, None], "weights")
        if follows(weights * scales, whitened):
            return Finding("whitened")
    return None


def _alone(theirs: Floats, lab: Reference, earlier: Earlier) -> Finding | None:
    """With no sound eigenfaces of theirs, by those that would give these weights."""
    ours, own = lab.basis.weights, Earlier(earlier.mean)
    amounts = theirs.T @ ours / np.vecdot(ours.T, ours.T)
    directions = unit_length(amounts @ lab.basis.components.reshape(len(ours.T), -1))
    of_directions = eigenfaces.judge(directions, lab, own)
    if not (of_directions.ok or of_directions.cause in _OF_THE_WEIGHTS_TOO):
        return None
    if not of_directions.ok:
        own.spaces = [each._replace(rests_on="weights") for each in own.spaces]
    if found := _from_eigenfaces(theirs, lab, own):
        earlier.spaces[:0] = own.spaces[:1]
    return found if of_directions.ok or not found else of_directions


def _are_of_test_photos(theirs: Floats, lab: Reference, earlier: Earlier) -> bool:
    T: Bytes = lab.data.X_test
    for rows, _ in as_rows(theirs.T, len(T)) if len(T) > 2 else ():
        for space in [*earlier.spaces, Space(lab.centre, lab.eigenfaces)]:
            weights = project(T, space.prepare, space.directions[: min(len(rows), 3)]).T
            cosines = np.vecdot(unit_length(weights), unit_length(rows[: len(weights)]))
            if np.abs(cosines).min() > 0.999:
                return True
    return False
