"""Verdicts against HiGHS, which is asked only whether a hyperplane exists.

Our times include the widest margin, gamma and the check of the evidence.
"""

import json
import subprocess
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
from bench.harness import COMMAND, SHARED_DATA, Case, Figure, Plan, Race, run

Data = tuple[Any, NDArray[np.bool_]]
Source = Callable[[], Data]

# HiGHS can take minutes on flipped labels. It is stopped, so that ratio is a lower bound.
HIGHS_SECONDS = 10


def synthetic(plan: Plan, rows: int, columns: int, flipped: int = 0) -> Data:
    rng = np.random.default_rng(plan.seed)
    X = rng.standard_normal((rows, columns))
    y = X @ rng.standard_normal(columns) > 0.1
    y[:flipped] ^= True
    return X, y


def in_mixed_units(plan: Plan, rows: int, columns: int) -> Data:
    X, y = synthetic(plan, rows, columns)
    X *= np.logspace(-3, 6, columns)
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
    path = plan.scratch / "separable.csv"
    pl.DataFrame(X).with_columns(label=y.astype(int)).write_csv(path)

    def theirs() -> str:
        values = pl.read_csv(path).to_numpy(order="c")
        return highs(values[:, :-1], values[:, -1] == 1)

    def check(ours: bytes, verdict: str) -> None:
        assert json.loads(ours)["verdict"] == verdict

    ours = partial(subprocess.check_output, [COMMAND, "separable", path, "--json"])
    return Race("command", "Polars + HiGHS", ours, theirs, check, 20)


def against_ten_passes(source: Source) -> Race:
    X, y = source()
    return Race(
        "Python",
        "scikit-learn, 10 passes",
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
    work = partial(rosenblatt.separability, X, y)
    race = Race("Python", "", work, lambda: None, lambda ours, _none: check_evidence(ours, X, y))
    used = run(race, rounds=1, budget_seconds=0).peak_bytes
    allowed = 32 * (len(X) + X.shape[1] ** 2)
    return Figure(f"{used / 1e6:.0f} MB", f"32 (n + d²) = {allowed / 1e6:.0f} MB", used <= allowed)


def cases(plan: Plan) -> Iterator[Case]:
    def versus_highs(name: str, source: Source, target: float = 2) -> Case:
        return Case(f"verdict, {name}", partial(against_highs, source, target))

    tall = partial(synthetic, plan, 50_000, 50)
    yield versus_highs("100 × 2", partial(synthetic, plan, 100, 2))
    yield versus_highs("50,000 × 50", tall, 20)
    yield Case("max-margin, 1,000 × 20", partial(widest_margin, partial(synthetic, plan, 1000, 20)))
    if SHARED_DATA.is_dir():
        yield versus_highs("sonar", partial(table, "sonar.csv", "R"))
        yield versus_highs("MNIST digit 0", partial(table, "mnist_5k.csv.gz", 0))
    if plan.quick:
        return
    if SHARED_DATA.is_dir():
        yield versus_highs("MNIST digit 8", partial(table, "mnist_5k.csv.gz", 8))
        yield versus_highs("sparse text", partial(libsvm, "sofia_demo.train"))
        yield versus_highs("mushrooms, one-hot", partial(libsvm, "agaricus.txt.train"))
    yield versus_highs("50,000 × 50, 3 labels flipped", partial(tall, flipped=3), 20)
    yield versus_highs("50,000 × 50, mixed units", partial(in_mixed_units, plan, 50_000, 50), 20)
    yield versus_highs("600 × 300", partial(synthetic, plan, 600, 300))
    yield versus_highs("200 × 2,000", partial(synthetic, plan, 200, 2000))
    yield Case("verdict, CSV of 50,000 × 50", partial(by_command, plan, tall))
    for name, flipped in ("1,000,000 × 100", 0), ("1,000,000 × 100, 3 labels flipped", 3):
        huge = partial(synthetic, plan, 1_000_000, 100, flipped)
        yield Case(f"verdict, {name}", partial(against_ten_passes, huge))
        yield Case(f"extra memory, {name}", partial(extra_memory, huge))
