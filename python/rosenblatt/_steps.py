"""The steps of a trace, made from the record of what each update changed."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from rosenblatt._core import Step, StepHistory

_VALUES_AT_ONCE = 8_000_000


def steps_between(history: StepHistory, first: int, end: int) -> list[Step]:
    """The steps of the updates from `first` up to `end`, where update 0 is the start."""
    count = min(end, len(history)) - first
    return history.steps(first, *(np.empty((count, width)) for width in history.widths))


def all_steps(history: StepHistory) -> Sequence[Step]:
    updates = len(history) - 1
    page_size = max(1, _VALUES_AT_ONCE // sum(history.widths))
    if updates <= page_size:
        return steps_between(history, 1, updates + 1)
    return PagedSteps(history, range(updates), page_size)


class PagedSteps(Sequence[Step]):
    """Steps that are too large to hold at once. It keeps only the page that was last read."""

    def __init__(self, history: StepHistory, positions: range, page_size: int):
        self._history, self._positions, self._page_size = history, positions, page_size
        self._page: tuple[int, list[Step]] = -1, []

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | Sequence[Step]:
        if isinstance(index, slice):
            return PagedSteps(self._history, self._positions[index], self._page_size)
        wanted, offset = divmod(self._positions[index], self._page_size)
        number, steps = self._page
        if number != wanted:
            first = 1 + wanted * self._page_size
            steps = steps_between(self._history, first, first + self._page_size)
            self._page = wanted, steps
        return steps[offset]

    def __repr__(self) -> str:
        return f"<{len(self)} steps>"
