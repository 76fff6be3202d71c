"""Seeded problems of every awkward kind. All evidence is checked again, in exact fractions."""

from collections import Counter

import numpy as np
import pytest
from exact_geometry import (
    check_evidence,
    fractions,
    highs_can_satisfy,
    hulls_meet,
    nearest_square,
    signed_rows,
)

from rosenblatt import separability


def coin_flips(rng, X):
    return X, rng.random(len(X)) < 0.5


def at_threshold(rng, d):
    """Cover's theorem: half of all labellings of 2(d + 1) points are separable."""
    return coin_flips(rng, rng.standard_normal((2 * d + rng.integers(5), d)))


def on_a_grid(rng, d):
    return coin_flips(rng, rng.integers(-1, 2, (2 * d + 2, d)).astype(float))


def one_decimal(rng, d):
    return coin_flips(rng, rng.integers(0, 6, (2 * d + 2, d)) / 10)


def collinear_columns(rng, d):
    base = rng.integers(-9, 10, (2 * d + 2, d))
    mixed = base @ rng.integers(-2, 3, (d, 3))
    return coin_flips(rng, np.c_[base, mixed, base[:, 0], np.full(len(base), 7.0)])


def one_hot(rng, d):
    columns = [np.eye(3)[rng.integers(3, size=2 * d + 2)] for _ in range(1 + d // 2)]
    return coin_flips(rng, np.hstack(columns))


def wider_than_tall(rng, d):
    rank = max(1, d // 2)
    return coin_flips(
        rng, rng.integers(-3, 4, (d + 2, rank)) @ rng.integers(-3, 4, (rank, 3 * d)) * 1.0
    )


def touching(rng, d):
    """Only the rows on one hyperplane have arbitrary labels."""
    X = rng.integers(-2, 3, (12 * d, d)).astype(float)
    scores = X @ rng.choice([-1, 1], d)
    return X, (scores > 0) | ((scores == 0) & (rng.random(len(X)) < 0.5))


def narrow_gap(rng, d):
    X, y = coin_flips(rng, rng.standard_normal((6 * d + 4, d + 1)))
    X[:, 0] = np.where(y, 1, -1) * 10.0 ** -rng.integers(4, 13) * (1 + rng.random(len(X)))
    return X @ np.linalg.qr(rng.standard_normal((d + 1, d + 1)))[0], y


def one_label_flipped(rng, d):
    X = rng.standard_normal((8 * d + 4, d))
    y = X @ rng.standard_normal(d) > 0
    y[0] ^= True
    return X, y


def heavy_tails(rng, d):
    return coin_flips(rng, rng.standard_cauchy((2 * d + 2, d)) ** 3)


KINDS = [
    at_threshold,
    on_a_grid,
    one_decimal,
    collinear_columns,
    one_hot,
    wider_than_tall,
    touching,
    narrow_gap,
    one_label_flipped,
    heavy_tails,
]


def problems(kind, count, widest=16):
    rng = np.random.default_rng(KINDS.index(kind))
    while count:
        X, y = kind(rng, int(rng.integers(1, widest)))
        if y.any() and not y.all():
            count -= 1
            yield X, y


@pytest.mark.parametrize("kind", KINDS)
def test_the_verdict_is_that_of_highs_or_is_proved_right(kind):
    seen = Counter()
    for X, y in problems(kind, 100):
        result = separability(X, y)
        check_evidence(result, X, y)
        agreed = bool(result) == highs_can_satisfy(signed_rows(X, y))
        if not agreed and not result:
            rows = [term.row for term in result.witness]
            assert hulls_meet(X[rows], y[rows])
        seen.update([result.verdict, "agreed" if agreed else "overruled"])
    if kind not in (narrow_gap, heavy_tails):
        assert seen["agreed"] == 100
    assert kind is narrow_gap or min(seen["separable"], seen["not_separable"]) > 0


@pytest.mark.parametrize("kind", [at_threshold, on_a_grid, one_decimal, one_hot, touching])
def test_units_and_offsets_leave_the_verdict_alone(kind):
    rng = np.random.default_rng(0)
    for X, y in problems(kind, 30, widest=8):
        offsets = rng.choice([0, 1e3, -1e6, 1.7e9], X.shape[1])
        changed = (X + offsets) * 10.0 ** rng.integers(-12, 13, X.shape[1])
        result = separability(changed, y)
        assert result.verdict == separability(X, y).verdict
        check_evidence(result, changed, y)


@pytest.mark.parametrize("offset", [0, 1e6, 1.7e9])
@pytest.mark.parametrize("decades", [0, 12])
def test_gamma_is_the_exact_optimum_at_any_scale(offset, decades):
    rng = np.random.default_rng(1)
    for _ in range(10):
        X = rng.standard_normal((12, 3))
        y = X.sum(axis=1) > np.median(X.sum(axis=1))
        X = (X + np.array([offset, 0, 0])) * 10.0 ** rng.integers(-decades, decades + 1, 3)
        result = separability(X, y)
        points = signed_rows(X, y)
        leads = points @ np.r_[result.unit_weights, result.unit_bias] / result.gamma
        square = nearest_square(points, np.flatnonzero(leads < 1.001))
        assert result.gamma == pytest.approx(float(square) ** 0.5, rel=2e-8, abs=0)


def joint_constraints(X, y, classes):
    """One row for each row and rival: its own class's score less the rival's."""
    extended, unit = np.c_[X, np.ones(len(X))], np.eye(classes)
    return {
        (row, rival): np.outer(unit[own] - unit[rival], extended[row]).ravel()
        for row, own in enumerate(y)
        for rival in range(classes)
        if rival != own
    }


def test_the_joint_verdict_is_that_of_highs():
    rng = np.random.default_rng(2)
    seen = Counter()
    for trial in range(150):
        classes, d = int(rng.integers(3, 10)), int(rng.integers(2, 6))
        X = rng.standard_normal((classes * (d + 1) * 2 // 3, d)).round(1 if trial % 2 else 15)
        y = rng.permutation(len(X)) % classes
        result = separability(X, y, pairs=True)
        joint, constraints = result.joint, joint_constraints(X, y, classes)
        matrix = np.array(list(constraints.values()))
        assert bool(joint) == highs_can_satisfy(matrix)
        if joint:
            assert min(fractions(matrix) @ fractions(np.c_[joint.weights, joint.bias].ravel())) > 0
        else:
            assert min(term.weight for term in joint.witness) > 0
            assert sum(term.weight for term in joint.witness) == pytest.approx(1)
            total = sum(t.weight * constraints[t.row, t.rival] for t in joint.witness)
            assert np.abs(total).max() < 1e-14
        seen[bool(joint), all(result.pairs.values())] += 1
    # Among them are problems whose pairs are all separable, but which no joint classifier fits.
    assert set(seen) == {(True, True), (False, True), (False, False)}
