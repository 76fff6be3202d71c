"""Times one piece of work beside its peer, in turn, on the same data."""

import multiprocessing
import random
import re
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
COMMAND = ROOT / "build" / "rosenblatt"
SHARED_DATA = ROOT.parent / "shared" / "data"


@dataclass(frozen=True)
class Plan:
    """What a suite needs to know to make its cases."""

    quick: bool
    seed: int
    scratch: Path

    def near(self, size: int) -> int:
        """`size` for seed 0. Other seeds draw from half to twice it, against tuning."""
        if self.seed == 0:
            return size
        return max(2, round(size * 2 ** random.Random(f"{self.seed} {size}").uniform(-1, 1)))


@dataclass(frozen=True)
class Measured:
    """Returned by work that ran in another process, which the harness cannot see into."""

    value: Any = None
    seconds: float | None = None
    peak_bytes: int | None = None


@dataclass(frozen=True)
class Race:
    """The same work, done by us and by a peer."""

    interface: str
    peer: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    check: Callable[[Any, Any], None]
    """Raises unless the two results agree."""
    target: float = 2.0
    calls: int = 1
    """Calls in each timing, for work too short to time alone."""


@dataclass(frozen=True)
class Figure:
    """A measurement that is no ratio of times, such as accuracy or memory."""

    value: str
    target: str
    met: bool


@dataclass(frozen=True)
class Case:
    """A named row of the table. Its data is made only if it is run."""

    name: str
    prepare: Callable[[], Race | Figure]


@dataclass(frozen=True)
class Outcome:
    interface: str
    peer: str
    our_seconds: float
    peer_seconds: float
    ratio: float
    target: float
    peak_bytes: int


def read_speed() -> float:
    """Bytes a second that BLAS reads from memory on all cores, in matrix-vector products."""
    matrix, vector = np.ones((50_000, 1000)), np.ones(1000)
    return float(matrix.nbytes / measure(lambda: matrix @ vector, calls=3)[1])


def _status_bytes(processes: list[Path], field: str) -> int:
    total = 0
    for process in processes:
        # An idle worker of joblib's may end at any moment.
        with suppress(FileNotFoundError, ProcessLookupError):
            text = (process / "status").read_text()
            total += 1024 * sum(map(int, re.findall(rf"{field}:\s+(\d+)", text)))
    return total


def measure(work: Callable[[], Any], calls: int = 1) -> tuple[Any, float, int]:
    """The result, the seconds of one call, and the growth of memory at its peak."""
    # The idle threads of BLAS and OpenMP spin for a while, and would slow whoever runs next.
    time.sleep(0.12)
    workers = [child.pid for child in multiprocessing.active_children()]  # joblib's and Dask's
    processes = [Path(f"/proc/{pid}") for pid in ("self", *workers)]
    for process in processes:
        with suppress(FileNotFoundError, ProcessLookupError):
            (process / "clear_refs").write_text("5")
    resident = _status_bytes(processes, "VmRSS")
    start = time.perf_counter()
    for _ in range(calls):
        result = work()
    seconds = (time.perf_counter() - start) / calls
    peak = max(0, _status_bytes(processes, "VmHWM") - resident)
    if isinstance(result, Measured):
        return result.value, result.seconds or seconds, result.peak_bytes or peak
    return result, seconds, peak


def run(race: Race, rounds: int, budget_seconds: float) -> Outcome:
    """Alternates the two sides, and stops early once the case has used up its time."""
    ours: list[float] = []
    theirs: list[float] = []
    peak = 0
    deadline = time.monotonic() + budget_seconds
    while len(ours) < rounds and (not ours or time.monotonic() < deadline):
        their_result, their_seconds, _ = measure(race.theirs, race.calls)
        our_result, our_seconds, our_peak = measure(race.ours, race.calls)
        if not ours:
            race.check(our_result, their_result)
        ours.append(our_seconds)
        theirs.append(their_seconds)
        peak = max(peak, our_peak)
    return Outcome(
        race.interface,
        race.peer,
        statistics.median(ours),
        statistics.median(theirs),
        statistics.median(peer / our for peer, our in zip(theirs, ours, strict=True)),
        race.target,
        peak,
    )
