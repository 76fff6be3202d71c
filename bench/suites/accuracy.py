"""Held-out error of `train --algorithm averaged`, on the shared data sets, beside scikit-learn."""

import gzip
import warnings
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_svmlight_files
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, StandardScaler

from bench.command import run_command
from bench.harness import SHARED_DATA, Case, Figure, Plan


class Table(NamedTuple):
    header: bool = False
    label: int = -1
    separator: str = ","
    encoding: str = "utf-8"


TABLES = {
    "agaricus-lepiota.data": Table(header=True, label=0),
    "banknote_authentication.csv": Table(),
    "breast-cancer-wisconsin.csv": Table(),
    "hw1_15_train.dat": Table(separator=r"\s+"),
    "hw1_18_train.dat": Table(separator=r"\s+"),
    "ionosphere.csv": Table(),
    "iris.csv": Table(),
    "mnist_5k.csv.gz": Table(),
    "penguins.csv": Table(header=True, label=0),
    "sonar.csv": Table(),
    "spambase.data": Table(header=True),
    "testSet.txt": Table(separator=r"\s+"),
    "watermelon3_gbk.csv": Table(header=True, encoding="gbk"),
    "wine.csv": Table(),
    "winequality-red.csv": Table(header=True, separator=";"),
}
TEST_FILES = {
    "a1a": "a1a.t",
    "agaricus.txt.train": "agaricus.txt.test",
    "sofia_demo.train": "sofia_demo.test",
}
# The tables whose columns differ in spread by a factor of 100 or more.
UNSCALED = ["mnist_5k.csv.gz", "penguins.csv", "spambase.data", "wine.csv", "winequality-red.csv"]


class Errors(NamedTuple):
    ours: float
    logistic: float
    perceptron: float


def peer_errors(scaler: Any, x: Any, y: Any, x_test: Any, y_test: Any) -> list[float]:
    peers = [make_pipeline(scaler, LogisticRegression(max_iter=1000)), Perceptron()]
    with warnings.catch_warnings(action="ignore"):
        return [1 - peer.fit(x, y).score(x_test, y_test) for peer in peers]


def our_error(plan: Plan, training: object, test: object, *flags: object) -> float:
    options = ["--algorithm", "averaged", "--seed", plan.seed, *flags]
    report = run_command("train", training, "--test", test, *options, "--json")
    return float(1 - report.value["test_accuracy"])


def table_folds(plan: Plan, name: str) -> Iterator[list[float]]:
    """Three folds, the same for all. The command gets the file's own lines."""
    path, table = SHARED_DATA / name, TABLES[name]
    frame = pd.read_csv(
        path,
        sep=table.separator,
        header=0 if table.header else None,
        encoding=table.encoding,
        na_values="?",
    ).rename(columns=str)
    label = table.label % frame.shape[1]
    y = frame.pop(frame.columns[label]).astype(str).to_numpy()
    numeric = list(frame.select_dtypes("number"))
    encoder = make_column_transformer(
        (SimpleImputer(), numeric),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    lines = [line for line in text.splitlines() if line.strip()]
    header, lines = lines[: table.header], lines[table.header :]
    repeats = 1 if plan.quick or len(y) > 2000 else 5
    folds = RepeatedStratifiedKFold(n_splits=3, n_repeats=repeats, random_state=plan.seed)
    for training, test in folds.split(frame, y):
        files = [plan.scratch / "training", plan.scratch / "test"]
        for file, rows in zip(files, [training, test], strict=True):
            file.write_bytes(b"\n".join(header + [lines[row] for row in rows]))
        ours = our_error(
            plan, files[0], files[1], "--label", label + 1, "--encoding", table.encoding
        )
        x = encoder.fit_transform(frame.iloc[training])
        x_test = encoder.transform(frame.iloc[test])
        yield [ours, *peer_errors(StandardScaler(), x, y[training], x_test, y[test])]


@cache
def errors(plan: Plan, name: str) -> Errors:
    if name in TABLES:
        return Errors(*np.mean(list(table_folds(plan, name)), axis=0))
    files = [SHARED_DATA / name, SHARED_DATA / TEST_FILES[name]]
    x, y, x_test, y_test = load_svmlight_files(files)
    for matrix in [x, x_test]:
        matrix.indices, matrix.indptr = (
            matrix.indices.astype(np.int32),
            matrix.indptr.astype(np.int32),
        )
    return Errors(our_error(plan, *files), *peer_errors(MaxAbsScaler(), x, y, x_test, y_test))


def mean_errors(plan: Plan, names: list[str]) -> Errors:
    return Errors(*np.mean([errors(plan, name) for name in names], axis=0))


def against_logistic(plan: Plan, names: list[str]) -> Figure:
    mean = mean_errors(plan, names)
    target = f"at most scaled logistic regression's {mean.logistic:.2%}"
    return Figure(f"{mean.ours:.2%}", target, bool(mean.ours <= mean.logistic))


def against_perceptron(plan: Plan, names: list[str]) -> Figure:
    mean = mean_errors(plan, names)
    target = f"under half of scikit-learn's Perceptron's {mean.perceptron:.2%}"
    return Figure(f"{mean.ours:.2%}", target, bool(mean.ours < mean.perceptron / 2))


def cases(plan: Plan) -> Iterator[Case]:
    if not SHARED_DATA.is_dir():
        return
    names = [name for name in [*TABLES, *TEST_FILES] if not (plan.quick and "mnist" in name)]
    unscaled = [name for name in names if name in UNSCALED]
    yield Case(
        f"held-out error, mean of {len(names)} public sets", partial(against_logistic, plan, names)
    )
    yield Case(
        f"held-out error, {len(unscaled)} unscaled sets",
        partial(against_perceptron, plan, unscaled),
    )
