"""Eight epochs of the plain perceptron beside scikit-learn's, on input as it arrives.

The labels of synthetic rows are noisy, with 5% changed, unless they are called clean."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import Perceptron

import rosenblatt
from bench.harness import SHARED_DATA, Case, Plan, Race
from bench.synthetic import gaussian, zipf

EPOCHS = 8
Data = Callable[[], tuple[Any, Any]]


def _size(X: Any) -> int:
    return int(X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else np.asarray(X).nbytes)


def race(data: Data, target: float = 2, weighted: bool = False, **shared: Any) -> Race:
    X, y = data()
    settings = {"max_iter": EPOCHS, "tol": None, "shuffle": False, "n_jobs": 2, **shared}
    # scikit-learn slows the intercept on sparse rows, so only models without one can be compared.
    settings["fit_intercept"] = not sparse.issparse(X)
    own = {"working_copy": settings.pop("working_copy", True)}
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y)) if weighted else None
    peer_settings = settings | {"n_jobs": settings["n_jobs"] if len(y) * X.shape[1] > 1e6 else 1}
    # scikit-learn sorts a matrix of counts in place, which must not be a gift to us.
    peer_X = X.copy() if sparse.issparse(X) else X

    def check(ours: Any, theirs: Any) -> None:
        assert ours.n_iter_ == theirs.n_iter_ or ours.converged_
        if settings["shuffle"] or theirs.coef_.dtype == np.float32:
            assert abs(ours.score(X, y) - theirs.score(X, y)) < 0.15
        elif "penalty" in settings:
            np.testing.assert_allclose(ours.coef_, theirs.coef_, rtol=1e-6, atol=1e-6)
        else:
            if sparse.issparse(X) and not X.has_sorted_indices:
                # scikit-learn sums in the stored order, which can break a tie the other way.
                theirs = Perceptron(**peer_settings).fit(X.sorted_indices(), y)
            np.testing.assert_array_equal(ours.coef_, theirs.coef_)
            np.testing.assert_array_equal(ours.intercept_, theirs.intercept_)

    return Race(
        "Python",
        "scikit-learn",
        lambda: rosenblatt.Perceptron(**settings, **own).fit(X, y, sample_weight=weights),
        lambda: Perceptron(**peer_settings).fit(peer_X, y, sample_weight=weights),
        check,
        target,
        calls=max(1, 2_000_000 // (_size(X) * settings["max_iter"] // EPOCHS + 50_000)),
    )


def both_orders(name: str, data: Data, targets: tuple[float, float] = (2, 2)) -> Iterator[Case]:
    yield Case(f"{name}, cyclic", partial(race, data, targets[0]))
    yield Case(f"{name}, shuffled", partial(race, data, targets[1], shuffle=True))


def _changed(data: Data, change: Callable[[Any], Any]) -> tuple[Any, Any]:
    X, y = data()
    return change(X), y


def _digits(dtype: type) -> tuple[Any, Any]:
    table = np.loadtxt(SHARED_DATA / "mnist_5k.csv.gz", delimiter=",", dtype=np.uint8)
    table = np.random.default_rng(0).permutation(np.tile(table, (8, 1)))
    return table[:, :-1].astype(dtype), table[:, -1] == 3


def _texts(vectorizer: Any, two_classes: bool) -> tuple[Any, Any]:
    table = pd.read_csv(SHARED_DATA / "text/reuters.train.csv.gz", keep_default_na=False)
    y = np.unique(table["label"], return_inverse=True)[1]
    commonest = np.bincount(y).argmax()
    return vectorizer().fit_transform(table["text"]), y == commonest if two_classes else y


def _synthetic(plan: Plan) -> Iterator[Case]:
    part = 10 if plan.quick else 1
    shapes: list[tuple[int, int, int, float, str, Callable[[Any], Any], tuple[float, float]]] = [
        (600_000, 45, 2, 0.05, "", np.asarray, (4.5, 13)),
        (600_000, 45, 2, 0.0, ", clean", np.asarray, (4.5, 13)),
        (1_500_000, 9, 2, 0.05, "", np.asarray, (6, 16)),
        (1_500_000, 9, 2, 0.0, ", clean", np.asarray, (6, 16)),
        (150_000, 200, 2, 0.05, ", float32", np.float32, (6, 13)),
        (15_000, 2500, 2, 0.05, "", np.asarray, (5, 5)),
        (15_000, 2500, 2, 0.0, ", clean", np.asarray, (5, 5)),
        (60_000, 120, 15, 0.05, ", 15 classes", np.asarray, (14, 25)),
        (200_000, 70, 2, 0.05, ", Fortran order", np.asfortranarray, (2, 2)),
        (200_000, 70, 2, 0.05, ", pandas", pd.DataFrame, (2, 2)),
    ]
    for rows, columns, classes, noise, form, change, targets in shapes:
        rows, columns = plan.near(rows // part), plan.near(columns)
        data = partial(gaussian, rows, columns, classes, noise, plan.seed)
        name = f"{rows:,} × {columns:,}{form}"
        yield from both_orders(name, partial(_changed, data, change), targets)
    rows, columns = plan.near(400_000 // part), plan.near(100_000)
    words = partial(zipf, rows, columns, 20, 2, 0.05, plan.seed)
    yield from both_orders(f"sparse {rows:,} × {columns:,}, 20 a row", words, (3, 6))


def cases(plan: Plan) -> Iterator[Case]:
    yield from _synthetic(plan)
    if not SHARED_DATA.exists() or plan.quick:
        return
    for name, data, targets in [
        ("Reuters, TfidfVectorizer, 2 classes", partial(_texts, TfidfVectorizer, True), (2, 3)),
        ("Reuters, CountVectorizer, 2 classes", partial(_texts, CountVectorizer, True), (2, 3)),
        ("Reuters, TfidfVectorizer, 58 classes", partial(_texts, TfidfVectorizer, False), (8, 8)),
        ("5,000 MNIST digits 8 times over, float64", partial(_digits, np.float64), (6, 8)),
        ("5,000 MNIST digits 8 times over, uint8", partial(_digits, np.uint8), (12, 16)),
    ]:
        yield from both_orders(name, data, targets)
