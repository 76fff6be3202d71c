"""`auto` beside LightGBM's defaults: held-out figures on the public tables, then time and memory.

Figures are means over three stratified folds, repeated three times on tables of under 2,000 rows.
`auto` gets each frame as it was read. The peers get it without identifiers and with one-hot
categories; LightGBM keeps the blanks, and logistic regression has them filled and is scaled.
"""

import warnings
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from sklearn.datasets import make_classification
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bench.harness import SHARED_DATA, Case, Figure, Plan, Race, measure
from bench.suites.accuracy import TABLES
from rosenblatt import AutoPerceptron

IDENTIFIERS = ["#", "Id", "Name", "No", "customerID", "id", "编号"]
MOST_BEHIND = 0.015


class Scores(NamedTuple):
    accuracy: float
    auc: float
    log_loss: float


@cache
def _labels() -> dict[str, str]:
    """Each table's label column: a name, or a number from 1 if the file has no header."""
    sources = pd.read_csv(SHARED_DATA / "tables" / "SOURCES.tsv", sep="\t")
    return dict(zip("tables/" + sources["file"], sources["label_column"], strict=True))


def _read(name: str) -> tuple[Any, NDArray[Any]]:
    read = partial(pd.read_csv, SHARED_DATA / name, na_values=["?", " ?", " "])
    if table := TABLES.get(name):
        frame = read(
            sep=table.separator, header=0 if table.header else None, encoding=table.encoding
        )
        label = frame.columns[table.label]
    else:
        label = _labels()[name]
        frame = read(header=None if label.isdigit() else 0)
        label = int(label) - 1 if label.isdigit() else label
    frame = frame.dropna(subset=label)
    y = pd.factorize(frame.pop(label), sort=True)[0]
    return frame.rename(
        columns=lambda column: f"x{column}" if isinstance(column, int) else column
    ), y


def _one_hot(frame: Any) -> Any:
    return pd.get_dummies(frame.drop(columns=IDENTIFIERS, errors="ignore")).to_numpy(float)


def _lightgbm() -> Any:
    return LGBMClassifier(verbose=-1)


def _scores(model: Any, x: Any, y: NDArray[Any]) -> Scores:
    chances = model.predict_proba(x)
    auc = roc_auc_score(y, chances[:, 1] if chances.shape[1] == 2 else chances, multi_class="ovr")
    return Scores(np.mean(model.predict(x) == y), auc, log_loss(y, chances))


@cache
def _held_out(name: str, seed: int) -> tuple[Scores, ...]:
    """Ours, LightGBM's and logistic regression's."""
    frame, y = _read(name)
    x = _one_hot(frame)
    logistic = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=1000))
    repeats = 3 if len(y) < 2000 else 1
    folds = RepeatedStratifiedKFold(n_splits=3, n_repeats=repeats, random_state=seed)
    models = [(AutoPerceptron(), frame.iloc), (_lightgbm(), x), (logistic, x)]
    with warnings.catch_warnings(action="ignore"):
        found = [
            [_scores(model.fit(rows[a], y[a]), rows[b], y[b]) for model, rows in models]
            for a, b in folds.split(x, y)
        ]
    return tuple(Scores(*mean) for mean in np.mean(found, axis=0))


def _mean(names: list[str], seed: int, field: str) -> Figure:
    ours, lightgbm, logistic = np.mean(
        [[getattr(scores, field) for scores in _held_out(name, seed)] for name in names], axis=0
    )
    if field == "log_loss":
        target = f"at most LightGBM's {lightgbm:.3f} and logistic regression's {logistic:.3f}"
        return Figure(f"{ours:.3f}", target, bool(ours <= min(lightgbm, logistic)))
    target = f"above LightGBM's {lightgbm:.2%} (logistic regression: {logistic:.2%})"
    return Figure(f"{ours:.2%}", target, bool(ours > lightgbm))


def _behind(names: list[str], seed: int) -> Figure:
    lines = []
    for name in names:
        ours, *peers = (scores.accuracy for scores in _held_out(name, seed))
        if ours < max(peers) - MOST_BEHIND:
            lines.append(f"{name.split('/')[-1].split('.')[0]} {ours:.1%} against {max(peers):.1%}")
    return Figure("; ".join(lines) or "none", "none", not lines)


def _synthetic(rows: int, columns: int, classes: int, seed: int) -> tuple[Any, Any]:
    x, y = make_classification(
        rows, columns, n_informative=min(columns - 2, 10), n_classes=classes, random_state=seed
    )
    return np.ascontiguousarray(x), y


def _public(name: str) -> tuple[Any, Any]:
    frame, y = _read(name)
    frame = frame.drop(columns=IDENTIFIERS, errors="ignore")
    # LightGBM takes words only as categoricals.
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category")), y


def _race(make: Any, predicts: bool) -> Race:
    x, y = make()
    ours, theirs = AutoPerceptron(), _lightgbm()

    def check(*models: Any) -> None:
        for model in models:
            assert np.mean(model.predict(x) == y) > np.bincount(y).max() / len(y)

    if not predicts:
        return Race("Python", "LightGBM", lambda: ours.fit(x, y), lambda: theirs.fit(x, y), check)

    def agree(own: Any, other: Any) -> None:
        assert np.mean(own == other) > 0.75

    ours.fit(x, y)
    theirs.fit(x, y)
    return Race(
        "Python", "LightGBM", lambda: ours.predict(x), lambda: theirs.predict(x), agree, target=3
    )


def _memory(rows: int, columns: int, seed: int) -> Figure:
    x, y = _synthetic(rows, columns, 2, seed)
    peak = measure(lambda: AutoPerceptron().fit(x, y))[2]
    limit = 2 * x.nbytes + 300 * rows
    return Figure(f"{peak / 1e6:.0f} MB", f"at most {limit / 1e6:.0f} MB", peak <= limit)


def cases(plan: Plan) -> Iterator[Case]:
    shapes = [(1000, 20, 2), (10_000, 10, 2), (10_000, 100, 2), (20_000, 30, 8)]
    shapes += [] if plan.quick else [(100_000, 30, 2), (1_000_000, 30, 2)]
    inputs = {}
    for rows, columns, classes in shapes:
        shape = (plan.near(rows), plan.near(columns), classes)
        name = "{:,} × {}, {} classes".format(*shape)
        inputs[name] = partial(_synthetic, *shape, plan.seed)
    if SHARED_DATA.is_dir():
        for name in ["german", "telco", "bank", "pollution"]:
            inputs[f"{name}, a frame"] = partial(_public, f"tables/{name}.csv.gz")
    for name, make in inputs.items():
        yield Case(f"fit {name}", partial(_race, make, False))
        yield Case(f"predict {name}", partial(_race, make, True))
    for rows in [100_000] if plan.quick else [100_000, 1_000_000]:
        yield Case(f"memory of fit {rows:,} × 30", partial(_memory, rows, 30, plan.seed))

    if not SHARED_DATA.is_dir():
        return
    names = [*TABLES, *_labels()][:: 4 if plan.quick else 1]
    for field in Scores._fields:
        name = (
            f"held-out {field.replace('_', ' ').replace('auc', 'AUC')}, mean of {len(names)} tables"
        )
        yield Case(name, partial(_mean, names, plan.seed, field))
    yield Case(
        "held-out accuracy over 1.5 points behind a peer", partial(_behind, names, plan.seed)
    )
