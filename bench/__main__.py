"""Times Rosenblatt beside its peers, and prints the results as Markdown."""

import argparse
import importlib
import os
import pkgutil
import re
import tempfile
import warnings
from pathlib import Path
from unittest.mock import patch

from sklearn.exceptions import ConvergenceWarning

from bench import chart, suites, tables
from bench.harness import Figure, Outcome, Plan, read_speed, run

HEADLINE = "training"
SUITES = sorted((each.name for each in pkgutil.iter_modules(suites.__path__)), key=HEADLINE.__ne__)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("suite", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--quick", action="store_true", help="smaller and fewer cases")
    parser.add_argument("--only", default="", help="run the cases whose name matches this pattern")
    parser.add_argument("--seed", type=int, default=0, help="other than 0: fresh data and shapes")
    parser.add_argument("--rounds", type=int, help="most timings of each side (5; quick: 2)")
    parser.add_argument("--chart", type=Path, help="also draw the ratios into this SVG file")
    arguments = parser.parse_args()
    if unknown := set(arguments.suite) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    return arguments


def _run_suite(name: str, arguments: argparse.Namespace) -> list[Outcome]:
    module = importlib.import_module(f"bench.suites.{name}")
    print(f"\n### {name.replace('_', ' ').capitalize()}\n\n{module.__doc__}".rstrip())
    rounds, seconds = (2, 0.7) if arguments.quick else (5, 6)
    outcomes: list[Outcome] = []
    figures: list[str] = []
    # Dask leaves settings for its workers in the environment, which must not reach the next suite.
    with patch.dict(os.environ), tempfile.TemporaryDirectory(prefix="rosenblatt-bench-") as scratch:
        for case in module.cases(Plan(arguments.quick, arguments.seed, Path(scratch))):
            if not re.search(arguments.only, case.name):
                continue
            work = case.prepare()
            if isinstance(work, Figure):
                figures.append(tables.figure_row(case.name, work))
                continue
            if not outcomes:
                print(f"\n{tables.RACE_HEADER}")
            outcomes.append(run(work, arguments.rounds or rounds, seconds))
            print(tables.race_row(case.name, outcomes[-1]), flush=True)
    if outcomes:
        print(f"\n{tables.summary(outcomes)}")
    if figures:
        print(f"\n{tables.FIGURE_HEADER}", *figures, sep="\n", flush=True)
    return outcomes


def main() -> None:
    arguments = _arguments()
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(f"At the start, BLAS read memory at {read_speed() / 1e9:.0f} GB/s.")
    outcomes = {name: _run_suite(name, arguments) for name in arguments.suite or SUITES}
    if headline := outcomes.get(HEADLINE):
        print(f"\nPlain training, against the fastest compiled peer. {tables.summary(headline)}")
    if arguments.chart:
        chart.draw(outcomes, arguments.chart)


main()
