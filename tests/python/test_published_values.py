"""Results on public data that a plain loop, or a course's answer key, also gives."""

import numpy as np
import pytest
from sklearn.datasets import make_circles

from rosenblatt import KernelPerceptron, Perceptron, PocketPerceptron


def rows_and_labels(path):
    table = np.loadtxt(path)
    return table[:, :-1], table[:, -1]


def test_the_course_data_in_cyclic_order(data_folder):
    model = Perceptron(shuffle=False).fit(*rows_and_labels(data_folder / "hw1_15_train.dat"))
    assert model.converged_
    assert model.n_updates_ == 45
    assert model.coef_[0] == pytest.approx([3.0841436, -1.583081, 2.391305, 4.5287635], abs=1e-7)
    assert model.intercept_ == [-3]


@pytest.mark.parametrize(
    ("kind", "updates", "error", "within"),
    [
        (PocketPerceptron, 50, 0.13, 0.01),
        (PocketPerceptron, 100, 0.115, 0.005),
        (Perceptron, 50, 0.36, 0.03),
    ],
)
def test_the_course_figures_for_the_pocket(data_folder, kind, updates, error, within):
    training = rows_and_labels(data_folder / "hw1_18_train.dat")
    X, y = rows_and_labels(data_folder / "hw1_18_test.dat")
    models = (kind(order="random", max_updates=updates, random_state=seed) for seed in range(500))
    errors = [np.mean(model.fit(*training).predict(X) != y) for model in models]
    assert np.mean(errors) == pytest.approx(error, abs=within)


def test_sonar_converges_between_100_000_and_300_000_passes(data_folder):
    table = np.loadtxt(data_folder / "sonar.csv", delimiter=",", dtype=str)
    X, y = table[:, :-1].astype(float), table[:, -1]
    model = Perceptron(shuffle=False, tol=None, max_iter=300_000).fit(X, y)
    assert model.converged_
    assert model.n_iter_ > 100_000
    assert model.score(X, y) == 1


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_a_kernel_separates_concentric_circles(kernel):
    X, y = make_circles(400, noise=0.05, factor=0.5, random_state=0)
    assert KernelPerceptron(kernel=kernel).fit(X[:200], y[:200]).score(X[200:], y[200:]) >= 0.99
