"""Runs the suites in `bench/suites`, and prints one table."""

import argparse
import importlib
import pkgutil
import re
import tempfile
from pathlib import Path

from bench import suites
from bench.harness import Figure, Plan, run


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("suite", nargs="*", help="suites to run; all by default")
    parser.add_argument("--quick", action="store_true", help="smaller and fewer cases")
    parser.add_argument("--only", default="", help="run the cases whose name matches this pattern")
    parser.add_argument("--seed", type=int, default=0, help="draw other data and shapes")
    arguments = parser.parse_args()
    for name in arguments.suite or [module.name for module in pkgutil.iter_modules(suites.__path__)]:
        with tempfile.TemporaryDirectory(prefix="rosenblatt-bench-") as scratch:
            plan = Plan(arguments.quick, arguments.seed, Path(scratch))
            for case in importlib.import_module(f"bench.suites.{name}").cases(plan):
                if re.search(arguments.only, case.name):
                    work = case.prepare()
                    print(case.name, work if isinstance(work, Figure) else run(work, 3, 6), flush=True)


main()
