"""Default scaling on columns as they really come."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import normalize

from rosenblatt import AveragedPerceptron, KernelPerceptron


def accuracy(X, y, estimator=AveragedPerceptron):
    return cross_val_score(estimator(), X, y, cv=5).mean()


@pytest.mark.parametrize("zeros", [0, 0.3, 0.6, 0.9])
@pytest.mark.parametrize("rows", [800, 20_000])
def test_amounts_with_a_long_tail(zeros, rows):
    random = np.random.default_rng(1)
    X = random.normal(size=(rows, 3))
    X[:, 0] = random.lognormal(4, 2, rows) * (random.random(rows) >= zeros)
    assert accuracy(X, X[:, 0] > 60) > 0.96


@pytest.mark.parametrize("wild", [99_999, -999, 0, 1e30])
@pytest.mark.parametrize("cells", [slice(0, 1), slice(7, None, 70)])
@pytest.mark.parametrize("column", [0, 1])
def test_wild_cells_cost_no_more_than_their_rows(wild, cells, column):
    X = np.random.default_rng(2).normal(size=(400, 3)) + 2000
    y = X[:, 0] > 2000
    X[cells, column] = wild
    assert accuracy(X, y) > 0.95


def test_the_rbf_kernel_bears_a_wild_cell():
    X = np.random.default_rng(3).normal(size=(400, 2))
    y = X[:, 0] > 0
    X[5, 0] = 99_999
    assert accuracy(X, y, KernelPerceptron) > 0.95


def test_the_weights_stay_a_linear_rule_whatever_the_storage():
    random = np.random.default_rng(4)
    X = random.lognormal(0, 3, (3000, 20)) * (random.random((3000, 20)) < np.linspace(0.1, 1, 20))
    y = X[:, 3] + X[:, 19] > 2
    model = AveragedPerceptron().fit(X, y)
    assert model.coef_.tolist() == AveragedPerceptron().fit(sparse.csr_array(X), y).coef_.tolist()
    np.testing.assert_allclose(model.decision_function(X), X @ model.coef_[0] + model.intercept_)


def documents(seed):
    """Rows of length 1. A rare class uses some words of its own."""
    random = np.random.default_rng(seed)
    y = (random.random(3000) < 0.12).astype(int)
    words = random.zipf(1.15, (3000, 25)) % 10_000
    own = (random.random(words.shape) < 0.18) & (y[:, None] == 1)
    words[own] = 10_000 + random.integers(50, size=own.sum())
    rows = np.arange(3000, dtype=np.int32).repeat(25)
    return normalize(sparse.csr_matrix((np.ones(words.size), (rows, words.ravel())))), y


def test_weighted_words_stay_level_with_no_scaling():
    X, y = documents(5)
    assert accuracy(X, y) >= accuracy(X, y, lambda: AveragedPerceptron(scale=False)) - 0.003


def test_one_epoch_over_documents_is_level_with_scikit_learn():
    X, y = documents(6)

    def error(estimator):
        models = (
            estimator(random_state=seed).partial_fit(X[:2000], y[:2000], classes=[0, 1])
            for seed in range(5)
        )
        return np.mean([1 - model.score(X[2000:], y[2000:]) for model in models])

    assert error(AveragedPerceptron) <= error(linear_model.Perceptron)
