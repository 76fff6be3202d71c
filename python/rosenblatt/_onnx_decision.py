"""From scores to classes and probabilities in ONNX, with the library's ties and threshold."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rosenblatt import _core
from rosenblatt._onnx_graph import Graph


class Decision:
    def __init__(self, model: dict[str, Any]):
        self._calibration = model.get("calibration")
        self._is_binary = len(model["classes"]) == 2
        self._cuts = _crossings(model["threshold"]) if model.get("threshold") else [0.0]
        self.has_probabilities = self._calibration is not None

    def labels(self, graph: Graph, scores: str, classes: NDArray[Any]) -> str:
        odds = self._log_odds(graph, scores)
        if self._is_binary:
            passed = graph.cast(graph("GreaterOrEqual", odds, self._cuts), np.int64)
            position = graph("Mod", graph.along(1, "ReduceSum", passed, keepdims=0), 2)
        else:
            position = graph("ArgMax", odds, axis=1, keepdims=0)
        # Where `predict` would raise an error, an index out of range makes the runtime raise one.
        zero = graph.along(1, "ReduceSum", graph("Sub", odds, odds), keepdims=0)
        position = graph("Where", graph("IsNaN", zero), len(classes), position)
        return graph("Gather", classes, position, name=graph.new_name("refuse_NaN_and_infinity"))

    def probabilities(self, graph: Graph, scores: str) -> str:
        odds = self._log_odds(graph, scores)
        if self._is_binary:
            odds = graph("Pad", odds, [0, 1, 0, 0])
        return graph("Softmax", odds, axis=1)

    def is_close(self, graph: Graph, scores: str, error: str) -> str:
        """For each row, whether so much error in its scores could change its class."""
        odds = self._log_odds(graph, scores)
        if self._calibration:
            size = 1 + abs(self._cuts[0]) + max(map(abs, self._calibration["offsets"]))
            error = graph("Mul", error, abs(float(self._calibration["slope"])))
            error = graph("Add", error, size * 2.0**-40)
        level = self._cuts[0] if self._is_binary else graph.along(1, "ReduceMax", odds)
        close = graph.cast(graph("Less", graph("Abs", graph("Sub", odds, level)), error))
        count = graph.along(1, "ReduceSum", close, keepdims=0)
        return graph("Greater", count, 0.0 if self._is_binary else 1.0)

    def _log_odds(self, graph: Graph, scores: str) -> str:
        if not self._calibration:
            return scores
        scaled = graph("Mul", scores, float(self._calibration["slope"]))
        return graph("Add", scaled, np.array(self._calibration["offsets"], float))


def _crossings(threshold: float) -> list[float]:
    """The log-odds at which the library's probability crosses the threshold, rising.

    Comparing with these needs no exponential, whose last bit differs between runtimes. Rounding
    can make the probability dip, so there may be three or five.
    """

    def reaches(odds: float) -> bool:
        return _core.probability(odds) >= threshold

    def crossing(low: float, high: float) -> float:
        after = reaches(high)
        while low < (middle := (low + high) / 2) < high:
            low, high = (low, middle) if reaches(middle) == after else (middle, high)
        return high

    first = crossing(-1000.0, 1000.0)
    step = max(math.ulp(first), 2.0**-56)
    near = (first + i * step for i in range(-128, 129))
    return [crossing(low, high) for low, high in pairwise(near) if reaches(low) != reaches(high)]
