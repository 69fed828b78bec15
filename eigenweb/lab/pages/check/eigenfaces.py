"""A student's eigenfaces: unit eigenvectors of the covariance, those of the largest eigenvalues."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eigenweb.core.arrays import Array, Bytes, Floats, unit_length
from eigenweb.lab.pages.check.findings import (
    Earlier,
    Finding,
    Space,
    as_rows,
    miscount,
    printed,
    shaped,
)
from eigenweb.lab.pages.check.mean import pixel_orders
from eigenweb.lab.pages.check.reference import EXACT, Prepare, Reference, Spread

SIGNS = "Some signs are the opposite of the lab's. An eigenvector may point either way."
ESTIMATED = "Your last eigenfaces are estimates, as a randomised solver gives them."
_LEADING = 3  # Every solver gets so many exactly, so they show what was solved.
_SAME = 0.995  # the cosine of two vectors that are one


def judge(theirs: Floats, lab: Reference, earlier: Earlier) -> Finding:
    found = None
    for rows, convention in as_rows(theirs, lab.mean.size):
        if not (found and found.ok):
            found = _of_rows(rows, lab, earlier)
            found = replace(found, conventions=[convention, *found.conventions])
    if found:
        return found
    for rows, _ in as_rows(theirs, lab.data.training):
        first = unit_length(rows[:_LEADING]) @ unit_length(lab.basis.weights.T).T
        if np.abs(first).max(axis=1)[-1] > _SAME:
            return Finding("not-lifted")
    return shaped(theirs.shape, f"An eigenface must have {lab.mean.size:,} values.")


def _of_rows(rows: Floats, lab: Reference, earlier: Earlier) -> Finding:
    units = unit_length(rows[: len(lab.eigenvalues)]).astype(np.float32)
    earlier.spread = spread = lab.spread(units, lab.centre)
    earlier.spaces = [Space(lab.centre, rows, "eigenfaces")]
    if (own := earlier.mean) is not None:
        earlier.spaces.append(Space(lambda X: X - own, rows, "mean"))
    if not (lab.are_leading(spread).all() and _skew(units) < EXACT):
        return (
            _misordered(units, spread, lab)
            or _miscopied(rows, units, lab, earlier)
            or _misprepared(units, lab, earlier)
            or miscount(len(rows), lab)
            or _measured(units, spread, lab)
        )
    lengths = np.linalg.norm(rows[: len(units)], axis=1)
    if fault := miscount(len(rows), lab) or (
        np.abs(lengths - 1).max() > 0.005 and Finding("not-unit")
    ):
        return fault
    earlier.spaces[0] = Space(lab.centre, rows)
    is_flipped = (np.vecdot(units, lab.eigenfaces[: len(units)]) < 0).any()
    is_exact = lab.are_eigenvectors(spread).all()
    return Finding(conventions=[SIGNS * bool(is_flipped), ESTIMATED * (not is_exact)])


def _skew(units: Floats) -> float:
    """0 for unit vectors at right angles."""
    return float(np.abs(units @ units.T - np.eye(len(units))).max(initial=0))


def _misordered(units: Floats, spread: Spread, lab: Reference) -> Finding | None:
    """Where they are eigenvectors, but not the first ones in order."""
    order = np.argsort(-spread.variances)
    is_whole = lab.are_leading(Spread(*(each[order] for each in spread))).all()
    kept = lab.are_eigenvectors(spread) | is_whole
    # Lifting the Gram matrix's eigenvector of eigenvalue 0 gives one vector of noise.
    if np.count_nonzero(~kept) > (len(units) > _LEADING) or _skew(units[kept]) > EXACT:
        return None
    variances = spread.variances[kept]
    rises = np.diff(variances) > EXACT / 2 * variances[1:] + lab.noise
    falls = -np.diff(variances) > EXACT / 2 * variances[1:] + lab.noise
    if variances.max() < lab.noise or rises.any():
        return Finding("unsorted" if falls.any() else "ascending")
    places = np.abs(variances[:, None] - lab.basis.eigenvalues).argmin(axis=1)
    if lab.data.task.skip and np.array_equal(places, np.arange(len(units))):
        return Finding("not-skipped")
    return None


def _misprepared(units: Floats, lab: Reference, earlier: Earlier) -> Finding | None:
    """Where they are eigenvectors of something else than the centred training photos."""
    usual = lab.spread(units[:_LEADING], lab.centre)
    if lab.are_eigenvectors(usual).all():
        return None
    for cause, prepare in _preparations(lab, earlier):
        learner, vectors = lab, units
        if cause == "cov-of-photos":  # They lift with A, which adds a constant to each.
            vectors = unit_length(units - units.mean(axis=1, keepdims=True))
        if cause.startswith("fitted"):
            learner = _with_test_photos(lab, alone=cause == "fitted-on-test")
        first = learner.spread(vectors[:_LEADING], prepare)
        if _inexactness(first) < min(EXACT / 2, _inexactness(usual) / 5):
            rests_on = "eigenfaces" if cause else "mean"
            earlier.spread = learner.spread(vectors, prepare)
            earlier.spaces.insert(0, Space(prepare, earlier.spaces[0].directions, rests_on))
            return (
                Finding(cause) if cause else miscount(len(units), lab) or Finding(rests_on="mean")
            )
    return None


def _inexactness(spread: Spread) -> float:
    return float(np.max((spread.residuals + 1e-9) / (spread.variances + 1e-9)))


def _preparations(lab: Reference, earlier: Earlier) -> Iterator[tuple[str, Prepare]]:
    """Each wrong way to prepare the photos. One with no cause only uses their own wrong mean."""
    X, T, mean = lab.data.X_train, lab.data.X_test, lab.mean

    def floats(photos: Array) -> Floats:
        return photos.astype(np.float32)

    def levelled(photos: Array) -> Floats:
        return floats(photos) - floats(photos.mean(axis=1, keepdims=True))

    def less(centre: Array) -> Prepare:
        return lambda photos: floats(photos - centre)

    yield "no-mean", floats
    yield "cov-of-photos", lambda photos: levelled(lab.centre(photos))
    yield "wrong-axis", levelled
    yield "clipped", lambda photos: np.clip(photos - np.rint(mean), 0, None)
    for whole in (np.floor(mean), np.rint(mean)):
        yield "overflow", less(whole.astype(np.uint8))
    deviations = np.sqrt(
        np.maximum(
            np.einsum("ij,ij->j", X, X, dtype=float) / len(X) - lab.basis.mean.ravel() ** 2, 0
        )
    )
    scale = floats(np.where(deviations > 1e-3, deviations, 1))
    yield "standardised", lambda photos: lab.centre(photos) / scale
    usual = floats(
        np.einsum("i,ij->j", 1 / (np.sqrt(np.einsum("ij,ij->i", X, X, dtype=float)) + 1e-9), X)
        / len(X)
    )
    yield "normalised", lambda photos: unit_length(floats(photos)) - usual
    if len(T):
        yield (
            "fitted-on-test-too",
            less(floats((X.sum(axis=0) + T.sum(axis=0)) / (len(X) + len(T)))),
        )
        yield "fitted-on-test", less(floats(T.mean(axis=0)))
    if earlier.mean is not None:
        yield "", less(earlier.mean)


def _with_test_photos(lab: Reference, alone: bool) -> Reference:
    X: Bytes = np.vstack([lab.data.X_train[: 0 if alone else None], lab.data.X_test])
    return replace(lab, data=replace(lab.data, X_train=X, training=len(X)))


def _miscopied(rows: Floats, units: Floats, lab: Reference, earlier: Earlier) -> Finding | None:
    """Where the right problem was solved, and something else was taken from its solution."""
    first, ours = units[:_LEADING], lab.eigenfaces[: len(units[:_LEADING])]
    for order in pixel_orders(lab):
        if _are_same(first, ours[:, order]):
            earlier.spaces.insert(0, Space(lab.centre, rows[:, np.argsort(order)], "eigenfaces"))
            return Finding("pixel-order")
    is_stretched = rows.min() >= 0 and np.isin(rows.max().round(3), (1, 254, 255))
    if is_stretched and _are_same(*(each - each.mean(axis=1)[:, None] for each in (first, ours))):
        return Finding("display-scaled")
    return Finding("rows") if _are_rows(units, lab) else None


def _are_rows(units: Floats, lab: Reference) -> bool:
    """Whether they are Aᵀv for rows v of the Gram matrix's eigenvectors, whatever their signs."""
    n, lengths = lab.data.training, np.linalg.norm(lab.basis.weights, axis=0)
    if len(lengths) != n - 1:
        return False
    V = np.column_stack([lab.basis.weights / lengths, np.full(n, n**-0.5)])
    lift = V[:, :-1] * lengths  # from a blend of the photos to its weights
    theirs = units @ lab.basis.components.reshape(n - 1, -1).T
    blends = unit_length(theirs / lengths @ V[:, :-1].T)
    count = len(units)
    for columns in (V, V[:, ::-1]):
        for rows in (columns[:count], columns[-count:], columns[::-1][:count]):
            signs = np.ones(n)
            signs[np.sum(blends * rows, axis=0) < 0] = -1
            if np.vecdot(unit_length(rows * signs @ lift), theirs).min() > 0.98:
                return True
    return False


def _are_same(some: Floats, others: Floats) -> bool:
    return bool(np.abs(np.vecdot(unit_length(some), unit_length(others))).min() > _SAME)


def _measured(units: Floats, spread: Spread, lab: Reference) -> Finding:
    if not np.vecdot(units, units).all():
        return Finding(measured="Some of these are all zeros.")
    if _skew(units) >= EXACT:
        cosines = np.abs(np.triu(units @ units.T, 1))
        one, other = np.unravel_index(cosines.argmax(), cosines.shape)
        angle = np.degrees(np.arccos(min(cosines.max(), 1)))
        return Finding(
            measured=f"These are not at right angles: numbers {one + 1} and {other + 1} are "
            f"{angle:.0f}° apart."
        )
    j = int(lab.are_leading(spread).argmin())
    if lab.are_eigenvectors(spread)[j]:
        return Finding(
            measured=f"Number {j + 1} is an eigenvector, but its eigenvalue is "
            f"{printed(spread.variances[j])}. The one in that place is "
            f"{printed(lab.eigenvalues[j])}."
        )
    angle = np.degrees(np.arctan2(spread.residuals[j], spread.variances[j]))
    return Finding(
        measured=f"Number {j + 1} is not an eigenvector of the training photos' covariance: "
        f"multiplying by that turns it by {angle:.1f}°. Check that you used this task's data."
    )
