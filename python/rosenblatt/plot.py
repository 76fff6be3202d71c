"""The command's pictures, on matplotlib axes. Each function returns the axes that it drew on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt import _core
from rosenblatt._drawing import draw
from rosenblatt._labels import (
    class_ids,
    class_names,
    encode_labels,
    positions_of,
    positive_position,
)
from rosenblatt._named_rows import two_class_rows
from rosenblatt._rows import Features
from rosenblatt._trace import Trace, whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = [
    "calibration",
    "confusion_matrix",
    "effect",
    "importances",
    "learning_curve",
    "model",
    "precision_recall",
    "report",
    "roc",
    "separability",
    "trace",
]

Columns: TypeAlias = Sequence[int | str] | None


def model(
    estimator: Any,
    X: Features,
    y: ArrayLike | None = None,
    *,
    columns: Columns = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the rows, a fitted estimator's boundary or regions, and its mistakes.

    Parameters
    ----------
    estimator
        Any fitted estimator of this package.
    X, y
        The rows. Without ``y`` they are marked by their predictions.
    columns : pair of int or str, optional
        The features on the two axes, by name or counted from 0. By default, more than two
        features are projected so that every row stays on its true side of the boundary.
    ax : matplotlib axes, optional
        By default, those of a new figure.

    Examples
    --------
    >>> from rosenblatt import Perceptron
    >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
    >>> model(Perceptron().fit(X, y), X, y).get_title("left")
    'The plain perceptron: no mistakes in 3 rows'
    """
    fitted, rows = _model_and_rows(estimator, X, y)
    names = fitted.encoder().feature_names()
    return draw(_core.model_figure(fitted, rows, _positions(columns, names)), ax)


def confusion_matrix(
    estimator: Any, X: Features, y: ArrayLike, *, ax: "Axes | None" = None
) -> "Axes":
    """Draw how many rows of each class are taken for each class."""
    return draw(_core.confusion_figure(*_model_and_rows(estimator, X, y)), ax)


def roc(
    estimator: Any, X: Features, y: ArrayLike, *, positive: Any = None, ax: "Axes | None" = None
) -> "Axes":
    """Draw the ROC curve of the class ``positive``, with its AUC.

    By default that is the rarer of two classes. Of more, each is set against the rest.
    """
    tested = _model_and_rows(estimator, X, y)
    return draw(_core.roc_figure(*tested, _class_position(estimator, positive)), ax)


def precision_recall(
    estimator: Any, X: Features, y: ArrayLike, *, positive: Any = None, ax: "Axes | None" = None
) -> "Axes":
    """Draw precision against recall, through every threshold.

    ``positive`` is as in `roc`.
    """
    tested = _model_and_rows(estimator, X, y)
    return draw(_core.precision_recall_figure(*tested, _class_position(estimator, positive)), ax)


def calibration(
    estimator: Any, X: Features, y: ArrayLike, *, positive: Any = None, ax: "Axes | None" = None
) -> "Axes":
    """Draw how often the estimator's probabilities come true.

    Of two classes they are those of ``positive``, by default the rarer. Of more, they are those
    of each row's predicted class.
    """
    tested = _model_and_rows(estimator, X, y)
    return draw(_core.calibration_figure(*tested, _class_position(estimator, positive)), ax)


def importances(estimator: Any, *, ax: "Axes | None" = None) -> "Axes":
    """Draw a bar for each of the columns that move the score most."""
    return draw(_core.importance_figure(estimator._model()), ax)


def effect(estimator: Any, column: int | str, *, ax: "Axes | None" = None) -> "Axes":
    """Draw what a column, given by name or counted from 0, adds to the score at each value."""
    fitted = estimator._model()
    position = _position(column, _core.model_columns(fitted))
    if not isinstance(column, str):
        position = estimator._encoding.model_column(position)
    figures = _core.effect_figures(fitted, [position])
    if not figures:
        raise ValueError(f"column {column!r} has no curve; numbers and categories do")
    return draw(figures[0], ax)


def report(estimator: Any, X: Features, y: ArrayLike) -> str:
    """The command's HTML report on these rows, which the estimator should not have learnt from.

    Save it as UTF-8: ``Path("report.html").write_text(page, "utf-8")``.
    """
    return _core.html_report(*_model_and_rows(estimator, X, y))


def learning_curve(estimator: Any, *, ax: "Axes | None" = None) -> "Axes":
    """Draw the updates in each epoch of a fitted estimator, and any validation errors."""
    estimator._model()  # Raises NotFittedError, where reading the history would not.
    return draw(_core.learning_curve(getattr(estimator, "history_", [])), ax)


def trace(run: Trace, update: int | None = None, *, ax: "Axes | None" = None) -> "Axes":
    """Draw one update of a trace: the row that was corrected, and the line before and after.

    Updates count from 1, and 0 is the start. By default it is the last.
    """
    chosen = None if update is None else whole_number("update", update)
    return draw(_core.trace_figure(*run._setup(), chosen), ax)


def separability(
    X: Features,
    y: ArrayLike,
    *,
    positive: Any = None,
    columns: Columns = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Judge two classes, and draw the evidence: the widest margin, or the witness.

    ``positive`` sets one class against the rest. ``columns`` is as in `model`.
    """
    rows = two_class_rows(X, y, positive)
    return draw(_core.verdict_figure(rows.view(), _positions(columns, rows.features)), ax)


def _model_and_rows(
    estimator: Any, X: Features, y: ArrayLike | None
) -> tuple[_core.Model, _core.NamedRows]:
    """Labels that the estimator has not seen become further classes."""
    fitted = estimator._model()
    classes = class_names(estimator.classes_)
    ids = np.empty(0, np.int32)
    if y is not None:
        positions = positions_of(estimator.classes_)
        present = encode_labels(y)[0]
        for label, name in zip(present.tolist(), class_names(present), strict=True):
            if positions.setdefault(label, len(classes)) == len(classes):
                classes.append(name)
        ids = class_ids(y, positions)
    names = fitted.encoder().feature_names()
    rows = _core.NamedRows(estimator._matrix(X), ids, classes, names)
    return fitted, rows


def _class_position(estimator: Any, label: Any) -> int | None:
    return None if label is None else positive_position(label, estimator.classes_)


def _positions(columns: Columns, names: list[str]) -> list[int] | None:
    if columns is None:
        return None
    if isinstance(columns, str) or len(columns) != 2:
        raise ValueError(f"columns must be a pair of features, not {columns!r}")
    return [_position(column, names) for column in columns]


def _position(column: int | str, names: list[str]) -> int:
    if not isinstance(column, str):
        return whole_number("a column", column)
    if column not in names:
        raise ValueError(f"there is no feature {column!r} among {names}")
    return names.index(column)
