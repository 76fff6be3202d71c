"""A raw frame with numbers, blanks and categories, beside `ColumnTransformer` and an averaged
perceptron from scikit-learn. Both run five epochs."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import rosenblatt
from bench.harness import Case, Plan, Race

PEER = "scikit-learn"
EPOCHS: dict[str, Any] = {"max_iter": 5, "tol": None}


def synthetic_table(plan: Plan, rows: int) -> tuple[pd.DataFrame, Any]:
    rng = np.random.default_rng(plan.seed)
    score = rng.normal(size=rows)
    columns = {}
    for j in range(plan.near(8)):
        values = rng.normal(size=rows)
        score += rng.normal() * values
        columns[f"number{j}"] = np.where(rng.random(rows) < 0.03, np.nan, values * 10 ** (j % 4))
        levels = 2 + 5 * j
        codes = rng.integers(levels, size=rows)
        score += rng.normal(size=levels)[codes]
        columns[f"category{j}"] = np.array([f"level {chr(97 + n % 26)}{n}" for n in range(levels)])[
            codes
        ]
    return pd.DataFrame(columns), score > np.median(score)


def pipeline(columns: list[str]) -> Any:
    numbers = [name for name in columns if name.startswith("number")]
    encoder = ColumnTransformer(
        [("numbers", make_pipeline(SimpleImputer(), StandardScaler()), numbers)],
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    model = SGDClassifier(
        "perceptron", penalty=None, learning_rate="constant", eta0=1, average=True
    )
    return make_pipeline(encoder, model.set_params(random_state=0, **EPOCHS))


def race(plan: Plan, rows: int, hold: Callable[[Any], Any], predicted_rows: int = 0) -> Race:
    table, y = synthetic_table(plan, rows + 2000)
    X, held_out = hold(table[:rows]), (hold(table[rows:]), y[rows:])
    pair = rosenblatt.AveragedPerceptron(**EPOCHS), pipeline(list(table))

    def check(*_results: Any) -> None:
        ours, theirs = (model.score(*held_out) for model in pair)
        assert ours >= theirs - 0.02

    calls = [partial(model.fit, X, y[:rows]) for model in pair]
    if predicted_rows:
        calls = [partial(fit().predict, X[:predicted_rows]) for fit in calls]
    repeats = max(1, min(50, 10_000 // (predicted_rows or rows)))
    return Race("Python", PEER, calls[0], calls[1], check, target=4, calls=repeats)


def cases(plan: Plan) -> Iterator[Case]:
    small, large = plan.near(1000), plan.near(50_000 if plan.quick else 500_000)
    libraries = {"pandas": pd.DataFrame, "Polars": pl.from_pandas}
    for library, hold in libraries.items():
        for rows in small, large:
            yield Case(f"fit {rows:,} raw rows, {library}", partial(race, plan, rows, hold))
        yield Case(f"predict 1 raw row, {library}", partial(race, plan, small, hold, 1))
        yield Case(
            f"predict {large:,} raw rows, {library}", partial(race, plan, large, hold, large)
        )
