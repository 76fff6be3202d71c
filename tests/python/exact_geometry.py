"""Checks verdicts in exact fractions, and asks HiGHS for a second opinion."""

from fractions import Fraction

import numpy as np
from scipy.optimize import linprog


def fractions(values):
    return np.vectorize(Fraction, otypes=[object])(np.asarray(values, float))


def signs(y):
    return np.where(y, 1, -1)


def signed_rows(X, y):
    return np.c_[X, np.ones(len(X))] * signs(y)[:, None]


def highs_can_satisfy(constraints):
    """Whether some v has `constraints @ v >= 1`; None if HiGHS gives up."""
    count, width = constraints.shape
    status = linprog(np.zeros(width), -constraints, -np.ones(count), bounds=(None, None)).status
    return {0: True, 2: False}.get(status)


def solve(matrix, right):
    """The one exact solution of a linear system, or None."""
    rows = np.c_[matrix, right]
    width = matrix.shape[1]
    for column in range(width):
        pivots = [i for i in range(column, len(rows)) if rows[i, column] != 0]
        if not pivots:
            return None
        rows[[column, pivots[0]]] = rows[[pivots[0], column]]
        rows[column] = rows[column] / rows[column, column]
        for i in np.flatnonzero(rows[:, column] != 0):
            if i != column:
                rows[i] = rows[i] - rows[i, column] * rows[column]
    return None if rows[width:, -1].any() else rows[:width, -1]


def hulls_meet(X, y):
    """Whether these few rows have exact weights that cancel, and so defeat every hyperplane."""
    system = fractions(np.c_[signed_rows(X, y), np.ones(len(X))].T)
    weights = solve(system, fractions(np.arange(len(system)) == len(system) - 1))
    return weights is not None and min(weights) >= 0


def nearest_square(points, face):
    """The squared distance from the origin to the hull of `points`, if it is attained on `face`."""
    points = fractions(points)
    weights = solve(points[face] @ points[face].T, fractions(np.ones(len(face))))
    assert min(weights) >= 0
    assert min(points @ (weights @ points[face])) >= 1
    return 1 / sum(weights)


def check_hyperplane(result, X, y):
    scores = fractions(X) @ fractions(result.weights) + Fraction(result.bias)
    assert min(scores * signs(y)) > 0


def check_witness(result, X, y):
    rows = [term.row for term in result.witness]
    weights = fractions([term.weight for term in result.witness])
    assert len(set(rows)) == len(rows) <= X.shape[1] + 2
    assert min(weights) > 0
    means = []
    for side in (y[rows], ~y[rows]):
        assert abs(sum(weights[side]) - 1) < 1e-14
        means.append(weights[side] @ fractions(X[rows][side]) / sum(weights[side]))
    gap, size = means[0] - means[1], np.abs(X[rows]).max(axis=0)
    assert (abs(gap) <= 4e-15 * size).all()
    assert (abs(means[0] - fractions(result.common_point)) <= 4e-15 * size).all()
    assert gap @ gap <= 4 * Fraction(result.margin_upper_bound) ** 2
    assert result.margin_upper_bound <= 4e-15 * size.sum() + 1e-320


def check_evidence(result, X, y):
    assert result.limit is None
    (check_hyperplane if result else check_witness)(result, X, y)
