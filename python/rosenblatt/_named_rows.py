"""Rows together with the words that tables and pictures show them by."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt import _core
from rosenblatt._encoding import named_features
from rosenblatt._labels import ClassIds, class_names, encode_labels, positive_position
from rosenblatt._rows import Features, Rows, as_matrix


class NamedRows(NamedTuple):
    rows: Rows
    ids: ClassIds
    classes: list[str]
    features: list[str]

    def view(self) -> _core.NamedRows:
        return _core.NamedRows(as_matrix(self.rows), self.ids, self.classes, self.features)

    def copy(self) -> "NamedRows":
        """Its rows are safe from later changes to the caller's."""
        return self._replace(rows=self.rows.copy())


def two_class_rows(X: Features, y: ArrayLike, positive: Any) -> NamedRows:
    """With `positive`, all other classes become the negative one."""
    classes, ids = encode_labels(y)
    names = class_names(classes)
    if positive is not None:
        chosen = positive_position(positive, classes)
        ids = (ids == chosen).astype(np.int32)
        if len(names) > 1:
            rest = names[1 - chosen] if len(names) == 2 else _core.rest_class_name(names[chosen])
            names = [rest, names[chosen]]
    if len(names) != 2:
        remedy = "; set one against the rest with positive=" if len(names) > 2 else ""
        raise ValueError(f"two classes are needed, but y holds {len(names)}{remedy}")
    rows, features = named_features(X)
    return NamedRows(rows, ids, names, features)
