"""Ten epochs of the plain perceptron, beside scikit-learn and mlpack, timing the whole call."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import Perceptron

import rosenblatt
from bench import library
from bench.harness import SHARED_DATA, Case, Plan, Race
from bench.synthetic import gaussian, zipf

EPOCHS = 10
Data = Callable[[], tuple[Any, Any]]


def _size(X: Any) -> int:
    return int(X.data.nbytes + X.indices.nbytes if hasattr(X, "indices") else X.nbytes)


def _race(data: Data, target: float = 2, weighted: bool = False, **shared: Any) -> Race:
    X, y = data()
    settings = {"max_iter": EPOCHS, "tol": None, "shuffle": False, "n_jobs": 2, **shared}
    # scikit-learn slows the intercept on sparse rows, so only models without one can be compared.
    settings["fit_intercept"] = isinstance(X, np.ndarray)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y)) if weighted else None
    peer_settings = settings | {"n_jobs": settings["n_jobs"] if len(y) * X.shape[1] > 1e6 else 1}

    def check(ours: Any, theirs: Any) -> None:
        assert ours.n_iter_ == theirs.n_iter_ or ours.converged_
        if settings["shuffle"] or X.dtype == np.float32:
            assert abs(ours.score(X, y) - theirs.score(X, y)) < 0.15
        elif "penalty" in settings:
            np.testing.assert_allclose(ours.coef_, theirs.coef_, rtol=1e-6, atol=1e-6)
        else:
            np.testing.assert_array_equal(ours.coef_, theirs.coef_)
            np.testing.assert_array_equal(ours.intercept_, theirs.intercept_)

    return Race(
        "Python",
        "scikit-learn",
        lambda: rosenblatt.Perceptron(**settings).fit(X, y, sample_weight=weights),
        lambda: Perceptron(**peer_settings).fit(X, y, sample_weight=weights),
        check,
        target,
        bytes_read=_size(X) * EPOCHS if settings["max_iter"] == EPOCHS else 0,
        calls=max(1, 2_000_000 // (_size(X) * settings["max_iter"] // EPOCHS + 50_000)),
    )


def _library_race(data: Data, plan: Plan, shuffle: bool, target: float, predict: bool) -> Race:
    X, y = data()
    rows = library.Rows(plan, X, y)
    peer = Perceptron(max_iter=EPOCHS, tol=None, shuffle=shuffle, n_jobs=2)
    if predict:
        peer.fit(X, y)

    def check(result: Any, _: Any) -> None:
        assert result["epochs"] == peer.n_iter_
        assert shuffle or result["weights"] == [*peer.coef_[0], *peer.intercept_]

    ours = partial(
        rows.train,
        "plain",
        timed=["predict" if predict else "train"],
        order="shuffle" if shuffle else "cyclic",
        epochs=EPOCHS,
    )
    theirs = partial(peer.predict, X) if predict else partial(peer.fit, X, y)
    return Race(
        "C++", "scikit-learn", ours, theirs, check, target, X.nbytes * (1 if predict else EPOCHS)
    )


def _joint_race(data: Data) -> Race:
    import mlpack

    X, y = data()
    model = rosenblatt.Perceptron(max_iter=EPOCHS, tol=None, shuffle=False, multiclass="joint")

    def check(ours: Any, theirs: Any) -> None:
        predicted = mlpack.perceptron(input_model=theirs["output_model"], test=X)["predictions"]
        assert abs(ours.score(X, y) - np.mean(predicted == y)) < 0.05

    return Race(
        "Python",
        "mlpack",
        lambda: model.fit(X, y),
        lambda: mlpack.perceptron(training=X, labels=y, max_iterations=EPOCHS),
        check,
        target=4,
        bytes_read=X.nbytes * EPOCHS,
    )


def _changed(data: Data, change: Callable[[Any], Any]) -> Data:
    return lambda: (change(data()[0]), data()[1])


def _real(name: str, skip: int = 0) -> tuple[Any, Any]:
    table = np.loadtxt(SHARED_DATA / name, delimiter=",", dtype=str, skiprows=skip)
    return table[:, :-1].astype(float), np.unique(table[:, -1], return_inverse=True)[1]


def _both_orders(name: str, data: Data, targets: tuple[float, float] = (2, 2)) -> Iterator[Case]:
    yield Case(f"{name}, cyclic", partial(_race, data, targets[0]))
    yield Case(f"{name}, shuffled", partial(_race, data, targets[1], shuffle=True))


def _headline(plan: Plan) -> Iterator[Case]:
    part = 10 if plan.quick else 1
    for rows, columns, classes, noise, targets in [
        (1_000_000 // part, 100, 2, 0.05, (4, 12)),
        (2_000_000 // part, 8, 2, 0.05, (4, 12)),
        (20_000 // part, 2000, 2, 0.05, (4, 5)),
        (60_000 // part, 784, 10, 0.0, (8, 16)),
    ]:
        data = partial(gaussian, rows, columns, classes, noise, plan.seed)
        name = f"{rows:,} × {columns:,}" + (f", {classes} classes" if classes > 2 else "")
        yield from _both_orders(name, data, targets)
        if classes > 2:
            yield Case(f"{name}, joint", partial(_joint_race, data))
        elif columns == 100:
            for case, shuffle, target, predict in [
                ("cyclic", False, targets[0], False),
                ("shuffled", True, targets[1], False),
                ("predict", False, 2, True),
            ]:
                yield Case(
                    f"{name}, {case}", partial(_library_race, data, plan, shuffle, target, predict)
                )
    rows = 500_000 // part
    words = partial(zipf, rows, 1_000_000, 40, seed=plan.seed)
    yield from _both_orders(f"sparse {rows:,} × 1,000,000, 40 a row", words, (2, 6))


def _shapes(plan: Plan) -> Iterator[Case]:
    near = plan.near
    for rows, columns, classes, noise in [
        (100, 20, 2, 0.05),
        (3000, 30, 2, 0.05),
        (500_000, 2, 2, 0.05),
        (200_000, 24, 2, 0.05),
        (30_000, 300, 2, 0.0),
        (4000, 5000, 2, 0.05),
        (100_000, 12, 3, 0.05),
        (10_000, 50, 100, 0.05),
    ][:: 3 if plan.quick else 1]:
        rows, columns = near(rows), near(columns)
        name = f"{rows:,} × {columns:,}" + (f", {classes} classes" if classes > 2 else "")
        data = partial(gaussian, rows, columns, classes, noise, plan.seed)
        yield from _both_orders(name + ("" if noise else ", separable"), data)
    for rows, columns, per_row, classes in [
        (400_000, 50_000, 5, 2),
        (20_000, 200_000, 500, 2),
        (50_000, 100_000, 40, 20),
    ][: 0 if plan.quick else None]:
        rows, columns, per_row = near(rows), near(columns), near(per_row)
        name = f"sparse {rows:,} × {columns:,}, {per_row} a row"
        words = partial(zipf, rows, columns, per_row, classes, 0.05, plan.seed)
        yield from _both_orders(name + (f", {classes} classes" if classes > 2 else ""), words)

    rows, columns = near(20_000 if plan.quick else 200_000), near(60)
    data = partial(gaussian, rows, columns, seed=plan.seed)
    name = f"{rows:,} × {columns}"
    yield from _both_orders(f"{name}, float32", _changed(data, lambda X: X.astype(np.float32)))
    yield from _both_orders(f"{name}, Fortran order", _changed(data, np.asfortranarray))
    yield Case(
        f"{name}, weights, cyclic", partial(_race, data, weighted=True, class_weight="balanced")
    )
    yield Case(f"{name}, L2, cyclic", partial(_race, data, penalty="l2"))
    yield Case(f"{name}, elastic net, cyclic", partial(_race, data, penalty="elasticnet"))
    yield Case(f"{name}, one thread, cyclic", partial(_race, data, n_jobs=1))
    yield Case(f"{name}, one thread, shuffled", partial(_race, data, n_jobs=1, shuffle=True))


def cases(plan: Plan) -> Iterator[Case]:
    yield from _headline(plan)
    yield from _shapes(plan)
    if SHARED_DATA.exists() and not plan.quick:
        yield Case("spambase, cyclic", partial(_race, partial(_real, "spambase.data", 1)))
        yield from _both_orders("mnist_5k", partial(_real, "mnist_5k.csv.gz"))
        sonar = partial(_real, "sonar.csv")
        yield Case("sonar to convergence", partial(_race, sonar, 4, max_iter=300_000))
