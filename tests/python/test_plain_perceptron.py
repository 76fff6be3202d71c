"""Patience on separable data, the intercept's own rate, and the rows of early stopping."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning

from rosenblatt import KernelPerceptron, Perceptron, PocketPerceptron, VotedPerceptron


def far_from_the_origin(features, classes, offset):
    random = np.random.default_rng(0)
    y = np.arange(60) % classes
    X = random.uniform(-1, 1, (60, features))
    X[np.arange(60), y] += 3
    return X + offset, y


@pytest.mark.parametrize(
    ("X", "y", "parameters"),
    [
        ([[120], [121]], [0, 1], {}),
        ([[120], [121]], [0, 1], {"order": "restart"}),
        ([[150, 1], [151, 1]], [0, 1], {"fit_intercept": False}),
        ([[90], [91], [92]], [0, 1, 2], {"multiclass": "joint"}),
        (*far_from_the_origin(3, 3, 150), {}),
        (*far_from_the_origin(40, 2, 60), {}),
    ],
)
def test_slow_separable_data_converges(X, y, parameters):
    model = Perceptron(**parameters).fit(X, y)
    assert model.converged_
    assert model.predict(X).tolist() == list(y)


def test_a_spent_budget_is_explained_and_the_advice_works():
    X, y = 1e6 + np.arange(100.0)[:, None], np.arange(100) >= 50
    with pytest.warns(ConvergenceWarning, match="a hyperplane separates.*origin.*scale=True"):
        assert Perceptron().fit(X, y).stop_reason_ == "plateau"
    assert Perceptron(scale=True).fit(X, y).converged_


@pytest.mark.parametrize("parameters", [{}, {"multiclass": "joint"}, {"fit_intercept": False}])
def test_overlapping_classes_get_no_extra_patience(parameters):
    X = np.random.default_rng(1).normal(size=(200, 2))
    assert Perceptron(**parameters).fit(X, np.arange(200) % 3).t_ < 20_000


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_an_intercept_rate_of_a_hundredth_gives_scikit_learns_sparse_weights():
    random = np.random.default_rng(2)
    X = sparse.csr_matrix(random.normal(size=(200, 30)) * (random.random((200, 30)) < 0.2))
    y = random.integers(3, size=200)
    same = {"shuffle": False, "max_iter": 5, "tol": None, "eta0": 0.5}
    ours = Perceptron(intercept_rate=0.01, **same).fit(X, y)
    theirs = linear_model.Perceptron(**same).fit(X, y)
    assert ours.coef_.tolist() == theirs.coef_.tolist()
    assert ours.intercept_.tolist() == theirs.intercept_.tolist()


@pytest.mark.parametrize("features", [3, 40])
def test_every_algorithm_takes_the_intercept_rate(features):
    random = np.random.default_rng(3)
    X, y = random.integers(-3, 4, (50, features)) / 4, random.choice([-1, 1], 50)
    w, b, scores = np.zeros(features), 0.0, []
    for x, label in [*zip(X, y, strict=True)] * 3:
        if label * (w @ x + b) <= 0:
            w, b = w + label * x, b + label / 8
        scores.append(X @ w + b)
    signs = np.where(np.array(scores) >= 0, 1, -1)
    same = {"shuffle": False, "max_iter": 3, "tol": None, "intercept_rate": 1 / 8}
    dual = {"kernel": "linear", "scale": False, "margin": 0, "average": False}
    for model, expected in [
        (Perceptron(**same), scores[-1]),
        (KernelPerceptron(**same, **dual), scores[-1]),
        (PocketPerceptron(**same), scores[np.argmin((signs != y).sum(axis=1))]),
        (VotedPerceptron(**same), signs.mean(axis=0)),
    ]:
        with pytest.warns(ConvergenceWarning):
            model.fit(X, y)
        np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-12)


def test_validation_must_leave_rows_to_train_on():
    with pytest.raises(ValueError, match="leaves fewer of the 8 rows"):
        Perceptron(early_stopping=True, validation_fraction=0.99).fit(np.eye(8), [0, 1] * 4)


def test_validation_rows_are_drawn_from_those_with_weight():
    X, y = np.random.default_rng(4).normal(size=(300, 2)), np.arange(300) % 2
    weights = (np.arange(300) < 30).astype(float)
    for seed in range(20):
        model = Perceptron(early_stopping=True, random_state=seed).fit(X, y, sample_weight=weights)
        assert model.history_[0].steps == 27
