"""AutoPerceptron, and the reasons that it and the linear estimators give."""

import json
import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import softmax
from sklearn.metrics import log_loss
from test_ecosystem import failures

import rosenblatt
from rosenblatt import AutoPerceptron, AveragedPerceptron


def synthetic_table(rows=3000, classes=2, seed=0):
    """The class depends on the size of `x`, on `shop`, and on nothing else."""
    rng = np.random.default_rng(seed)
    x, shop = rng.normal(size=rows), rng.integers(4, size=rows)
    score = abs(x) + 0.3 * (shop % 2) + rng.normal(scale=0.1, size=rows)
    X = pd.DataFrame(
        {
            "id": np.arange(rows),
            "noise": rng.normal(size=rows),
            "x": x,
            "shop": [f"s{n}" for n in shop],
        }
    )
    X.loc[::9, "noise"] = np.nan
    return X, np.digitize(score, [0.8, 1.4][: classes - 1])


def test_scikit_learns_checks():
    assert failures(AutoPerceptron()) == []


@pytest.mark.parametrize("classes", [2, 3])
def test_learns_a_curve_and_knows_how_sure_it_is(classes):
    model = AutoPerceptron().fit(*synthetic_table(classes=classes))
    X, y = synthetic_table(classes=classes, seed=1)
    probabilities = model.predict_proba(X)
    assert model.score(X, y) > 0.86
    assert log_loss(y, probabilities) < 0.3
    assert probabilities.max(axis=1).mean() == pytest.approx(model.score(X, y), abs=0.03)
    assert_array_equal(probabilities.argmax(axis=1), model.predict(X))
    ranked = model.feature_names_in_[np.argsort(-model.feature_importances_)]
    assert ranked.tolist() == ["x", "shop", "noise", "id"]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", [AutoPerceptron, AveragedPerceptron])
def test_reasons_add_up_to_the_score(kind, classes):
    X, y = synthetic_table(classes=classes)
    model = kind().fit(X, y)
    reasons = model.explain(X)
    assert reasons.shape == (3000, 4, 3)[:classes]
    assert not reasons[:, 0].any()
    assert_allclose(reasons.sum(axis=1) + model.base_score_, model.decision_function(X), atol=1e-9)


def test_a_linear_models_importance_is_weight_times_spread(noisy):
    X, y = noisy(rows=2000)
    model = AveragedPerceptron().fit(X * np.geomspace(1, 1000, 7), y)
    expected = abs(model.coef_[0]) * X.std(axis=0) * np.geomspace(1, 1000, 7)
    assert_allclose(model.feature_importances_, expected, rtol=0.02)


def test_nan_in_an_array_is_a_blank_to_learn_from():
    X = np.random.default_rng(0).normal(size=(2000, 2))
    y = np.arange(2000) % 3 == 0
    X[y, 1] = np.nan
    assert AutoPerceptron().fit(X, y).score(X, y) > 0.99


def test_the_threshold_moves_decisions_and_is_saved(tmp_path):
    X, y = synthetic_table()
    model = AutoPerceptron().fit(X, y).set_params(threshold=0.1)
    model.save(tmp_path / "model.json")
    expected = model.predict_proba(X)[:, 1] >= 0.1
    for twin in model, rosenblatt.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
        assert twin.threshold == 0.1
        assert_array_equal(twin.predict(X), expected)
    with pytest.raises(ValueError, match="threshold"):
        AutoPerceptron(threshold=2).fit(X, y)


def test_weights_favour_their_rows():
    X, y = synthetic_table()
    plain = AutoPerceptron().fit(X, y).predict(X).mean()
    assert AutoPerceptron(class_weight={1: 20}).fit(X, y).predict(X).mean() > plain + 0.02
    assert AutoPerceptron().fit(X, y, 1 + 19 * y).predict(X).mean() > plain + 0.02


def test_goes_on_with_new_categories(tmp_path):
    X, y = synthetic_table(6000)
    test = synthetic_table(seed=1)
    old = (X["shop"] != "s3") & (X["id"] < 3000)
    AutoPerceptron().partial_fit(X[old], y[old], classes=[0, 1]).save(tmp_path / "model.json")
    for go_on in AutoPerceptron.partial_fit, AutoPerceptron.fit:
        model = rosenblatt.load(tmp_path / "model.json").set_params(warm_start=True)
        go_on(model, X[~old], y[~old])
        assert "shop=s3" in model.get_feature_names_out()
        assert model.score(*test) > 0.9


def test_small_batches_come_close_to_one_fit():
    (X, y), test = synthetic_table(1000), synthetic_table(seed=1)
    X, model = X.drop(columns="id"), AutoPerceptron()
    for first in range(0, 1000, 10):
        model.partial_fit(X[first : first + 10], y[first : first + 10], classes=[0, 1])
        model = pickle.loads(pickle.dumps(model))
    assert model.score(*test) > AutoPerceptron().fit(X, y).score(*test) - 0.02


def test_dask(monkeypatch):
    X, y = synthetic_table(8000)
    test = synthetic_table(seed=1)
    serial = AutoPerceptron().fit(X, y)
    lazy = dd.from_pandas(X.assign(y=y), npartitions=4)
    with dask.config.set(scheduler="synchronous"):
        small = rosenblatt.dask.fit(AutoPerceptron(), lazy[list(X)], lazy["y"])
        monkeypatch.setattr("rosenblatt.dask._MOST_ROWS_FOR_UNITS", 2000)
        mixed = rosenblatt.dask.fit(AutoPerceptron(), lazy[list(X)], lazy["y"])
    assert_array_equal(small.predict_proba(X), serial.predict_proba(X))
    assert mixed.score(*test) > serial.score(*test) - 0.015
    assert log_loss(test[1], mixed.predict_proba(test[0])) < 0.22


def synthetic_sparse(rows, classes=2, seed=0):
    """Sparse rows whose labels are drawn from a softmax of linear scores."""
    rng = np.random.default_rng(seed)
    X = sparse.csr_matrix(rng.random((rows, 400)) < 0.03, dtype=float)
    scores = X @ np.random.default_rng(99).normal(size=(400, classes))
    return X, np.argmax(scores + rng.gumbel(size=scores.shape), axis=1)


def excess_log_loss(model, X, y):
    """How much log loss the best of many temperatures would save."""
    logs = np.log(model.predict_proba(X))
    best = min(log_loss(y, softmax(logs * t, axis=1)) for t in np.geomspace(0.1, 100, 61))
    return log_loss(y, np.exp(logs)) - best


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("batch", [200, 1000])
@pytest.mark.parametrize("saved", [False, True])
def test_a_linear_model_stays_calibrated_as_it_learns_more(classes, batch, saved, tmp_path):
    X, y = synthetic_sparse(6000, classes)
    model = AutoPerceptron().partial_fit(X[:batch], y[:batch], classes=range(classes))
    if saved:
        model.save(tmp_path / "model.json")
        model = rosenblatt.load(tmp_path / "model.json")
    for start in range(batch, 6000, batch):
        model.partial_fit(X[start : start + batch], y[start : start + batch])
    assert excess_log_loss(model, *synthetic_sparse(2000, classes, seed=1)) < 0.03


def test_rows_given_again_do_not_calibrate():
    X, _ = synthetic_sparse(400)
    y = np.random.default_rng(0).integers(2, size=400)
    model = AutoPerceptron()
    for _ in range(20):
        model.partial_fit(X, y, classes=[0, 1])
        model = pickle.loads(pickle.dumps(model))
    # The labels are noise, so any confidence comes from rows that were learnt by heart.
    assert abs(model.predict_proba(synthetic_sparse(500, seed=1)[0]) - 0.5).mean() < 0.2


@pytest.mark.parametrize("store", [sparse.csr_matrix, sparse.csr_matrix.toarray])
def test_nan_in_wide_sparse_rows_counts_as_zero(store):
    zeros, y = synthetic_sparse(500)
    blanks = zeros.copy()
    zeros.data[::7], blanks.data[::7] = 0, np.nan
    zeros, blanks = store(zeros), store(blanks)
    for learn in AutoPerceptron.fit, lambda *given: AutoPerceptron.partial_fit(*given, [0, 1]):
        model, expected = learn(AutoPerceptron(), blanks, y), learn(AutoPerceptron(), zeros, y)
        assert_array_equal(model.predict_proba(blanks), expected.predict_proba(zeros))
        assert_array_equal(model.explain(blanks[:9]), expected.explain(zeros[:9]))


def test_weights_too_large_to_add_up_act_as_their_ratios():
    X, y = synthetic_table(500)
    heavy = AutoPerceptron().fit(X, y, sample_weight=np.full(500, 2.0**1023))
    assert_array_equal(heavy.predict_proba(X), AutoPerceptron().fit(X, y).predict_proba(X))


def test_a_negative_variance_marks_a_file_as_damaged(tmp_path):
    path = tmp_path / "model.json"
    AutoPerceptron().fit(*synthetic_table(100)).save(path)
    document = json.loads(path.read_text())
    document["rule"]["effect_variances"][0] = -1
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match=r"damaged.*variance"):
        rosenblatt.load(path)
