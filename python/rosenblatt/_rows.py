"""Turns whatever holds the features into rows that the library can read.

The library checks the values while it reads them, so nothing here scans the data.
"""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from rosenblatt import _core

Features: TypeAlias = Any
"""Nested lists, an array, a SciPy sparse matrix, a pandas, Polars or Arrow table, or texts."""
Rows: TypeAlias = Any
"""An aligned array with two axes, or a CSR matrix. Either holds floats; the array, also bytes."""

Floats = NDArray[np.float64]

Result = TypeVar("Result")

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def is_number_array(X: Features) -> bool:
    return type(X) is np.ndarray and X.dtype.kind in "fiub"


def as_rows(X: Features) -> Rows:
    """Converts X, unless the library can read it as it is."""
    if type(X) is not np.ndarray:
        X = X if sparse.issparse(X) else _unwrap(X)
        if not isinstance(X, np.ndarray):
            return _as_csr(X)
    if X.ndim != 2 or not X.size or X.dtype.kind not in "fiub":
        # scikit-learn converts what is unusual, or refuses it in the words that its users know.
        X = check_array(X, dtype=np.float64, ensure_all_finite=False, input_name="X")
    if X.dtype in _FLOATS and X.flags.aligned:
        return X
    if np.can_cast(X.dtype, np.uint8):
        return X.astype(np.uint8, copy=False)
    return X.astype(_float_type(X.dtype))


def as_columns(X: Features) -> list[NDArray[Any]] | None:
    """The columns of a long numeric table that is stored by column, and otherwise None."""
    shape: tuple[int, ...] = getattr(X, "shape", ())
    # For fewer rows, fetching each column would cost more than copying them all.
    if len(shape) != 2 or not isinstance(shape[0], int) or shape[0] < 10_000 or shape[1] < 2:
        return None
    if hasattr(type(X), "iloc") and _is_one_block(X):
        X = X.to_numpy()
    if type(X) is np.ndarray:
        columns = list(X.T) if X.strides[0] == X.itemsize else []
        if columns and X.dtype in _FLOATS and X.flags.aligned:
            return columns
    elif hasattr(type(X), "iloc"):
        columns = [column.to_numpy() for _, column in X.items()]
    else:
        columns = [column.to_numpy() for column in getattr(X, "get_columns", list)()]
    if not columns or any(c.ndim != 1 or c.dtype.kind not in "fiub" for c in columns):
        return None
    if any(column.strides[0] != column.itemsize for column in columns):
        return None
    dtype = _float_type(np.result_type(*{column.dtype for column in columns}))
    return [column.astype(dtype, copy=not column.flags.aligned) for column in columns]


def view(rows: Rows, threads: int) -> _core.Matrix:
    if isinstance(rows, np.ndarray):
        return _core.Matrix.dense(rows, threads)
    return _core.Matrix.csr(rows.data, rows.indices, rows.indptr, *rows.shape)


def rows_of(matrix: _core.Matrix) -> Rows:
    """The inverse of `view`, which shares the matrix's storage."""
    arrays = matrix.arrays()
    return arrays[0] if len(arrays) == 1 else sparse.csr_array(tuple(arrays), shape=matrix.shape)


def read(rows: Rows, threads: int, work: Callable[..., Result], *arguments: Any) -> Result:
    """Calls `work`; and again on a sorted copy, if it refuses sparse rows that SciPy allows."""
    matrix = view(rows, threads)
    try:
        return work(matrix, *arguments)
    except _core.DataError:
        if (tidy := matrix.sorted_copy(threads)) is None:
            raise
    return work(tidy, *arguments)


def as_matrix(X: Features, threads: int = 0) -> _core.Matrix:
    """Rows for work that cannot be tried twice. Sparse ones are checked and tidied beforehand."""
    rows = as_rows(X)

    def checked(matrix: _core.Matrix) -> _core.Matrix:
        if not isinstance(rows, np.ndarray):
            matrix.check()
        return matrix

    return read(rows, threads, checked)


def tidy_rows(rows: Rows, *, check: bool = True) -> Rows:
    """Checked rows that `view` never has to copy, for work that reads them again and again."""
    if isinstance(rows, np.ndarray):
        rows = np.ascontiguousarray(rows)
    elif (tidy := view(rows, threads=1).sorted_copy(threads=1)) is not None:
        rows = rows_of(tidy)
    if check:
        view(rows, threads=1).check()
    return rows


def _is_one_block(frame: Any) -> bool:
    """Whether pandas can give all columns as one array without a copy, which is far quicker than
    to ask for each."""
    head = frame.iloc[:1]
    return np.may_share_memory(head.to_numpy(), head.to_numpy())


def _float_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    # Where float32 holds every value, it gives the same model from half the memory.
    return np.dtype(np.float32 if np.can_cast(dtype, np.float32) else np.float64)


def _remedy(X: Features) -> str | None:
    """For what is often taken for a table or for texts, but is neither."""
    if isinstance(X, list):
        is_records = bool(X) and isinstance(X[0], Mapping)
        return "of records; pass pandas.DataFrame(X)" if is_records else None
    if isinstance(X, Mapping):
        return "rather than a table; pass pandas.DataFrame(X), or pandas.DataFrame([X]) for a row"
    if isinstance(X, str):
        return "rather than rows; pass [X] for one text, or read a file into a data frame"
    if hasattr(type(X), "collect"):
        return "whose rows are not computed yet; call collect(), and take X and y from the result"
    return "that can be read only once; pass list(X)" if isinstance(X, Iterator) else None


def _unwrap(X: Features) -> Any:
    """The array or sparse matrix that a list, a frame or a subclass of array holds."""
    if remedy := _remedy(X):
        raise TypeError(f"X is a {type(X).__name__} {remedy}")
    if np.ma.isMaskedArray(X) and np.ma.is_masked(X):
        raise ValueError("X has masked values; fill them in or leave their rows out")
    # A pandas frame has this attribute if its columns are sparse.
    if not hasattr(X, "sparse") and (array := np.asarray(X)).dtype.kind in "fiub":
        return array
    return check_array(
        X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False, input_name="X"
    )


def _as_csr(X: Any) -> Any:
    if X.ndim != 2 or 0 in X.shape or X.dtype.kind == "c":
        check_array(X, accept_sparse=True, input_name="X")
    if X.format != "csr":
        _check_structure(X)
        X = X.tocsr()
    if X.dtype in _FLOATS and X.indices.dtype == X.indptr.dtype and X.indices.itemsize >= 4:
        return X
    # SciPy's own `astype` would first sort the caller's matrix in place.
    converted = copy.copy(X)
    converted.data = X.data.astype(_float_type(X.dtype), copy=False)
    index_type = np.result_type(X.indices, X.indptr, np.int32)
    converted.indices = X.indices.astype(index_type, copy=False)
    converted.indptr = X.indptr.astype(index_type, copy=False)
    return converted


def _check_structure(X: Any) -> None:
    """SciPy's conversions trust the indices, and crash on those that are out of range."""
    try:
        if X.format == "coo":
            sparse.coo_array((X.data, (X.row, X.col)), shape=X.shape)
        elif hasattr(X, "check_format"):
            copy.copy(X).check_format(full_check=True)
            if (np.diff(X.indptr) < 0).any():
                raise ValueError("indptr must not fall")
    except ValueError as error:
        raise ValueError(f"the sparse matrix is malformed: {error}") from None
