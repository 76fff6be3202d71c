"""The steps of a run, as the textbook tabulates them."""

import json
import operator
from collections.abc import Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any, Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt import _core
from rosenblatt._named_rows import two_class_rows
from rosenblatt._rows import Features
from rosenblatt._steps import Floats, Step, all_steps, steps_between
from rosenblatt._threads import thread_limit

Format: TypeAlias = Literal["text", "csv", "markdown", "latex", "html", "json"]

_NOTEBOOK_FRAME = '<div style="max-height: 32em; overflow: auto">\n{}</div>\n'


class Trace:
    """What `trace` returns. It prints as the book's table, and shows as one in a notebook.

    Attributes
    ----------
    steps : sequence of Step
        One for each update. It is a list, unless its weights would take over 64 MB; then the steps
        are made as they are read.
    weights, bias, alpha, loss, mistakes
        The final state, as in `Step`.
    gram : ndarray or None
        The Gram matrix, in the dual form.
    updates, visits : int
    converged : bool
    stop_reason : {"converged", "cycle", "max_updates", "max_steps"}
    cycle_updates : int
        After a cycle, the last this many updates led back to where they began.
    classes : list of str
        The negative class, then the positive one.
    form, order, seed, eta, rows, features
        The settings, the number of rows, and the features' names.
    verdict, radius, gamma, novikoff_bound
        With ``bound``; the last three only on separable data. Otherwise None.
    """

    def __init__(self, rows: _core.NamedRows, options: _core.TraceOptions):
        # A run is reproducible, so tables and pictures come from running it again on this copy.
        self._rows = rows.copy()
        self._options = options
        self._record: dict[str, Any] = _core.record_trace(self._rows, options)
        self.form: str = self._record["form"]
        self.order: str = self._record["order"]
        self.seed, self.eta = options.seed, options.eta
        self.rows: int = self._record["rows"]
        self.classes: list[str] = self._record["classes"]
        self.features: list[str] = self._record["features"]
        self.updates = len(self._record["counts"]) - 1
        self.visits: int = self._record["visits"]
        self.stop_reason: str = self._record["stop_reason"]
        self.converged = self.stop_reason == "converged"
        self.cycle_updates: int = self._record["cycle_updates"]
        self.verdict: str | None = self._record.get("verdict")
        self.radius: float | None = self._record.get("radius")
        self.gamma: float | None = self._record.get("gamma")
        self.novikoff_bound: float | None = self._record.get("novikoff_bound")
        (last,) = steps_between(self._record, self.updates, self.updates + 1)
        self.weights, self.bias, self.alpha = last.weights, last.bias, last.alpha
        self.loss, self.mistakes = last.loss, last.mistakes

    @cached_property
    def steps(self) -> Sequence[Step]:
        return all_steps(self._record)

    @cached_property
    def gram(self) -> Floats | None:
        return None if self.alpha is None else self._rows.gram()

    def table(self, format: Format = "text") -> str:
        """The table in any format of the command, with rows counted from 0."""
        return _core.trace_text(self._rows, self._options, format)

    def player(self) -> str:
        """A self-contained HTML page that plays the run. Save it as UTF-8."""
        return _core.trace_page(self._rows, self._options)

    def __str__(self) -> str:
        return self.table().rstrip()

    def __repr__(self) -> str:
        return f"<Trace of {self.updates} updates: {self.stop_reason}>"

    def _repr_html_(self) -> str:
        return _NOTEBOOK_FRAME.format(self.table("html"))


class Runs:
    """What `trace` returns when given ``runs``. It prints as a summary.

    Attributes
    ----------
    runs : list
        Each has ``seed``, ``updates``, ``stop_reason`` and ``hyperplane``, a position in:
    hyperplanes : list
        The distinct results, the most frequent first. Each has ``weights``, ``bias``,
        ``mistakes``, ``runs`` and the first ``seed`` that reached it.
    converged_runs, min_updates, median_updates, mean_updates, max_updates
    """

    runs: list[Any]
    hyperplanes: list[Any]
    converged_runs: int
    min_updates: int
    median_updates: float
    mean_updates: float
    max_updates: int

    def __init__(self, rows: _core.NamedRows, options: _core.TraceOptions, runs: int):
        self._rows = rows
        self._runs = _core.Runs(rows, options, runs)
        summary = json.loads(self.table("json"), object_hook=lambda keys: SimpleNamespace(**keys))
        vars(self).update(vars(summary))

    def table(self, format: Format = "text") -> str:
        """The summary in any format of the command."""
        return self._runs.text(self._rows, format)

    def __str__(self) -> str:
        return self.table().rstrip()

    def __repr__(self) -> str:
        return f"<{len(self.runs)} runs: {len(self.hyperplanes)} distinct hyperplanes>"

    def _repr_html_(self) -> str:
        return self.table("html")


def whole_number(name: str, value: int) -> int:
    if not 0 <= operator.index(value) < 2**64:
        raise ValueError(f"{name} must be a whole number from 0 up, not {value}")
    return int(value)


@overload
def trace(X: Features, y: ArrayLike, *, runs: None = None, **options: Any) -> Trace: ...
@overload
def trace(X: Features, y: ArrayLike, *, runs: int, **options: Any) -> Runs: ...
def trace(  # type: ignore[misc]  # The overloads leave the options to this signature.
    X: Features,
    y: ArrayLike,
    *,
    form: Literal["primal", "dual"] = "primal",
    order: Literal["restart", "cyclic", "shuffle", "random"] = "restart",
    sequence: Sequence[int] | None = None,
    eta: float = 1.0,
    init_w: ArrayLike | None = None,
    init_b: float = 0.0,
    max_updates: int | None = None,
    max_steps: int | None = None,
    seed: int = 0,
    permute: bool = False,
    positive: Any = None,
    bound: bool = False,
    runs: int | None = None,
    n_jobs: int | None = None,
) -> Trace | Runs:
    """Run the textbook's perceptron on two classes, and record every update.

    The result holds a copy of X and what each update changed. The command streams instead.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame of shape (n_rows, n_features)
    y : array-like of shape (n_rows,)
        Of two classes, the later in sorted order is positive.
    form : {"primal", "dual"}
    order : {"restart", "cyclic", "shuffle", "random"}
        ``restart`` scans again from the first row after each update, as the book does.
    sequence : list of int, optional
        Update on exactly these rows, counted from 0, in place of an order.
    eta : float
        The learning rate.
    init_w, init_b
        Where the primal form starts; at zero by default.
    max_updates, max_steps : int, optional
        Caps on updates and on visits. With neither, a run stops after 10,000 updates.
    seed : int
        Of the orders ``shuffle`` and ``random``, and of ``permute``.
    permute : bool
        Arrange the rows at random, once, before the run.
    positive : label, optional
        Make this class the positive one, against all others.
    bound : bool
        Work out Novikoff's bound, and its proof's inequalities at each update.
    runs : int, optional
        Repeat under this many seeds, and return a `Runs`.
    n_jobs : int, optional
        Most threads to use.

    Examples
    --------
    >>> run = trace([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> [step.row for step in run.steps]
    [0, 2, 2, 2, 0, 2, 2]
    >>> run.weights.tolist(), run.bias
    ([1.0, 1.0], -3.0)
    """
    options = _core.TraceOptions(form, order)
    if sequence is not None:
        if len(sequence) == 0:
            raise ValueError("sequence must name at least one row")
        options.sequence = [whole_number("a row of sequence", row) for row in sequence]
    if init_w is not None:
        options.init_w = np.asarray(init_w, np.float64).ravel().tolist()
    if max_updates is not None:
        options.max_updates = whole_number("max_updates", max_updates)
    if max_steps is not None:
        options.max_steps = whole_number("max_steps", max_steps)
    options.eta, options.init_b = float(eta), float(init_b)
    options.permute, options.bound = bool(permute), bool(bound)
    options.seed = whole_number("seed", seed)
    options.threads = thread_limit(n_jobs)

    rows = two_class_rows(X, y, positive)
    if runs is None:
        return Trace(rows, options)
    return Runs(rows, options, whole_number("runs", runs))
