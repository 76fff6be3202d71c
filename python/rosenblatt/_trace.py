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
from rosenblatt._core import Step
from rosenblatt._named_rows import NamedRows, two_class_rows
from rosenblatt._rows import Features, Floats
from rosenblatt._steps import all_steps, steps_between
from rosenblatt._threads import thread_limit

Format: TypeAlias = Literal["text", "csv", "markdown", "latex", "html", "json"]

_NOTEBOOK_FRAME = '<div style="max-height: 32em; overflow: auto">\n{}</div>\n'


class _Repeatable:
    """A run is reproducible, so tables and pictures come from running it again on a copy of X."""

    def __init__(self, rows: NamedRows, settings: dict[str, Any]):
        self._rows, self._settings = rows.copy(), settings

    def _setup(self) -> tuple[_core.NamedRows, _core.TraceOptions]:
        return self._rows.view(), _core.TraceOptions(**self._settings)


class Trace(_Repeatable):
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

    form: str
    order: str
    seed: int
    eta: float
    rows: int
    classes: list[str]
    features: list[str]
    updates: int
    visits: int
    converged: bool
    stop_reason: str
    cycle_updates: int
    verdict: str | None = None
    radius: float | None = None
    gamma: float | None = None
    novikoff_bound: float | None = None

    def __init__(self, rows: NamedRows, settings: dict[str, Any]):
        super().__init__(rows, settings)
        self._history, attributes = _core.record_trace(*self._setup())
        vars(self).update(attributes)
        (last,) = steps_between(self._history, self.updates, self.updates + 1)
        self.weights, self.bias, self.alpha = last.weights, last.bias, last.alpha
        self.loss, self.mistakes = last.loss, last.mistakes

    @cached_property
    def steps(self) -> Sequence[Step]:
        return all_steps(self._history)

    @cached_property
    def gram(self) -> Floats | None:
        return None if self.alpha is None else self._rows.view().gram()

    def table(self, format: Format = "text") -> str:
        """The table in any format of the command, with rows counted from 0."""
        return _core.trace_text(*self._setup(), format)

    def player(self) -> str:
        """A self-contained HTML page that plays the run. Save it as UTF-8."""
        return _core.trace_page(*self._setup())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("steps", "gram")}

    def __str__(self) -> str:
        return self.table().rstrip()

    def __repr__(self) -> str:
        return f"<Trace of {self.updates} updates: {self.stop_reason}>"

    def _repr_html_(self) -> str:
        return _NOTEBOOK_FRAME.format(self.table("html"))


class Runs(_Repeatable):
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

    def __init__(self, rows: NamedRows, settings: dict[str, Any], runs: int):
        super().__init__(rows, settings)
        self._count = runs
        summary = json.loads(self.table("json"), object_hook=lambda keys: SimpleNamespace(**keys))
        vars(self).update(vars(summary))

    def table(self, format: Format = "text") -> str:
        """The summary in any format of the command."""
        return self._runs.text(self._rows.view(), format)

    @cached_property
    def _runs(self) -> _core.Runs:
        return _core.Runs(*self._setup(), self._count)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_runs"}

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
        Caps on updates and on steps. With neither, a run stops after 10,000 updates.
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
    if sequence is not None and len(sequence) == 0:
        raise ValueError("sequence must name at least one row")
    given_rows = () if sequence is None else sequence
    settings = {
        "form": form,
        "order": order,
        "seed": whole_number("seed", seed),
        "permute": bool(permute),
        "sequence": [whole_number("a row of sequence", row) for row in given_rows],
        "eta": float(eta),
        "init_w": [] if init_w is None else np.asarray(init_w, np.float64).ravel().tolist(),
        "init_b": float(init_b),
        "max_updates": None if max_updates is None else whole_number("max_updates", max_updates),
        "max_steps": None if max_steps is None else whole_number("max_steps", max_steps),
        "bound": bool(bound),
        "threads": thread_limit(n_jobs),
    }
    rows = two_class_rows(X, y, positive)
    if runs is None:
        return Trace(rows, settings)
    return Runs(rows, settings, whole_number("runs", runs))
