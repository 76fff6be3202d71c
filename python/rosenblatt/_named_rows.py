"""Rows together with the words that tables and pictures show them by."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt import _core
from rosenblatt._labels import class_names, encode_labels
from rosenblatt._rows import Features, as_matrix, column_names


def feature_names(X: Features) -> list[str]:
    names = column_names(X)
    return [] if names is None else list(names)


def two_class_rows(X: Features, y: ArrayLike, positive: Any) -> _core.NamedRows:
    """With `positive`, all other classes become the negative one."""
    classes, ids = encode_labels(y)
    names = class_names(classes)
    if positive is not None:
        if positive not in classes.tolist():
            raise ValueError(f"positive={positive!r} is not among the classes {classes.tolist()}")
        chosen = classes.tolist().index(positive)
        ids = (ids == chosen).astype(np.int32)
        if len(names) > 1:
            rest = names[1 - chosen] if len(names) == 2 else f"not {names[chosen]}"
            names = [rest, names[chosen]]
    if len(names) != 2:
        remedy = "; set one against the rest with positive=" if len(names) > 2 else ""
        raise ValueError(f"two classes are needed, but y holds {len(names)}{remedy}")
    return _core.NamedRows(as_matrix(X), ids, names, feature_names(X))
