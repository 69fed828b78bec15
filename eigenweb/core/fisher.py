"""Fisher's directions: those along which people differ most and one person's photos least."""

import numpy as np

from eigenweb.core.arrays import UNLABELLED, Floats, Ints, person_means


def fisher_directions(weights: Floats, labels: Ints, count: int, ridge: float) -> Floats:
    """The best `count` directions (c, count) through weights (n, c).

    They solve  S_between·v = λ·(S_within + r·I)·v,  where r is `ridge` times the mean variance.
    """
    points, labels = weights[labels != UNLABELLED], labels[labels != UNLABELLED]
    people, means = person_means(points, labels)
    own_means = means[np.searchsorted(people, labels)]  # (n, c)
    within = points - own_means
    between = own_means - points.mean(axis=0)
    c = weights.shape[1]
    r = ridge * np.vdot(weights, weights) / c
    whiten = np.linalg.inv(np.linalg.cholesky(within.T @ within + r * np.eye(c))).T
    # p people differ along p − 1 directions at most. A trace of the total scatter puts the
    # others in order of variance, where rounding would otherwise decide.
    scatter = between.T @ between + 1e-6 * (weights.T @ weights)
    _, vectors = np.linalg.eigh(whiten.T @ scatter @ whiten)
    directions: Floats = whiten @ vectors[:, ::-1][:, :count]
    return directions
