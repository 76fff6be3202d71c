"""Hands a raw table to the preprocessing inside a model that the command trained."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rosenblatt import _core
from rosenblatt._rows import Features, as_matrix

Cells: TypeAlias = NDArray[np.float64] | tuple[NDArray[np.int32], list[str]]


def preprocess(model: _core.Model, X: Features) -> _core.Matrix | None:
    """The features for a raw table. None if X can only hold the features themselves."""
    if sparse.issparse(X):
        return model.encode_indices(as_matrix(X)) if model.has_indices else None
    if not model.has_columns:
        return None
    if hasattr(X, "iloc") and X.ndim == 2:
        named = all(isinstance(name, str) for name in X.columns)
        return model.encode_frame(
            [(name if named else "", _pandas_cells(column)) for name, column in X.items()]
        )
    if hasattr(X, "get_columns"):
        return model.encode_frame([(column.name, _polars_cells(column)) for column in X])
    table = np.asarray(X)
    if table.ndim != 2 or table.dtype.kind in "fiub":
        return None
    return model.encode_frame([("", _word_cells(column.tolist())) for column in table.T])


def _pandas_cells(column: Any) -> Cells:
    if column.dtype.kind in "fiu":
        return np.ascontiguousarray(column.to_numpy(np.float64, na_value=np.nan))
    codes, words = column.factorize()
    return codes.astype(np.int32), [str(word) for word in words]


def _polars_cells(column: Any) -> Cells:
    if column.dtype.is_numeric():
        return np.ascontiguousarray(column.cast(float).to_numpy())
    return _word_cells(column.to_list())


def _word_cells(values: Iterable[object]) -> Cells:
    positions: dict[str, int] = {}
    codes = [
        -1
        if value is None or (isinstance(value, float) and np.isnan(value))
        else positions.setdefault(str(value), len(positions))
        for value in values
    ]
    return np.array(codes, np.int32), list(positions)
