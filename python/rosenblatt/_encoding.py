"""Decides whether an input is a raw table or ready features, and has the library encode a table.

Frames, texts and arrays that hold words are raw tables. Arrays of numbers are ready features,
unless a parameter such as `categorical` says otherwise.
"""

import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rosenblatt import _core
from rosenblatt._frames import (
    as_frame,
    as_texts,
    column_labels,
    column_names,
    is_frame,
    is_sparse_frame,
)
from rosenblatt._parameters import Parameters, flag
from rosenblatt._rows import Features, Rows, as_matrix, as_rows, is_number_array, rows_of, view
from rosenblatt._threads import thread_limit

_COLUMN_LISTS = ("categorical", "numeric", "text", "ignore")
_COLUMN_PARAMETERS = (*_COLUMN_LISTS, "missing")


class Encoding:
    """The columns of the training input, and how they became features.

    There is no encoder where the columns were taken as features.
    """

    cautions: Sequence[str] = ()
    """The guesses that the user is to be warned of."""

    def __init__(
        self,
        width: int,
        names: NDArray[np.object_] | None = None,
        encoder: _core.Encoder | None = None,
        notes: Iterable[str] = (),
    ):
        self.width, self.names, self.encoder, self.notes = width, names, encoder, notes
        self.features = width if encoder is None else encoder.features
        self.has_text = encoder is not None and encoder.has_text
        # Whether finite numbers, one for each column, come out as they go in.
        self.keeps_numbers = encoder is None or (encoder.keeps_numbers and self.features == width)

    def with_groups(self, options: _core.Options) -> _core.Options:
        return options if self.encoder is None else self.encoder.with_groups(options)

    def positions_in(self, extended: "Encoding") -> list[int]:
        """Where each feature stands in an encoding that has gained some."""
        if self.encoder is None or extended.encoder is None:
            return list(range(self.features))
        return self.encoder.positions_in(extended.encoder)

    def warn(self) -> None:
        for caution in self.cautions:
            _warn(caution)

    def by_input_column(self, values: NDArray[Any]) -> NDArray[Any]:
        """Widens the second axis from the model's columns to the input's, with 0 for the rest."""
        if self.encoder is None or values.shape[1] == self.width:
            return values
        widened = np.zeros((len(values), self.width, *values.shape[2:]))
        widened[:, [role == "f" for role in self.encoder.layout]] = values
        return widened

    def feature_names(self) -> list[str]:
        if self.encoder is not None and (self.encoder.has_indices or not self.keeps_numbers):
            return self.encoder.feature_names()
        return [f"x{j}" for j in range(self.width)] if self.names is None else self.names.tolist()


def as_features(X: Features) -> tuple[Rows, Encoding]:
    """For input that must not be taken for a raw table."""
    rows = as_rows(X)
    return rows, Encoding(rows.shape[1], None if rows is X else column_names(X))


def column_parameters(parameters: Mapping[str, Any]) -> list[str]:
    """The names of those that are set, and so make a raw table of any array."""
    return [name for name in _COLUMN_PARAMETERS if parameters.get(name) is not None]


def fit_encoding(
    X: Features,
    parameters: Parameters,
    *,
    every_number: bool = False,
    keep_blanks: bool = False,
    first_batch: bool = False,
) -> tuple[Rows, Encoding]:
    """The training rows as features.

    With `every_number`, a frame that holds nothing but numbers loses no column as an identifier.
    With `keep_blanks`, blank numbers stay NaN. With `first_batch`, more rows will follow.
    """
    given = column_parameters(parameters)
    if not given and (is_number_array(X) or is_sparse_frame(X)):
        return as_features(X)
    frame = as_frame(X) if is_frame(X) else as_texts(X)
    is_text = frame is not None and not is_frame(X)
    if frame is None:
        try:
            rows, encoding = as_features(X)
        except ValueError:
            if not _holds_words(X):
                raise
        else:
            if not given:
                return rows, encoding
            if sparse.issparse(rows):
                raise ValueError(f"{given[0]} is for tables, and a sparse matrix holds features")
            if not keep_blanks:
                view(rows, threads=1).check()
        frame = as_frame(X)
    _check_not_empty(frame)

    if len({name.strip() for name in frame.names}) < len(frame.names):
        frame.names = [""] * len(frame.names)  # Positions tell the columns apart, as names do not.
    names = frame.names
    options = _read_options(parameters, column_labels(X), names)
    options.keep_blanks, options.first_batch = keep_blanks, first_batch
    if is_text and not any(name in given for name in _COLUMN_LISTS):
        options.text = names
    only_numbers = not given and frame.holds_only_numbers
    if every_number and only_numbers and not frame.has_blanks():
        options.numeric = [_reference(names, j) for j in range(len(names))]
    encoder, matrix, notes = _core.Encoder.fit(frame, options)
    remarks = list(map(_core.spell_options, notes.remarks()))
    encoding = Encoding(len(names), column_names(X), encoder, remarks)
    encoding.cautions = list(_cautions(notes, only_numbers))
    return rows_of(matrix), encoding


def _cautions(notes: _core.Notes, only_numbers: bool) -> Iterator[str]:
    # Whoever gives nothing but numbers may well expect a weight for each column.
    if only_numbers and notes.identifiers:
        yield (
            f"the columns {notes.identifiers} look like identifiers, and were left out; name them "
            "in numeric= to keep them, or in ignore= to confirm"
        )
    if notes.ambiguous_dates:
        yield (
            f"nothing in the columns {notes.ambiguous_dates} shows whether the day or the month "
            "comes first, and the month was assumed; say which with day_first="
        )


def named_features(X: Features) -> tuple[Rows, list[str]]:
    """Rows for a function that keeps no model, and the features' names if they have any."""
    rows, encoding = fit_encoding(X, {})
    encoding.warn()
    nameless = encoding.keeps_numbers and encoding.names is None
    return rows, [] if nameless else encoding.feature_names()


def raw_table(encoding: Encoding, X: Features) -> _core.Frame | None:
    """New rows as a frame for the encoder. None if X holds ready features."""
    encoder = encoding.encoder
    if encoder is None or not encoder.has_columns or sparse.issparse(X):
        return None
    if is_frame(X):
        frame = as_frame(X)
        if not encoder.named and len(frame.names) == encoding.width:
            frame.names = [""] * encoding.width
        elif encoder.named and not any(frame.names):
            labels = list(map(str, column_labels(X) or ()))
            if set(encoder.columns) <= set(labels):
                frame.names = labels  # A header such as 1,2,3, which pandas holds as numbers.
    elif texts := as_texts(X):
        frame = texts
        if len(encoder.columns) == 1:
            frame.names = encoder.columns if encoder.named else [""]
    elif _holds_words(X):
        frame = as_frame(X)
    else:
        rows = as_rows(X)
        if encoding.keeps_numbers or rows.shape[1] != encoding.width:
            return None
        if not encoder.keep_blanks:
            view(rows, threads=1).check()
        frame = as_frame(X)
    _check_not_empty(frame)
    return frame


def encode(
    encoding: Encoding, X: Features, threads: int, *, warn: bool = True
) -> _core.Matrix | None:
    """New rows as features. None if X holds ready features."""
    encoder = encoding.encoder
    if encoder is None or (encoding.keeps_numbers and is_number_array(X)):
        return None
    if sparse.issparse(X) and encoder.has_indices:
        return encoder.encode_indices(as_matrix(X))
    if (frame := raw_table(encoding, X)) is None:
        return None
    matrix, notes = encoder.encode(frame, threads)
    if warn and (unseen := notes.unseen):
        counts = ", ".join(f"{name!r} in {rows} of {frame.rows} rows" for name, rows in unseen)
        _warn(f"categories that were unseen in training are treated as blanks: column {counts}")
    return matrix


def extend_encoding(
    encoding: Encoding, X: Features, threads: int
) -> tuple[_core.Matrix, Encoding] | None:
    """As `encode`, but new categories become features of a new encoding."""
    if encoding.encoder is None or (frame := raw_table(encoding, X)) is None:
        return None
    encoder, matrix = encoding.encoder.extend(frame, threads)[:2]
    return matrix, Encoding(encoding.width, encoding.names, encoder, encoding.notes)


def _holds_words(X: Features) -> bool:
    """Whether X is an array or nested list with two axes, and cells that are no numbers."""
    table = np.asarray(X, object) if isinstance(X, list | tuple) else X
    if not isinstance(table, np.ndarray) or table.ndim != 2 or table.dtype.kind not in "OUT":
        return False
    return any(issubclass(kind, str) for kind in set(map(type, table.flat)))


def _check_not_empty(frame: _core.Frame) -> None:
    if not frame.rows:
        raise ValueError(
            f"X has 0 samples and {len(frame.names)} columns, but needs at least 1 row"
        )


def _read_options(parameters: Parameters, labels: Any, names: list[str]) -> _core.ReadOptions:
    options = _core.ReadOptions()
    options.threads = thread_limit(parameters.get("n_jobs"))
    options.verbatim = flag(parameters, "verbatim")
    if parameters.get("day_first") is not None:
        options.day_first = flag(parameters, "day_first")
    options.missing = list(map(str, _as_list(parameters.get("missing"))))
    for name in _COLUMN_LISTS:
        positions = (_position(name, c, labels or names) for c in _as_list(parameters.get(name)))
        setattr(options, name, [_reference(names, position) for position in positions])
    return options


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _position(parameter: str, column: Any, labels: list[Any]) -> int:
    """Finds a column by its label, or else by its position from 0."""
    if isinstance(column, bool | np.bool_):
        raise ValueError(f"{parameter} takes the names or positions of columns, not {column!r}")
    if column in labels:
        return labels.index(column)
    if isinstance(column, Integral) and -len(labels) <= int(column) < len(labels):
        return int(column) % len(labels)
    known = f"the columns are {labels}" if any(labels) else f"there are {len(labels)}, unnamed"
    raise ValueError(f"{parameter} names the column {column!r}, but {known}")


def _reference(names: list[str], position: int) -> str:
    """The library takes a name, or a number from 1."""
    return names[position] or str(position + 1)


def _warn(message: str) -> None:
    """Points at the first caller outside this package."""
    level, caller = 1, sys._getframe()
    while caller.f_back and caller.f_globals.get("__package__") == __package__:
        level, caller = level + 1, caller.f_back
    warnings.warn(message, UserWarning, stacklevel=level)
