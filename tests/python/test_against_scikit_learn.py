"""Each shared parameter means what it does in the installed scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model

from rosenblatt import Perceptron

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

CYCLIC = {"shuffle": False, "tol": None, "max_iter": 7}


def both(**parameters):
    return Perceptron(**CYCLIC | parameters), linear_model.Perceptron(**CYCLIC | parameters)


def assert_same_bits(ours, theirs):
    assert_array_equal(ours.coef_, theirs.coef_, strict=True)
    assert_array_equal(ours.intercept_, theirs.intercept_, strict=True)
    assert_array_equal(ours.classes_, theirs.classes_, strict=True)


@pytest.fixture(params=[2, 4], ids=["two classes", "four classes"])
def data(request, noisy):
    return noisy(classes=request.param)


def test_has_every_parameter_with_its_default():
    ours, theirs = Perceptron().get_params(), linear_model.Perceptron().get_params()
    assert {name for name in theirs if ours[name] != theirs[name]} == {"tol", "max_iter"}


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"eta0": 0.3},
        {"fit_intercept": False},
        {"max_iter": 1},
        {"n_jobs": 2},
        {"class_weight": {0: 0.3, 1: 2.5}},
        {"class_weight": {1: 3}, "eta0": 0.7},
        {"class_weight": "balanced"},
        {"tol": 1e-3, "max_iter": 200},
        {"tol": 0.5, "max_iter": 200},
        {"tol": 1e-3, "max_iter": 200, "n_iter_no_change": 2},
    ],
    ids=str,
)
def test_same_bits(data, parameters):
    X, y = data[0][:173], data[1][:173]
    ours, theirs = (model.fit(X, y) for model in both(**parameters))
    assert_same_bits(ours, theirs)
    assert (ours.n_iter_, ours.t_) == (theirs.n_iter_, theirs.t_)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-12)


@pytest.mark.parametrize("parameters", [{"tol": None}, {"tol": 1e-3, "n_iter_no_change": 2000}])
def test_scikit_learns_stopping_rules_come_with_its_limit(noisy, parameters):
    X, y = noisy(rows=60, columns=2)
    ours = Perceptron(shuffle=False, **parameters).fit(X, y)
    assert_same_bits(ours, linear_model.Perceptron(shuffle=False, **parameters).fit(X, y))
    assert ours.n_iter_ == 1000


@pytest.mark.parametrize("penalty", ["l2", "l1", "elasticnet"])
@pytest.mark.parametrize("strength", [{}, {"alpha": 0.02, "l1_ratio": 0.6, "eta0": 0.5}], ids=str)
@pytest.mark.parametrize("separable", [False, True])
def test_penalties(penalty, strength, separable):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(150, 6))
    y = (X[:, 0] > 0) if separable else rng.integers(3, size=150)
    X[:, 0] += separable * 3 * np.sign(X[:, 0])
    ours, theirs = (model.fit(X, y) for model in both(penalty=penalty, **strength))
    assert_allclose(ours.coef_, theirs.coef_, rtol=1e-9, atol=1e-12)
    assert_allclose(ours.intercept_, theirs.intercept_, rtol=1e-9)


@pytest.mark.parametrize("class_weight", [None, {0: 0.3}, "balanced"])
def test_sample_weights(data, class_weight):
    X, y = data
    weights = np.random.default_rng(2).uniform(-0.5, 3, len(y)).clip(0)
    models = both(class_weight=class_weight, eta0=0.7)
    assert_same_bits(*(model.fit(X, y, sample_weight=weights) for model in models))


def test_starting_weights_are_used_and_left_alone(data):
    X, y = data
    rng = np.random.default_rng(3)
    hyperplanes = 1 if y.max() == 1 else 4
    coef, intercept = rng.normal(size=(hyperplanes, 7)), rng.normal(size=hyperplanes)
    before = coef.copy()
    ours, theirs = both()
    ours.fit(X, y, coef, intercept)
    assert_array_equal(coef, before)
    assert_same_bits(ours, theirs.fit(X, y, coef, intercept))


def test_warm_start_with_changed_parameters(data):
    X, y = data
    assert_same_bits(
        *(m.fit(X, y).set_params(eta0=0.25).fit(X[::2], y[::2]) for m in both(warm_start=True))
    )


def test_warm_start_balances_the_new_rows(data):
    X, y = data
    models = both(warm_start=True, class_weight="balanced")
    assert_same_bits(*(model.fit(X, y).fit(X[:41], y[:41]) for model in models))


def test_partial_fit(data):
    X, y = data
    ours, theirs = both(class_weight={1: 2})
    for batch in np.split(np.arange(len(y)), [1, 2, 3, 10, 100]):
        for model in (ours, theirs):
            model.partial_fit(X[batch], y[batch], classes=np.unique(y), sample_weight=1 + batch % 3)
        assert_same_bits(ours, theirs)
        assert (ours.n_iter_, ours.t_) == (theirs.n_iter_, theirs.t_)


def test_sparse_input_gives_scikit_learns_dense_model(data):
    X, y = data
    ours, theirs = both()
    assert_same_bits(ours.fit(sparse.csr_array(X), y), theirs.fit(X, y))


@pytest.mark.parametrize("parameters", [{}, {"early_stopping": True}], ids=str)
def test_shuffled_accuracy_is_alike(noisy, parameters):
    X, y = noisy(rows=1500, columns=20)

    def mean_accuracy(estimator):
        models = (estimator(random_state=seed, tol=1e-3, **parameters) for seed in range(20))
        return np.mean([model.fit(X, y).score(X, y) for model in models])

    assert mean_accuracy(Perceptron) == pytest.approx(
        mean_accuracy(linear_model.Perceptron), abs=0.02
    )


@pytest.mark.parametrize("patience", [1, 4])
def test_early_stopping_follows_scikit_learns_rule(noisy, patience):
    X, y = noisy(rows=1000)
    model = Perceptron(
        early_stopping=True, validation_fraction=0.25, n_iter_no_change=patience, tol=0.01
    ).fit(X, y)
    best, idle = -np.inf, []
    for done in model.history_:
        assert done.steps == 750
        stalled = done.validation_accuracy < best + 0.01
        idle.append(idle[-1] + 1 if stalled else 0)
        best = max(best, done.validation_accuracy)
    assert model.stop_reason_ == "validation"
    assert idle.index(patience) == model.n_iter_ - 1


def test_early_stopping_without_tol_makes_every_pass(noisy):
    models = both(early_stopping=True, max_iter=30)
    assert [model.fit(*noisy()).n_iter_ for model in models] == [30, 30]


@pytest.mark.parametrize(
    "parameters",
    [
        {"eta0": 0},
        {"eta0": "1"},
        {"alpha": -1},
        {"l1_ratio": 2},
        {"penalty": "l3"},
        {"max_iter": 0},
        {"max_iter": 2.5},
        {"tol": -1},
        {"tol": "fast"},
        {"fit_intercept": "yes"},
        {"shuffle": "no"},
        {"n_iter_no_change": 0},
        {"n_jobs": "all"},
        {"random_state": -1},
        {"class_weight": "equal"},
        {"class_weight": {5: 1}},
        {"validation_fraction": 1, "early_stopping": True},
        {"validation_fraction": 0, "early_stopping": True},
    ],
    ids=str,
)
def test_refuses_the_same_values_by_name(noisy, parameters):
    for model in both(**parameters):
        with pytest.raises(ValueError, match=next(iter(parameters))):
            model.fit(*noisy())
