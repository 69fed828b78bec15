"""Scores, from the answers that a model gave."""

import math

import numpy as np

from eigenweb.core.arrays import Floats, Ints


def wilson_interval(correct: float, total: int) -> tuple[float, float]:
    """The 95% interval of a proportion. Unlike p ± 2σ, it holds near 0 and 1."""
    z = 1.959964
    share, weight = correct / total, z * z / total
    centre = (share + weight / 2) / (1 + weight)
    half = z * math.sqrt(share * (1 - share) / total + weight / (4 * total)) / (1 + weight)
    return max(0.0, centre - half), min(1.0, centre + half)


def rank_curve(ranks: Ints, people: int, total: int) -> Floats:
    """The share of `total` queries whose person is among the first 1, 2, ... `people`."""
    return np.cumsum(np.bincount(ranks, minlength=people + 1)[1:]) / total


def error_rates(known: Floats, strangers: Floats, thresholds: Floats) -> tuple[Floats, Floats]:
    """The false accepts and false rejects of "accept at or below" each threshold."""
    accepted = np.searchsorted(np.sort(strangers), thresholds, side="right") / len(strangers)
    rejected = 1 - np.searchsorted(np.sort(known), thresholds, side="right") / len(known)
    return accepted, rejected


def equal_error(thresholds: Floats, accepted: Floats, rejected: Floats) -> tuple[float, float]:
    """The threshold at which the two errors are nearest to equal, and their mean there."""
    at = int(np.argmin(np.abs(accepted - rejected)))
    return float(thresholds[at]), float(accepted[at] + rejected[at]) / 2


def area_under_roc(genuine: Floats, impostors: Floats) -> float:
    """The share of pairs in which the genuine claim is the nearer. A tie counts half."""
    ordered = np.sort(impostors)
    nearer = ordered.searchsorted(genuine, "left") + ordered.searchsorted(genuine, "right")
    return float(1 - nearer.mean() / 2 / len(impostors))


def squared_errors(centred_energy: Floats, weights: Floats, pixels: int) -> Floats:
    """The mean squared error of rebuilding m faces from 0, 1, ... k components.

    `centred_energy` (m,) is each ‖face − mean‖² and `weights` is (m, k). Eigenfaces are
    orthonormal, so each one takes exactly its squared weight off the error (Pythagoras).
    """
    explained = np.concatenate([[0.0], np.cumsum(np.mean(weights**2, axis=0))])
    errors: Floats = np.maximum(centred_energy.mean() - explained, 0) / pixels
    return errors
