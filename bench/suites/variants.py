"""The kernel, pocket and voted perceptrons, beside NumPy loops and scikit-learn's SVC."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.svm import SVC

import rosenblatt
from bench import numpy_loops
from bench.harness import SHARED_DATA, Case, Figure, Plan, Race, measure
from bench.synthetic import gaussian

EPOCHS = 10
CYCLIC: dict[str, Any] = {"max_iter": EPOCHS, "tol": None, "shuffle": False}


def _kernel(rows: int, columns: int, kernel: Any, seed: int) -> Race:
    X, y = gaussian(rows, columns, seed=seed)
    gamma = 1 / columns
    model = rosenblatt.KernelPerceptron(
        kernel=kernel, gamma=gamma, average=False, scale=False, margin=0, **CYCLIC
    )

    def check(ours: Any, theirs: tuple[int, float]) -> None:
        assert abs(ours.n_updates_ - theirs[0]) <= theirs[0] / 100

    loop = partial(numpy_loops.kernel, X, y, EPOCHS, gamma if kernel == "rbf" else None)
    return Race("Python", "NumPy", lambda: model.fit(X, y), loop, check, target=3)


def _pocket(rows: int, columns: int, seed: int) -> Race:
    X, y = gaussian(rows, columns, seed=seed)

    def check(ours: Any, errors: int) -> None:
        assert np.count_nonzero(ours.predict(X) != y) == errors

    model = rosenblatt.PocketPerceptron(**CYCLIC)
    loop = partial(numpy_loops.pocket, X, y, EPOCHS)
    return Race("Python", "NumPy", lambda: model.fit(X, y), loop, check)


def _voted(rows: int, columns: int, seed: int) -> Race:
    X, y = gaussian(rows, columns, seed=seed)
    model = rosenblatt.VotedPerceptron(**CYCLIC)
    return Race(
        "Python",
        "NumPy",
        lambda: model.fit(X, y).predict(X),
        partial(numpy_loops.voted, X, y, EPOCHS),
        np.testing.assert_array_equal,
    )


def _memory(seed: int) -> Figure:
    X, y = gaussian(100_000, 50, seed=seed)
    model = rosenblatt.KernelPerceptron(max_iter=1, tol=None)
    _, seconds, peak = measure(lambda: model.fit(X, y))
    return Figure(f"{peak / 1e6:.0f} MB; one epoch in {seconds:.1f} s", "under 1 GB", peak < 1e9)


def _mnist() -> Figure:
    table = np.loadtxt(SHARED_DATA / "mnist_5k.csv.gz", delimiter=",")
    held = np.arange(len(table)) % 5 == 0
    (X, y), (test, truth) = (
        (part[:, :-1].copy(), part[:, -1]) for part in (table[~held], table[held])
    )
    errors, lines = [], []
    for name, model in [("ours", rosenblatt.KernelPerceptron()), ("SVC", SVC())]:
        start = time.perf_counter()
        errors.append(np.mean(model.fit(X, y).predict(test) != truth))
        lines.append(f"{name} {errors[-1]:.1%} in {time.perf_counter() - start:.2f} s")
    return Figure(", ".join(lines), "within 1.5 points", errors[0] - errors[1] <= 0.015)


def cases(plan: Plan) -> Iterator[Case]:
    shapes = [(2000, 20, "rbf"), (10_000, 50, "rbf"), (5000, 500, "rbf"), (5000, 50, "linear")]
    for rows, columns, kernel in shapes[: 1 if plan.quick else None]:
        rows, columns = plan.near(rows), plan.near(columns)
        yield Case(
            f"{kernel} kernel, {rows:,} × {columns}",
            partial(_kernel, rows, columns, kernel, plan.seed),
        )
    for rows, columns in [(500, 4), (5000, 50)][: 1 if plan.quick else None]:
        rows, columns = plan.near(rows), plan.near(columns)
        yield Case(f"pocket, {rows:,} × {columns}", partial(_pocket, rows, columns, plan.seed))
        yield Case(
            f"voted, fit and predict, {rows:,} × {columns}",
            partial(_voted, rows, columns, plan.seed),
        )
    if not plan.quick:
        yield Case("rbf kernel, 100,000 × 50, peak memory", partial(_memory, plan.seed))
        if SHARED_DATA.exists():
            yield Case("rbf kernel on mnist_5k, held-out error, fit and predict", _mnist)
