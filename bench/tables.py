"""The benchmark's results as Markdown tables, which also read well in a terminal."""

import statistics

from bench.harness import Figure, Outcome

RACE_HEADER = (
    "| Case | Through | Ours | Peer | Its time | Ratio | Target | Peak memory |\n"
    "|---|---|--:|---|--:|--:|--:|--:|"
)
FIGURE_HEADER = "| Case | Measured | Target |\n|---|---|---|"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def _target(text: str, met: bool) -> str:
    return text if met else f"{text} **missed**"


def race_row(name: str, outcome: Outcome) -> str:
    cells = [
        name,
        outcome.interface,
        duration(outcome.our_seconds),
        outcome.peer,
        duration(outcome.peer_seconds),
        f"{outcome.ratio:.1f}×",
        _target(f"{outcome.target:g}×", outcome.ratio >= outcome.target),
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
