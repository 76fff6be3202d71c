"""`predict` and `evaluate` on files and in a pipe, and the model file, as whole processes."""

import json
import pickle
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.linear_model import Perceptron
from sklearn.metrics import confusion_matrix

from bench.command import run_command, write_csv
from bench.harness import COMMAND, Case, Figure, Measured, Plan, Race
from bench.synthetic import rounded_gaussian

PLAIN = ("--algorithm", "plain", "--order", "cyclic", "--epochs", 1)
PEER = "Polars + scikit-learn"


def trained(plan: Plan, shape: tuple[int, int, int]) -> tuple[Path, Path, bytes]:
    """A file, and the same model of it from each side."""
    x, y = rounded_gaussian(*shape, seed=plan.seed)
    data, model = write_csv(plan.scratch / "rows.csv", x, y), plan.scratch / "model.json"
    run_command("train", data, *PLAIN, "-o", model)
    return data, model, pickle.dumps(Perceptron(shuffle=False, tol=None, max_iter=1).fit(x, y))


def predict(plan: Plan, shape: tuple[int, int, int], scores: bool) -> Race:
    data, model, pickled = trained(plan, shape)
    our_file, their_file = plan.scratch / "ours.csv", plan.scratch / "theirs.csv"

    def ours() -> Measured:
        our_file.unlink(missing_ok=True)
        return run_command("predict", model, data, "-o", our_file, *(["--scores"] * scores))

    def theirs() -> None:
        their_file.unlink(missing_ok=True)
        peer, x = pickle.loads(pickled), pl.read_csv(data).drop("y").to_numpy()
        frame = pl.DataFrame({"prediction": peer.predict(x)})
        if scores:
            frame = frame.hstack(pl.DataFrame(peer.decision_function(x)))
        frame.write_csv(their_file)

    def check(*_: Any) -> None:
        np.testing.assert_allclose(pl.read_csv(our_file), pl.read_csv(their_file), atol=1e-9)

    return Race("command", PEER, ours, theirs, check)


def latency(plan: Plan, shape: tuple[int, int, int]) -> Figure:
    """From writing a row to reading its answer, with the default model."""
    x, y = rounded_gaussian(*shape, seed=plan.seed)
    data, model = write_csv(plan.scratch / "rows.csv", x, y), plan.scratch / "model.json"
    run_command("train", data, "-o", model)
    header, *rows = data.read_bytes().splitlines(keepends=True)
    call = [str(COMMAND), "predict", str(model), "--probabilities"]
    seconds = []
    with subprocess.Popen([*call, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as pipe:
        assert pipe.stdin is not None
        assert pipe.stdout is not None
        answers = b""
        for line in [header, *rows]:
            start = time.perf_counter()
            pipe.stdin.write(line)
            pipe.stdin.flush()
            answers += pipe.stdout.readline()
            seconds.append(time.perf_counter() - start)
    assert answers == subprocess.check_output([*call, str(data)])
    # The header waits for the process to start.
    first, (median, slow) = 1e3 * seconds[1], 1e3 * np.quantile(seconds[1:], [0.5, 0.99])
    value = f"median {median:.3f} ms, 99% within {slow:.3f} ms, first row {first:.2f} ms"
    return Figure(value, "under 1 ms", max(first, slow) < 1)


def evaluate(plan: Plan, shape: tuple[int, int, int]) -> Race:
    data, model, pickled = trained(plan, shape)

    def theirs() -> Any:
        frame = pl.read_csv(data)
        return confusion_matrix(
            frame["y"], pickle.loads(pickled).predict(frame.drop("y").to_numpy())
        )

    def check(result: Any, matrix: Any) -> None:
        assert result["confusion"] == matrix.tolist()

    return Race(
        "command", PEER, partial(run_command, "evaluate", model, data, "--json"), theirs, check
    )


def wide_model(plan: Plan, features: int) -> tuple[Path, Path]:
    """A model of many weights, and one row that it classifies rightly."""
    row, model = plan.scratch / "row.svm", plan.scratch / "wide.json"
    row.write_text("1 1:1\n-1 2:1\n")
    run_command("train", row, *PLAIN, "-o", model)
    document = json.loads(model.read_text())
    weights = np.random.default_rng(plan.seed).standard_normal(features)
    weights[:2] = 1, -1
    document["features"], document["rule"]["weights"] = len(weights), [weights.tolist()]
    model.write_text(json.dumps(document, separators=(",", ":")))
    return model, row


def load(plan: Plan, features: int) -> Race:
    model, row = wide_model(plan, features)

    def check(result: Any, document: Any) -> None:
        assert result["scores"] == [[weight] for weight in document["rule"]["weights"][0][:2]]

    ours = partial(run_command, "predict", model, row, "--scores", "--json")
    return Race("command", "Python's json", ours, lambda: json.loads(model.read_text()), check)


def load_and_save(plan: Plan, features: int) -> Race:
    model, row = wide_model(plan, features)
    our_file, their_file = plan.scratch / "ours.json", plan.scratch / "theirs.json"

    def ours() -> Measured:
        our_file.unlink(missing_ok=True)
        return run_command("train", row, "--from", model, "-o", our_file)

    def theirs() -> None:
        their_file.unlink(missing_ok=True)
        their_file.write_text(json.dumps(json.loads(model.read_text())))

    def check(*_: Any) -> None:
        own, other = (json.loads(file.read_text())["rule"] for file in (our_file, their_file))
        assert (own["weights"], own["bias"]) == (other["weights"], other["bias"])

    return Race("command", "Python's json", ours, theirs, check)


def cases(plan: Plan) -> Iterator[Case]:
    shapes = (
        [(100_000, 50, 2)]
        if plan.quick
        else [(300_000, 50, 2), (2_000_000, 4, 2), (20_000, 784, 10)]
    )
    for rows, columns, classes in shapes:
        shape = plan.near(rows), plan.near(columns), classes
        name = "{:,} × {}, {} classes".format(*shape)
        yield Case(f"predict CSV {name}", partial(predict, plan, shape, scores=False))
        if not plan.quick:
            yield Case(
                f"predict CSV with scores {name}", partial(predict, plan, shape, scores=True)
            )
            yield Case(f"evaluate CSV {name}", partial(evaluate, plan, shape))
    shape = plan.near(5_000), plan.near(20), 2
    yield Case(f"predict in a pipe, a row of {shape[1]} at a time", partial(latency, plan, shape))
    weights = plan.near(1_000_000)
    yield Case(f"load {weights:,} weights", partial(load, plan, weights))
    if not plan.quick:
        yield Case(f"load and save {weights:,} weights", partial(load_and_save, plan, weights))
