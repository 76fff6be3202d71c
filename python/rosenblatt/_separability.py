"""Whether a hyperplane can split the classes."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rosenblatt import _core
from rosenblatt._encoding import named_features
from rosenblatt._labels import encode_labels, positive_position
from rosenblatt._rows import Features, read
from rosenblatt._threads import thread_limit


class WitnessRow(NamedTuple):
    row: int
    weight: float


class JointWitnessRow(NamedTuple):
    row: int
    weight: float
    rival: Any
    """The class that this row would have to outscore."""


@dataclass(frozen=True, eq=False, repr=False)
class _Verdict:
    verdict: str
    limit: str | None
    features: list[str] | None = field(default=None, kw_only=True)

    def __bool__(self) -> bool:
        if self.verdict == "undecided":
            raise ValueError(f"the verdict is undecided: the search met its limit of {self.limit}")
        return self.verdict == "separable"

    def __repr__(self) -> str:
        shown = ((each.name, getattr(self, each.name)) for each in fields(self))
        with np.printoptions(threshold=12):
            members = ", ".join(f"{name}={value!r}" for name, value in shown if value is not None)
        return f"{type(self).__name__}({members})"


@dataclass(frozen=True, eq=False, repr=False)
class Separability(_Verdict):
    """The verdict on two sides, true if they are separable. What does not apply is None.

    Attributes
    ----------
    verdict : "separable", "not_separable" or "undecided"
    limit : "time", "size", "precision" or None
        What ended the search early. A separable verdict still stands, but `margin` and `gamma` are
        then lower bounds.
    features : list of str
        What each weight or coordinate belongs to, if X is a frame with names or a raw table.
    positive : label
        The class on the positive side.
    margin_upper_bound : float
        No hyperplane has a wider margin.
    weights, bias, margin, support_rows
        The hyperplane of widest margin, its distance to the nearest rows, and those rows.
    radius, gamma, novikoff_bound
        R, gamma and (R / gamma) ** 2: the perceptron makes at most that many updates.
    unit_weights, unit_bias
        The unit vector (w, b) that attains gamma.
    witness : list of (row, weight)
        Each side's weights add up to 1, and both sides' weighted means are `common_point`.
    identical_rows : bool
        The witness is two equal rows with opposite labels.
    """

    positive: Any
    margin_upper_bound: float
    weights: NDArray[np.float64] | None = None
    bias: float | None = None
    margin: float | None = None
    support_rows: list[int] | None = None
    radius: float | None = None
    gamma: float | None = None
    novikoff_bound: float | None = None
    unit_weights: NDArray[np.float64] | None = None
    unit_bias: float | None = None
    witness: list[WitnessRow] | None = None
    common_point: NDArray[np.float64] | None = None
    identical_rows: bool | None = None


@dataclass(frozen=True, eq=False, repr=False)
class JointSeparability(_Verdict):
    """Whether one linear score for each class can put every row's own class first.

    Attributes
    ----------
    verdict, limit, features
        As in `Separability`.
    weights : ndarray of shape (n_classes, n_features), bias : ndarray of shape (n_classes,)
        Such scores.
    witness : list of (row, weight, rival)
        Under any scores, the weighted sum of these rows' leads over their rivals is 0.
    """

    weights: NDArray[np.float64] | None = None
    bias: NDArray[np.float64] | None = None
    witness: list[JointWitnessRow] | None = None


@dataclass(frozen=True, eq=False)
class ClassSeparability:
    """The three questions that several classes raise.

    Attributes
    ----------
    classes : list of labels
    against_rest : dict from label to Separability
    pairs : dict from (label, label) to Separability
        Empty unless asked for. The second class is the positive one.
    joint : JointSeparability
    """

    classes: list[Any]
    against_rest: dict[Any, Separability]
    pairs: dict[tuple[Any, Any], Separability]
    joint: JointSeparability

    def __bool__(self) -> bool:
        raise ValueError("several classes have several verdicts: see against_rest, pairs and joint")


def separability(
    X: Features,
    y: ArrayLike,
    *,
    positive: Any = None,
    pairs: bool = False,
    time_limit: float | None = None,
    memory_mb: int | None = None,
    n_jobs: int | None = None,
) -> Separability | ClassSeparability:
    """Tells whether a hyperplane can split the classes, with evidence checked against the input.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    positive : label, optional
        Judge only this class against all others. Of two classes, the later is the default.
    pairs : bool
        With several classes, also judge each pair.
    time_limit : float, optional
        Seconds after which the search ends with what it has. By default the verdict takes the time
        that it needs, and `margin` and `gamma` get a further minute.
    memory_mb : int, optional
        The most that the search's factorisation may take; 2048 by default.
    n_jobs : int, optional
        As in `Perceptron`.

    Returns
    -------
    Separability for two classes or with `positive`, and otherwise ClassSeparability

    Examples
    --------
    >>> from rosenblatt import separability
    >>> book = separability([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> book.verdict, book.support_rows, round(book.novikoff_bound)
    ('separable', [0, 2], 117)
    >>> xor = separability([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> xor.verdict, xor.common_point
    ('not_separable', array([0.5, 0.5]))
    """
    rows, features = named_features(X)
    labels, ids = encode_labels(y)
    classes = labels.tolist()
    if len(classes) < 2:
        raise ValueError(f"separating takes at least two classes, but y holds only {classes}")
    side = 1 if positive is None else positive_position(positive, labels)
    if positive is not None and pairs:
        raise ValueError("positive and pairs ask different questions; give only one")
    options = _core.SeparabilityOptions()
    options.time_limit = time_limit
    options.threads = thread_limit(n_jobs)
    if memory_mb is not None:
        options.memory_mb = max(memory_mb, 0)

    def judge(matrix: _core.Matrix) -> Separability | ClassSeparability:
        if positive is None and len(classes) > 2:
            found = _core.class_separability(matrix, ids, len(classes), pairs, options)
            return _of_classes(found, classes, features)
        verdict = _core.separability(matrix, ids, side, options)
        return _of_two_sides(verdict, classes[side], features)

    return read(rows, options.threads, judge)


def _limit(found: _core.Separability | _core.JointSeparability) -> str | None:
    return None if found.limit == "none" else found.limit


def _of_two_sides(found: _core.Separability, positive: Any, features: list[str]) -> Separability:
    evidence: dict[str, Any] = {}
    if found.verdict == "separable":
        names = (
            "weights bias margin support_rows radius gamma novikoff_bound unit_weights unit_bias"
        )
        evidence = {name: getattr(found, name) for name in names.split()}
    elif found.verdict == "not_separable":
        evidence = {
            "witness": [WitnessRow(term.row, term.weight) for term in found.witness],
            "common_point": found.common_point,
            "identical_rows": found.identical_rows,
        }
    return Separability(
        found.verdict,
        _limit(found),
        positive,
        found.margin_upper_bound,
        features=features or None,
        **evidence,
    )


def _of_all_at_once(
    found: _core.JointSeparability, classes: list[Any], features: list[str]
) -> JointSeparability:
    if found.verdict == "separable":
        weights = found.weights.reshape(len(classes), -1)
        return JointSeparability(
            found.verdict, None, weights, found.bias, features=features or None
        )
    witness = [JointWitnessRow(t.row, t.weight, classes[t.rival]) for t in found.witness]
    return JointSeparability(found.verdict, _limit(found), witness=witness or None)


def _of_classes(
    found: _core.ClassSeparability, classes: list[Any], features: list[str]
) -> ClassSeparability:
    against_rest = {
        label: _of_two_sides(result, label, features)
        for label, result in zip(classes, found.against_rest, strict=True)
    }
    pairs = {}
    for pair in found.pairs:
        negative, positive = classes[pair.negative], classes[pair.positive]
        pairs[negative, positive] = _of_two_sides(pair.result, positive, features)
    return ClassSeparability(
        classes, against_rest, pairs, _of_all_at_once(found.joint, classes, features)
    )
