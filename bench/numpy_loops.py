"""The perceptrons that no library offers, as one would write them with NumPy, in cyclic order."""

from collections.abc import Iterator
from typing import Any

import numpy as np


def kernel(X: Any, y: Any, epochs: int, gamma: float | None) -> tuple[int, float]:
    """The updates and the training accuracy of the RBF kernel or, without `gamma`, the linear."""
    gram = X @ X.T
    if gamma is not None:
        half_squares = np.diagonal(gram) / 2
        gram -= half_squares
        gram -= half_squares[:, None]
        gram *= 2 * gamma
        np.exp(gram, out=gram)
    sums, bias, updates = np.zeros(len(y)), 0.0, 0
    signs = (2.0 * y - 1).tolist()
    for _ in range(epochs):
        for i, sign in enumerate(signs):
            if sign * (sums.item(i) + bias) <= 0:
                (np.add if sign > 0 else np.subtract)(sums, gram[i], out=sums)
                bias += sign
                updates += 1
    return updates, float(np.mean((sums + bias >= 0) == y))


def _updates(X: Any, y: Any, epochs: int) -> Iterator[tuple[int, Any, float]]:
    """The plain perceptron's weights after each update, with the step that made it."""
    w, b = np.zeros(X.shape[1]), 0.0
    signs = (2.0 * y - 1).tolist()
    for step in range(epochs * len(y)):
        row, sign = X[step % len(y)], signs[step % len(y)]
        if sign * (row @ w + b) <= 0:
            w, b = w + sign * row, b + sign
            yield step, w, b


def pocket(X: Any, y: Any, epochs: int) -> int:
    """The fewest training errors after any update."""
    positive = y == 1
    return min(
        int(np.count_nonzero((X @ w >= -b) != positive)) for _, w, b in _updates(X, y, epochs)
    )


def voted(X: Any, y: Any, epochs: int) -> Any:
    """The predictions for the training rows."""
    steps, weights, biases = map(np.array, zip(*_updates(X, y, epochs), strict=True))
    lasted = np.diff(steps, append=epochs * len(y)).astype(float)
    votes = [(part @ weights.T >= -biases) @ lasted for part in np.array_split(X, len(y) // 250)]
    return 2 * np.concatenate(votes) >= lasted.sum()
