"""Training and prediction on Dask."""

import os
import signal
import sys
import warnings
from collections import Counter

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, futures_of
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from rosenblatt import AveragedPerceptron, KernelPerceptron, Perceptron, _core, _partitions
from rosenblatt.dask import _spread, _stratify, fit, predict

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture(autouse=True)
def small_partitions_stay_apart(monkeypatch):
    monkeypatch.setattr("rosenblatt.dask._LEAST_ROWS", 1)


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


def partitioned(X, y, rows):
    return da.from_array(X, chunks=(rows, -1)), da.from_array(y, chunks=(rows,))


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("layout", ["even", "uneven and empty", "sorted", "many, sorted"])
def test_as_accurate_as_one_machine(noisy, classes, layout):
    X, y = noisy(rows=40_000, columns=12, classes=classes)
    X *= np.geomspace(1, 1000, 12)
    X, y, test = X[:20_000], y[:20_000], (X[20_000:], y[20_000:])
    expected = AveragedPerceptron().fit(X, y).score(*test)
    if "sorted" in layout:
        X, y = X[np.argsort(y)], np.sort(y)
    rows = {
        "even": 5000,
        "uneven and empty": (0, 3, 17_000, 0, 997, 2000),
        "sorted": tuple(np.bincount(y).tolist()),
        "many, sorted": 1000,
    }[layout]
    model = fit(AveragedPerceptron(max_iter=15), *partitioned(X, y, rows))
    assert model.score(*test) > expected - 0.005


@pytest.mark.parametrize("copies", [1, 20])
def test_keeps_up_where_learning_is_slow(data_folder, monkeypatch, copies):
    monkeypatch.undo()
    table = pd.read_csv(data_folder / "spambase.data").to_numpy()
    test, table = table[::2], np.tile(table[1::2], (copies, 1))
    X, y = table[:, :-1], table[:, -1]
    model = fit(AveragedPerceptron(), *partitioned(X, y, len(y) // 20))
    expected = AveragedPerceptron().fit(X, y).score(test[:, :-1], test[:, -1])
    assert model.score(test[:, :-1], test[:, -1]) > expected - 0.005


@pytest.mark.parametrize("by_class", [False, True])
def test_converges_on_separable_data(noisy, by_class):
    X, _ = noisy(rows=2000, columns=4)
    X = X[np.abs(X.sum(axis=1) - 1) > 0.3]
    if by_class:
        X = X[np.argsort(X.sum(axis=1))]
    y = X.sum(axis=1) > 1
    with warnings.catch_warnings(action="error"):
        model = fit(Perceptron(), *partitioned(X, y, 300))
    assert model.converged_
    assert model.history_[-1].updates == 0
    assert model.score(X, y) == 1


def test_partitions_that_are_each_separable_do_not_count_as_converged():
    X, y = np.array([[-1.0], [1], [-1], [1]]), np.array([0, 1, 1, 0])
    with pytest.warns(ConvergenceWarning):
        assert not fit(Perceptron(max_iter=9), *partitioned(X, y, 2)).converged_


def test_one_round_is_the_mean_of_the_partitions_epochs_weighted_by_updates(noisy):
    X, y = noisy()
    weights = 1 + np.arange(200) % 3
    options = {"shuffle": False, "max_iter": 1, "tol": None}
    model = fit(Perceptron(**options), *partitioned(X, y, 100), sample_weight=weights)
    halves = [
        Perceptron(**options).fit(X[half], y[half], sample_weight=weights[half])
        for half in (slice(100), slice(100, 200))
    ]
    updates = [half.n_updates_ for half in halves]
    assert_allclose(model.coef_, np.average([half.coef_ for half in halves], 0, updates))
    assert model.n_updates_ == sum(updates)


@pytest.mark.parametrize("by_class", [False, True])
def test_every_collection_gives_the_same_model(noisy, by_class):
    X, y = noisy(rows=600, classes=3)
    if by_class:
        X, y = X[np.argsort(y)], np.sort(y)
    y = np.array(["a", "b", "c"])[y]
    array, labels = partitioned(X, y, 200)
    table = pd.DataFrame(X, columns=list("stuvwxz")).assign(label=y)
    frame = dd.from_pandas(table, npartitions=3)
    expected = fit(AveragedPerceptron(max_iter=4), array, labels)
    for features, target in [
        (array.rechunk((200, 3)), labels.rechunk(77)),
        (array.rechunk((200, 4)).map_blocks(sparse.csr_array), y),
        (frame.drop(columns="label"), frame["label"]),
    ]:
        model = fit(AveragedPerceptron(max_iter=4), features, target)
        assert_array_equal(model.coef_, expected.coef_)
        assert predict(model, features).compute().tolist() == expected.predict(X).tolist()
    assert model.feature_names_in_.tolist() == list("stuvwxz")


def test_predicts_with_any_estimator_on_empty_partitions(noisy):
    X, y = noisy()
    model = KernelPerceptron().fit(X, y)
    assert_array_equal(predict(model, partitioned(X, y, (0, 150, 0, 50))[0]), model.predict(X))


@pytest.mark.parametrize("count", [5, 37])
def test_stratifying_keeps_every_row_with_its_label_and_weight(count):
    numbers = np.arange(count * 60).reshape(count, 60)
    parts = [
        dask.delayed(_partitions.Partition)(n[:, None], np.int32(n * 2 // numbers.size), n + 0.5)
        for n in numbers
    ]
    exchanged = dask.compute(*_stratify(parts))
    rows, ids, weights = _partitions.join(exchanged)
    assert sorted(rows[:, 0]) == numbers.ravel().tolist()
    assert_array_equal(ids, rows[:, 0] * 2 // numbers.size)
    assert_array_equal(weights, rows[:, 0] + 0.5)
    assert all(0.35 < part.ids.mean() < 0.65 for part in exchanged)


def test_faults_leave_the_estimator_as_it_was(noisy):
    X, y = noisy()
    model = Perceptron().fit(X, y)
    before = model.coef_
    spoilt = X.copy()
    spoilt[150, 2] = np.nan
    for features, target, cause in [
        (*partitioned(spoilt, y, 100), "partition 1: .*NaN"),
        (*partitioned(X, y * 0, 100), "1 class"),
        (*partitioned(X, y[:150], 100), "200 rows, but y has 150"),
        (*partitioned(X[:0], y[:0], 100), "no rows"),
    ]:
        with pytest.raises(ValueError, match=cause):
            fit(model, features, target)
    assert model.coef_ is before
    with pytest.raises(TypeError, match="KernelPerceptron"):
        fit(KernelPerceptron(), *partitioned(X, y, 100))
    with pytest.raises(TypeError, match="Dask array"):
        fit(model, X, y)


def sorted_rows():
    """Synthetic rows that are made on the workers, with one class in each partition."""
    y = da.arange(8000, chunks=2000) // 4000
    return da.random.default_rng(0).normal(size=(8000, 5), chunks=(2000, 5)) + y[:, None], y


def test_a_cluster_gives_the_local_model(client):
    X, y = sorted_rows()
    expected = fit(AveragedPerceptron(max_iter=5), X, y)
    with dask.config.set(scheduler=client):
        model = fit(AveragedPerceptron(max_iter=5), X, y)
        predicted = predict(model, X).compute()
    assert_array_equal(model.coef_, expected.coef_)
    assert_array_equal(predicted, expected.predict(X.compute()))


def test_partitions_on_one_worker_are_spread(client):
    rows = np.arange(600_000).reshape(6, -1)
    piled = client.scatter(list(rows), workers=min(client.nthreads()))
    spread = futures_of(_spread(list(map(dask.delayed, piled))))
    assert_array_equal(sorted(client.gather(spread), key=min), rows)
    held = Counter(worker for holders in client.who_has(spread).values() for worker in holders)
    assert sorted(held.values()) == [3, 3]


def test_losing_a_worker_does_not_change_the_model(client, monkeypatch):
    X, y = sorted_rows()
    options = {"max_iter": 6, "tol": None}
    expected = fit(AveragedPerceptron(**options), X, y)
    workers = client.run(os.getpid)
    killed = []

    class KillsAfterRoundTwo:
        def write(self, line):
            if line.startswith("epoch 2:"):
                holdings = client.has_what()
                killed.append(max(holdings, key=lambda address: len(holdings[address])))
                os.kill(workers[killed[0]], signal.SIGKILL)

    with dask.config.set(scheduler=client), monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", KillsAfterRoundTwo())
        model = fit(AveragedPerceptron(verbose=1, **options), X, y)
    assert len(killed) == 1
    assert_array_equal(model.coef_, expected.coef_)


@pytest.mark.parametrize(("n_jobs", "expected"), [(None, 1), (3, 3)])
def test_a_task_takes_its_share_of_the_threads(noisy, monkeypatch, n_jobs, expected):
    seen, share = set(), _core.Trainer.share

    def watched(trainer, *arguments):
        seen.add(trainer.threads)
        return share(trainer, *arguments)

    monkeypatch.setattr(_core.Trainer, "share", watched)
    with dask.config.set(scheduler="threads"):
        fit(Perceptron(max_iter=2, n_jobs=n_jobs), *partitioned(*noisy(rows=200), 100))
    assert seen == {expected}
