"""Hands the columns of a data frame to the library as they are stored, without reading any cell."""

from collections.abc import Container, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rosenblatt import _core
from rosenblatt._rows import Features

TEXT_COLUMN = "text"
"""The name that texts go by if they come with none."""

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def is_frame(X: Features) -> bool:
    """Whether X is a pandas, Polars or Arrow table."""
    if _is_pandas(X):
        return bool(X.ndim == 2)
    return hasattr(type(X), "__arrow_c_stream__") and hasattr(type(X), "schema")


def pandas_dtypes(X: Features) -> set[Any]:
    """The types in a pandas frame, which it is slow to list. Empty for anything else."""
    return set(X.dtypes.tolist()) if _is_pandas(X) and X.ndim == 2 else set()


def are_sparse(dtypes: set[Any]) -> bool:
    """Whether they are those of a sparse matrix in a pandas frame."""
    return bool(dtypes) and all(hasattr(dtype, "fill_value") for dtype in dtypes)


def column_labels(X: Features) -> Sequence[Any] | None:
    """What a frame calls its columns. Only pandas allows labels that are not text."""
    if _is_pandas(X):
        return X.columns.tolist() if X.ndim == 2 else None
    if hasattr(type(X), "column_names"):
        return list(X.column_names)
    return list(X.columns) if hasattr(type(X), "columns") and hasattr(X, "shape") else None


def column_names(X: Features) -> NDArray[np.object_] | None:
    """The labels as text. None if none is text, as where pandas has numbered the columns."""
    labels = None if type(X) is np.ndarray else column_labels(X)
    if labels is None or not any(isinstance(label, str) for label in labels):
        return None
    return np.array(list(map(str, labels)), object)


def as_frame(
    X: Features, dtypes: set[Any] | None = None, unread: Container[int] = ()
) -> _core.Frame:
    """For a table, or for an array with two axes. Columns without `column_names` have none here.

    A table's columns at the positions `unread` become blank, so they may be of any type.
    """
    frame = _core.Frame()
    if not is_frame(X):
        _add_array(frame, np.asarray(X, None if isinstance(X, np.ndarray) else object))
        frame.names = [""] * len(frame.names)
    elif not _is_pandas(X):
        if not unread:
            frame.add_arrow(X.__arrow_c_stream__())
            return frame
        for position, name in enumerate(column_labels(X) or ()):
            if position in unread:
                _add_column(frame, name, np.full(len(X), np.nan))
            else:
                frame.add_arrow(X.select([name]).__arrow_c_stream__())
    else:
        labels = X.columns.tolist()
        names = list(map(str, labels))
        dtypes = dtypes or pandas_dtypes(X)
        if len(dtypes) == 1 and all(isinstance(d, np.dtype) and d.kind in "fiub" for d in dtypes):
            _add_numbers(frame, names, X.to_numpy())  # Far quicker than to ask for each column.
        else:
            for position, (_, column) in enumerate(X.items()):
                if position in unread:
                    _add_column(frame, names[position], np.full(len(X), np.nan))
                else:
                    _add_series(frame, names[position], column)
        if not any(isinstance(label, str) for label in labels):
            frame.names = [""] * len(names)
    return frame


def as_texts(X: Features, *, expected: bool = False) -> _core.Frame | None:
    """A frame of one column, if X is a list, array or series of strings. X is no frame.

    Where texts are `expected`, all of them may be blank.
    """
    frame = _core.Frame()
    name = getattr(X, "name", None)
    name = name if name and isinstance(name, str) else TEXT_COLUMN
    if isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.ndim == 1):
        if not _begins_with_text(X) and not (expected and _are_blank(X)):
            return None
        frame.add_objects(name, X.tolist() if isinstance(X, np.ndarray) else list(X))
    elif _is_pandas(X):
        if X.ndim == 1:
            _add_series(frame, name, X)
    elif hasattr(type(X), "__arrow_c_stream__") and not hasattr(type(X), "schema"):
        frame.add_arrow(X.__arrow_c_stream__(), name)
    elif hasattr(type(X), "to_pylist") and not hasattr(type(X), "schema"):
        frame.add_objects(name, X.to_pylist())
    is_blank = expected and frame.rows and not frame.holds_strings and _are_blank(np.asarray(X))
    return frame if frame.holds_strings or is_blank else None


def _are_blank(cells: Any) -> bool:
    return all(
        cell is None or (isinstance(cell, float | np.floating) and np.isnan(cell)) for cell in cells
    )


def _begins_with_text(cells: Any) -> bool:
    """Passes over blanks, of which NaN is one."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind not in "OUT":
        return False
    filled = (cell for cell in cells if cell is not None and not isinstance(cell, float))
    return isinstance(next(filled, None), str)


def _is_pandas(X: Features) -> bool:
    # Here and above the type is asked, since a pandas frame shows its columns as attributes.
    return hasattr(type(X), "iloc") and hasattr(type(X), "to_numpy")


def _add_series(frame: _core.Frame, name: str, column: Any) -> None:
    dtype, values = column.dtype, column.array
    if isinstance(dtype, np.dtype):
        _add_column(frame, name, column.to_numpy())
    elif dtype.name == "category":
        frame.add_categories(name, values.codes, dtype.categories.tolist())
    elif getattr(dtype, "storage", None) == "pyarrow":
        frame.add_arrow(values.__arrow_array__().__arrow_c_stream__(), name)
    elif dtype.kind == "M":
        _add_column(frame, name, values.tz_convert(None).to_numpy())
    elif hasattr(dtype, "numpy_dtype") and dtype.kind in "fiub":
        filled = values.to_numpy(dtype.numpy_dtype, na_value=0)
        blanks = values.isna()
        valid = np.packbits(~blanks, bitorder="little") if blanks.any() else None
        _add_numbers(frame, [name], filled[:, None], valid)
    else:
        _add_column(frame, name, column.to_numpy())


def _add_array(frame: _core.Frame, table: NDArray[Any]) -> None:
    names = list(map(str, range(table.shape[1])))
    if table.dtype.kind in "fiub":
        _add_numbers(frame, names, table)
    else:
        for name, column in zip(names, table.T, strict=True):
            _add_column(frame, name, column)


def _add_column(frame: _core.Frame, name: str, values: NDArray[Any]) -> None:
    kind = values.dtype.kind
    if kind in "fiub":
        _add_numbers(frame, [name], values[:, None])
    elif kind == "M":
        unit = np.datetime_data(values.dtype)[0]
        unit = unit if unit in _TICKS_PER_SECOND else "s"
        ticks = values.astype(f"M8[{unit}]", copy=False).view(np.int64)
        frame.add_times(name, ticks, _TICKS_PER_SECOND[unit])
    elif kind == "m":
        _add_numbers(frame, [name], values[:, None] / np.timedelta64(1, "s"))
    elif kind == "c":
        raise ValueError(f"Complex data not supported: column {name!r} holds complex numbers")
    else:
        frame.add_objects(name, values.tolist())


def _add_numbers(
    frame: _core.Frame, names: list[str], block: NDArray[Any], valid: NDArray[Any] | None = None
) -> None:
    dtype = block.dtype
    if dtype not in (np.float32, np.uint64, np.bool_):
        dtype = np.dtype(np.float64 if dtype.kind == "f" else np.int64)
    frame.add_numbers(names, np.require(block, dtype, ("F", "A")), valid)
