"""`to_onnx`: the exports run in ONNX Runtime and agree with the estimators."""

import itertools
import json
import sys

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import rosenblatt
from rosenblatt import (
    AutoPerceptron,
    AveragedPerceptron,
    KernelPerceptron,
    MaxMarginClassifier,
    Perceptron,
    PocketPerceptron,
    VotedPerceptron,
)

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore:categories that were unseen"
)

ESTIMATORS = [
    Perceptron(max_iter=5),
    AveragedPerceptron(),
    AveragedPerceptron(multiclass="ovr"),
    PocketPerceptron(max_iter=5),
    VotedPerceptron(max_iter=3),
    VotedPerceptron(max_iter=3, intercept_rate=0.5, scale=False),
    KernelPerceptron(),
    KernelPerceptron(kernel="poly", degree=5, max_iter=5),
    KernelPerceptron(kernel="linear", scale=False, max_iter=5),
    AutoPerceptron(),
]
DTYPES = {"double": float, "float": np.float32, "int64": np.int64, "bool": bool, "string": object}


def run(exported, X):
    """The outputs, for rows that are fed as the inputs' names and types ask."""
    onnx.checker.check_model(exported, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(exported.SerializeToString(), options)
    feed = {}
    for given in session.get_inputs():
        cells = X if given.name == "X" else X[[given.name]]
        feed[given.name] = np.asarray(cells).astype(DTYPES[given.type[7:-1]])
    return session.run(None, feed)


def assert_agrees(model, X, sample=None):
    label, *probabilities, scores = run(model.to_onnx(sample), X)
    assert label.tolist() == model.predict(X).tolist()
    expected = model.decision_function(X)
    assert scores.shape == expected.shape
    assert_allclose(scores, expected, rtol=0, atol=1e-11 * abs(expected).max())
    assert len(probabilities) == hasattr(model, "predict_proba")
    if probabilities:
        assert_allclose(probabilities[0], model.predict_proba(X), rtol=0, atol=1e-12)


def input_types(exported):
    return {each.name: onnx.helper.printable_type(each.type) for each in exported.graph.input}


def table(rows=900, classes=2, seed=0):
    """Synthetic, with blanks, an identifier, and towns so rare that they are pooled."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "id": [f"row{i}" for i in range(rows)],
            "colour": rng.choice(["red", "dark green", "Blue"], rows).astype(object),
            "age": rng.integers(18, 80, rows).astype(float),
            "member": rng.random(rows) < 0.4,
            "town": [f"town{n}" for n in rng.geometric(0.12, rows)],
            "label": rng.normal(size=rows).round(1),
            "floor": rng.integers(-1, 5, rows),
        }
    )
    value = (X.colour == "red") * X.label + X.member * np.sin(X.age / 6) + X.floor % 2
    y = pd.qcut(value + rng.normal(0, 0.2, rows), classes, labels=False).to_numpy()
    for name in ("colour", "age", "town"):
        X.loc[rng.random(rows) < 0.1, name] = None
    return X, y


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_arrays(estimator, classes, noisy):
    X, y = noisy(rows=900, classes=classes)
    model = clone(estimator).fit(X[:600], y[:600])
    assert input_types(model.to_onnx()) == {"X": "DOUBLE, rowsx7"}
    assert_agrees(model, X)
    assert_agrees(model, X[:1])
    assert_agrees(model, X.astype(np.float32), X.astype(np.float32))
    assert run(model.to_onnx(), X[:0])[0].shape == (0,)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_tables(estimator, classes):
    X, y = table(classes=classes)
    model = clone(estimator).set_params(categorical="floor", missing=[-1, 30, "none"]).fit(X, y)
    assert "town=(rare)" in model.get_feature_names_out()
    new = table(seed=1)[0]
    new.loc[:5, "colour"] = ["pink", "  red ", "RED", "Dark_Green", "", "none"]
    new.loc[:3, "town"] = ["Atlantis", "", "none", " TOWN1"]
    new.loc[:1, "floor"] = 17
    assert_agrees(model, new)
    assert_agrees(model, new, new)
    assert_agrees(model, new.iloc[[1]].assign(colour="", town=" "))


def test_the_inputs_follow_the_columns_or_a_sample():
    X, y = table()
    model = AveragedPerceptron(categorical="floor").fit(X, y)
    text, real = "STRING, rowsx1", "DOUBLE, rowsx1"
    usual = dict.fromkeys(["colour", "member", "town", "floor"], text) | {
        "age": real,
        "label": real,
    }
    assert input_types(model.to_onnx()) == usual
    assert [each.name for each in model.to_onnx().graph.output] == ["label_1", "scores"]
    typed = usual | {"member": "BOOL, rowsx1", "floor": "INT64, rowsx1"}
    assert input_types(model.to_onnx(X.iloc[:, ::-1])) == typed
    assert input_types(model.to_onnx(pl.from_pandas(X))) == typed
    assert_agrees(model, X.astype({"floor": float}))
    odd = X.assign(colour=X.colour.replace({"red": "rEd!"}))
    assert_agrees(model, odd, odd)


def test_the_usual_words_for_a_blank_are_not_pooled():
    X, y = table()
    model = AveragedPerceptron().fit(X, y)
    assert_agrees(model, X[:6].assign(town=["NA", "?", "NULL", "n/a", "#N/A", "elsewhere"]))


@pytest.mark.parametrize("estimator", [AveragedPerceptron, KernelPerceptron, AutoPerceptron])
def test_an_array_with_codes_stays_one_matrix(estimator, noisy):
    X, y = noisy(rows=600)
    X[:, 2] = (X[:, 2] * 2).round() / 2
    model = estimator(categorical=2, ignore=4, missing=0.5).fit(X[:100], y[:100])
    assert input_types(model.to_onnx()) == {"X": "DOUBLE, rowsx7"}
    assert_agrees(model, X)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "estimator",
    [
        Perceptron(max_iter=2),
        VotedPerceptron(max_iter=2, scale=False, margin=0),
        KernelPerceptron(kernel="linear", max_iter=2, scale=False, average=False, margin=0),
    ],
    ids=str,
)
def test_ties_and_scores_that_only_rounding_tells_from_ties(estimator, classes):
    rng = np.random.default_rng(0)
    X = rng.integers(-2, 3, (20_000, 24)) / 10
    model = clone(estimator).set_params(fit_intercept=False).fit(X[:40], np.arange(40) % classes)
    if not isinstance(model, VotedPerceptron):
        scores = np.sort(model.decision_function(X))
        gaps = abs(scores) if classes == 2 else scores[:, -1] - scores[:, -2]
        assert (gaps == 0).any()
        assert ((gaps > 0) & (gaps < 1e-12)).sum() > 20
    assert_agrees(model, X)


@pytest.mark.parametrize("offset", [1e6, 1e7, 1e8])
def test_rbf_far_from_the_origin_where_distances_lose_their_digits(offset):
    X = np.random.default_rng(0).normal(size=(1300, 20)) + offset
    model = KernelPerceptron(gamma=0.05, scale=False, max_iter=5).fit(X[:300], X[:300, 0] > offset)
    assert_array_equal(run(model.to_onnx(), X)[0], model.predict(X))


def test_rows_far_from_every_support_row():
    model = KernelPerceptron(fit_intercept=False, scale=False, gamma=1).fit([[0], [1]], [1, 0])
    X = np.linspace(20, 40, 500)[:, None]
    assert set(model.predict(X)) == {0, 1}
    assert_agrees(model, X)


def test_rows_exactly_on_a_threshold_or_a_cut(tmp_path):
    X, y = table(3000)
    model = AutoPerceptron().fit(X, y)
    new = X[:12]
    for probability in model.predict_proba(new)[:, 1]:
        for threshold in (probability, np.nextafter(probability, 1)):
            assert_agrees(model.set_params(threshold=threshold), new)
    model.save(tmp_path / "model.json")
    binnings = json.loads((tmp_path / "model.json").read_text())["rule"]["binnings"]
    cuts = [cut for binning in binnings for cut in binning.get("cuts", ())]
    assert cuts
    on_cuts = X[: len(cuts)].assign(age=cuts, label=cuts)
    assert_agrees(rosenblatt.load(tmp_path / "model.json"), on_cuts)


@pytest.mark.parametrize("classes", [2, 3])
def test_auto_on_wide_sparse_rows_takes_a_blank_as_zero(classes):
    X = sparse.random_array((300, 3000), density=0.004, rng=0, format="csr")
    model = AutoPerceptron().fit(X, np.arange(300) % classes)
    dense = X.toarray()
    dense[::3, 5] = np.nan
    if classes == 2:
        model.threshold = model.predict_proba(dense)[7, 1]
    assert_agrees(model, dense)


@pytest.mark.parametrize(
    "classes", [["no", "是"], [-1, 2**40], [False, True], [0.0, 3.0], np.array([1, 2], np.uint8)]
)
def test_labels_keep_their_type(classes, noisy):
    X, y = noisy()
    model = AveragedPerceptron().fit(X, np.asarray(classes)[y])
    assert_agrees(model, X)
    assert type(run(model.to_onnx(), X)[0].tolist()[0]) is type(model.predict(X).tolist()[0])


def test_max_margin_edited_weights_and_a_precomputed_kernel(noisy):
    X, y = noisy(classes=3)
    assert_agrees(MaxMarginClassifier().fit(X + 20 * np.eye(7)[y], y), X)
    model = Perceptron(max_iter=2).fit(X, y)
    model.coef_[:, 3] = 50
    assert_agrees(model, X)
    assert_agrees(KernelPerceptron(kernel="precomputed", max_iter=3).fit(X @ X.T, y), X @ X.T)


@pytest.mark.parametrize("algorithm", ["auto", "averaged", "kernel"])
def test_a_model_from_the_command(algorithm, command, tmp_path):
    X, y = table()
    X.assign(y=y).to_csv(tmp_path / "rows.csv", index=False)
    command("train", "rows.csv", "--algorithm", algorithm, "-o", "model.json")
    predicted = command("predict", "model.json", "rows.csv").split()[-len(X) :]
    label = run(rosenblatt.load(tmp_path / "model.json").to_onnx(), X)[0]
    assert_array_equal(label.astype(str), predicted)


def test_models_of_format_1(pytestconfig):
    paths = sorted((pytestconfig.rootpath / "tests" / "fixtures" / "models").glob("*.json"))
    assert paths
    for path in paths:
        columns = json.loads(path.read_text())["schema"]["columns"]
        values = [column.get("categories", [-2.5, 0, 1, 7]) for column in columns]
        names = [column["name"] for column in columns]
        assert_agrees(
            rosenblatt.load(path), pd.DataFrame(itertools.product(*values), columns=names)
        )


@pytest.mark.parametrize("estimator", [Perceptron, KernelPerceptron, VotedPerceptron])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_row_that_predict_refuses_gets_no_label(estimator, value, noisy):
    X, y = noisy()
    exported = estimator(max_iter=2).fit(X, y).to_onnx()
    X[5, 1] = value
    with pytest.raises(Exception, match="refuse_NaN_and_infinity"):
        run(exported, X)


def test_a_wide_sparse_model_stays_small():
    X = sparse.random_array((200, 20_000), density=0.001, rng=0, format="csr")
    model = KernelPerceptron(max_iter=3).fit(X, np.arange(200) % 2)
    assert model.to_onnx().ByteSize() < 40 * X.nnz + 8 * X.shape[1]
    assert_agrees(model, X[:20].toarray())


def test_dates_and_text_are_refused_by_name():
    X, y = table(60)
    X = X.assign(sold=pd.date_range("2020-01-01", periods=60, freq="9D"), review="a fine film")
    model = AveragedPerceptron(text="review").fit(X, y)
    message = r"date column 'sold', the text column 'review'.*ignore=\['sold', 'review'\]"
    with pytest.raises(ValueError, match=message):
        model.to_onnx()
    assert_agrees(AveragedPerceptron(ignore=["sold", "review"]).fit(X, y), X)


def test_amounts_go_in_only_as_plain_numbers():
    X, y = table(200)
    X = X.dropna().astype({"age": int})
    written = X.assign(age=X.age.astype(str) + " kg")
    model = AveragedPerceptron().fit(written, y[X.index])
    for sample in (None, written):
        with pytest.raises(ValueError, match="amount column 'age'"):
            model.to_onnx(sample)
    assert_allclose(run(model.to_onnx(X), X)[1], model.decision_function(written))


def test_other_refusals(monkeypatch):
    X, y = table(60)
    model = AveragedPerceptron().fit(X, y)
    with pytest.raises(NotFittedError):
        Perceptron().to_onnx()
    with pytest.raises(ValueError, match="the model takes the columns"):
        model.to_onnx(X[["age", "town"]])
    with pytest.raises(ValueError, match="category column 'colour' holds words"):
        model.to_onnx(X.assign(colour=1.0))
    monkeypatch.delitem(sys.modules, "rosenblatt._onnx")
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(ImportError, match="pip install onnx"):
        model.to_onnx()
