"""From synthetic text files to a matrix, and on to a model."""

import io
import json
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import Perceptron

from bench.harness import COMMAND, Case, Figure, Measured, Plan, Race

DRIVER = COMMAND.parent / "bench" / "read_file"
# Writing text is slow, so each file is one random part several times over.
COPIES = 10


def _run(*arguments: object) -> tuple[dict[str, Any], int]:
    """The program's JSON and its peak memory. A direct child would inherit this process's peak."""
    command = ["/usr/bin/time", "-f", "%M", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, check=True)
    return json.loads(result.stdout), int(result.stderr.split()[-1]) * 1024


def _read(path: Path) -> Measured:
    result, peak = _run(DRIVER, path)
    return Measured(result, result["seconds"], peak)


def _frame(plan: Plan, rows: int, columns: int) -> pl.DataFrame:
    rng = np.random.default_rng(plan.seed)
    values = rng.standard_normal((rows // COPIES, columns))
    labels = (values @ rng.standard_normal(columns) > 0) ^ (rng.random(len(values)) < 0.05)
    return pl.DataFrame(values, orient="row").with_columns(label=pl.Series(labels.astype(int)))


def _with_categories(
    plan: Plan, frame: pl.DataFrame, columns: int, categories: int
) -> pl.DataFrame:
    rng = np.random.default_rng(plan.seed)
    words = np.array([f"kind_{k}" for k in range(categories)])
    drawn = {f"c{j}": rng.permutation(np.resize(words, len(frame))) for j in range(columns)}
    return pl.DataFrame(drawn).hstack(frame)


def _write(plan: Plan, frame: pl.DataFrame, **style: Any) -> Path:
    text = io.BytesIO()
    frame.write_csv(text, **style)
    header, body = text.getvalue().split(b"\n", 1)
    path = plan.scratch / "table.csv"
    path.write_bytes(header + b"\n" + body * COPIES)
    return path


def _check_read(ours: dict[str, Any], matrix: Any) -> None:
    last = matrix[-1:]
    last = last.ravel() if isinstance(last, np.ndarray) else last.data
    assert (ours["rows"], ours["features"]) == matrix.shape
    assert sorted(ours["last_row"]) == sorted(last[last != 0])


def _table(plan: Plan, rows: int, columns: int, **style: Any) -> Race:
    path = _write(plan, _frame(plan, rows, columns), **style)
    return Race(
        "library",
        "Polars",
        lambda: _read(path),
        lambda: pl.read_csv(path),
        lambda ours, frame: _check_read(ours, frame.drop("label").to_numpy()),
    )


def _categories(plan: Plan, rows: int) -> Race:
    path = _write(plan, _with_categories(plan, _frame(plan, rows, 10), 10, 8), float_precision=3)
    names = [f"c{j}" for j in range(10)]
    return Race(
        "library",
        "Polars with to_dummies",
        lambda: _read(path),
        lambda: pl.read_csv(path).to_dummies(names).drop("label").to_numpy(),
        _check_read,
    )


def _libsvm(plan: Plan, rows: int) -> Race:
    rng = np.random.default_rng(plan.seed)
    lines = []
    for _ in range(rows // COPIES):
        indices = np.unique((100_000 ** rng.random(45)).astype(int))
        entries = zip(indices.tolist(), rng.random(len(indices)).tolist(), strict=True)
        lines.append(f"{rng.integers(2)} " + " ".join(f"{j}:{x:.4f}" for j, x in entries) + "\n")
    path = plan.scratch / "sparse.txt"
    path.write_text("".join(lines) * COPIES)
    return Race(
        "library",
        "scikit-learn",
        lambda: _read(path),
        lambda: load_svmlight_file(str(path))[0],
        _check_read,
        target=10,
    )


def _to_model(plan: Plan, rows: int) -> Race:
    path = _write(plan, _frame(plan, rows, 50), float_precision=6)
    options = ["--algorithm", "plain", "--order", "shuffle", "--epochs", 10, "--json"]

    def ours() -> Measured:
        report, peak = _run(COMMAND, "train", path, "-o", plan.scratch / "model.json", *options)
        return Measured(report["epochs"], peak_bytes=peak)

    def theirs() -> int:
        frame = pl.read_csv(path)
        model = Perceptron(max_iter=10, tol=None, n_jobs=2)
        return int(model.fit(frame.drop("label").to_numpy(order="c"), frame["label"]).n_iter_)

    def check(our_passes: int, their_passes: int) -> None:
        assert our_passes == their_passes

    return Race("command", "Polars + scikit-learn", ours, theirs, check, target=4)


def _memory(plan: Plan, rows: int, columns: int) -> Figure:
    path = _write(plan, _frame(plan, rows, columns), float_precision=6)
    _, peak = _run(COMMAND, "train", path, "--epochs", 2, "--json")
    allowed = 1.5 * 8 * rows * columns + 50e6
    return Figure(f"{peak / 1e6:.0f} MB", f"at most {allowed / 1e6:.0f} MB", peak <= allowed)


def _growth(plan: Plan, frame_of_size: Callable[[int], pl.DataFrame]) -> Figure:
    costs = []
    for size in (1, 10):
        path = _write(plan, frame_of_size(size), float_precision=4)
        runs = [_read(path) for _ in range(3)]
        costs.append(np.min([(run.seconds or 0, run.peak_bytes or 0) for run in runs], axis=0))
    time, memory = costs[1] / costs[0]
    # Ten times the data no longer fits the caches, so linear is a little more than ten times.
    return Figure(f"time {time:.1f}x, memory {memory:.1f}x", "under 15x", max(time, memory) < 15)


def cases(plan: Plan) -> Iterator[Case]:
    rows = 100_000 if plan.quick else 300_000
    yield Case(f"read CSV {rows:,} × 50", partial(_table, plan, rows, 50, float_precision=6))
    yield Case(f"CSV {rows:,} × 50 to model", partial(_to_model, plan, rows))
    yield Case(f"read LIBSVM, {rows // 3:,} rows", partial(_libsvm, plan, rows // 30 * COPIES))
    yield Case(f"peak memory, CSV {rows:,} × 50", partial(_memory, plan, rows, 50))
    if plan.quick:
        return
    forms: dict[str, tuple[int, int, dict[str, Any]]] = {
        "100,000 × 50, 17 digits": (100_000, 50, {}),
        "100,000 × 50, exponents": (100_000, 50, {"float_scientific": True, "float_precision": 17}),
        "200,000 × 50, quoted": (200_000, 50, {"float_precision": 6, "quote_style": "always"}),
        "2,000,000 × 8": (2_000_000, 8, {"float_precision": 4}),
        "5,000 × 2,000": (5_000, 2_000, {"float_precision": 6}),
        "1,000 × 10": (1_000, 10, {"float_precision": 6}),
    }
    for name, (height, width, style) in forms.items():
        yield Case(f"read CSV {name}", partial(_table, plan, height, width, **style))
    yield Case("read CSV 500,000 × 20, half categorical", partial(_categories, plan, 500_000))
    yield Case("peak memory, CSV 3,000,000 × 4", partial(_memory, plan, 3_000_000, 4))
    sizes: dict[str, Callable[[int], pl.DataFrame]] = {
        "rows": lambda size: _frame(plan, 50_000 * size, 20),
        "columns": lambda size: _frame(plan, 200, 5_000 * size),
        "categories": lambda size: _with_categories(
            plan, _frame(plan, 100_000 * size, 1), 1, 10_000 * size
        ),
    }
    for name, frame_of_size in sizes.items():
        yield Case(f"reading at 10x the {name}", partial(_growth, plan, frame_of_size))
