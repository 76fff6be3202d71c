"""Training on Dask: what a second worker gains, and what a round costs."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait
from numpy.testing import assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from bench.harness import Case, Figure, Plan, Race, run
from rosenblatt import AveragedPerceptron
from rosenblatt.dask import fit

Connect = Callable[[int], Client]


def synthetic(seed: int, number: int, shape: tuple[int, int]) -> Any:
    return np.random.default_rng([seed, number]).standard_normal(shape)


def noisy_labels(X: Any) -> Any:
    return (X[:, :10].sum(axis=1) > 0) ^ (np.random.default_rng(0).random(len(X)) < 0.05)


def training(plan: Plan, client: Client, partitions: int, rows: int) -> Callable[[int], Any]:
    """Spreads synthetic rows evenly over the workers, and returns a fit of so many rounds."""
    shape = rows, plan.near(100)
    # Left to itself, Dask may make all of a few partitions on one worker.
    workers = cycle(client.nthreads())
    blocks = [
        client.submit(synthetic, plan.seed, number, shape, workers=next(workers))
        for number in range(partitions)
    ]
    labels = client.map(noisy_labels, blocks)
    with client.as_current():
        wait(labels)
    X = da.concatenate([da.from_delayed(block, shape, float) for block in blocks])
    y = da.concatenate([da.from_delayed(block, (rows,), bool) for block in labels])

    def rounds(count: int) -> Any:
        with dask.config.set(scheduler=client):
            return fit(AveragedPerceptron(max_iter=count, tol=None), X, y).coef_

    return rounds


def second_worker(plan: Plan, connect: Connect) -> Figure:
    one, two = (partial(training(plan, connect(n), 2, plan.near(1_000_000)), 20) for n in (1, 2))
    timed = run(Race("Dask", "one worker", two, one, assert_array_equal), 3, budget_seconds=20)
    value = f"{timed.our_seconds:.1f} s, {timed.ratio:.2f} times as fast as one"
    return Figure(value, "at least 1.6", timed.ratio >= 1.6)


def per_round(rounds: Callable[[int], Any], meter: Callable[[], float]) -> float:
    """What a further round adds to the meter, apart from the work that a fit does once."""
    rounds(1)
    readings = [meter()]
    for count in (1, 11):
        rounds(count)
        readings.append(meter())
    short, long = np.diff(readings)
    return float(long - short) / 10


def loopback_bytes() -> int:
    lines = (line.split() for line in Path("/proc/net/dev").read_text().splitlines())
    return next(int(fields[1]) for fields in lines if fields[0] == "lo:")


def bytes_per_round(plan: Plan, connect: Connect) -> Figure:
    partitions, rows = 4, plan.near(50_000)
    moved = per_round(training(plan, connect(2), partitions, rows), loopback_bytes)
    data = partitions * rows * plan.near(100) * 8
    value = f"{moved / 1e3:.0f} kB, for {data / 1e6:.0f} MB of rows in {partitions} partitions"
    return Figure(value, "under 1% of the rows", moved < data / 100)


def overhead_per_round(plan: Plan, connect: Connect) -> Figure:
    few, many = (per_round(training(plan, connect(2), n, 10), time.perf_counter) for n in (2, 50))
    value = f"{few * 1e3:.0f} ms with 2 partitions, {many * 1e3:.0f} ms with 50"
    return Figure(value, "none", True)


def cases(plan: Plan) -> Iterator[Case]:
    if plan.quick:
        return  # To start a cluster takes longer than a quick suite may.
    warnings.simplefilter("ignore", ConvergenceWarning)
    with ExitStack() as clusters:

        @cache
        def connect(workers: int) -> Client:
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                memory_limit=0,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            )
            clusters.enter_context(cluster)
            client = Client(cluster, set_as_default=False)
            clusters.enter_context(client)
            return client

        yield Case("Dask: traffic of a round", partial(bytes_per_round, plan, connect))
        yield Case("Dask: fixed cost of a round", partial(overhead_per_round, plan, connect))
        shape = f"{2 * plan.near(1_000_000):,} × {plan.near(100)}"
        yield Case(f"Dask: two workers, {shape}", partial(second_worker, plan, connect))
