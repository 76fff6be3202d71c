"""Stopping, going on, and what the estimators add to scikit-learn's."""

import copy
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.utils import compute_sample_weight

from rosenblatt import (
    AveragedPerceptron,
    KernelPerceptron,
    MaxMarginClassifier,
    Perceptron,
    PocketPerceptron,
    VotedPerceptron,
)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
GATE = [[0, 0], [0, 1], [1, 0], [1, 1]]
ONLINE = pytest.mark.parametrize("estimator", [Perceptron, AveragedPerceptron])


def assert_same_weights(model, expected):
    assert_array_equal(model.coef_, expected.coef_)
    assert_array_equal(model.intercept_, expected.intercept_)


def test_the_record_of_the_books_run():
    model = Perceptron(shuffle=False).fit(*BOOK)
    assert [done.updates for done in model.history_] == [2, 1, 1, 2, 1, 0]
    assert (model.converged_, model.n_iter_, model.n_updates_) == (True, 6, 7)


def test_a_score_of_zero_is_positive():
    assert Perceptron(order="restart").fit(*BOOK).predict([[1, 2]]) == [1]


@pytest.mark.parametrize(("X", "y"), [([[10], [11]], [0, 1]), (GATE, [1, 1, 1, 0])])
@pytest.mark.parametrize("shuffle", [False, True])
def test_small_separable_data_converges_by_default(X, y, shuffle):
    model = Perceptron(shuffle=shuffle).fit(X, y)
    assert model.converged_
    assert model.score(X, y) == 1


@ONLINE
def test_warns_at_max_iter_from_the_callers_line(noisy, estimator):
    with pytest.warns(ConvergenceWarning, match="after 3 epochs") as caught:
        model = estimator(max_iter=3).fit(*noisy())
    assert caught[0].filename == __file__
    assert (model.converged_, model.stop_reason_) == (False, "max_epochs")


def test_a_perfect_fit_does_not_warn_even_before_the_clean_pass():
    with warnings.catch_warnings(action="error"):
        model = Perceptron(shuffle=False, max_iter=5).fit(*BOOK)
    assert not model.converged_
    assert model.score(*BOOK) == 1


@pytest.mark.parametrize(
    "estimator", [AveragedPerceptron, PocketPerceptron, VotedPerceptron, KernelPerceptron]
)
def test_defaults_for_overlapping_classes_do_not_warn(noisy, estimator):
    X, y = noisy()
    with warnings.catch_warnings(action="error"):
        assert estimator().fit(X, y).score(X, y) > 0.7


@pytest.mark.parametrize("cap", ["max_updates", "max_steps"])
def test_caps(noisy, cap):
    model = Perceptron(**{cap: 11}).fit(*noisy())
    assert model.stop_reason_ == cap
    assert {"max_updates": model.n_updates_, "max_steps": model.t_ - 1}[cap] == 11


def test_verbose_prints_each_pass(capsys):
    Perceptron(shuffle=False, verbose=1).fit(*BOOK)
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 6
    assert lines[-1] == "epoch 6: 0 updates, mean loss 0"


@pytest.mark.parametrize("source", [int, np.random.RandomState, np.random.default_rng])
def test_random_state(noisy, source):
    X, y = noisy()
    a, b, c = (Perceptron(random_state=source(s), max_iter=3).fit(X, y).coef_ for s in (1, 1, 2))
    assert_array_equal(a, b)
    assert not np.array_equal(a, c)


@ONLINE
@pytest.mark.parametrize("step", ["fit", "partial_fit"])
@pytest.mark.parametrize(
    "between",
    [
        lambda model: model,
        lambda model: pickle.loads(pickle.dumps(model)),
        copy.copy,
        lambda model: model.sparsify(),
    ],
    ids=["nothing", "pickle", "copy", "sparsify"],
)
def test_ten_single_passes_equal_one_run_of_ten(noisy, estimator, step, between):
    X, y = noisy(classes=3)
    model = estimator(max_iter=1, tol=None, warm_start=True)
    for _ in range(10):
        model = between(model.fit(X, y) if step == "fit" else model.partial_fit(X, y, [0, 1, 2]))
    assert_same_weights(model.densify(), estimator(max_iter=10, tol=None).fit(X, y))


def test_row_by_row_equals_one_pass(noisy):
    X, y = noisy(classes=3)
    model = Perceptron(shuffle=False)
    for row in range(len(y)):
        model.partial_fit(X[row : row + 1], y[row : row + 1], classes=[0, 1, 2])
    expected = Perceptron(shuffle=False, max_iter=1).fit(X, y)
    assert_same_weights(model, expected)
    assert (model.n_updates_, model.t_) == (expected.n_updates_, expected.t_)


def test_partial_fit_does_not_change_weights_that_were_handed_out(noisy):
    X, y = noisy()
    model = Perceptron().partial_fit(X, y, classes=[0, 1])
    earlier = model.coef_
    values = earlier.copy()
    assert not np.array_equal(model.partial_fit(X, y).coef_, values)
    assert_array_equal(earlier, values)


@pytest.mark.parametrize("in_place", [False, True])
def test_training_goes_on_from_edited_weights(noisy, in_place):
    X, y = noisy()
    model = Perceptron(shuffle=False, max_iter=1).fit(X, y).partial_fit(X, y)
    if in_place:
        model.coef_[:], model.intercept_[:] = 1, 2
    else:
        model.coef_, model.intercept_ = [1] * 7, 2
    assert_allclose(model.decision_function(X), X.sum(axis=1) + 2)
    expected = Perceptron(shuffle=False, max_iter=1).fit(X, y, np.ones(7), [2])
    assert_same_weights(model.partial_fit(X, y), expected)


def test_a_model_made_by_assignment():
    model = Perceptron(shuffle=False)
    model.coef_, model.intercept_ = np.array([[1, 1]]), np.array([-3])
    model.classes_ = np.array([-1, 1])
    assert model.predict(BOOK[0]).tolist() == BOOK[1]
    assert model.partial_fit(*BOOK).converged_


def test_warm_start_after_a_change_of_recipe_starts_from_the_weights(noisy):
    X, y = noisy()
    model = Perceptron(shuffle=False, max_iter=2, warm_start=True).fit(X, y)
    expected = Perceptron(shuffle=False, max_iter=2, average=True)
    expected.fit(X, y, model.coef_, model.intercept_)
    assert_same_weights(model.set_params(average=True).fit(X, y), expected)


def test_sparsify_keeps_the_scores_and_saves_memory():
    X = sparse.eye_array(4, 200_000, format="csr")
    model = Perceptron().fit(X, [0, 1, 0, 1])
    scores = model.decision_function(X)
    assert model.sparsify().coef_.nnz == 4
    assert len(pickle.dumps(model)) < 20_000
    assert_array_equal(model.decision_function(X), scores)


@pytest.mark.parametrize("cap", ["max_updates", "max_steps"])
def test_a_cap_ends_each_batch(noisy, cap):
    X, y = noisy()
    model = Perceptron(**{cap: 9}).partial_fit(X, y, [0, 1])
    assert_array_equal(model.coef_, Perceptron(**{cap: 9}).fit(X, y).coef_)
    model.partial_fit(X, y)
    assert model.stop_reason_ == cap
    assert {"max_updates": model.n_updates_, "max_steps": model.t_ - 1}[cap] == 18


def test_partial_fit_refuses_what_one_batch_cannot_give(noisy):
    X, y = noisy()
    with pytest.raises(ValueError, match="classes must be passed"):
        Perceptron().partial_fit(X, y)
    with pytest.raises(ValueError, match="not the same"):
        Perceptron().fit(X, y).partial_fit(X, y, classes=[0, 2])
    with pytest.raises(ValueError, match="balanced"):
        Perceptron(class_weight="balanced").partial_fit(X, y, classes=[0, 1])
    with pytest.raises(ValueError, match="early_stopping"):
        Perceptron(early_stopping=True).partial_fit(X, y, classes=[0, 1])


def plain_run(X, y, epochs):
    """The weights after every visit, with the bias last."""
    w, seen = np.zeros(X.shape[1] + 1), []
    for x, sign in [*zip(np.c_[X, np.ones(len(X))], 2 * y - 1, strict=True)] * epochs:
        if sign * (w @ x) <= 0:
            w = w + sign * x
        seen.append(w)
    return np.array(seen)


def test_pocket_and_vote_against_a_plain_loop(noisy):
    X, y = noisy(rows=50)
    X = (X * 10).round()
    scores = np.c_[X, np.ones(50)] @ plain_run(X, y, epochs=3).T
    options = {"shuffle": False, "max_iter": 3, "tol": None}
    fewest_errors = ((scores >= 0) != y[:, None]).sum(axis=0).min()
    assert (PocketPerceptron(**options).fit(X, y).predict(X) != y).sum() == fewest_errors
    votes = np.where(scores >= 0, 1, -1).mean(axis=1)
    assert_allclose(VotedPerceptron(**options).fit(X, y).decision_function(X), votes)


def test_the_dual_form_of_the_books_example():
    model = KernelPerceptron(kernel="linear", average=False, scale=False, margin=0, shuffle=False)
    model.fit(*BOOK)
    assert model.support_.tolist() == [0, 2]
    assert (model.dual_coef_.tolist(), model.intercept_.tolist()) == ([[2, -5]], [-3])


def test_a_precomputed_kernel_equals_the_named_one(noisy):
    X, y = noisy(rows=80, classes=3)
    gram = rbf_kernel(X, gamma=0.2)
    named = KernelPerceptron(gamma=0.2, scale=False, max_iter=5).fit(X, y)
    given = KernelPerceptron(kernel="precomputed", max_iter=5).fit(gram, y)
    expected = gram[:, named.support_] @ named.dual_coef_.T + named.intercept_
    assert_allclose(named.decision_function(X), expected, atol=1e-9)
    assert_allclose(given.decision_function(gram), expected, atol=1e-9)


def test_kernel_prediction_of_many_rows_equals_that_of_few(noisy):
    X, y = noisy(rows=6000, classes=3)
    model = KernelPerceptron().fit(X[:100], y[:100])
    few = [model.decision_function(part) for part in np.split(X, 12)]
    assert_array_equal(model.decision_function(X), np.concatenate(few))


def test_max_margin_is_the_hard_margin_svm(noisy):
    X, y = noisy(rows=40, columns=3)
    X[:, 0] += 6 * y
    model = MaxMarginClassifier().fit(X, y)
    svm = SVC(kernel="linear", C=1e6, tol=1e-9).fit(X, y)
    assert_allclose(model.coef_, svm.coef_, atol=1e-5)
    assert model.support_.tolist() == sorted(svm.support_)
    assert model.margin_ == pytest.approx(1 / np.linalg.norm(model.coef_))


def test_max_margin_names_the_witness():
    with pytest.raises(ValueError, match="no hyperplane"):
        MaxMarginClassifier().fit(GATE, [0, 1, 1, 0])


@pytest.mark.parametrize("class_weight", ["balanced", {0: 4, 1: 0.5}])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_pockets_class_weights_act_as_the_same_sample_weights(classes, class_weight):
    X = np.random.default_rng(0).normal(size=(400, 3))
    y = np.digitize(X[:, 0] + X[:, 1] * X[:, 2], [0.5, 1.5][: classes - 1])
    weighed = PocketPerceptron(class_weight=class_weight).fit(X, y)
    expected = PocketPerceptron().fit(X, y, compute_sample_weight(class_weight, y))
    assert_array_equal(weighed.coef_, expected.coef_)
    assert (weighed.coef_ != PocketPerceptron().fit(X, y).coef_).any()


def test_warm_start_refuses_other_classes_and_columns():
    X = pd.DataFrame({"a": [0, 1, 2], "b": [1, 0, 0]})
    model = Perceptron(warm_start=True).fit(X, ["no", "yes", "yes"])
    with pytest.raises(ValueError, match="look like other names"):
        model.fit(X, ["nein", "ja", "ja"])
    with pytest.raises(ValueError, match="same order"):
        model.fit(X[["b", "a"]], ["no", "yes", "yes"])
    assert model.predict(X).tolist() == ["no", "yes", "yes"]


def test_equal_values_of_another_type_are_checked_afresh():
    Perceptron(max_iter=9).fit([[0], [1]], [0, 1])
    for wrong in (9.0, [9]):
        with pytest.raises(ValueError, match="max_iter must be a whole number"):
            Perceptron(max_iter=wrong).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_long_weighted_pocket_run_against_a_plain_loop(noisy, container):
    X, y = noisy(rows=1500, columns=12)
    signs, costs = (
        np.where(y == y.max(), 1, -1),
        np.random.default_rng(1).integers(4, size=1500) / 3,
    )
    w, b, best, fewest = np.zeros(12), 0.0, None, np.inf
    for row in list(range(1500)) * 8:
        if costs[row] > 0 and signs[row] * (X[row] @ w + b) <= 0:
            w, b = w + signs[row] * costs[row] * X[row], b + signs[row] * costs[row]
            if (errors := np.cumsum(costs * ((X @ w + b >= 0) != (signs > 0)))[-1]) < fewest:
                best, fewest = w, errors
    model = PocketPerceptron(shuffle=False, max_iter=8, tol=None).fit(container(X), y, costs)
    assert_array_equal(model.coef_[0], best)
