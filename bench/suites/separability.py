"""Verdicts against HiGHS, which is asked only whether a hyperplane exists.

Our times include the widest margin, gamma and the check of the evidence.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linprog
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import Perceptron
from sklearn.svm import SVC

import rosenblatt
from bench.command import run_command, write_csv
from bench.harness import SHARED_DATA, Case, Figure, Plan, Race, measure
from bench.synthetic import separated

Data = tuple[Any, NDArray[np.bool_]]
Source = Callable[[], Data]

# HiGHS can take minutes on flipped labels. It is stopped, so that ratio is a lower bound.
HIGHS_SECONDS = 10


def in_mixed_units(source: Source) -> Data:
    X, y = source()
    X *= np.logspace(-3, 6, X.shape[1])
    X[:, -1] += 1.7e9
    return X, y


def table(name: str, positive: object) -> Data:
    frame = pl.read_csv(SHARED_DATA / name, has_header=False, infer_schema_length=None)
    return frame[:, :-1].to_numpy(order="c").astype(float), frame[:, -1].to_numpy() == positive


def libsvm(name: str) -> Data:
    X, y = load_svmlight_file(SHARED_DATA / name)
    return X, y > 0


def highs(X: Any, y: NDArray[np.bool_]) -> str:
    rows, columns = X.shape
    extended = sparse.hstack([sparse.csr_array(X), np.ones((rows, 1))])
    status = linprog(
        np.zeros(columns + 1),
        sparse.diags_array(np.where(y, -1.0, 1.0)) @ extended,
        -np.ones(rows),
        bounds=(None, None),
        options={"time_limit": HIGHS_SECONDS},
    ).status
    return {0: "separable", 2: "not_separable"}.get(status, "undecided")


def check_evidence(result: Any, X: Any, y: NDArray[np.bool_]) -> None:
    assert result.limit is None
    signs = np.where(y, 1, -1)
    if result:
        assert ((X @ result.weights + result.bias) * signs).min() > 0
    else:
        rows, weights = map(np.array, zip(*result.witness, strict=True))
        assert np.abs((weights * signs[rows]) @ X[rows]).max() < 1e-12


def against_highs(source: Source, target: float) -> Race:
    X, y = source()

    def check(ours: Any, theirs: str) -> None:
        check_evidence(ours, X, y)
        assert theirs in (ours.verdict, "undecided")

    return Race(
        "Python", "HiGHS", lambda: rosenblatt.separability(X, y), lambda: highs(X, y), check, target
    )


def by_command(plan: Plan, source: Source) -> Race:
    X, y = source()
    path = write_csv(plan.scratch / "separable.csv", X, y.astype(int))

    def theirs() -> str:
        values = pl.read_csv(path).to_numpy(order="c")
        return highs(values[:, :-1], values[:, -1] == 1)

    def check(ours: Any, verdict: str) -> None:
        assert ours["verdict"] == verdict

    ours = partial(run_command, "separable", path, "--json")
    return Race("command", "Polars + HiGHS", ours, theirs, check, 20)


def against_ten_passes(source: Source) -> Race:
    X, y = source()
    return Race(
        "Python",
        "scikit-learn, 10 epochs",
        lambda: rosenblatt.separability(X, y),
        lambda: Perceptron(max_iter=10, tol=None).fit(X, y),
        lambda ours, _theirs: check_evidence(ours, X, y),
        target=1,
    )


def widest_margin(source: Source) -> Race:
    X, y = source()

    def check(ours: Any, theirs: Any) -> None:
        assert np.linalg.norm(ours.coef_ - theirs.coef_) < 0.01 * np.linalg.norm(ours.coef_)

    return Race(
        "Python",
        "scikit-learn SVC",
        lambda: rosenblatt.MaxMarginClassifier().fit(X, y),
        lambda: SVC(kernel="linear", C=1e10).fit(X, y),
        check,
    )


def extra_memory(source: Source) -> Figure:
    X, y = source()
    result, _, used = measure(lambda: rosenblatt.separability(X, y))
    check_evidence(result, X, y)
    allowed = 32 * (len(X) + X.shape[1] ** 2)
    return Figure(f"{used / 1e6:.0f} MB", f"32 (n + d²) = {allowed / 1e6:.0f} MB", used <= allowed)


def cases(plan: Plan) -> Iterator[Case]:
    def versus_highs(name: str, source: Source, target: float = 2) -> Case:
        return Case(f"verdict, {name}", partial(against_highs, source, target))

    def synthetic(rows: int, columns: int) -> tuple[str, partial[Data]]:
        rows, columns = plan.near(rows), plan.near(columns)
        return f"{rows:,} × {columns:,}", partial(separated, rows, columns, seed=plan.seed)

    shape, tall = synthetic(50_000, 50)
    yield versus_highs(*synthetic(100, 2))
    yield versus_highs(shape, tall, 20)
    name, small = synthetic(1000, 20)
    yield Case(f"max-margin, {name}", partial(widest_margin, small))
    if SHARED_DATA.is_dir():
        yield versus_highs("sonar", partial(table, "sonar.csv", "R"))
        yield versus_highs("MNIST digit 0", partial(table, "mnist_5k.csv.gz", 0))
    if plan.quick:
        return
    if SHARED_DATA.is_dir():
        yield versus_highs("MNIST digit 8", partial(table, "mnist_5k.csv.gz", 8))
        yield versus_highs("sparse text", partial(libsvm, "sofia_demo.train"))
        yield versus_highs("mushrooms, one-hot", partial(libsvm, "agaricus.txt.train"))
    yield versus_highs(f"{shape}, 3 labels flipped", partial(tall, flipped=3), 20)
    yield versus_highs(f"{shape}, mixed units", partial(in_mixed_units, tall), 20)
    yield versus_highs(*synthetic(600, 300))
    yield versus_highs(*synthetic(200, 2000))
    yield Case(f"verdict, CSV of {shape}", partial(by_command, plan, tall))
    shape, huge = synthetic(1_000_000, 100)
    for name, source in (shape, huge), (f"{shape}, 3 labels flipped", partial(huge, flipped=3)):
        yield Case(f"verdict, {name}", partial(against_ten_passes, source))
        yield Case(f"extra memory, {name}", partial(extra_memory, source))
