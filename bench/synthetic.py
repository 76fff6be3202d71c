"""Seeded synthetic data for the suites."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Labels = NDArray[np.int64]


def _labels(X: Any, classes: int, noise: float, rng: np.random.Generator) -> Labels:
    """Classes from random hyperplanes, with a share of the labels changed to another class."""
    if classes == 2:
        scores = X @ rng.standard_normal(X.shape[1])
        y = (scores > np.median(scores)).astype(np.int64)
    else:
        y = (X @ rng.standard_normal((X.shape[1], classes))).argmax(axis=1)
    changed = rng.random(len(y)) < noise
    y[changed] = (y[changed] + rng.integers(1, classes, changed.sum())) % classes
    return np.asarray(y, np.int64)


@lru_cache(maxsize=1)
def gaussian(
    rows: int, columns: int, classes: int = 2, noise: float = 0.05, seed: int = 0
) -> tuple[NDArray[np.float64], Labels]:
    """Standard normal features."""
    rng = np.random.default_rng([seed, rows, columns])
    X = rng.standard_normal((rows, columns))
    return X, _labels(X, classes, noise, rng)


@lru_cache(maxsize=1)
def zipf(
    rows: int, columns: int, per_row: int, classes: int = 2, noise: float = 0.0, seed: int = 0
) -> tuple[Any, Labels]:
    """CSR rows with 32-bit indices. Column j is drawn about as often as 1 / j, as words are."""
    rng = np.random.default_rng([seed, rows, columns])
    indices = (columns ** rng.random(rows * per_row)).astype(np.int32) - 1
    starts = np.arange(0, rows * per_row + 1, per_row, dtype=np.int32)
    X = sparse.csr_array((rng.standard_normal(len(indices)), indices, starts), (rows, columns))
    X.sum_duplicates()
    return X, _labels(X, classes, noise, rng)


def separated(
    rows: int, columns: int, flipped: int = 0, seed: int = 0
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Standard normal features that a hyperplane splits, but for the first `flipped` rows."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns))
    y = X @ rng.standard_normal(columns) > 0.1
    y[:flipped] ^= True
    return X, y
