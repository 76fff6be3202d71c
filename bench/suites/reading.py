"""From synthetic text files to a matrix, and on to a model."""

import io
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import Perceptron

from bench.command import run_command, run_program, write_pairs
from bench.harness import COMMAND, Case, Figure, Measured, Plan, Race
from bench.synthetic import gaussian, long_tailed, words

DRIVER = COMMAND.parent / "bench" / "read_file"
# Writing text is slow, so each file is one random part several times over.
COPIES = 10


def _read(path: Path) -> Measured:
    output, peak = run_program(DRIVER, path)
    result = json.loads(output)
    return Measured(result, result["seconds"], peak)


def _frame(plan: Plan, rows: int, columns: int) -> pl.DataFrame:
    values, labels = gaussian(rows // COPIES, columns, seed=plan.seed)
    return pl.DataFrame(values, orient="row").with_columns(label=labels)


def _with_categories(
    plan: Plan, frame: pl.DataFrame, columns: int, categories: int
) -> pl.DataFrame:
    drawn = words(len(frame), columns, categories, plan.seed)
    return pl.DataFrame({f"c{j}": column for j, column in enumerate(drawn)}).hstack(frame)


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


def _categories(plan: Plan, rows: int, half: int) -> Race:
    frame = _with_categories(plan, _frame(plan, rows, half), half, plan.near(8))
    path = _write(plan, frame, float_precision=3)
    names = frame.columns[:half]
    return Race(
        "library",
        "Polars with to_dummies",
        lambda: _read(path),
        lambda: pl.read_csv(path).to_dummies(names).drop("label").to_numpy(),
        _check_read,
    )


def _libsvm(plan: Plan, rows: int) -> Race:
    part = long_tailed(rows // COPIES, plan.near(100_000), plan.near(40), plan.seed)
    path = write_pairs(plan.scratch / "sparse.txt", *part)
    path.write_bytes(path.read_bytes() * COPIES)
    return Race(
        "library",
        "scikit-learn",
        lambda: _read(path),
        lambda: load_svmlight_file(str(path))[0],
        _check_read,
        target=10,
    )


def _to_model(plan: Plan, rows: int, columns: int) -> Race:
    path = _write(plan, _frame(plan, rows, columns), float_precision=6)
    options = ["--algorithm", "plain", "--order", "shuffle", "--epochs", 10, "--json"]

    def ours() -> Measured:
        return run_command("train", path, "-o", plan.scratch / "model.json", *options)

    def theirs() -> int:
        frame = pl.read_csv(path)
        model = Perceptron(max_iter=10, tol=None, n_jobs=2)
        return int(model.fit(frame.drop("label").to_numpy(order="c"), frame["label"]).n_iter_)

    def check(report: Any, their_passes: int) -> None:
        assert report["epochs"] == their_passes

    return Race("command", "Polars + scikit-learn", ours, theirs, check, target=4)


def _memory(plan: Plan, rows: int, columns: int) -> Figure:
    path = _write(plan, _frame(plan, rows, columns), float_precision=6)
    peak = run_command("train", path, "--epochs", 2).peak_bytes or 0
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
    def shape(rows: int, columns: int) -> tuple[int, int]:
        return plan.near(rows // COPIES) * COPIES, plan.near(columns)

    def case(name: str, prepare: Callable[..., Any], size: tuple[int, int], **style: Any) -> Case:
        return Case(
            name.format("{:,} × {:,}".format(*size)), partial(prepare, plan, *size, **style)
        )

    usual = shape(100_000 if plan.quick else 300_000, 50)
    sparse_rows = usual[0] // (3 * COPIES) * COPIES
    yield case("read CSV {}", _table, usual, float_precision=6)
    yield case("CSV {} to model", _to_model, usual)
    yield Case(f"read LIBSVM, {sparse_rows:,} rows", partial(_libsvm, plan, sparse_rows))
    yield case("peak memory, CSV {}", _memory, usual)
    if plan.quick:
        return
    scientific = {"float_scientific": True, "float_precision": 17}
    quoted = {"float_precision": 6, "quote_style": "always"}
    yield case("read CSV {}, 17 digits", _table, shape(100_000, 50))
    yield case("read CSV {}, exponents", _table, shape(100_000, 50), **scientific)
    yield case("read CSV {}, quoted", _table, shape(200_000, 50), **quoted)
    yield case("read CSV {}", _table, shape(2_000_000, 8), float_precision=4)
    yield case("read CSV {}", _table, shape(5_000, 2_000), float_precision=6)
    yield case("read CSV {}", _table, shape(1_000, 10), float_precision=6)
    rows, half = shape(500_000, 10)
    yield Case(
        f"read CSV {rows:,} × {2 * half}, half categorical", partial(_categories, plan, rows, half)
    )
    yield case("peak memory, CSV {}", _memory, shape(3_000_000, 4))


def growth_cases(plan: Plan) -> Iterator[Case]:
    """The reader's rows of the suite `growth`."""
    near = plan.near
    sizes: dict[str, Callable[[int], pl.DataFrame]] = {
        "rows": lambda size: _frame(plan, near(50_000) * size, near(20)),
        "columns": lambda size: _frame(plan, 200, near(5_000) * size),
        "categories": lambda size: _with_categories(
            plan, _frame(plan, near(10_000) * COPIES * size, 1), 1, near(10_000) * size
        ),
    }
    for name, frame_of_size in sizes.items():
        yield Case(f"reading at 10x the {name}", partial(_growth, plan, frame_of_size))
