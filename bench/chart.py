"""One dot for each ratio, suite by suite."""

import statistics
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from bench.harness import Outcome


def draw(outcomes: dict[str, list[Outcome]], path: Path) -> None:
    suites = {name: found for name, found in outcomes.items() if found}
    figure = Figure(figsize=(8, 1.1 + 0.42 * len(suites)), layout="constrained")
    ax = figure.subplots()
    for level, found in enumerate(suites.values()):
        for met, marker, colour in ((True, "o", "#0072b2"), (False, "X", "#d55e00")):
            ratios = [each.ratio for each in found if (each.ratio >= each.target) == met]
            label = None if level else "meets its target" if met else "misses its target"
            ax.scatter(
                ratios, [level] * len(ratios), marker=marker, c=colour, alpha=0.65, label=label
            )
    means = [statistics.geometric_mean(each.ratio for each in found) for found in suites.values()]
    ax.scatter(means, range(len(means)), marker="|", s=400, c="black", label="geometric mean")
    ax.axvline(1, color="#777777", linewidth=1)
    ax.set_xscale("log", base=2)
    ax.xaxis.set_major_formatter("{x:g}×")
    ax.set_xlabel("the peer's time divided by ours")
    ax.set_yticks(range(len(suites)), [name.replace("_", " ") for name in suites])
    ax.set_ylim(len(suites) - 0.5, -0.5)
    ax.grid(color="#e6e6e6")
    ax.set_axisbelow(True)
    figure.legend(loc="outside upper center", ncols=3, frameon=False, markerscale=0.7)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "rosenblatt"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
