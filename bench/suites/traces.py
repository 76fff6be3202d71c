"""Traces against a plain NumPy loop; synthetic data and pictures against their usual tools."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

import rosenblatt
from bench.command import run_command
from bench.harness import Case, Figure, Plan, Race

Floats = NDArray[np.float64]
Steps = list[dict[str, Any]]


def blobs_file(plan: Plan, rows: int, features: int) -> Path:
    path = plan.scratch / "trace.csv"
    shape = "--rows", rows, "--features", features, "--seed", plan.seed
    run_command("generate", "blobs", *shape, "--spread", 2, "--noise", 0.05, "-o", path)
    return path


def read(path: Path) -> tuple[Floats, Floats]:
    table = pl.read_csv(path).to_numpy(order="c")
    return np.ascontiguousarray(table[:, :-1]), table[:, -1].copy()


def numpy_trace(X: Floats, y: Floats, updates: int) -> Steps:
    """The restart order. One product for each update gives both the loss and the next mistake."""
    steps: Steps = []
    w, b, row = np.zeros(X.shape[1]), 0.0, 0
    while len(steps) < updates:
        w, b = w + y[row] * X[row], b + y[row]
        margins = y * (X @ w + b)
        loss = -np.minimum(margins, 0).sum()
        steps.append({"row": row, "weights": w, "bias": b, "loss": loss})
        row = int((margins <= 0).argmax())
        if margins[row] > 0:
            break
    return steps


def check_steps(ours: Any, theirs: Steps) -> None:
    np.testing.assert_equal([step["weights"] for step in ours], [s["weights"] for s in theirs])
    np.testing.assert_allclose([step["loss"] for step in ours], [s["loss"] for s in theirs])


def in_python(plan: Plan, rows: int, features: int, updates: int) -> Race:
    X, y = read(blobs_file(plan, rows, features))
    return Race(
        "Python",
        "NumPy loop",
        lambda: rosenblatt.trace(X, y, max_updates=updates).steps,
        lambda: numpy_trace(X, y, updates),
        check_steps,
    )


def by_command(plan: Plan, rows: int, features: int, updates: int) -> Race:
    data, ours, theirs = blobs_file(plan, rows, features), *outputs(plan, "json")

    def check(_ours: None, _theirs: int) -> None:
        check_steps(json.loads(ours.read_text())["steps"], json.loads(theirs.read_text()))

    return Race(
        "command",
        "Polars + NumPy loop",
        lambda: run_command("trace", data, "--max-updates", updates, "-o", ours),
        lambda: theirs.write_text(
            json.dumps(numpy_trace(*read(data), updates), default=np.ndarray.tolist)
        ),
        check,
    )


def outputs(plan: Plan, ending: str) -> tuple[Path, Path]:
    return plan.scratch / f"ours.{ending}", plan.scratch / f"theirs.{ending}"


def generating(plan: Plan, rows: int, features: int) -> Race:
    ours, theirs = outputs(plan, "csv")

    def with_numpy() -> None:
        y = np.resize([-1, 1], rows)
        X = np.random.default_rng(plan.seed).standard_normal((features, rows))
        X += y
        pl.DataFrame(X.T).with_columns(label=y).write_csv(theirs, float_precision=6)

    def check(_ours: None, _theirs: None) -> None:
        for X, y in (read(ours), read(theirs)):
            np.testing.assert_equal(X.shape, (rows, features))
            np.testing.assert_allclose([X[y > 0].mean(), X[y > 0].std()], 1, atol=0.01)

    options = "--rows", rows, "--features", features, "--spread", 1, "--seed", plan.seed
    return Race(
        "command",
        "NumPy + Polars",
        lambda: run_command("generate", "blobs", *options, "-o", ours),
        with_numpy,
        check,
    )


def picture_size(plan: Plan, rows: int) -> Figure:
    data, model = blobs_file(plan, rows, 2), plan.scratch / "model.json"
    picture = plan.scratch / "picture.svg"
    run_command("train", data, "--epochs", 1, "-o", model)
    run_command("plot", model, data, "-o", picture)
    size = picture.stat().st_size
    return Figure(f"{size / 1000:.0f} kB", "under 500 kB", size < 500_000)


def cases(plan: Plan) -> Iterator[Case]:
    shapes = [(100, 2, 10_000), (2_000, 20, 5_000)]
    if not plan.quick:
        shapes += [(1_000, 500, 1_000), (200_000, 8, 300), (50_000, 100, 300)]
    for shape in shapes:
        rows, features, updates = map(plan.near, shape)
        name = f"trace {rows:,} × {features}, up to {updates:,} updates"
        yield Case(name, partial(in_python, plan, rows, features, updates))
        yield Case(f"{name}, to JSON", partial(by_command, plan, rows, features, updates))
    rows, features = plan.near(100_000 if plan.quick else 500_000), plan.near(50)
    yield Case(f"generate {rows:,} × {features} as CSV", partial(generating, plan, rows, features))
    rows = plan.near(1_000_000)
    yield Case(f"SVG of {rows:,} rows", partial(picture_size, plan, rows))
