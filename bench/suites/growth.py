"""Each command at ten times the rows, columns and classes: how its time, then its memory, grows.

Ten times the data no longer fits the caches, so the limit is 15×. The RBF kernel's time is
rows × updates, so its limit for the rows is 150×. The last cases are of peak memory alone, where a
number for each row and class, or for each update and feature, would take 400 MB or more.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from bench.command import run_command, write_csv, write_pairs
from bench.harness import Case, Figure, Plan
from bench.suites import reading
from bench.synthetic import long_tailed, rounded_gaussian

LIMIT = 15


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int
    classes: int


@dataclass(frozen=True)
class Job:
    """A command, in which DATA and MODEL stand for files, and OUT for a name without its ending."""

    words: str
    model: str = "averaged"
    share_of_rows: float = 1
    dimensions: tuple[str, ...] = ("rows", "columns", "classes")
    limit_for_rows: float = LIMIT


def _train(options: str) -> str:
    return f"train DATA -o OUT.json --epochs 3 --algorithm {options}"


JOBS = {
    "train auto": Job("train DATA -o OUT.json --report OUT.html", share_of_rows=0.15),
    "train plain": Job(_train("plain")),
    "train averaged, joint, 3 folds": Job(_train("averaged --multiclass joint --cv 3")),
    "train pocket": Job("train DATA --algorithm pocket --max-updates 1000"),
    "train voted": Job(_train("voted")),
    "train linear kernel": Job(_train("kernel --kernel linear")),
    "train RBF kernel": Job(_train("kernel"), share_of_rows=0.15, limit_for_rows=150),
    "predict": Job("predict MODEL DATA -o OUT.csv"),
    "predict with reasons": Job("predict MODEL DATA --explain -o OUT.csv", "auto", 0.15),
    "evaluate": Job("evaluate MODEL DATA --report OUT.html"),
    "plot": Job("plot MODEL DATA -o OUT.svg"),
    "separable": Job("separable DATA", share_of_rows=0.3),
    "trace": Job("trace DATA --max-updates 300", dimensions=("rows", "columns")),
}


@cache
def _data(plan: Plan, shape: Shape) -> Path:
    path = plan.scratch / f"{shape.rows}x{shape.columns}x{shape.classes}.csv"
    return write_csv(path, *rounded_gaussian(shape.rows, shape.columns, shape.classes, plan.seed))


@cache
def _model(data: Path, algorithm: str) -> Path:
    path = data.with_suffix(f".{algorithm}.json")
    run_command("train", data, "--algorithm", algorithm, "-o", path)
    return path


def _cost(plan: Plan, job: Job, data: Path) -> tuple[float, int]:
    """The seconds and the peak memory of the whole process."""
    files = {"DATA": data, "MODEL": _model(data, job.model) if "MODEL" in job.words else None}
    words = [
        files.get(word) or word.replace("OUT", str(plan.scratch / "out"))
        for word in job.words.split()
    ]
    times: list[float] = []
    while len(times) < 3 and sum(times) < 0.2:
        start = time.perf_counter()
        peak = run_command(*words).peak_bytes or 0
        times.append(time.perf_counter() - start)
    return min(times), peak


def _growth(plan: Plan, job: Job) -> Figure:
    rows = plan.near(round(job.share_of_rows * (3_000 if plan.quick else 10_000)))
    usual = {
        "rows": Shape(rows, plan.near(20), 2),
        "columns": Shape(rows, plan.near(30), 2),
        "classes": Shape(2 * rows, plan.near(20), plan.near(20)),
    }
    parts, met = [], True
    for name in job.dimensions:
        large = replace(usual[name], **{name: 10 * getattr(usual[name], name)})
        before, after = (_cost(plan, job, _data(plan, shape)) for shape in (usual[name], large))
        seconds, memory = np.divide(after, before)
        parts.append(f"{name} {seconds:.1f}×, {memory:.1f}×")
        met &= seconds < (job.limit_for_rows if name == "rows" else LIMIT)
        met &= memory < LIMIT
    return Figure("; ".join(parts), "within the limits", met)


def _memory(plan: Plan, job: Job, data: Path) -> Figure:
    peak = _cost(plan, job, data)[1]
    return Figure(f"{peak / 1e6:.0f} MB", "under 200 MB", peak < 200e6)


def _many_classes(plan: Plan, job: Job) -> Figure:
    return _memory(plan, job, _data(plan, Shape(50_000, 8, 1000)))


def _many_features(plan: Plan, job: Job) -> Figure:
    rows = long_tailed(2000, 400_000, 20, plan.seed)
    return _memory(plan, job, write_pairs(plan.scratch / "wide.svm", *rows))


def _many_of_both(plan: Plan, job: Job) -> Figure:
    indices, values, _ = long_tailed(5000, 100_000, 20, plan.seed)
    labels = np.arange(len(values)) % 1000
    return _memory(plan, job, write_pairs(plan.scratch / "classes.svm", indices, values, labels))


def cases(plan: Plan) -> Iterator[Case]:
    for name, job in JOBS.items():
        yield Case(name, partial(_growth, plan, job))
    if not plan.quick:
        yield from reading.growth_cases(plan)
    for name in ["plot"] if plan.quick else ["plot", "evaluate", "train pocket"]:
        yield Case(f"{name}, 50,000 rows × 1,000 classes", partial(_many_classes, plan, JOBS[name]))
    for name in [] if plan.quick else ["trace", "train pocket"]:
        yield Case(f"{name}, 400,000 sparse features", partial(_many_features, plan, JOBS[name]))
    for name in [] if plan.quick else ["train auto", "train plain", "predict"]:
        shape = "100,000 sparse features × 1,000 classes"
        yield Case(f"{name}, {shape}", partial(_many_of_both, plan, JOBS[name]))
