"""Runs the C++ library for a suite, through `train_rows.cpp`."""

import json
import subprocess
from collections.abc import Sequence
from typing import Any

import numpy as np

from bench.harness import ROOT, Measured, Plan


class Rows:
    """Dense rows and their labels, in a file that the driver reads before it starts the clock."""

    def __init__(self, plan: Plan, X: Any, y: Any) -> None:
        self._path = plan.scratch / "rows.bin"
        self._shape = X.shape
        with self._path.open("wb") as file:
            X.tofile(file)
            y.astype(np.int32).tofile(file)

    def train(self, algorithm: str, timed: Sequence[str] = ("train",), **options: Any) -> Measured:
        """Trains, and predicts the same rows. `timed` names the steps that count."""
        # Through `time`, as a process that this one starts would inherit its peak memory.
        call = ["time", "--format=", ROOT / "build/bench/train_rows", self._path, *self._shape]
        call.append(algorithm)
        for name, value in options.items():
            call += [name, int(value) if isinstance(value, bool) else value]
        done = subprocess.run(list(map(str, call)), capture_output=True, check=True)
        result = json.loads(done.stdout)
        return Measured(result, sum(result[step] for step in timed), result["growth"])
