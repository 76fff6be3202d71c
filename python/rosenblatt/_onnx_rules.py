"""The scores of each kind of rule in ONNX, by the formulas of docs/model-format.md.

A product from MatMul is fast, but rounds in its own way. So the rows that are close to a tie are
scored again with sums in the library's order, and fall on the same side as in `predict`.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from rosenblatt._onnx_columns import Columns
from rosenblatt._onnx_decision import Decision
from rosenblatt._onnx_graph import Graph
from rosenblatt._rows import Floats

Product: TypeAlias = Callable[[Graph, str, Floats], str]
# Gives the scores of some rows, and which of them are close to a tie.
Scorer: TypeAlias = Callable[[Graph, str, Product], tuple[str, str]]

_MOST_VALUES = 2**28
_UNIT_RESOLUTION = 2.0**-14
# From here on the library takes exp(-x) as 0.
_EXP_LIMIT = 700.0


class Rule:
    def __init__(self, model: dict[str, Any], columns: Columns, decision: Decision):
        self._rule, self._features = model["rule"], model["features"]
        self._columns, self._decision = columns, decision
        self._hyperplanes = len(self._rule.get("bias") or self._rule["votes"])
        self._bias = np.array(self._rule.get("bias", ()), float)

    def scores(self, graph: Graph, cells: str) -> str:
        """With a column for each hyperplane."""
        kind, columns = self._rule["kind"], self._columns
        if kind in ("kernel", "voted") and self._rule.get("kernel") != "precomputed":
            return self._support_scores(graph, cells)
        weights = self._weights()
        if kind != "association" and not columns.categories:
            return _settle_ties(graph, cells, lambda g, x, dot: self._linear(g, x, dot, weights))

        def score(body: Graph, block: str) -> str:
            by_column = body("Transpose", block)
            scores = body("Add", self._column_sum(body, by_column, weights), self._bias)
            if self._rule.get("groups"):
                return body("Add", scores, self._unit_sum(body, by_column))
            return scores

        work = (columns.count + len(self._rule.get("groups", ()))) * (self._hyperplanes + 2)
        return graph.in_blocks(cells, (columns.count, self._hyperplanes), work, score)

    def _weights(self) -> Floats:
        """With a row for each feature."""
        rule = self._rule
        if rule["kind"] == "kernel":
            weights = _zeros(self._features, self._hyperplanes, "weights")
            weights[rule["support_rows"]] = self._coefficients()
            return weights
        if rule["kind"] != "sparse":
            return _matrix(rule["weights"], self._features, "weights").T
        weights = _zeros(self._features, self._hyperplanes, "weights")
        entries = rule["weights"], rule["hyperplanes"], np.cumsum([0, *rule["counts"]])
        sparse.csr_array(entries, weights.shape, float).toarray(out=weights)
        return weights

    def _coefficients(self) -> Floats:
        count = len(self._rule["support_rows"])
        return _matrix(self._rule["coefficients"], count, "coefficients").T

    def _linear(
        self, graph: Graph, x: str, dot: Product, weights: Floats, inherited: str | None = None
    ) -> tuple[str, str]:
        """`inherited` bounds, for each row, what errors in `x` itself add to a score."""
        scores = graph("Add", dot(graph, x, weights), self._bias)
        # Rounding errs by less than a small multiple of n (|w| |x| + |b|) / 2^53, for n terms.
        share = (len(weights) + 8) * 2.0**-46
        longest = np.linalg.norm(weights, axis=0).max()
        error = graph("Mul", graph.along(1, "ReduceL2", x), share * longest)
        error = graph("Add", error, share * abs(self._bias).max())
        if inherited:
            error = graph("Add", error, inherited)
        return scores, self._decision.is_close(graph, scores, error)

    def _column_sum(self, graph: Graph, by_column: str, weights: Floats) -> str:
        """w . x with one term for each column, however many categories it has."""
        columns, rule = self._columns, self._rule
        numbers, categories = np.flatnonzero(columns.is_number), list(columns.categories)
        terms = []
        if len(numbers):
            values = graph("Gather", by_column, numbers)
            if rule["kind"] == "association":
                values = self._bounded(graph, values)
            factors = weights[columns.first_features[numbers], None]
            terms.append(graph("Mul", graph.along(2, "Unsqueeze", values), factors))
        if categories:
            # A row of zeros goes before each column's weights, for the code of a blank.
            firsts = columns.first_features[categories]
            table, starts = np.insert(weights, firsts, 0, axis=0), firsts + np.arange(len(firsts))
            codes = graph.cast(graph("Gather", by_column, categories), np.int64)
            terms.append(graph("Gather", table, graph("Add", codes, starts[:, None])))
        stacked = graph("Concat", *terms, axis=0) if terms[1:] else terms[0]
        if rule["kind"] != "association":  # That rule does add its numbers first.
            stacked = graph("Gather", stacked, np.argsort([*numbers, *categories]))
        return graph.sum_in_order(stacked, 0)

    def _bounded(self, graph: Graph, values: str) -> str:
        variables = [each for each in self._rule["variables"] if each["kind"] == "number"]
        low, high, mean = (
            np.array([[each.get(key, default)] for each in variables], float)
            for key, default in (("low", -np.inf), ("high", np.inf), ("mean", 0))
        )
        held = graph("Min", graph("Max", values, low), high)
        return graph("Where", graph("IsNaN", values), mean, held)

    def _unit_sum(self, graph: Graph, by_column: str) -> str:
        """The weights of the units that fire. Whole multiples of 2^-14 add up in any order."""
        groups = self._rule["groups"]
        asked = [list(zip(group["binnings"], group["above"], strict=True)) for group in groups]
        tests = sorted({test for group in asked for test in group})
        numbers = {test: number for number, test in enumerate(tests, 1)}
        # Short groups begin with test 0, which always fails.
        depth = max(1, *map(len, asked))
        digits = [[0] * (depth - len(group)) + [numbers[test] for test in group] for group in asked]
        answers = graph.cast(self._answers(graph, by_column, tests), np.float32)
        places = 2 ** np.arange(depth, dtype=np.float32)[None, ::-1]
        units = graph("MatMul", places, graph("Gather", answers, digits))
        units = graph("Reshape", graph.cast(units, np.int32), [len(groups), -1])

        sizes = [2 ** len(group) for group in asked]
        starts = np.cumsum([0, *sizes[:-1]], dtype=np.int32)[:, None]
        table = np.concatenate([group["weights"] for group in groups], dtype=float)
        weights = graph("Gather", table.reshape(sum(sizes), -1), graph("Add", units, starts))
        return graph("Mul", graph.along(0, "ReduceSum", weights, keepdims=0), _UNIT_RESOLUTION)

    def _answers(self, graph: Graph, by_column: str, tests: list[tuple[int, int]]) -> str:
        """A row for a test that fails, and one for each of these: is the binning's level higher?

        Each compares a row with a bound. The row is a number with its blanks as -inf, the same with
        them as +inf, or the levels of a category.
        """
        columns, binnings = self._columns, self._rule["binnings"]
        column_of = np.flatnonzero(columns.sizes)
        blank = graph("IsNaN", by_column)
        sides = [graph("Where", blank, side, by_column) for side in (-np.inf, np.inf)]
        levelled = sorted({b for b, _ in tests if "levels" in binnings[b]})
        if levelled:
            used = column_of[[binnings[b]["variable"] for b in levelled]]
            sizes = 1 + columns.sizes[used]
            starts = np.cumsum(sizes) - sizes
            table = np.repeat([float(binnings[b]["blank"]) for b in levelled], sizes)
            for b, start in zip(levelled, starts + 1, strict=True):
                table[start : start + len(binnings[b]["levels"])] = binnings[b]["levels"]
            codes = graph.cast(graph("Gather", by_column, used), np.int64)
            sides.append(graph("Gather", table, graph("Add", codes, starts[:, None])))
        rows, bounds = [0], [np.inf]
        for b, above in tests:
            binning = binnings[b]
            if "levels" in binning:
                rows.append(2 * columns.count + levelled.index(b))
                bounds.append(above)
            else:
                side = columns.count if binning["blank"] > above else 0
                rows.append(side + int(column_of[binning["variable"]]))
                cuts = [-np.inf, *binning["cuts"], np.finfo(float).max]
                bounds.append(cuts[min(above, len(cuts) - 1)])
        compared = graph("Gather", graph("Concat", *sides, axis=0), rows)
        return graph("Greater", compared, np.array(bounds, float)[:, None])

    def _support_scores(self, graph: Graph, cells: str) -> str:
        rule = self._rule
        # A row of zeros, with no weight, stands in if training made no update.
        support = _matrix(rule["support"] or [[]], self._features, "values of support rows").T
        score = self._kernel(support) if rule["kind"] == "kernel" else self._voted(support)

        def score_block(body: Graph, block: str) -> str:
            x = self._columns.features(body, block)
            if "factor" in rule:
                shift, factor = _matrix([rule["shift"], rule["factor"]], self._features, "factors")
                x = body("Mul", body("Sub", x, shift), factor)
            return _settle_ties(body, x, score)

        work = max(*support.shape, *(len(votes["rows"]) for votes in rule.get("votes", ())))
        return graph.in_blocks(cells, (self._columns.count, self._hyperplanes), work, score_block)

    def _kernel(self, support: Floats) -> Scorer:
        rule, gamma = self._rule, float(self._rule["gamma"])
        coefficients = self._coefficients() if rule["support"] else np.zeros((1, self._hyperplanes))
        squares = np.cumsum(support * support, axis=0)[-1]

        def score(graph: Graph, x: str, dot: Product) -> tuple[str, str]:
            if rule["kernel"] == "rbf":
                own = dot(graph, graph("Mul", x, x), np.ones((len(support), 1)))
                twice = dot(graph, graph("Add", x, x), support)
                distances = graph("Sub", graph("Add", own, squares), twice)
                power = graph("Mul", graph("Max", distances, 0.0), -gamma)
                values = graph("Exp", power)
                values = graph("Mul", values, graph.cast(graph("Greater", power, -_EXP_LIMIT)))
            else:
                values = dot(graph, x, support)
            if rule["kernel"] == "poly":
                base = graph("Add", graph("Mul", values, gamma), float(rule["coef0"]))
                values = _raise(graph, base, rule["degree"])
            error = self._kernel_error(graph, x, squares, abs(coefficients))
            return self._linear(graph, values, dot, coefficients, error)

        return score

    def _kernel_error(self, graph: Graph, x: str, squares: Floats, sizes: Floats) -> str:
        """Bounds what the rounding of x . s adds to a score, from each |s|^2 and |coefficient|."""
        rule, gamma = self._rule, float(self._rule["gamma"])
        share = (self._features + 8) * 2.0**-50
        own = graph.along(1, "ReduceSumSquare", x)
        if rule["kernel"] == "rbf":
            # The distance errs by a share of |x|^2 + |s|^2, and exp(-t) moves no faster than t.
            terms = graph("Mul", own, sizes.sum(axis=0).max())
            return graph("Mul", graph("Add", terms, (squares @ sizes).max()), share * gamma)
        is_poly = rule["kernel"] == "poly"
        gamma, coef0, degree = (gamma, abs(rule["coef0"]), rule["degree"]) if is_poly else (1, 0, 1)
        # By Cauchy and Schwarz, |k(x, s)| is at most the root of k(x, x) k(s, s), with |coef0|.
        root = graph("Sqrt", graph("Add", graph("Mul", own, float(gamma)), float(coef0)))
        of_support = ((gamma * squares + coef0) ** (degree / 2) @ sizes).max()
        return graph("Mul", _raise(graph, root, degree), share * degree * of_support)

    def _voted(self, support: Floats) -> Scorer:
        rule = self._rule
        rate = rule.get("intercept_rate", 1) if rule["intercept"] else 0

        def score(graph: Graph, x: str, dot: Product) -> tuple[str, str]:
            products = graph("Transpose", dot(graph, x, support))
            means, gaps = [], []
            for votes in rule["votes"]:
                changes = np.array(votes["changes"] or [0], float)[:, None]
                steps = np.array([votes["visits"] or [0]], float)
                added = graph("Mul", graph("Gather", products, votes["rows"] or [0]), changes)
                running = graph("Add", graph("CumSum", added, 0), np.cumsum(changes * rate, axis=0))
                ayes = graph("MatMul", steps, graph.cast(graph("GreaterOrEqual", running, 0.0)))
                lead = graph("Sub", graph("Add", ayes, ayes), steps.sum())
                means.append(graph("Div", lead, max(steps.sum(), 1.0)))
                nearest = graph.along(0, "ReduceMin", graph("Abs", running))
                gaps.append(graph("Div", nearest, abs(changes).sum()))
            size = graph.along(1, "ReduceL2", x, keepdims=0)
            error = graph("Mul", size, np.linalg.norm(support, axis=0).max() * 2.0**-44)
            gap = graph.along(0, "ReduceMin", graph("Concat", *gaps, axis=0), keepdims=0)
            # A sign would hide NaN and infinity.
            zero = graph.along(1, "ReduceSum", graph("Sub", x, x))
            scores = graph("Add", graph("Transpose", graph("Concat", *means, axis=0)), zero)
            return scores, graph("Less", gap, error)

        return score


def _settle_ties(graph: Graph, x: str, score: Scorer) -> str:
    scores, close = score(graph, x, lambda g, rows, weights: g("MatMul", rows, weights))
    positions = graph("Transpose", graph("NonZero", close))
    rows = graph("Gather", x, graph("Reshape", positions, [-1]))
    return graph("ScatterND", scores, positions, score(graph, rows, _product_in_order)[0])


def _product_in_order(graph: Graph, rows: str, weights: Floats) -> str:
    return graph.sum_in_order(graph("Mul", graph.along(2, "Unsqueeze", rows), weights), 1)


def _raise(graph: Graph, base: str, degree: int) -> str:
    """By squaring, which rounds as the library does."""
    result = None
    while degree:
        if degree % 2:
            result = graph("Mul", result, base) if result else base
        degree, base = degree // 2, graph("Mul", base, base)
    assert result, "the degree is at least 1"
    return result


def _zeros(rows: int, columns: int, what: str) -> Floats:
    if rows * columns > _MOST_VALUES:
        raise ValueError(
            f"cannot export {rows:,} x {columns:,} {what} to ONNX, which holds them with their "
            f"zeros; the limit is {_MOST_VALUES:,}. Select fewer features, or deploy with `save`"
        )
    return np.zeros((rows, columns))


def _matrix(vectors: list[Any], length: int, what: str) -> Floats:
    """A row for each vector of a model file."""
    matrix = _zeros(len(vectors), length, what)
    for row, vector in zip(matrix, vectors, strict=True):
        if isinstance(vector, dict):
            row[vector["indices"]] = vector["values"]
        else:
            row[: len(vector)] = vector
    return matrix
