"""Estimators whose model is `coef_` and `intercept_`, which users may read, edit and assign."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from rosenblatt import _core
from rosenblatt._explain import AdditiveClassifier
from rosenblatt._frames import column_labels
from rosenblatt._labels import Classes, class_names, hyperplane_count
from rosenblatt._parameters import to_options
from rosenblatt._rows import Features, Floats, Result, as_columns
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


class LinearClassifier(AdditiveClassifier):
    """`coef_` and `intercept_` are built when first read, where that saves time or memory. From
    then on they are the model."""

    @cached_property
    def coef_(self) -> Any:
        return self._fetch_weights()["coef_"]

    @cached_property
    def intercept_(self) -> Any:
        return self._fetch_weights()["intercept_"]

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

    def _fetch_weights(self) -> dict[str, Any]:
        if (source := self._weight_source()) is None:
            raise AttributeError(f"this {type(self).__name__} has no weights yet")
        weights, bias = source.weights()
        self.__dict__.setdefault("coef_", weights)
        self.__dict__.setdefault("intercept_", bias)
        return self.__dict__

    def _weight_source(self) -> _core.Model | _core.Trainer | None:
        return self._kept

    def _sparse_model(self) -> _core.Model | None:
        """The library's model, for as long as no dense weights have been built from it."""
        return None if "coef_" in self.__dict__ or "intercept_" in self.__dict__ else self._kept

    def _drop_weights(self) -> None:
        self.__dict__.pop("coef_", None)
        self.__dict__.pop("intercept_", None)

    def _weights(self) -> tuple[Floats, Floats]:
        weights, bias = self.coef_, self.intercept_
        plain = type(weights) is type(bias) is np.ndarray and weights.ndim == 2 and bias.ndim == 1
        if not plain:
            weights, bias = as_linear(weights, bias)
        if len(weights) != hyperplane_count(self.classes_):
            raise ValueError(f"coef_ has {len(weights)} rows for {len(self.classes_)} classes")
        return weights, bias

    def _predict(self, X: Features, work: Callable[[Any, int], Result]) -> Result:
        """Scores a long table of numbers column by column, without a copy."""
        is_short_array = type(X) is np.ndarray and X.size < 10_000
        columns = as_columns(X) if self._encoding.keeps_numbers and not is_short_array else None
        if columns is None or (self._loaded and not self._has_own_columns(X, len(columns))):
            return self._read(X, work)
        self._check_fitted()
        self._check_columns(X)
        self._check_width(len(columns))
        try:
            return work(columns, thread_limit(self.n_jobs))
        except _core.DataError:
            return self._read(X, work)  # The encoder fills a frame's blanks.

    def _has_own_columns(self, X: Features, width: int) -> bool:
        labels, names = column_labels(X), self._encoding.names
        return width == self.n_features_in_ and (
            labels is None or names is None or labels == names.tolist()
        )

    def _scores(self, rows: MatrixOrColumns, threads: int) -> Floats:
        if "coef_" not in self.__dict__ and not isinstance(rows, list) and self._sparse_model():
            return super()._scores(rows, threads)
        weights, bias = self._weights()
        scores = np.empty((_row_count(rows), len(bias)))
        _core.linear_scores(weights, bias, rows, scores, threads)
        return scores

    def _choose(self, rows: MatrixOrColumns, choices: Classes, threads: int) -> Classes:
        if "coef_" not in self.__dict__ and not isinstance(rows, list) and self._sparse_model():
            return super()._choose(rows, choices, threads)
        return choose(self._weights(), rows, choices, threads)

    def _keep_model(self, model: _core.Model) -> None:
        if model.is_sparse:
            self._drop_weights()
            self._kept = model
        else:
            self.coef_, self.intercept_ = model.weights()

    def _model(self) -> _core.Model:
        self._check_fitted()
        if model := self._sparse_model():
            return model
        # Weights that were assigned, and never fitted, come with no options.
        options = self.__dict__.get("_options") or to_options(
            self._algorithm, self.__dict__, self.classes_
        )
        model = _core.Model.linear(options, class_names(self.classes_), *self._weights())
        self._describe(model)
        return model
