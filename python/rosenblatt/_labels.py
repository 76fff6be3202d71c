"""Turns labels into class numbers, and classes into the text of a model file and back."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import column_or_1d

from rosenblatt import _core

Classes: TypeAlias = NDArray[Any]
ClassIds: TypeAlias = NDArray[np.int32]


def as_labels(y: ArrayLike | None) -> NDArray[Any]:
    if type(y) is np.ndarray and y.ndim == 1:
        return y
    if y is None:
        raise ValueError("training requires y to be passed, but the target y is None")
    if isinstance(y, np.ma.MaskedArray) and np.ma.is_masked(y):
        raise ValueError("y has masked labels; leave their rows out")
    if isinstance(y, str):
        raise ValueError(f"y must hold the labels, not name their column; pass frame[{y!r}]")
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and isinstance(y, list | tuple):
        # NumPy turns a missing label among words into the word "nan".
        has_reals = any(issubclass(kind, float | np.floating) for kind in set(map(type, y)))
        labels = np.array(y, object) if has_reals else labels
    return labels if labels.ndim == 1 else np.asarray(column_or_1d(labels, warn=True))


def encode_labels(y: ArrayLike | None) -> tuple[Classes, ClassIds]:
    """The distinct labels in NumPy's order, and each row's position among them."""
    if type(y) is np.ndarray and y.ndim == 1:
        labels = y
    elif (factorised := _factorise(y)) is not None:
        classes, ranks = _encode_by_hashing(factorised[0])
        return classes, ranks.take(factorised[1])
    else:
        labels = as_labels(y)
    kind = labels.dtype.kind
    if kind in "fib" or (kind == "u" and labels.itemsize < 8):
        return _encode_numbers(labels)
    if kind == "c":
        raise ValueError("Complex data not supported: y holds complex numbers")
    return _encode_by_hashing(labels)


def class_ids(y: ArrayLike | None, positions: dict[Any, int]) -> ClassIds:
    """Each row's class, where the classes are already known."""
    labels = as_labels(y)
    try:
        if len(labels) < 64:
            return np.array([positions[label] for label in labels.tolist()], np.int32)
        present, ids = encode_labels(labels)
        return np.array([positions[label] for label in present.tolist()], np.int32).take(ids)
    except KeyError as error:
        known = list(positions)
        raise ValueError(f"y holds the label {error}, which is not in classes {known}") from None


def positions_of(classes: Classes) -> dict[Any, int]:
    return {label: position for position, label in enumerate(classes.tolist())}


def positive_position(positive: Any, classes: Classes) -> int:
    if positive not in (labels := classes.tolist()):
        raise ValueError(f"positive={positive!r} is not among the classes {labels}")
    return int(labels.index(positive))


def hyperplane_count(classes: Classes) -> int:
    return 1 if len(classes) == 2 else len(classes)


def class_names(classes: Classes) -> list[str]:
    # NumPy's text of variable width cannot be cast to text of no given width.
    return [str(label) for label in (classes if classes.dtype.kind == "T" else classes.astype(str))]


def label_type(classes: Classes) -> str:
    return {"i": "integer", "u": "integer", "f": "real", "b": "boolean"}.get(
        classes.dtype.kind, "text"
    )


def classes_of(model: _core.Model) -> Classes:
    """A model's classes, in the type that its labels had."""
    if model.label_type == "integer":
        return np.array([int(name) for name in model.classes])
    if model.label_type == "real":
        return np.array([float(name) for name in model.classes])
    if model.label_type == "boolean":
        return np.array([name.lower() == "true" for name in model.classes])
    return np.array(model.classes)


def _factorise(y: Any) -> tuple[NDArray[Any], NDArray[Any]] | None:
    """A long series of strings as its distinct values and codes, with no object for each row."""
    if getattr(y, "ndim", 1) != 1 or not hasattr(y, "dtype"):
        return None
    if len(y) < 1000 or not str(y.dtype).lower().startswith("str"):
        return None
    if hasattr(y, "factorize"):  # pandas
        codes, distinct = y.factorize(use_na_sentinel=False)
        return np.asarray(distinct, object), codes
    if hasattr(y, "replace_strict") and not y.has_nulls():  # Polars
        distinct = y.unique()
        return distinct.to_numpy(), y.replace_strict(distinct, range(len(distinct))).to_numpy()
    return None


def _check_discrete(classes: list[Any]) -> None:
    for label in classes:
        if label is None or (isinstance(label, float | np.floating) and not np.isfinite(label)):
            raise ValueError(f"y contains NaN, infinity or a missing label: {label}")
        if isinstance(label, float) and not label.is_integer():
            raise ValueError(
                f"Unknown label type: continuous. y holds {label}, which looks like a regression "
                "target; a classifier needs whole numbers or text"
            )


def _encode_numbers(labels: NDArray[Any]) -> tuple[Classes, ClassIds]:
    dtype = labels.dtype
    ids = np.empty(len(labels), np.int32)
    if dtype.kind == "f":
        classes = _core.rank_labels(np.ascontiguousarray(labels, np.float64), ids)
        _check_discrete(classes)
    elif dtype.kind == "b":
        classes = _core.rank_labels(np.ascontiguousarray(labels, np.uint8), ids)
    else:
        wide_enough = np.int32 if dtype.itemsize < 4 or dtype == np.int32 else np.int64
        classes = _core.rank_labels(np.ascontiguousarray(labels, wide_enough), ids)
    return np.array(classes, dtype), ids


def _encode_by_hashing(labels: NDArray[Any]) -> tuple[Classes, ClassIds]:
    # Sorting only the distinct values is many times quicker than `np.unique` on text.
    values = labels.tolist()
    try:
        distinct = list(set(values))
        _check_discrete(distinct)
        distinct.sort()
    except TypeError as error:
        raise ValueError(
            f"Unknown label type: y must hold only numbers or only text, none missing ({error})"
        ) from None
    positions = {label: position for position, label in enumerate(distinct)}
    ids = np.fromiter(map(positions.__getitem__, values), np.int32, len(values))
    numbers = labels.dtype == object and not any(isinstance(label, str) for label in distinct)
    return np.array(distinct, None if numbers else labels.dtype), ids
