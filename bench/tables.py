"""The benchmark's results as Markdown tables, which also read well in a terminal."""

import statistics
import time

import numpy as np

from bench.harness import Figure, Outcome

RACE_HEADER = (
    "| Case | Through | Ours | Peer | Its time | Ratio | Target | Of read limit | Peak memory |\n"
    "|---|---|--:|---|--:|--:|--:|--:|--:|"
)
FIGURE_HEADER = "| Case | Measured | Target |\n|---|---|---|"


def read_speed() -> float:
    """Bytes a second that BLAS reads from memory on all cores, in matrix-vector products."""
    matrix, vector = np.ones((50_000, 1000)), np.ones(1000)
    times = []
    for _ in range(7):
        start = time.perf_counter()
        matrix @ vector
        times.append(time.perf_counter() - start)
    return matrix.nbytes / min(times)


def _duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def _target(text: str, met: bool) -> str:
    return text if met else f"{text} **missed**"


def race_row(name: str, outcome: Outcome, bytes_a_second: float) -> str:
    # Data that fits in the processor's cache is not limited by memory.
    from_memory = outcome.bytes_read > 5e8
    share = outcome.bytes_read / bytes_a_second / outcome.our_seconds
    cells = [
        name,
        outcome.interface,
        _duration(outcome.our_seconds),
        outcome.peer,
        _duration(outcome.peer_seconds),
        f"{outcome.ratio:.1f}×",
        _target(f"{outcome.target:g}×", outcome.ratio >= outcome.target),
        f"{share:.0%}" if from_memory else "",
        f"{outcome.peak_bytes / 1e6:.0f} MB",
    ]
    return f"| {' | '.join(cells)} |"


def figure_row(name: str, figure: Figure) -> str:
    return f"| {name} | {figure.value} | {_target(figure.target, figure.met)} |"


def summary(outcomes: list[Outcome]) -> str:
    ratios = [outcome.ratio for outcome in outcomes]
    return (
        f"Geometric mean of {len(ratios)} ratios: **{statistics.geometric_mean(ratios):.1f}×**. "
        f"Lowest: {min(ratios):.1f}×. Under 2×: {sum(ratio < 2 for ratio in ratios)}. "
        f"Short of their own target: {sum(each.ratio < each.target for each in outcomes)}."
    )
