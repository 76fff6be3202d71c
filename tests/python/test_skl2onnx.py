"""The estimators convert through skl2onnx, alone and inside scikit-learn's tools."""

import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import skl2onnx
from numpy.testing import assert_allclose, assert_array_equal
from skl2onnx.common.data_types import FloatTensorType
from sklearn import linear_model
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import rosenblatt
from rosenblatt import AutoPerceptron, AveragedPerceptron, KernelPerceptron, Perceptron

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def run(exported, X):
    onnx.checker.check_model(exported)
    session = onnxruntime.InferenceSession(exported.SerializeToString())
    if isinstance(X, pd.DataFrame):
        return session.run(None, {name.replace(" ", "_"): X[[name]].to_numpy() for name in X})
    return session.run(None, {"X": X})


@pytest.mark.parametrize("opset", [None, 12])
@pytest.mark.parametrize("name", [name for name in rosenblatt.__all__ if name[0].isupper()])
def test_every_estimator_ends_a_pipeline(name, opset, noisy):
    X, y = noisy(rows=600, classes=3)
    X = (X + (name == "MaxMarginClassifier") * 20 * np.eye(7)[y]).astype(np.float32)
    y = np.array(["a", "b", "c"])[y]
    pipeline = make_pipeline(StandardScaler(), getattr(rosenblatt, name)()).fit(X, y)
    types = [("X", FloatTensorType([None, 7]))]
    exported = skl2onnx.convert_sklearn(pipeline, initial_types=types, target_opset=opset)
    label, by_class = run(exported, X)
    assert_array_equal(label, pipeline.predict(X))
    expected = getattr(pipeline, "predict_proba", pipeline.decision_function)(X)
    assert_allclose(pd.DataFrame(by_class)[["a", "b", "c"]], expected, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"zipmap": False},
        {"zipmap": "columns"},
        {"zipmap": False, "output_class_labels": True},
        {"zipmap": False, "raw_scores": True},
    ],
    ids=str,
)
def test_outputs_are_those_of_scikit_learns_perceptron(options, classes, noisy):
    X, y = noisy(classes=classes)
    X = X.astype(np.float32) + np.float32(0.013)
    theirs = linear_model.Perceptron().fit(X, y + 5)
    ours = Perceptron().fit(X, y + 5)
    ours.coef_, ours.intercept_ = theirs.coef_.astype(float), theirs.intercept_.astype(float)
    expected, exported = (skl2onnx.to_onnx(each, X, options=options) for each in (theirs, ours))
    assert [o.name for o in exported.graph.output] == [o.name for o in expected.graph.output]
    for got, wanted in zip(run(exported, X), run(expected, X), strict=True):
        assert_allclose(pd.DataFrame(got), pd.DataFrame(wanted), atol=1e-4)


@pytest.mark.parametrize("zipmap", [True, False, "columns"])
def test_float64_and_the_threshold(zipmap, noisy):
    X, y = noisy(rows=600)
    pipeline = make_pipeline(StandardScaler(), AutoPerceptron(threshold=0.8)).fit(X, y == 1)
    label, *rest = run(skl2onnx.to_onnx(pipeline, X, options={"zipmap": zipmap}), X)
    assert_array_equal(label, pipeline.predict(X))
    probabilities = np.column_stack(rest) if zipmap == "columns" else pd.DataFrame(rest[0])
    assert_allclose(probabilities, pipeline.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("estimator", [AutoPerceptron, AveragedPerceptron, KernelPerceptron])
def test_a_frame_raw_or_transformed(estimator, noisy):
    numbers, y = noisy(rows=600)
    X = pd.DataFrame(
        {
            "net weight": numbers[:, 0],
            "colour": np.where(numbers[:, 1] > 0, "red", "green"),
            "floor": numbers[:, 2].astype(np.int64),
        }
    )
    raw = estimator(categorical="floor").fit(X, y)
    assert_array_equal(run(skl2onnx.to_onnx(raw, X.iloc[:, ::-1]), X)[0], raw.predict(X))
    with pytest.raises(ValueError, match="'colour' needs target_opset=20"):
        skl2onnx.to_onnx(raw, X, target_opset=15)
    X = X[["net weight", "colour"]].astype({"net weight": np.float32})
    X.columns = ["weight", "colour"]
    steps = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    pipeline = make_pipeline(steps, estimator()).fit(X, y)
    assert_array_equal(run(skl2onnx.to_onnx(pipeline, X), X)[0], pipeline.predict(X))


@pytest.mark.parametrize(
    "tool",
    [
        GridSearchCV(AveragedPerceptron(), {"eta0": [1, 2]}, cv=2),
        CalibratedClassifierCV(AveragedPerceptron(), cv=2),
        OneVsRestClassifier(AutoPerceptron()),
    ],
    ids=lambda tool: type(tool).__name__,
)
def test_inside_other_estimators(tool, noisy):
    X, y = noisy(classes=3)
    X = X.astype(np.float32)
    assert_array_equal(run(skl2onnx.to_onnx(tool.fit(X, y), X), X)[0], tool.predict(X))


def test_float64_inside_another_estimator(noisy):
    X, y = noisy()
    vote = VotingClassifier([("one", AutoPerceptron())], voting="soft", flatten_transform=False)
    exported = skl2onnx.to_onnx(vote.fit(X, y), X, options={"zipmap": False})
    assert_allclose(run(exported, X)[1], vote.predict_proba(X))


def test_skl2onnx_may_be_imported_second_and_is_not_imported_for_nothing():
    """This file imports it first."""
    script = """if True:
        import importlib.resources, importlib.util, sys, numpy, rosenblatt
        assert importlib.util.find_spec("skl2onnx")
        assert not {"onnx", "skl2onnx"} & set(sys.modules)
        from skl2onnx.common.data_types import FloatTensorType
        import skl2onnx
        assert importlib.resources.files("skl2onnx").is_dir()
        X = numpy.eye(2)
        print(skl2onnx.to_onnx(rosenblatt.Perceptron().fit(X, [0, 1]), X).graph.output[0].name)
    """
    path = f"import sys; sys.path = {sys.path!r}\n"
    done = subprocess.run([sys.executable, "-c", path + script], capture_output=True, text=True)
    assert done.stdout == "output_label\n", done.stderr


@pytest.mark.parametrize("modules", ["skl2onnx, rosenblatt", "rosenblatt, skl2onnx"])
def test_a_skl2onnx_that_does_not_fit_fails_no_import(modules, tmp_path):
    (tmp_path / "skl2onnx.py").touch()
    script = f"import sys; sys.path = {[str(tmp_path), *sys.path]!r}; import {modules}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "update_registered_converter" in done.stderr


@pytest.mark.parametrize("labels", [[0.5, 0.7], [1.0, 1e30], np.array([1, 2**63], np.uint64)])
def test_labels_that_int64_would_change_are_refused(labels):
    X = np.eye(2)
    model = Perceptron().fit(X, [0, 1])
    model.classes_ = np.asarray(labels)  # As `load` gives them, for a model of the command.
    with pytest.raises(ValueError, match="cannot hold the label"):
        skl2onnx.to_onnx(model, X, options={"zipmap": False})
