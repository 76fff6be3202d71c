"""Runs the command for a suite, and writes the synthetic files that it reads."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bench.harness import COMMAND, Measured
from bench.synthetic import gaussian


def run_command(*arguments: object) -> Measured:
    """The whole process. Its JSON output, if any, is the value."""
    # A child's own peak would start at this process's size, so GNU time stands in between.
    call = ["time", "--format=%M", COMMAND, *map(str, arguments)]
    done = subprocess.run(list(map(str, call)), capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    value = json.loads(done.stdout) if "--json" in arguments else None
    return Measured(value, peak_bytes=1024 * int(done.stderr.split()[-1]))


def dense_rows(seed: int, rows: int, columns: int, classes: int = 2) -> tuple[Any, Any]:
    """Gaussian rows of four decimals, and their classes."""
    x, y = gaussian(rows, columns, classes, seed=seed)
    return np.round(x, 4), y


def sparse_rows(seed: int, rows: int, columns: int, entries: int) -> tuple[Any, Any, Any]:
    """Rising indices from 1 with a long tail, their values, and labels of -1 and 1."""
    random = np.random.default_rng(seed)
    spread = (columns - entries) ** random.random((rows, entries))
    indices: Any = np.sort(spread.astype(np.int32), axis=1) + np.arange(entries, dtype=np.int32)
    values = np.round(0.01 + random.random((rows, entries)), 3)
    scores = (random.standard_normal(columns + 1)[indices] * values).sum(axis=1)
    noisy = scores + 0.2 * scores.std() * random.standard_normal(rows)
    return indices, values, np.where(noisy > np.median(noisy), 1, -1)


def write_csv(path: Path, x: NDArray[Any], y: NDArray[Any]) -> Path:
    pl.DataFrame(x, orient="row").with_columns(y=y).write_csv(path)
    return path


def write_pairs(
    path: Path, indices: NDArray[Any], values: NDArray[Any], y: NDArray[Any], mark: str = ""
) -> Path:
    """LIBSVM, or with the mark ` |` Vowpal Wabbit's format."""
    pairs = [
        pl.format("{}:{}", pl.lit(pl.Series(indices[:, j])), pl.lit(pl.Series(values[:, j]))).alias(
            str(j)
        )
        for j in range(indices.shape[1])
    ]
    frame = pl.DataFrame({"y": y}).select(pl.col("y").cast(pl.String) + mark, *pairs)
    frame.write_csv(path, include_header=False, separator=" ", quote_style="never")
    return path
