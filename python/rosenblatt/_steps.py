"""The steps of a trace, made from the record of what each update changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Record: TypeAlias = dict[str, Any]

_VALUES_AT_ONCE = 8_000_000


@dataclass(slots=True, eq=False)
class Step:
    """The state just after an update. ``step["row"]`` is ``step.row``, as in the command's JSON.

    Attributes
    ----------
    update, step : int
        Updates made and rows visited so far.
    row : int
        The misclassified row, counted from 0.
    weights, bias
        w and b.
    alpha : ndarray or None
        In the dual form, one value for each row.
    mistakes, loss
        How many rows have y(w·x + b) ≤ 0, and the sum of -y(w·x + b) over them.
    alignment, least_alignment, square_norm, most_square_norm : float or None
        With ``bound``, the two sides of ŵ·ŵ_opt ≥ kηγ and of ‖ŵ‖² ≤ kη²R².
    """

    update: int
    weights: Floats
    alpha: Floats | None
    step: int
    row: int
    mistakes: int
    bias: float
    loss: float
    alignment: float | None = None
    least_alignment: float | None = None
    square_norm: float | None = None
    most_square_norm: float | None = None

    def __getitem__(self, key: str) -> Any:
        if key not in self.__slots__:
            raise KeyError(key)
        return getattr(self, key)


def steps_between(record: Record, first: int, end: int) -> list[Step]:
    """The steps of the updates from `first` up to `end`, where update 0 is the start."""
    weights, alpha = (record[name].states(first, end) for name in ("weights", "alpha"))
    numbers = record["counts"][first:end].T.tolist() + record["figures"][first:end].T.tolist()
    return list(map(Step, count(first), weights, alpha if alpha.size else repeat(None), *numbers))


def all_steps(record: Record) -> Sequence[Step]:
    updates = len(record["counts"]) - 1
    page_size = max(1, _VALUES_AT_ONCE // (record["weights"].width + record["alpha"].width))
    if updates <= page_size:
        return steps_between(record, 1, updates + 1)
    return PagedSteps(record, range(updates), page_size)


class PagedSteps(Sequence[Step]):
    """Steps that are too large to hold at once. It keeps only the page that was last read."""

    def __init__(self, record: Record, positions: range, page_size: int):
        self._record, self._positions, self._page_size = record, positions, page_size
        self._page: tuple[int, list[Step]] = -1, []

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | Sequence[Step]:
        if isinstance(index, slice):
            return PagedSteps(self._record, self._positions[index], self._page_size)
        wanted, offset = divmod(self._positions[index], self._page_size)
        number, steps = self._page
        if number != wanted:
            first = 1 + wanted * self._page_size
            steps = steps_between(self._record, first, first + self._page_size)
            self._page = wanted, steps
        return steps[offset]

    def __repr__(self) -> str:
        return f"<{len(self)} steps>"
