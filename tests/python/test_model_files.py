"""Models pass between Python, pickles and the command."""

import io
import json
import pickle
import zlib

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_svmlight_file
from sklearn.exceptions import NotFittedError

import rosenblatt
from rosenblatt import AveragedPerceptron, Perceptron

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

ESTIMATORS = {
    "averaged": AveragedPerceptron,
    "plain": Perceptron,
    "pocket": rosenblatt.PocketPerceptron,
    "voted": rosenblatt.VotedPerceptron,
    "kernel": rosenblatt.KernelPerceptron,
    "max-margin": rosenblatt.MaxMarginClassifier,
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def table_for(algorithm, noisy):
    X, y = noisy(rows=90, columns=4, classes=3)
    if algorithm == "max-margin":
        X[np.arange(90), y] += 20
    return pd.DataFrame(X, columns=list("abcd")), pd.Series(np.array(list("xyz"))[y], name="kind")


def predictions(output):
    return pd.read_csv(io.StringIO(output))["prediction"].tolist()


@pytest.mark.parametrize("algorithm", ESTIMATORS)
def test_reloads_to_the_same_bits(algorithm, noisy, path):
    X, y = table_for(algorithm, noisy)
    model = ESTIMATORS[algorithm]().fit(X, y)
    model.save(path)
    text = path.read_bytes()
    loaded = rosenblatt.load(path)
    protocols = range(pickle.HIGHEST_PROTOCOL + 1)
    pickles = [pickle.dumps(source, each) for source in (model, loaded) for each in protocols]
    for twin in (loaded, *map(pickle.loads, pickles)):
        assert type(twin) is type(model)
        assert twin.get_params() == model.get_params()
        assert_array_equal(twin.decision_function(X), model.decision_function(X))
        twin.save(path)
        assert path.read_bytes() == text


@pytest.mark.parametrize(
    "parameters",
    [
        {"tol": None, "max_iter": 3, "shuffle": False, "eta0": 0.5, "fit_intercept": False},
        {"tol": 0.1, "max_iter": 9, "penalty": "l1", "class_weight": {0: 2.0, 1: 1.0}},
        {"early_stopping": True, "validation_fraction": 0.3, "class_weight": "balanced"},
        {"order": "random", "margin": "auto", "random_state": 7, "max_updates": 40},
    ],
)
def test_parameters_survive(noisy, path, parameters):
    model = Perceptron(**parameters).fit(*noisy())
    model.save(path)
    assert rosenblatt.load(path).get_params() == model.get_params()


@pytest.mark.parametrize(
    "labels", [[-1, 1], [0.0, 1.0], [False, True], ["0", "1"], ["10", "9"], ["=a", "好\n"]]
)
def test_labels_keep_their_type(path, labels):
    Perceptron().fit([[0], [1]], labels).save(path)
    predicted = rosenblatt.load(path).predict([[0], [1]]).tolist()
    assert list(map(repr, predicted)) == list(map(repr, labels))


@pytest.mark.parametrize("algorithm", ESTIMATORS)
def test_the_command_trains_the_same_model(algorithm, noisy, command, path):
    X, y = table_for(algorithm, noisy)
    X.assign(kind=y).to_csv(path.with_name("data.csv"), index=False)
    seed = {} if algorithm == "max-margin" else {"random_state": 5}
    flags = ["--seed", 5] if seed else []
    command("train", "data.csv", "--algorithm", algorithm, "-o", path, *flags)
    model = ESTIMATORS[algorithm](**seed).fit(X, y)
    assert_array_equal(rosenblatt.load(path).decision_function(X), model.decision_function(X))


def test_the_command_finds_a_frames_columns_by_name(noisy, command, path):
    X, y = table_for("averaged", noisy)
    model = AveragedPerceptron().fit(X, y)
    model.save(path)
    X.assign(kind=y)[["d", "kind", "c", "b", "a"]].to_csv(path.with_name("new.csv"), index=False)
    assert predictions(command("predict", path, "new.csv")) == model.predict(X).tolist()
    assert json.loads(command("evaluate", path, "new.csv", "--json"))["accuracy"] == pytest.approx(
        model.score(X, y)
    )


@pytest.mark.parametrize("names", [["a", "a"], ["", "b"], ["a", " b"], ["a", "A"], ["y", "b"]])
def test_awkward_column_names(noisy, path, names):
    X, y = noisy(columns=2)
    table = pd.DataFrame(X, columns=names)
    model = AveragedPerceptron().fit(table, pd.Series(y, name="y"))
    model.save(path)
    assert_array_equal(
        rosenblatt.load(path).decision_function(table), model.decision_function(table)
    )


@pytest.fixture
def raw_file(path, command):
    """A synthetic table with categories, booleans and blanks, and the command's model of it."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "size": rng.normal(50, 10, 300).round(1),
            "colour": rng.choice(["red", "green", "蓝", None], 300),
            "ripe": rng.random(300) < 0.5,
            "seeds": rng.integers(9, size=300),
        }
    )
    table["good"] = (table["size"] + 10 * (table["colour"] == "red") + 5 * table["ripe"] > 55) * 1
    table.loc[::7, "size"] = np.nan
    file = path.with_name("fruit.csv")
    table.to_csv(file, index=False)
    command("train", file, "-o", path)
    return file


@pytest.mark.parametrize(
    "read",
    [
        pd.read_csv,
        lambda file: pd.read_csv(file).iloc[:, ::-1].drop(columns="good"),
        lambda file: pd.read_csv(file).convert_dtypes().astype({"colour": "category"}),
        lambda file: pd.read_csv(file).drop(columns="good").to_numpy(),
        pl.read_csv,
    ],
    ids=["pandas", "reordered", "nullable", "object array", "polars"],
)
def test_the_commands_model_predicts_on_a_raw_frame(raw_file, command, path, read):
    expected = predictions(command("predict", path, raw_file))
    assert rosenblatt.load(path).predict(read(raw_file)).tolist() == expected


def test_a_missing_column_is_named(raw_file, path):
    with pytest.raises(ValueError, match="seeds"):
        rosenblatt.load(path).predict(pd.read_csv(raw_file).drop(columns="seeds"))


def test_a_loaded_model_learns_on_and_keeps_its_preprocessing(raw_file, command, path):
    table = pd.read_csv(raw_file)
    command("train", raw_file, "--algorithm", "averaged", "-o", path)
    model = rosenblatt.load(path)
    before = model.coef_
    model.partial_fit(table, table["good"]).save(path)
    assert not np.array_equal(model.coef_, before)
    assert predictions(command("predict", path, raw_file)) == model.predict(table).tolist()


def test_a_file_without_a_header(data_folder, command, path):
    command("train", data_folder / "sonar.csv", "-o", path)
    expected = predictions(command("predict", path, data_folder / "sonar.csv"))
    frame = pd.read_csv(data_folder / "sonar.csv", header=None)
    polars = pl.read_csv(data_folder / "sonar.csv", has_header=False)
    for X in (frame, frame.iloc[:, :-1], frame.iloc[:, :-1].to_numpy(), polars):
        assert rosenblatt.load(path).predict(X).tolist() == expected


def test_a_libsvm_test_set_may_be_wider(data_folder, command, path):
    command("train", data_folder / "a1a", "-o", path)
    X, _ = load_svmlight_file(data_folder / "a1a.t")
    expected = predictions(command("predict", path, data_folder / "a1a.t"))
    assert rosenblatt.load(path).predict(X).tolist() == expected


def test_a_pickle_from_another_release_goes_on_from_its_weights(noisy):
    X, y = noisy()
    model = Perceptron(shuffle=False, max_iter=1).fit(X, y)
    twin = pickle.loads(pickle.dumps(model))
    twin._trainer = zlib.compress(b"a state that this release cannot read")
    assert_array_equal(twin.partial_fit(X, y).coef_, model.partial_fit(X, y).coef_)


def test_faults(noisy, path):
    with pytest.raises(NotFittedError):
        Perceptron().save(path)
    with pytest.raises(FileNotFoundError, match=r"model\.json"):
        rosenblatt.load(path)
    model = Perceptron().fit(*noisy())
    model.save(path)
    text = path.read_bytes()
    model.coef_[0, 0] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        model.save(path)
    assert path.read_bytes() == text
    path.write_bytes(text[:-20])
    with pytest.raises(ValueError, match=r"model\.json"):
        rosenblatt.load(path)


@pytest.mark.parametrize("source", ["python", "command", "command, without a header"])
def test_a_clone_of_a_loaded_model_reads_the_columns_as_it_did(source, noisy, path, command):
    numbers, y = noisy(rows=60)
    X = pd.DataFrame(
        {
            "code": numbers[:, 0].round().astype(int),
            "leak": y,
            "id": range(60),
            "note": np.where(numbers[:, 1] > 0, "up high", "down low"),
            "sold": [f"{1 + i % 9}/{1 + i % 5}/2020" for i in range(60)],
            "size": np.where(numbers[:, 2] > 1, -999, numbers[:, 3]),
        }
    )
    expected = {"categorical": ["code"], "ignore": ["leak"], "numeric": ["id"], "text": ["note"]}
    model = AveragedPerceptron(**expected, missing=["-999"], day_first=True).fit(X, y)
    has_header = source != "command, without a header"
    if source == "python":
        model.save(path)
    else:
        pd.concat([pd.Series(y, name="y"), X], axis=1).to_csv(
            path.with_name("rows.csv"), index=False, header=has_header
        )
        options = "--label 1 --categorical 2 --ignore 3 --numeric 4 --text 5 --missing=-999"
        options += " --algorithm averaged"
        command("train", "rows.csv", *options.split(), "--day-first", "-o", path)
    scores = model.decision_function(X)
    if not has_header:
        model.set_params(categorical=[0], ignore=[1], numeric=[2], text=[3])
        X.columns = range(6)
    loaded = rosenblatt.load(path)
    assert loaded.get_params() == model.get_params()
    assert_array_equal(clone(loaded).fit(X, y).decision_function(X), scores)
