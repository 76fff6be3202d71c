"""A raw table gives the same model from a frame as from a file, in every library and estimator."""

import datetime as dt
import decimal
import io
import pickle
import warnings

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import rosenblatt
from rosenblatt import AveragedPerceptron, Perceptron

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

ESTIMATORS = {
    "auto": rosenblatt.AutoPerceptron,
    "averaged": AveragedPerceptron,
    "plain": Perceptron,
    "pocket": rosenblatt.PocketPerceptron,
    "voted": rosenblatt.VotedPerceptron,
    "kernel": rosenblatt.KernelPerceptron,
}


def in_pieces(table):
    return pa.concat_tables([table.slice(0, 13), table.slice(13, 0), table.slice(13)])


READERS = {
    "pandas": pd.read_csv,
    "pandas, dates": lambda file: pd.read_csv(file, parse_dates=["picked"]),
    "pandas, zone": lambda file: pd.read_csv(file).assign(
        picked=lambda table: pd.to_datetime(table["picked"], utc=True)
    ),
    "pandas, objects": lambda file: pd.read_csv(file).astype(object),
    "pandas, all text": lambda file: pd.read_csv(file, dtype=str, keep_default_na=False),
    "pandas, nullable": lambda file: pd.read_csv(file, dtype_backend="numpy_nullable"),
    "pandas, Arrow": lambda file: pd.read_csv(file, dtype_backend="pyarrow", engine="pyarrow"),
    "pandas, category": lambda file: pd.read_csv(file, dtype={"colour": "category"}),
    "Polars": pl.read_csv,
    "Polars, typed": lambda file: pl.read_csv(
        file, try_parse_dates=True, schema_overrides={"colour": pl.Categorical, "seeds": pl.UInt8}
    ),
    "Arrow": pyarrow.csv.read_csv,
    "Arrow, in pieces": lambda file: in_pieces(pyarrow.csv.read_csv(file)),
    "Arrow, dictionary": lambda file: in_pieces(
        pa.Table.from_pandas(pd.read_csv(file, dtype={"colour": "category"}))
    ),
    "Arrow, batch": lambda file: pyarrow.csv.read_csv(file).to_batches()[0],
}


def split(table, label):
    if isinstance(table, pd.DataFrame):
        return table.drop(columns=label), table[label]
    if isinstance(table, pl.DataFrame):
        return table.drop(label), table[label]
    return table.drop_columns(label), table[label]


def synthetic_fruit(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(700, size=rows), "D")
    words = np.array(
        ["sweet", "sour", "firm", "soft", "甜的", "fresh", "dry", "very", "and", "old"]
    )
    table = pd.DataFrame(
        {
            "id": np.arange(rows) + 1,
            "size": rng.normal(50, 10, rows).round(1),
            "colour": rng.choice(["red", "green", "a rather long blue", "蓝", None], rows),
            "ripe": rng.random(rows) < 0.5,
            "seeds": pd.array(rng.integers(9, size=rows), "Int64"),
            "picked": days.strftime("%Y-%m-%d"),
            "water": [f"{share}%" for share in rng.integers(40, 95, rows)],
            "review": [" ".join(rng.choice(words, 8)) for _ in range(rows)],
        }
    )
    score = table["size"] + 15 * (table["colour"] == "red") + 5 * table["ripe"]
    table["grade"] = np.where(score + 15 * table["review"].str.contains("sweet") > 64, "a", "b")
    table.loc[::7, "size"] = np.nan
    table.loc[3::11, ["seeds", "picked"]] = None
    return table


@pytest.fixture
def fruit(tmp_path):
    synthetic_fruit().to_csv(tmp_path / "fruit.csv", index=False)
    return tmp_path / "fruit.csv"


@pytest.fixture
def commands_model(command, tmp_path):
    """Trains with the command. Returns the loaded model and the command's own scores."""

    def train(file, *options, algorithm="averaged"):
        command("train", file, "--algorithm", algorithm, "-o", "model.json", *options)
        return rosenblatt.load(tmp_path / "model.json"), scores(command, "model.json", file)

    return train


def scores(command, model, file):
    text = io.StringIO(command("predict", model, file, "--scores"))
    return pd.read_csv(text, engine="pyarrow").iloc[:, 1:].to_numpy().squeeze()


@pytest.mark.parametrize("reader", READERS)
def test_the_same_bits_from_a_file_as_from_a_frame(fruit, commands_model, reader):
    loaded, expected = commands_model(fruit)
    table = READERS[reader](fruit)
    X, y = split(table, "grade")
    with warnings.catch_warnings(action="error"):
        model = AveragedPerceptron().fit(X, y)
        assert_array_equal(model.decision_function(X), expected)
        assert_array_equal(loaded.decision_function(table), expected)
    assert_array_equal(model.coef_, loaded.coef_)
    assert_array_equal(model.get_feature_names_out(), loaded.get_feature_names_out())


@pytest.mark.parametrize("algorithm", ESTIMATORS)
def test_every_estimator_takes_a_raw_frame(fruit, commands_model, command, tmp_path, algorithm):
    _, expected = commands_model(fruit, algorithm=algorithm)
    X, y = split(pd.read_csv(fruit), "grade")
    model = clone(ESTIMATORS[algorithm]()).fit(X, y)
    model.save(tmp_path / "saved.json")
    assert_array_equal(scores(command, "saved.json", fruit), expected)
    for twin in model, pickle.loads(pickle.dumps(model)), rosenblatt.load(tmp_path / "saved.json"):
        assert_array_equal(twin.decision_function(X), expected)
        assert_array_equal(twin.decision_function(X.iloc[5:6, ::-1]), expected[5:6])
        assert len(twin.feature_names_in_) == twin.n_features_in_


@pytest.mark.parametrize("name", ["telco", "bank", "payment_fraud", "traffic", "pollution"])
@pytest.mark.filterwarnings("ignore:the columns .* look like identifiers")
def test_real_tables(data_folder, commands_model, name):
    file = data_folder / "tables" / f"{name}.csv.gz"
    sources = pd.read_csv(file.with_name("SOURCES.tsv"), sep="\t", index_col="file")
    label = sources.at[file.name, "label_column"]
    loaded, expected = commands_model(file, "--label", label)
    for table in (
        pd.read_csv(file, keep_default_na=False),
        pl.read_csv(file, infer_schema_length=None),
        pyarrow.csv.read_csv(file),
    ):
        X, y = split(table, label)
        assert_array_equal(AveragedPerceptron().fit(X, y).decision_function(X), expected)
        assert_array_equal(loaded.decision_function(X), expected)


def test_every_weight_has_a_name():
    X = pd.DataFrame({"age": [1, 2, None, 4] * 5, "colour": ["red", "blue", "red", "red"] * 5})
    model = Perceptron().fit(X, [0, 1, 0, 0] * 5)
    assert model.get_feature_names_out().tolist() == ["age", "colour=blue", "colour=red"]
    assert (model.feature_names_in_.tolist(), model.n_features_in_) == (["age", "colour"], 2)
    by_hand = np.array([[1, 0, 1], [2, 1, 0], [7 / 3, 0, 1]])
    assert_allclose(model.decision_function(X[:3]), by_hand @ model.coef_[0] + model.intercept_)
    assert "age" in model.notes_[0]


def test_unnamed_columns_are_called_as_by_the_command():
    X, y = [[0, 1], [1, 0]], [0, 1]
    assert Perceptron().fit(X, y).get_feature_names_out().tolist() == ["x1", "x2"]
    with_codes = Perceptron(categorical=1).fit(X, y)
    assert with_codes.get_feature_names_out().tolist() == ["x1", "x2=0", "x2=1"]


def test_perceptron_keeps_every_column_of_a_numeric_frame_as_scikit_learn_does(noisy):
    X, y = noisy(columns=2)
    X = pd.DataFrame({"id": np.arange(200), "a": X[:, 0], "b": X[:, 1] > 0})
    options = {"shuffle": False, "tol": None, "max_iter": 3}
    theirs = linear_model.Perceptron(**options).fit(X, y)
    assert_array_equal(Perceptron(**options).fit(X, y).coef_, theirs.coef_)
    with pytest.warns(UserWarning, match=r"\['id'\] look like identifiers"):
        assert AveragedPerceptron().fit(X, y).get_feature_names_out().tolist() == [
            "a",
            "b=False",
            "b=True",
        ]
    assert AveragedPerceptron(numeric=["id", "b"]).fit(X, y).coef_.shape == (1, 3)


@pytest.mark.parametrize("rows", [200, 20_000])
def test_a_blank_is_filled_in_a_frame_and_refused_in_an_array(noisy, rows):
    X, y = noisy(rows, columns=2)
    model = AveragedPerceptron().fit(pd.DataFrame(X), y)
    blank, filled = X.copy(), X.copy()
    blank[7, 1], filled[7, 1] = np.nan, X[:, 1].mean()
    for frame in pd.DataFrame(blank), pd.DataFrame(blank).astype("Float64"):
        assert_allclose(model.decision_function(frame), model.decision_function(filled))
    for call in model.predict, lambda X: AveragedPerceptron(categorical=0).fit(X, y):
        with pytest.raises(ValueError, match="NaN"):
            call(np.asfortranarray(blank))


TEXTS = {
    "list": list,
    "array": np.array,
    "objects": lambda texts: np.array(texts, object),
    "pandas": pd.Series,
    "Polars": pl.Series,
    "Arrow": pa.array,
    "Arrow, chunked": lambda texts: pa.chunked_array([texts[:9], texts[9:]]),
}


@pytest.mark.parametrize("hold", TEXTS.values(), ids=TEXTS)
def test_texts(tmp_path, commands_model, hold):
    table = synthetic_fruit()[["review", "grade"]]
    table.to_csv(tmp_path / "texts.csv", index=False)
    loaded, expected = commands_model("texts.csv")
    texts = hold(table["review"].tolist())
    model = AveragedPerceptron().fit(texts, table["grade"])
    assert_array_equal(model.decision_function(texts), expected)
    assert_array_equal(loaded.decision_function(texts), expected)
    assert model.n_features_in_ == 1
    assert len(model.get_feature_names_out()) == model.coef_.shape[1]


def test_parameters_say_what_the_commands_options_say(tmp_path, commands_model):
    rng = np.random.default_rng(0)
    codes = 2**62 + rng.integers(4, size=300)  # A double cannot tell them apart.
    X = pd.DataFrame({"x": rng.choice([1, 2, 5, -999], 300), "z": codes, "skip": rng.random(300)})
    y = (codes % 2 == 0) ^ (X["x"] == 5)
    X.assign(y=y).to_csv(tmp_path / "codes.csv", index=False)
    options = "--missing=-999", "--categorical", "z", "--ignore", "skip"
    loaded, expected = commands_model("codes.csv", *options)
    assert loaded.coef_.shape == (1, 5)
    for frame in X, pl.from_pandas(X), pa.table(X), X.astype({"x": float}), X.astype(object):
        model = AveragedPerceptron(missing=-999, categorical="z", ignore=[-1]).fit(frame, y)
        assert_array_equal(model.decision_function(frame), expected)
        assert_array_equal(loaded.decision_function(frame), expected)
    array = X[["x", "z"]].to_numpy()
    assert_array_equal(loaded.decision_function(array), expected)
    model = AveragedPerceptron(missing=[-999], categorical=[1]).fit(array, y)
    assert_array_equal(model.decision_function(array), expected)
    with pytest.raises(ValueError, match="ignore names the column 'skipp'"):
        AveragedPerceptron(ignore="skipp").fit(X, y)


def test_columns_are_found_by_name(tmp_path, commands_model, noisy):
    X, y = noisy(columns=4)
    table = pd.DataFrame(X, columns=["column_names", "1", "iloc", "schema"])
    table.assign(y=y).to_csv(tmp_path / "names.csv", index=False)
    loaded, expected = commands_model("names.csv", "--header")
    backwards, mixed = table.iloc[:, ::-1], table.rename(columns={"1": 1})
    for frame in backwards, pa.table(backwards), pl.from_pandas(backwards), mixed.iloc[:, ::-1]:
        assert_array_equal(loaded.decision_function(frame), expected)
    for frame in table, mixed, pa.table(table):
        model = AveragedPerceptron().fit(frame, y)
        assert model.feature_names_in_.tolist() == table.columns.tolist()
        assert_array_equal(model.decision_function(frame), expected)
        for wrong in backwards, mixed.iloc[:, ::-1], pa.table(backwards):
            with pytest.raises(ValueError, match=r"same order|fitted on"):
                model.predict(wrong)


def test_an_unseen_category_is_a_blank_and_a_warning():
    X = pd.DataFrame({"colour": ["red", "blue"] * 10, "size": [1, 2, 2, 3] * 5})
    model = AveragedPerceptron().fit(X, [0, 1] * 10)
    with pytest.warns(UserWarning, match="unseen.*'colour' in 1 of 2 rows") as caught:
        new = model.decision_function(pd.DataFrame({"colour": ["pink", None], "size": 1}))
    assert new[0] == new[1]
    assert caught[0].filename == __file__


def test_other_types_are_read_as_a_file_would_spell_them():
    rows = range(60)
    typed = {
        "price": [decimal.Decimal(n * 7 % 13).scaleb(-2) for n in rows],
        "time": [dt.time(n % 24, n % 7) for n in rows],
        "day": [dt.date(2020, 1 + n % 12, 1 + n % 5) for n in rows],
        "nothing": [None] * 60,
    }
    waits = [n % 4 * 1.5 for n in rows]
    spelt = {name: [cell and str(cell) for cell in cells] for name, cells in typed.items()}
    y = [n % 3 == 0 for n in rows]
    expected = AveragedPerceptron().fit(pd.DataFrame(spelt | {"wait": waits}), y).coef_
    typed["wait"] = [dt.timedelta(seconds=wait) for wait in waits]
    for frame in pd.DataFrame(typed), pl.DataFrame(typed), pa.table(typed):
        assert_array_equal(AveragedPerceptron().fit(frame, y).coef_, expected)


@pytest.mark.parametrize("hold", [pd.DataFrame, pl.DataFrame, pa.table])
def test_refusals_name_the_column_and_a_remedy_in_python(hold):
    y = [0, 1] * 50
    with pytest.raises(TypeError, match="column 'tags' holds"):
        Perceptron().fit(hold({"a": y, "tags": [[1, 2]] * 100}), y)
    stray = hold({"a": y, "b": [str(n * 0.37) for n in range(99)] + ["oops"]})
    with pytest.raises(ValueError, match=r"(?s)oops.*missing") as raised:
        Perceptron().fit(stray, y)
    assert "--" not in str(raised.value)
    assert Perceptron(missing="oops", numeric="b").fit(stray, y).coef_.shape == (1, 2)


def test_a_remedy_counts_columns_as_python_does():
    X = pd.DataFrame({"a": [0, 1] * 20, "b": [f"{n}.5 {['kg', 'lb'][n % 2]}" for n in range(40)]})
    with pytest.raises(ValueError, match=r"ignore=\[1\]"):
        Perceptron().fit(X, X["a"])
    assert Perceptron(ignore=[1]).fit(X, X["a"]).get_feature_names_out().tolist() == ["a"]


def test_later_batches_bring_new_categories():
    rng = np.random.default_rng(0)
    shops = np.repeat(np.arange(12).reshape(3, 4), 100, axis=1)
    X = pd.DataFrame({"shop": [f"s{n}" for row in shops for n in rng.permutation(row)]})
    X["noise"] = rng.normal(size=len(X))
    y = X["shop"].str[1:].astype(int) % 2
    model = AveragedPerceptron()
    with warnings.catch_warnings(action="error"):
        for first in range(0, len(X), 200):
            model.partial_fit(X[first : first + 200], y[first : first + 200], classes=[0, 1])
            model = pickle.loads(pickle.dumps(model))
        assert model.score(X, y) == 1
    assert len(model.get_feature_names_out()) == model.coef_.shape[1] == 13
    warm = AveragedPerceptron(warm_start=True).fit(X[:400], y[:400]).fit(X[400:], y[400:])
    assert warm.score(X, y) == 1


@pytest.mark.parametrize("columns", ["review", ["id", "size", "colour", "picked", "review"]])
def test_dask_encodes_as_one_machine_does(columns):
    table = synthetic_fruit(3000).sort_values("colour", ignore_index=True)
    serial = AveragedPerceptron().fit(table[columns], table["grade"])
    lazy = dd.from_pandas(table, npartitions=5)
    with dask.config.set(scheduler="synchronous"):
        model = rosenblatt.dask.fit(AveragedPerceptron(), lazy[columns], lazy["grade"])
        predicted = rosenblatt.dask.predict(model, lazy[columns]).compute()
    assert_array_equal(model.get_feature_names_out(), serial.get_feature_names_out())
    assert predicted.tolist() == model.predict(table[columns]).tolist()
    assert (predicted == table["grade"]).mean() > serial.score(
        table[columns], table["grade"]
    ) - 0.02


def test_pipelines_and_cross_validation():
    X, y = split(synthetic_fruit(), "grade")
    steps = make_pipeline(FunctionTransformer(), AveragedPerceptron(ignore="water"))
    assert cross_val_score(steps, X, y, error_score="raise").mean() > 0.8


def test_separability_traces_and_pictures_take_raw_frames():
    X = pd.DataFrame({"colour": ["red", "blue", "red", "blue"] * 3, "size": [1, 2, 2, None] * 3})
    y, names = [0, 1] * 6, ["colour=blue", "colour=red", "size"]
    verdict = rosenblatt.separability(X, y)
    assert (verdict.verdict, verdict.features) == ("separable", names)
    assert verdict.margin == pytest.approx(0.5**0.5)
    assert rosenblatt.trace(X, y).features == names
    model = rosenblatt.MaxMarginClassifier().fit(X, y)
    assert rosenblatt.plot.model(model, X, y, columns=names[1:]).get_ylabel() == "size"
