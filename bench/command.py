"""Runs the command for a suite, and writes the files that it reads."""

import json
import subprocess
from pathlib import Path
from typing import Any

import polars as pl
from numpy.typing import NDArray

from bench.harness import COMMAND, Measured


def run_program(*call: object) -> tuple[str, int]:
    """The standard output of a whole process, and its peak memory."""
    # A child's own peak would start at this process's size, so GNU time stands in between.
    words = ["time", "--format=%M", *map(str, call)]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout, 1024 * int(done.stderr.split()[-1])


def run_command(*arguments: object) -> Measured:
    """The command's JSON output, if any, is the value."""
    output, peak = run_program(COMMAND, *arguments)
    return Measured(json.loads(output) if "--json" in arguments else None, peak_bytes=peak)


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
