"""Estimators whose model is `coef_` and `intercept_`, which users may read, edit and assign."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from rosenblatt import _core
from rosenblatt._base import Classifier, Floats
from rosenblatt._labels import Classes, class_names, hyperplane_count
from rosenblatt._parameters import to_options
from rosenblatt._rows import Features, Result, as_columns
from rosenblatt._threads import thread_limit

MatrixOrColumns = _core.Matrix | list[Any]


def as_linear(coef: Any, intercept: ArrayLike) -> tuple[Floats, Floats]:
    """Weights with two axes and a bias with one, from whatever a user gives."""
    weights = coef.toarray() if sparse.issparse(coef) else coef
    return (
        np.array(weights, np.float64, order="C", ndmin=2),
        np.array(intercept, np.float64).reshape(-1),
    )


def choose(
    weights: tuple[Floats, Floats], rows: MatrixOrColumns, choices: Classes, threads: int
) -> Classes:
    chosen = np.empty(_row_count(rows), choices.dtype)
    _core.linear_labels(weights[0], weights[1], rows, choices, chosen, threads)
    return chosen


def _row_count(rows: MatrixOrColumns) -> int:
    return len(rows[0] if isinstance(rows, list) else rows)


class LinearClassifier(Classifier):
    coef_: Any
    intercept_: Any

    def sparsify(self) -> Self:
        """Stores `coef_` as a sparse array, which saves memory where most weights are 0."""
        self._check_fitted()
        self.coef_ = sparse.csr_array(self.coef_)
        return self

    def densify(self) -> Self:
        """Stores `coef_` as a NumPy array again."""
        self._check_fitted()
        if sparse.issparse(self.coef_):
            self.coef_ = self.coef_.toarray()
        return self

    def _weights(self) -> tuple[Floats, Floats]:
        weights, bias = self.coef_, self.intercept_
        plain = type(weights) is type(bias) is np.ndarray and weights.ndim == 2 and bias.ndim == 1
        if not plain:
            weights, bias = as_linear(weights, bias)
        if len(weights) != hyperplane_count(self.classes_):
            raise ValueError(f"coef_ has {len(weights)} rows for {len(self.classes_)} classes")
        return weights, bias

    def _predict(self, X: Features, work: Callable[[Any, int], Result]) -> Result:
        columns = None if self._loaded else as_columns(X)
        if columns is None:
            return self._read(X, work)
        self._check_fitted()
        self._check_columns(X)
        self._check_width(len(columns))
        return work(columns, thread_limit(self.n_jobs))

    def _scores(self, rows: MatrixOrColumns, threads: int) -> Floats:
        weights, bias = self._weights()
        scores = np.empty((_row_count(rows), len(bias)))
        _core.linear_scores(weights, bias, rows, scores, threads)
        return scores

    def _choose(self, rows: MatrixOrColumns, choices: Classes, threads: int) -> Classes:
        return choose(self._weights(), rows, choices, threads)

    def _keep_model(self, model: _core.Model) -> None:
        self.coef_, self.intercept_ = model.weights()

    def _model(self) -> _core.Model:
        self._check_fitted()
        # Weights that were assigned, and never fitted, come with no options.
        options = self.__dict__.get("_options") or to_options(
            self._algorithm, self.__dict__, self.classes_
        )
        model = _core.Model.linear(options, class_names(self.classes_), *self._weights())
        if self._kept is None:
            self._describe(model)
        else:
            model.describe_like(self._kept)
        return model
