"""Calls from Python, other than the big training table, beside scikit-learn."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rosenblatt
from bench.harness import Case, Figure, Plan, Race, run
from bench.synthetic import gaussian, zipf

PEER = "scikit-learn"
CYCLIC: dict[str, Any] = {"shuffle": False, "tol": None, "max_iter": 5}


def blobs(plan: Plan) -> tuple[Any, Any]:
    rng = np.random.default_rng(plan.seed)
    y = np.where(np.arange(plan.near(100)) < plan.near(100) / 2, -1, 1)
    return rng.normal(y[:, None], np.where(y < 0, 0.4, 0.5)[:, None], (len(y), plan.near(2))), y


def same_weights(ours: Any, theirs: Any) -> None:
    assert_array_equal(ours.coef_, theirs.coef_)


def as_accurate(X: Any, y: Any, slack: float) -> Callable[[Any, Any], None]:
    def check(ours: Any, theirs: Any) -> None:
        assert ours.score(X, y) >= theirs.score(X, y) - slack

    return check


def race(
    work: Callable[[Any], Any],
    parameters: dict[str, Any],
    check: Callable[[Any, Any], None],
    target: float,
    *,
    fitted_on: tuple[Any, Any] | None = None,
    calls: int = 1,
) -> Race:
    """The same call on our estimator and on scikit-learn's."""
    pair = rosenblatt.Perceptron(**parameters), linear_model.Perceptron(**parameters)
    if fitted_on:
        same_weights(*(model.fit(*fitted_on) for model in pair))
    ours, theirs = (partial(work, model) for model in pair)
    return Race("Python", PEER, ours, theirs, check, target, calls=calls)


def small_fit(plan: Plan) -> Race:
    X, y = blobs(plan)
    return race(lambda model: model.fit(X, y), {}, as_accurate(X, y, 0), 10, calls=100)


def small_noisy_fit(plan: Plan) -> Race:
    X, y = gaussian(plan.near(100), plan.near(2), seed=plan.seed)
    parameters = {"shuffle": False, "tol": 1e-3}
    return race(lambda model: model.fit(X, y), parameters, same_weights, 10, calls=100)


def one_row_predict(plan: Plan) -> Race:
    X, y = blobs(plan)
    row = X[:1]
    return race(
        lambda model: model.predict(row),
        CYCLIC,
        assert_array_equal,
        10,
        fitted_on=(X, y),
        calls=500,
    )


# Without an intercept, scikit-learn's sparse model is its dense one.
SPARSE: dict[str, Any] = CYCLIC | {"fit_intercept": False}


def one_row_partial_fit(plan: Plan, wide: bool) -> Race:
    X, y = zipf(100, plan.near(2**20), plan.near(40), seed=plan.seed) if wide else blobs(plan)
    row, label = X[:1], y[:1]
    return race(
        lambda model: model.partial_fit(row, label),
        SPARSE if wide else CYCLIC,
        same_weights,
        10,
        fitted_on=(X, y),
        calls=50 if wide else 200,
    )


def batch_predict(
    plan: Plan, rows: int, columns: int, classes: int = 2, hold: Callable[[Any], Any] = np.asarray
) -> Race:
    X, y = gaussian(rows, columns, classes, seed=plan.seed)
    sample, X = hold(X[:500]), hold(X)
    return race(
        lambda model: model.predict(X), CYCLIC, assert_array_equal, 2, fitted_on=(sample, y[:500])
    )


def sparse_predict(plan: Plan, rows: int) -> Race:
    X, y = zipf(rows, plan.near(1_000_000), plan.near(40), seed=plan.seed)
    return race(
        lambda model: model.predict(X),
        SPARSE,
        assert_array_equal,
        2,
        fitted_on=(X[:9999], y[:9999]),
    )


def default_fit(plan: Plan, rows: int, columns: int, classes: int) -> Race:
    X, y = gaussian(rows, columns, classes, seed=plan.seed)
    # On noisy data the last weights' accuracy swings by several points from epoch to epoch.
    return race(lambda model: model.fit(X, y), {}, as_accurate(X, y, 0.15), 5)


def averaged_fit(plan: Plan, rows: int, columns: int, classes: int) -> Race:
    X, y = gaussian(rows, columns, classes, seed=plan.seed)
    ours = rosenblatt.AveragedPerceptron(max_iter=5, tol=None)
    theirs = make_pipeline(
        StandardScaler(), linear_model.SGDClassifier(average=True, max_iter=5, tol=None, n_jobs=2)
    )
    check = as_accurate(X, y, 0.01)
    return Race("Python", PEER, lambda: ours.fit(X, y), lambda: theirs.fit(X, y), check, 5)


def grid_search(plan: Plan, peer: str, model: Any) -> Race:
    X, y = gaussian(plan.near(100_000), plan.near(50), seed=plan.seed)

    def search(model: Any) -> Any:
        model.set_params(**CYCLIC | {"max_iter": 30})
        grid = GridSearchCV(model, {"eta0": [0.5, 1]}, cv=3, n_jobs=2, refit=False)
        return grid.fit(X, y).cv_results_["mean_test_score"]

    ours, theirs = partial(search, rosenblatt.Perceptron()), partial(search, model)
    ours(), theirs()  # The worker processes start, and import what each side needs.
    return Race("Python", peer, ours, theirs, assert_allclose)


def default_threads(plan: Plan) -> Figure:
    both = grid_search(plan, "n_jobs=1", rosenblatt.Perceptron(n_jobs=1))
    # Single rounds scatter by a fifth either way.
    ratio = run(both, rounds=41, budget_seconds=50).ratio
    return Figure(f"{ratio:.2f} times as fast as n_jobs=1", "at least 0.95", ratio >= 0.95)


def save_and_load(plan: Plan) -> Race:
    X, y = zipf(plan.near(2000), plan.near(2**20), plan.near(40), seed=plan.seed)
    ours = rosenblatt.Perceptron(**SPARSE).fit(X, y)
    theirs = linear_model.Perceptron(**SPARSE).fit(X, y)
    path, pickled = plan.scratch / "model.json", plan.scratch / "model.pickle"

    def as_json() -> Any:
        ours.save(path)
        return rosenblatt.load(path)

    def as_pickle() -> Any:
        pickled.write_bytes(pickle.dumps(theirs))
        return pickle.loads(pickled.read_bytes())

    return Race("Python", "pickle", as_json, as_pickle, same_weights, calls=5)


def cases(plan: Plan) -> Iterator[Case]:
    def case(name: str, prepare: Callable[..., Race | Figure], *arguments: Any) -> Case:
        return Case(name, partial(prepare, plan, *arguments))

    def shaped(
        name: str,
        prepare: Callable[..., Race],
        rows: int,
        columns: int,
        classes: int = 2,
        *more: Any,
    ) -> Case:
        """`name` has a place for the shape."""
        rows, columns = plan.near(rows), plan.near(columns)
        shape = f"{rows:,} × {columns}" + (f", {classes} classes" if classes > 2 else "")
        return case(name.format(shape), prepare, rows, columns, classes, *more)

    tiny, features = f"{plan.near(100)} × {plan.near(2)}", f"{plan.near(2**20):,} features"
    rows = 50_000 if plan.quick else 500_000
    yield case(f"fit {tiny}, separable", small_fit)
    yield case("predict one row", one_row_predict)
    yield case("partial_fit one row", one_row_partial_fit, False)
    yield shaped("predict {}", batch_predict, rows, 100)
    yield shaped("default fit {}", default_fit, rows, 50)
    yield shaped("averaged fit {}", averaged_fit, rows, 50)
    if plan.quick:
        return
    yield case(f"fit {tiny}, noisy, tol=1e-3", small_noisy_fit)
    yield case(f"partial_fit one sparse row, {features}", one_row_partial_fit, True)
    yield shaped("predict {}", batch_predict, 2_000_000, 8)
    yield shaped("predict {}", batch_predict, 30_000, 784, 10)
    yield shaped("predict {}, pandas", batch_predict, 300_000, 50, 2, pd.DataFrame)
    yield shaped("predict {}, Polars", batch_predict, 300_000, 50, 2, pl.DataFrame)
    yield shaped("predict {}, pandas", batch_predict, 30_000, 784, 10, pd.DataFrame)
    yield case(f"predict {plan.near(300_000):,} sparse rows", sparse_predict, plan.near(300_000))
    yield shaped("default fit {}, noisy", default_fit, 100, 2)
    yield shaped("default fit {}", default_fit, 2000, 20)
    yield shaped("default fit {}", default_fit, 20_000, 200, 10)
    yield shaped("averaged fit {}", averaged_fit, 20_000, 200, 10)
    yield case("GridSearchCV(n_jobs=2)", grid_search, PEER, linear_model.Perceptron())
    yield case("GridSearchCV(n_jobs=2), default threads", default_threads)
    yield case(f"save and load, {features}", save_and_load)
