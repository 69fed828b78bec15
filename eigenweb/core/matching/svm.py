"""A linear support vector machine: for each person, the plane that best parts them from the rest.

Each plane minimises  ½|w|² + C·Σ max(0, 1 − y·w·x)²,  where y is +1 for the person's photos and
−1 for the others, and x ends in a constant 1 that gives the plane its offset. That is the problem
of scikit-learn's LinearSVC. It is solved by the finite Newton method of Keerthi and DeCoste (2005).
"""

import numpy as np

from eigenweb.core.arrays import Floats, Ints
from eigenweb.progress import steps

C = 10.0
MOST_STEPS = 100


def fit_planes(points: Floats, labels: Ints) -> Floats:
    """The planes (p, k + 1) for points (n, k), in order of label. The last column is the offset."""
    X = np.column_stack([points, np.ones(len(points))])
    people = np.unique(labels)
    planes = np.empty((len(people), X.shape[1]))
    for index, person in enumerate(steps(people.tolist())):
        planes[index] = _fit_plane(X, np.where(labels == person, 1.0, -1.0))
    return planes


def _fit_plane(X: Floats, y: Floats) -> Floats:
    # Only photos inside the margin pull on the plane. The person's own photos and those most like
    # them are a good first guess at that set, and much cheaper than starting from all.
    likeness = X @ X[y > 0].mean(axis=0)
    guess = min(len(X), 2 * X.shape[1])
    inside = y > 0
    inside[np.argpartition(-likeness, guess - 1)[:guess]] = True
    w = _ridge(X[inside], y[inside])
    slack = 1 - y * (X @ w)
    for _ in range(MOST_STEPS):
        inside = slack > 0
        target = _ridge(X[inside], y[inside])
        target_slack = 1 - y * (X @ target)
        if np.array_equal(target_slack > 0, inside):
            return target
        step = _best_step(w, target - w, slack, target_slack - slack)
        w = w + step * (target - w)
        slack += step * (target_slack - slack)
    return w


def _ridge(X: Floats, y: Floats) -> Floats:
    """The best plane if just these photos are inside the margin, by the smaller linear system."""
    n, k = X.shape
    if n < k:
        return X.T @ np.linalg.solve(X @ X.T + np.eye(n) / (2 * C), y)
    return np.linalg.solve(X.T @ X + np.eye(k) / (2 * C), X.T @ y)


def _best_step(w: Floats, change: Floats, slack: Floats, slack_change: Floats) -> float:
    """How far to go along `change`: Newton's method on a cost made of pieces of parabolas."""
    step = 1.0
    for _ in range(MOST_STEPS):
        inside = slack + step * slack_change > 0
        a, b = slack[inside], slack_change[inside]
        curvature = float(change @ change + 2 * C * (b @ b)) or 1.0
        step, previous = float(-(w @ change + 2 * C * (a @ b)) / curvature), step
        if step == previous:
            break
    return step
