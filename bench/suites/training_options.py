"""The plain perceptron with other options, on unusual shapes, and through C++."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import Perceptron

import rosenblatt
from bench import library
from bench.harness import SHARED_DATA, Case, Plan, Race
from bench.suites.training import EPOCHS, Data, both_orders, race
from bench.synthetic import gaussian, zipf


def _library_race(data: Data, plan: Plan, shuffle: bool, predict: bool) -> Race:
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
    return Race("C++", "scikit-learn", ours, theirs, check)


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
    )


def _real(name: str, skip: int = 0) -> tuple[Any, Any]:
    table = np.loadtxt(SHARED_DATA / name, delimiter=",", dtype=str, skiprows=skip)
    return table[:, :-1].astype(float), np.unique(table[:, -1], return_inverse=True)[1]


def _shapes(plan: Plan) -> Iterator[Case]:
    near = plan.near
    for rows, columns, classes in [
        (100, 20, 2),
        (3000, 30, 2),
        (500_000, 2, 2),
        (100_000, 12, 3),
        (10_000, 50, 100),
        (30_000, 784, 10),
    ][:: 3 if plan.quick else 1]:
        rows, columns = near(rows), near(columns)
        name = f"{rows:,} × {columns:,}" + (f", {classes} classes" if classes > 2 else "")
        data = partial(gaussian, rows, columns, classes, seed=plan.seed)
        yield from both_orders(name, data)
    yield Case(f"{name}, joint", partial(_joint_race, data))
    for rows, columns, per_row, classes in [
        (400_000, 50_000, 5, 2),
        (500_000, 1_000_000, 40, 2),
        (20_000, 200_000, 500, 2),
        (50_000, 100_000, 40, 20),
    ][: 0 if plan.quick else None]:
        rows, columns, per_row = near(rows), near(columns), near(per_row)
        name = f"sparse {rows:,} × {columns:,}, {per_row} a row"
        words = partial(zipf, rows, columns, per_row, classes, 0.05, plan.seed)
        yield from both_orders(name + (f", {classes} classes" if classes > 2 else ""), words)


def _options(plan: Plan) -> Iterator[Case]:
    rows, columns = plan.near(30_000 if plan.quick else 300_000), plan.near(100)
    data = partial(gaussian, rows, columns, seed=plan.seed)
    name = f"{rows:,} × {columns}"
    for case, shuffle, predict in [
        ("cyclic", False, False),
        ("shuffled", True, False),
        ("predict", False, True),
    ]:
        yield Case(f"{name}, {case}", partial(_library_race, data, plan, shuffle, predict))
    options: dict[str, dict[str, Any]] = {
        "weights, cyclic": {"weighted": True, "class_weight": "balanced"},
        "L2, cyclic": {"penalty": "l2"},
        "elastic net, cyclic": {"penalty": "elasticnet"},
        "one thread, cyclic": {"n_jobs": 1},
        "one thread, shuffled": {"n_jobs": 1, "shuffle": True},
        "no working copy, cyclic": {"working_copy": False},
        "no working copy, shuffled": {"working_copy": False, "shuffle": True},
    }
    for case, settings in options.items():
        yield Case(f"{name}, {case}", partial(race, data, **settings))


def cases(plan: Plan) -> Iterator[Case]:
    yield from _shapes(plan)
    yield from _options(plan)
    if SHARED_DATA.exists() and not plan.quick:
        yield Case("spambase, cyclic", partial(race, partial(_real, "spambase.data", 1)))
        yield from both_orders("5,000 MNIST digits, 10 classes", partial(_real, "mnist_5k.csv.gz"))
        sonar = partial(_real, "sonar.csv")
        yield Case("sonar to convergence", partial(race, sonar, 4, max_iter=300_000))
