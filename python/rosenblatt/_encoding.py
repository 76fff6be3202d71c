"""Decides whether an input is a raw table or ready features, and has the library encode a table.

Frames, texts and arrays that hold words are raw tables. Arrays of numbers are ready features,
unless a parameter such as `categorical` says otherwise.
"""

import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rosenblatt import _core
from rosenblatt._frames import (
    are_sparse,
    as_frame,
    as_texts,
    column_labels,
    column_names,
    is_frame,
    pandas_dtypes,
)
from rosenblatt._parameters import Parameters, flag
from rosenblatt._rows import (
    Features,
    Result,
    Rows,
    as_matrix,
    as_rows,
    is_number_array,
    rows_of,
    view,
)
from rosenblatt._threads import thread_limit

_COLUMN_LISTS = ("categorical", "numeric", "text", "ignore")
_COLUMN_PARAMETERS = (*_COLUMN_LISTS, "missing")
# What Arrow, and so Parquet, calls a pandas index that has no name.
_STORED_INDEX = "__index_level_"
_PLACE = re.compile(r"^(frame|also at),? (?:line (\d+)(?:, )?)?(?:column (\d+))?:", re.MULTILINE)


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

    def model_column(self, position: int) -> int:
        """Where one of the input's columns stands among those that the model uses."""
        if self.encoder is None or len(self.encoder.columns) in (0, self.width):
            return position
        layout = self.encoder.layout
        if layout[position : position + 1] != "f":
            raise ValueError(f"the model uses no column at position {position}")
        return layout[:position].count("f")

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
        return (
            [f"x{j + 1}" for j in range(self.width)] if self.names is None else self.names.tolist()
        )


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
    if not given and is_number_array(X):
        return as_features(X)
    dtypes = pandas_dtypes(X)
    if not given and are_sparse(dtypes):
        return as_features(X)
    is_table = bool(dtypes) or is_frame(X)
    if is_table:
        unread = _positions(parameters, "ignore", column_labels(X) or ()) if given else []
        frame: _core.Frame | None = as_frame(X, dtypes, unread)
    else:
        frame = as_texts(X)
    is_text = frame is not None and not is_table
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

    names = frame.names
    input_names = np.array(names, object) if is_table and any(names) else None
    if len(set(map(str.strip, names))) < len(names):
        # Positions tell the columns apart, as names do not.
        frame.names = names = [""] * len(names)
    options = _read_options(parameters)
    labels = (column_labels(X) or names) if given else ()
    chosen = {name: sorted(set(_positions(parameters, name, labels))) for name in _COLUMN_LISTS}
    for name, positions in chosen.items():
        setattr(options, name, [_reference(names, j) for j in positions])
    if indexes := [name for name in names if name.startswith(_STORED_INDEX)]:
        named = {*options.categorical, *options.numeric, *options.text, *options.ignore}
        options.ignore = options.ignore + [name for name in indexes if name not in named]
    options.keep_blanks, options.first_batch = keep_blanks, first_batch
    if is_text and not any(name in given for name in _COLUMN_LISTS):
        options.text = names
    only_numbers = not given and frame.holds_only_numbers
    if every_number and only_numbers and not frame.has_blanks():
        options.numeric = [
            _reference(names, j) for j, name in enumerate(names) if name not in indexes
        ]
    encoder, matrix, notes = _read_frame(_core.Encoder.fit, frame, options)
    for name, positions in chosen.items():  # The model records only what the user chose.
        setattr(encoder.given, name, [names[j] if any(names) else f"x{j + 1}" for j in positions])
    encoding = Encoding(len(names), input_names, encoder, list(map(_reword, notes.remarks())))
    encoding.cautions = list(_cautions(notes, only_numbers))
    return rows_of(matrix), encoding


def _read_frame(read: Callable[..., Result], frame: _core.Frame, argument: Any) -> Result:
    """The library places a fault by line and column from 1, as in a file. Python counts from 0."""

    def from_zero(place: re.Match[str]) -> str:
        numbers = zip(("row", "column"), place.groups()[1:], strict=True)
        where = ", ".join(f"{word} {int(number) - 1}" for word, number in numbers if number)
        return f"X, {where} (counting from 0):" if place[1] == "frame" else f"also at {where}:"

    try:
        return read(frame, argument)
    except _core.DataError as error:
        error.args = (re.sub("^frame:", "X:", _PLACE.sub(from_zero, str(error))),)
        raise


def _reword(remark: str) -> str:
    return re.sub(
        r"in line (\d+) of frame\b",
        lambda line: f"in row {int(line[1]) - 1} (counting from 0)",
        _core.spell_options(remark),
    )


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
        try:
            frame = as_frame(X)
        except TypeError:  # The column that cannot be read may be one that the model does not use.
            frame = as_frame(X, unread=_unused_positions(encoder, column_labels(X) or ()))
        if not encoder.named and len(frame.names) == encoding.width:
            frame.names = [""] * encoding.width
        elif encoder.named and not any(frame.names):
            labels = list(map(str, column_labels(X) or ()))
            if set(encoder.columns) <= set(labels):
                frame.names = labels  # A header such as 1,2,3, which pandas holds as numbers.
    elif texts := as_texts(X, expected=encoding.width == 1 and not encoding.keeps_numbers):
        if len(encoder.columns) > 1:
            raise ValueError(
                f"X has one axis, but the model needs {len(encoder.columns)} columns; give one row "
                "as a table too, such as frame.iloc[[0]] or [row]"
            )
        frame = texts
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


def _unused_positions(encoder: _core.Encoder, labels: Sequence[Any]) -> list[int]:
    if not encoder.named:
        return [j for j, role in enumerate(encoder.layout) if role != "f"]
    used = {name.strip() for name in encoder.columns}
    return [j for j, label in enumerate(labels) if str(label).strip() not in used]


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
    matrix, notes = _read_frame(encoder.encode, frame, threads)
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
    encoder, matrix = _read_frame(encoding.encoder.extend, frame, threads)[:2]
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


def _read_options(parameters: Parameters) -> _core.ReadOptions:
    options = _core.ReadOptions()
    options.threads = thread_limit(parameters.get("n_jobs"))
    options.missing = list(map(str, _as_list(parameters.get("missing"))))
    options.verbatim = flag(parameters, "verbatim")
    if parameters.get("day_first") is not None:
        options.day_first = flag(parameters, "day_first")
    return options


def recorded_parameters(encoder: _core.Encoder) -> Parameters:
    """The parameters about columns that a model was trained with."""

    def position(name: str) -> int:
        """From a made-up name such as x3. X lacks the label's column, which a file had."""
        before = int(name.removeprefix("x")) - 1
        return before - encoder.layout[:before].count("l")

    parameters: Parameters = {
        "missing": encoder.missing or None,
        "verbatim": encoder.verbatim,
        "day_first": encoder.given.day_first,
    }
    for name in _COLUMN_LISTS:
        columns = getattr(encoder.given, name)
        parameters[name] = (columns if encoder.named else list(map(position, columns))) or None
    return parameters


def _positions(parameters: Parameters, name: str, labels: Sequence[Any]) -> list[int]:
    return [_position(name, column, labels) for column in _as_list(parameters.get(name))]


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _position(parameter: str, column: Any, labels: Sequence[Any]) -> int:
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
