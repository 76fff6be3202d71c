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


def rounded_gaussian(
    rows: int, columns: int, classes: int = 2, seed: int = 0
) -> tuple[NDArray[np.float64], Labels]:
    """Four decimals, as a file might hold them."""
    X, y = gaussian(rows, columns, classes, seed=seed)
    return np.round(X, 4), y


def long_tailed(
    rows: int, columns: int, per_row: int, seed: int = 0
) -> tuple[NDArray[np.int32], NDArray[np.float64], Labels]:
    """Equally long sparse rows for a file: rising indices from 1, values, and labels of ±1."""
    rng = np.random.default_rng(seed)
    spread = (columns - per_row) ** rng.random((rows, per_row))
    indices: Any = np.sort(spread.astype(np.int32), axis=1) + np.arange(per_row, dtype=np.int32)
    values = np.round(0.01 + rng.random((rows, per_row)), 3)
    scores = (rng.standard_normal(columns + 1)[indices] * values).sum(axis=1)
    noisy = scores + 0.2 * scores.std() * rng.standard_normal(rows)
    return indices, values, np.where(noisy > np.median(noisy), 1, -1)


def words(rows: int, columns: int, categories: int, seed: int = 0) -> list[NDArray[np.str_]]:
    """Columns in which each category is equally common."""
    rng = np.random.default_rng(seed)
    names = np.array([f"kind_{k}" for k in range(categories)])
    return [rng.permutation(np.resize(names, rows)) for _ in range(columns)]
