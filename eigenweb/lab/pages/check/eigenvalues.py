"""A student's eigenvalues: the variance of the photos along each eigenface."""

import itertools

import numpy as np

from eigenweb.core.arrays import Floats
from eigenweb.lab.pages.check.findings import SCALE, Earlier, Finding, miscount, printed, shaped
from eigenweb.lab.pages.check.reference import EXACT, Reference

_ROUNDING = EXACT / 10


def judge(theirs: Floats, lab: Reference, earlier: Earlier) -> Finding:
    if theirs.ndim == 2 and np.count_nonzero(theirs) == np.count_nonzero(np.diag(theirs)):
        theirs = np.diag(theirs)  # as MATLAB's eig gives them
    if theirs.ndim > 1:
        return shaped(theirs.shape, "The eigenvalues must be a vector, or a diagonal matrix.")
    earlier.eigenvalues = len(theirs)
    ours, slack = lab.eigenvalues, _slack(lab, earlier, len(theirs))
    is_spectrum = len(theirs) > (lab.count or len(theirs))
    rests_on = earlier.spaces[0].rests_on if earlier.spaces else None

    def are_right(values: Floats) -> list[str] | None:
        return _conventions(values, ours, slack, lab)

    conventions = are_right(theirs)
    if conventions is None and is_spectrum:
        conventions = are_right(theirs[lab.data.task.skip :])
    too_few = miscount(min(len(theirs), lab.count or 0), lab)
    if conventions is not None and not too_few:
        more = f"You gave {len(theirs):,} eigenvalues, where {lab.count} would do."
        return Finding(conventions=[*conventions, more * is_spectrum])
    if rests_on and earlier.spread and len(theirs) >= len(own := earlier.spread.variances):
        # The first in ascending order may be that of a vector of noise.
        near = EXACT * own + lab.noise + np.minimum(earlier.spread.residuals, 5 * EXACT * own)
        near[0] += own[0] * (abs(theirs[0]) < 1e-9 * np.abs(theirs).max())
        if _conventions(theirs, own, near, lab, lab.mean.size - 1) is not None:
            return Finding(rests_on=rests_on)
    if conventions is not None and too_few:
        return too_few
    if (np.diff(theirs) > 0).any() and (
        are_right(np.sort(theirs)[::-1]) is not None or _are_in_spectrum(theirs, lab)
    ):
        is_rising = (np.diff(theirs) >= -1e-9 * theirs.max()).all()
        return Finding("ascending" if is_rising else "unsorted")
    mistakes: dict[str, list[Floats]] = {
        "singular-values": [theirs**2],
        "variance-shares": [
            theirs * whole / per
            for whole in (lab.basis.total_variance, ours[: len(theirs)].sum())
            for per in (1, 100)
        ],
    }
    for cause, undone in mistakes.items():
        if any(are_right(each) is not None for each in undone):
            return Finding(cause)
    by_pixels = theirs * (lab.mean.size - 1) / (lab.data.training - 1)
    if _conventions(by_pixels, ours, _ROUNDING * ours + lab.noise, lab) is not None:
        return Finding(measured="These are divided by the number of pixels. Divide by n − 1.")
    levelled = _levelled_eigenvalues(lab)
    if _conventions(by_pixels, levelled, _ROUNDING * levelled + lab.noise, lab) is not None:
        return Finding("cov-of-photos")
    if (
        _conventions(theirs, lab.basis.eigenvalues, EXACT * lab.basis.eigenvalues, lab) is not None
        and lab.data.task.skip
    ):
        return Finding("not-skipped")
    count = min(len(theirs), len(ours))
    nearest = min(_factors(lab), key=lambda factor: abs(theirs[0] / factor - ours[0]))
    scale = nearest if np.isclose(theirs[0] / nearest, ours[0], EXACT) else 1
    j = int((np.abs(theirs[:count] - scale * ours[:count]) > scale * slack[:count]).argmax())
    return Finding(
        measured=f"Number {j + 1} is {printed(theirs[j])}, but the training photos' variance along "
        f"that eigenface is {printed(scale * ours[j])}."
    )


def _levelled_eigenvalues(lab: Reference) -> Floats:
    """Those of the centred photos, once each has lost its own mean too."""
    values = lab.basis.eigenvalues
    flat = np.sqrt(values * lab.mean.size) * lab.basis.components.mean(axis=(1, 2))
    return np.linalg.eigvalsh(np.diag(values) - np.outer(flat, flat))[::-1]


def _slack(lab: Reference, earlier: Earlier, count: int) -> Floats:
    """An eigenvalue may be as inexact as their own eigenface, or else as a solver's estimate."""
    slack = _ROUNDING * lab.eigenvalues + lab.noise
    if earlier.spread and not earlier.spaces[0].rests_on:
        variances, residuals = earlier.spread
        estimated = residuals + np.abs(lab.eigenvalues[: len(variances)] - variances)
    else:
        estimated = lab.leeway(min(count, lab.count or count)) / 2
    return np.asarray(slack + np.pad(estimated, (0, len(slack) - len(estimated))))


def _factors(lab: Reference, *divisors: int) -> dict[float, list[str]]:
    """What each convention multiplies a variance by."""
    n = lab.data.training
    said = {
        n - 1: "",
        n: "You divided by n, and the lab by n − 1.",
        1: "You did not divide by n − 1.",
    }
    return {
        (n - 1) / divisor / scale**2: [said.get(divisor, ""), SCALE * (scale > 1)]
        for divisor, scale in itertools.product([*said, *divisors], (1, 255))
    }


def _conventions(
    theirs: Floats, ours: Floats, slack: Floats, lab: Reference, *divisors: int
) -> list[str] | None:
    """Those under which the values agree, as far as both go. None if they do not agree."""
    count, factors = min(len(theirs), len(ours)), _factors(lab, *divisors)
    gaps = {factor: np.abs(theirs[:count] / factor - ours[:count]) for factor in factors}
    fitting = [factor for factor, gap in gaps.items() if count and (gap <= slack[:count]).all()]
    return factors[min(fitting, key=lambda factor: gaps[factor][0])] if fitting else None


def _are_in_spectrum(theirs: Floats, lab: Reference) -> bool:
    spectrum = np.append(lab.basis.eigenvalues, 0)
    return len(theirs) > 2 and any(
        np.isclose(theirs[:500, None] / factor, spectrum, 1e-4, lab.noise).any(axis=1).all()
        for factor in _factors(lab)
    )
