"""SHAP's explainers take a fitted estimator."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rosenblatt import (
    AutoPerceptron,
    AveragedPerceptron,
    KernelPerceptron,
    Perceptron,
    VotedPerceptron,
)

pytestmark = pytest.mark.heavy


@pytest.fixture
def shap():
    import shap

    return shap


@pytest.fixture(params=[2, 3], ids="{} classes".format)
def rows(request, noisy):
    X, y = noisy(rows=600, columns=4, classes=request.param)
    return pd.DataFrame(X, columns=list("abcd")), y


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize(
    "estimator", [Perceptron, AveragedPerceptron, VotedPerceptron, KernelPerceptron, AutoPerceptron]
)
def test_the_general_explainer_splits_the_score(shap, estimator, as_array, rows):
    X, y = rows
    X = X.to_numpy() if as_array else X
    model = estimator().fit(X, y)
    reasons = shap.Explainer(model, X[:30])(X[:3])
    total = reasons.values.sum(axis=1) + reasons.base_values
    assert_allclose(total, model.decision_function(X[:3]), atol=1e-6)


def test_the_linear_explainer_agrees_with_explain(shap, rows):
    X, y = rows
    model = AveragedPerceptron().fit(X[:100], y[:100])
    reasons = shap.LinearExplainer(model, X[:100])(X[100:110])
    assert_allclose(reasons.values, model.explain(X[100:110]), atol=1e-9)


def test_permutations_of_probabilities(shap, rows):
    X, y = rows
    model = AutoPerceptron().fit(X, y)
    reasons = shap.PermutationExplainer(model.predict_proba, X[:30], seed=0)(X[:3])
    assert_allclose(reasons.values.sum(axis=1) + reasons.base_values, model.predict_proba(X[:3]))


@pytest.mark.parametrize("has_words", [False, True])
@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
def test_the_kernel_explainer_takes_a_raw_table(shap, method, has_words, rows):
    X, y = rows
    if has_words:
        X = X.assign(b=np.where(X.b > 0, "up", "down"), id=range(len(X)), c=X.c.replace(0, np.nan))
    function = getattr(AutoPerceptron().fit(X, y), method)
    explainer = shap.KernelExplainer(function, X[:10])
    values = explainer.shap_values(X[10:12], silent=True)
    assert_allclose(values.sum(axis=1) + explainer.expected_value, function(X[10:12]), atol=1e-6)
