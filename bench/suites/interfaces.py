"""Each algorithm through C++ and the command: training, then the accuracy on the same rows.

The command starts from a CSV file, which Polars reads for the peer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from sklearn.linear_model import Perceptron, SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from bench import library, numpy_loops
from bench.command import run_command, write_csv
from bench.harness import Case, Measured, Plan, Race
from bench.synthetic import gaussian, separated

EPOCHS = 10
GAMMA = 0.03
CYCLIC: dict[str, Any] = {"order": "cyclic", "epochs": EPOCHS}


@dataclass(frozen=True)
class Task:
    algorithm: str
    rows: int
    columns: int
    options: dict[str, Any]
    peer: str
    peer_accuracy: Callable[[Any, Any], float]
    tolerance: float = 1e-9


def _accuracy_of(model: Any) -> Callable[[Any, Any], float]:
    return lambda X, y: float(model.fit(X, y).score(X, y))


TASKS = [
    Task(
        "plain",
        100_000,
        40,
        {"epochs": EPOCHS},
        "scikit-learn",
        _accuracy_of(Perceptron(max_iter=EPOCHS, tol=None)),
        tolerance=0.15,
    ),
    Task(
        "averaged",
        100_000,
        40,
        {"epochs": EPOCHS},
        "scikit-learn",
        _accuracy_of(
            make_pipeline(StandardScaler(), SGDClassifier(average=True, max_iter=EPOCHS, tol=None))
        ),
        tolerance=0.01,
    ),
    Task(
        "pocket",
        3000,
        30,
        CYCLIC,
        "NumPy",
        lambda X, y: 1 - numpy_loops.pocket(X, y, EPOCHS) / len(y),
    ),
    Task(
        "voted",
        3000,
        30,
        CYCLIC,
        "NumPy",
        lambda X, y: np.mean(numpy_loops.voted(X, y, EPOCHS) == y),
    ),
    Task(
        "kernel",
        6000,
        30,
        CYCLIC | {"gamma": GAMMA, "margin": 0, "average": False, "scale": False},
        "NumPy",
        lambda X, y: numpy_loops.kernel(X, y, EPOCHS, GAMMA)[1],
        tolerance=0.01,
    ),
    Task(
        "max-margin", 1000, 20, {}, "scikit-learn SVC", _accuracy_of(SVC(kernel="linear", C=1e10))
    ),
]


def _flags(options: dict[str, Any]) -> Iterator[object]:
    for name, value in options.items():
        yield from [f"--no-{name}"] if value is False else [f"--{name}", value]


def _race(plan: Plan, task: Task, rows: int, columns: int, command: bool) -> Race:
    source = separated if task.algorithm == "max-margin" else gaussian
    X, y = source(rows, columns, seed=plan.seed)
    X, y = np.round(X, 4), y.astype(int)

    def check(result: Any, accuracy: float) -> None:
        assert abs(result["train_accuracy"] - accuracy) <= task.tolerance

    if not command:
        train = library.Rows(plan, X, y).train
        ours = partial(train, task.algorithm, ["train", "predict"], **task.options)
        return Race("C++", task.peer, ours, lambda: task.peer_accuracy(X, y), check)

    path = write_csv(plan.scratch / "rows.csv", X, y)

    def with_command() -> Measured:
        flags = ["--algorithm", task.algorithm, *_flags(task.options)]
        return run_command("train", path, "-o", plan.scratch / "model.json", "--json", *flags)

    def with_polars() -> float:
        table = pl.read_csv(path)
        return task.peer_accuracy(table.drop("y").to_numpy(order="c"), table["y"].to_numpy())

    return Race("command", f"Polars + {task.peer}", with_command, with_polars, check)


def cases(plan: Plan) -> Iterator[Case]:
    for task in TASKS[1::3] if plan.quick else TASKS:
        rows, columns = plan.near(task.rows), plan.near(task.columns)
        for command in (False, True):
            name = f"{task.algorithm}, {rows:,} × {columns}"
            yield Case(name, partial(_race, plan, task, rows, columns, command))
