"""`train --stream`: one epoch beside Vowpal Wabbit, later epochs, and memory."""

import statistics
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import vowpalwabbit

from bench.command import run_command, run_program, write_csv, write_pairs
from bench.harness import ROOT, Case, Figure, Measured, Plan, Race
from bench.synthetic import long_tailed, rounded_gaussian

RECIPES = [("plain", "cyclic"), ("averaged", "shuffle")]


@cache
def files(plan: Plan, kind: str) -> tuple[Path, Path, int]:
    """The same rows for the command and for Vowpal Wabbit, and their number."""
    rows = plan.near(100_000 if plan.quick else 500_000)
    ours, theirs = plan.scratch / f"{kind}.txt", plan.scratch / f"{kind}.vw"
    if kind == "sparse":
        indices, values, y = long_tailed(rows, plan.near(1_000_000), plan.near(40), plan.seed)
        write_pairs(ours, indices, values, y)
    else:
        values, y = rounded_gaussian(rows, plan.near(50), seed=plan.seed)
        indices, y = np.broadcast_to(np.arange(values.shape[1]) + 1, values.shape), 2 * y - 1
        write_csv(ours, values, y)
    return ours, write_pairs(theirs, indices, values, y, " |"), rows


def one_epoch(plan: Plan, kind: str, algorithm: str, order: str) -> Race:
    our_file, their_file, rows = files(plan, kind)
    model = plan.scratch / "model"
    flags = ["--algorithm", algorithm, "--order", order]

    def ours() -> Measured:
        model.unlink(missing_ok=True)
        return run_command(
            "train", our_file, "--stream", "--epochs", 1, *flags, "-o", model, "--json"
        )

    def theirs() -> float:
        # Plain gradient steps on the hinge loss: its quickest rule, and the nearest to ours.
        rule = "--sgd --loss_function hinge -b 20"
        workspace = vowpalwabbit.Workspace(f"-d {their_file} {rule} --quiet -f {model}.vw")
        seen = float(workspace.get_weighted_examples())
        workspace.finish()
        return seen

    def check(report: Any, seen: float) -> None:
        assert report["rows"] == report["steps"] == seen == rows
        assert report["train_accuracy"] > 0.7

    return Race("command", "Vowpal Wabbit", ours, theirs, check, target=3)


def later_epochs(plan: Plan, kind: str, algorithm: str, order: str) -> Figure:
    call = [ROOT / "build" / "bench" / "later_epochs", files(plan, kind)[0], algorithm, order]
    runs = [run_program(*call)[0].split() for _ in range(2)]
    ratio = statistics.mean(float(streamed) / float(in_memory) for in_memory, streamed in runs)
    return Figure(f"{ratio:.2f} times an epoch in memory", "at most 2", ratio <= 2)


def memory(plan: Plan) -> Figure:
    path = files(plan, "dense")[0]
    copies = 4 if plan.quick else 8
    few, many = (
        (run_command("train", *[path] * n, "--stream", "--epochs", 2).peak_bytes or 0) / 1e6
        for n in [1, copies]
    )
    gigabytes = copies * path.stat().st_size / 1e9
    value = f"{many:.0f} MB for {gigabytes:.1f} GB of text; {few:.0f} MB for 1/{copies} of it"
    return Figure(value, "under 256 MB", many < 256)


def cases(plan: Plan) -> Iterator[Case]:
    for kind in ["sparse"] if plan.quick else ["sparse", "dense"]:
        for recipe in RECIPES[:1] if plan.quick else RECIPES:
            name = ", ".join([kind, *recipe])
            yield Case(f"stream one epoch, {name}", partial(one_epoch, plan, kind, *recipe))
            if not plan.quick:
                yield Case(
                    f"stream later epochs, {name}", partial(later_epochs, plan, kind, *recipe)
                )
    yield Case("stream peak memory", partial(memory, plan))
