"""The estimators inside scikit-learn's tools, threads and processes."""

import multiprocessing
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from rosenblatt import (
    AveragedPerceptron,
    KernelPerceptron,
    MaxMarginClassifier,
    Perceptron,
    PocketPerceptron,
    VotedPerceptron,
    plot,
    trace,
)
from rosenblatt._threads import ALL_CORES, thread_limit

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

ORDER_MATTERS = dict.fromkeys(
    [
        "check_sample_weight_equivalence_on_dense_data",
        "check_sample_weight_equivalence_on_sparse_data",
    ],
    "for an online learner, one update of twice the size is not two updates",
)


def failures(estimator):
    results = check_estimator(
        estimator, expected_failed_checks=ORDER_MATTERS, on_fail=None, on_skip=None
    )
    assert len(results) > 50
    return [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]


@pytest.mark.parametrize(
    "estimator",
    [
        Perceptron(),
        AveragedPerceptron(),
        PocketPerceptron(),
        VotedPerceptron(),
        KernelPerceptron(),
        KernelPerceptron(kernel="precomputed"),
    ],
    ids=str,
)
def test_scikit_learns_checks(estimator):
    assert failures(estimator) == []


def test_max_margin_fails_only_the_checks_whose_data_is_not_separable():
    def is_witness(error):
        return error is not None and (
            "no hyperplane" in str(error) or is_witness(error.__context__)
        )

    assert [f for f in failures(MaxMarginClassifier()) if not is_witness(f[1])] == []


@pytest.mark.parametrize("estimator", [Perceptron(), KernelPerceptron()], ids=str)
def test_column_names_are_checked_as_in_scikit_learn(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_grid_search_on_two_processes_equals_that_on_one(noisy):
    X, y = noisy()
    pipeline = make_pipeline(StandardScaler(), Perceptron(max_iter=20))
    grid = {"perceptron__penalty": [None, "l1"], "perceptron__margin": [0, "auto"]}
    one, two = (GridSearchCV(pipeline, grid, cv=3, n_jobs=n).fit(X, y) for n in (1, 2))
    assert_array_equal(one.cv_results_["mean_test_score"], two.cv_results_["mean_test_score"])


def test_calibration(noisy):
    X, y = noisy(rows=600, classes=3)
    calibrated = CalibratedClassifierCV(AveragedPerceptron()).fit(X, y)
    assert calibrated.predict_proba(X)[np.arange(len(y)), y].mean() > 0.45


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_a_worker_of_a_full_pool_takes_one_thread(backend, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("rosenblatt._threads._SHARE", "")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    assert thread_limit(None) == ALL_CORES
    pool = joblib.Parallel(n_jobs=2, backend=backend)
    assert pool(joblib.delayed(thread_limit)(n_jobs) for n_jobs in (None, 3)) == [1, 3]


def test_a_share_meant_for_later_workers_does_not_hold_for_their_parent(monkeypatch):
    before = thread_limit(None)
    monkeypatch.setenv("OMP_NUM_THREADS", "57")
    assert thread_limit(None) == before


def fit_on_two_threads(X, y):
    return Perceptron(max_iter=3, n_jobs=2).fit(X, y).coef_


def test_a_forked_child_trains_after_its_parent(noisy):
    X, y = noisy(rows=20_000, columns=50, classes=4)
    expected = fit_on_two_threads(X, y)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(fit_on_two_threads, (X, y)).get(60), expected)


def test_threads_share_one_model(noisy):
    X, y = noisy(rows=5000, classes=3)
    model = AveragedPerceptron().fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(model.predict, np.split(X, 5)))
    assert_array_equal(np.concatenate(parts), model.predict(X))


def press_ctrl_c_during(work):
    # The timer is a Python thread, so it fires only if the work has let go of the GIL.
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):  # noqa: PT012
            timer.start()
            work()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize("estimator", [Perceptron, PocketPerceptron, KernelPerceptron])
def test_ctrl_c_ends_an_endless_fit_and_keeps_the_model(noisy, estimator):
    X, _ = noisy(rows=2000, columns=1)
    y = np.arange(2000) % 2
    model = estimator(max_iter=2).fit(X, y).set_params(max_iter=10**12, tol=None)
    before = pickle.dumps(model)
    press_ctrl_c_during(lambda: model.fit(X, y))
    assert pickle.dumps(model) == before


def test_ctrl_c_ends_a_large_gram_matrix():
    run = trace(np.ones((5000, 1000), np.float32), np.arange(5000) % 2, form="dual", max_updates=1)
    press_ctrl_c_during(lambda: run.gram)
    assert "gram" not in vars(run)


@pytest.mark.parametrize("figure", [plot.model, plot.confusion_matrix])
def test_ctrl_c_ends_the_figure_of_a_kernel_model(noisy, figure):
    X, _ = noisy(rows=2_000_000, columns=1)
    y = np.arange(len(X)) % 2
    model = KernelPerceptron(max_iter=1, tol=None).fit(X[:20_000], y[:20_000])
    press_ctrl_c_during(lambda: figure(model, X, y))
