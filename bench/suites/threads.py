"""The time of ten epochs through C++, as threads are added up to the number of cores."""

import os
import statistics
from collections.abc import Iterator
from functools import partial
from typing import Any

from bench import library
from bench.harness import Case, Figure, Plan
from bench.synthetic import gaussian
from bench.tables import duration

ROUNDS = 5


def _scaling(plan: Plan, shape: tuple[int, int, int], algorithm: str, **options: Any) -> Figure:
    rows = library.Rows(plan, *gaussian(*shape, seed=plan.seed))
    cores = len(os.sched_getaffinity(0))
    times: dict[int, list[float]] = {2**power: [] for power in range(cores.bit_length())}
    models = []
    for _ in range(ROUNDS):
        for threads, found in times.items():
            run = rows.train(algorithm, epochs=10, threads=threads, **options)
            found.append(run.value["train"])
            models.append((run.value["weights"], run.value["train_accuracy"]))
    assert all(model == models[0] for model in models)
    medians = {threads: statistics.median(found) for threads, found in times.items()}
    value = "; ".join(f"{threads}: {duration(seconds)}" for threads, seconds in medians.items())
    return Figure(value, "never 10% slower than one", max(medians.values()) < 1.1 * medians[1])


def cases(plan: Plan) -> Iterator[Case]:
    for algorithm, order, rows, columns, classes in [
        ("plain", "shuffle", 20_000, 50, 2),
        ("plain", "cyclic", 500_000, 100, 2),
        ("plain", "shuffle", 500_000, 100, 2),
        ("plain", "shuffle", 2_000_000, 8, 2),
        ("plain", "shuffle", 30_000, 784, 10),
        ("plain", "shuffle", 50_000, 50, 100),
        ("averaged", "shuffle", 500_000, 50, 2),
        ("averaged", "shuffle", 30_000, 784, 10),
        ("kernel", "shuffle", 10_000, 50, 2),
    ][: 1 if plan.quick else None]:
        shape = plan.near(rows), plan.near(columns), classes
        name = f"threads, {algorithm}, {order}, {shape[0]:,} × {shape[1]}, {classes} classes"
        yield Case(name, partial(_scaling, plan, shape, algorithm, order=order))
