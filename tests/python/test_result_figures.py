"""`rosenblatt.plot`'s figures of results and reasons, against scikit-learn's numbers."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.calibration import calibration_curve

import rosenblatt
from rosenblatt import plot


@pytest.fixture
def ax():
    return Figure().subplots()


def line(ax, role):
    (points,) = (line.get_xydata() for line in ax.lines if line.get_gid() == role)
    return points


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("positive", [0, 1])
def test_the_curves_of_either_class(noisy, positive):
    X, y = noisy()
    model = rosenblatt.AveragedPerceptron().fit(X, y)
    own, scores = y == positive, model.decision_function(X) * (1 if positive else -1)

    ax = plot.roc(model, X, y, positive=positive, ax=Figure().subplots())
    *expected, _ = metrics.roc_curve(own, scores, drop_intermediate=False)
    np.testing.assert_allclose(line(ax, "roc").T, expected)
    assert f"{positive}: AUC {metrics.roc_auc_score(own, scores):.3f}" in legend(ax)

    ax = plot.precision_recall(model, X, y, positive=positive, ax=Figure().subplots())
    precision, recall, _ = metrics.precision_recall_curve(own, scores)
    corners = [(r, precision[recall == r].max()) for r in np.unique(recall)[1:]]
    assert set(corners) <= set(map(tuple, line(ax, "precision-recall")))
    area = metrics.average_precision_score(own, scores)
    assert f"{positive}: average precision {area:.3f}" in legend(ax)


def test_each_of_several_classes_is_set_against_the_rest(noisy, ax):
    X, y = noisy(classes=3)
    model = rosenblatt.AveragedPerceptron().fit(X, y)
    areas = [metrics.roc_auc_score(y == k, model.decision_function(X)[:, k]) for k in range(3)]
    expected = [f"{k}: AUC {area:.3f}" for k, area in enumerate(areas)]
    assert legend(plot.roc(model, X, y, ax=ax)) == [*expected, "chance"]


def test_the_confusion_matrix_has_true_classes_down_the_side(noisy, ax):
    X, y = noisy(classes=3)
    model = rosenblatt.AveragedPerceptron().fit(X, y)
    plot.confusion_matrix(model, X, y, ax=ax)
    cells = np.zeros((3, 3), int)
    for text in ax.texts:
        if text.get_gid() == "counts":
            cells[-int(text.xy[1]), int(text.xy[0])] = int(text.get_text())
    np.testing.assert_array_equal(cells, metrics.confusion_matrix(y, model.predict(X)))


@pytest.mark.parametrize("positive", [0, 1])
def test_the_calibration_curve(noisy, ax, positive):
    X, y = noisy(rows=600)
    model = rosenblatt.AutoPerceptron().fit(X, y)
    plot.calibration(model, X, y, positive=positive, ax=ax)
    observed, given = calibration_curve(
        y == positive, model.predict_proba(X)[:, positive], n_bins=10
    )
    np.testing.assert_allclose(line(ax, "points").T, [given, observed], atol=1e-12)


def test_what_cannot_be_drawn_is_refused(noisy, ax):
    X, y = noisy()
    model = rosenblatt.AveragedPerceptron().fit(X, y)
    with pytest.raises(ValueError, match="probabilities"):
        plot.calibration(model, X, y, ax=ax)
    with pytest.raises(ValueError, match="both of a class and of the others"):
        plot.roc(model, X[y == 0], y[y == 0], ax=ax)
    with pytest.raises(ValueError, match="rows"):
        plot.report(model, X, y[1:])


@pytest.fixture(scope="module")
def valley():
    """A model of a class that is likely far from 0 in `$x$`, and in one of two groups."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"noise": rng.normal(size=2000), "$x$": rng.uniform(-2, 2, 2000)})
    frame["group"] = rng.choice(["up", "down"], 2000)
    y = 3 * frame["$x$"] ** 2 + 2 * (frame["group"] == "up") + rng.logistic(size=2000) > 5
    return rosenblatt.AutoPerceptron().fit(frame, y)


def test_importances_and_effects_show_how_the_rows_were_made(valley):
    bars, curve, groups = Figure().subplots(3)
    plot.importances(valley, ax=bars)
    assert [tick.get_text() for tick in bars.get_yticklabels()] == ["$x$", "group", "noise"]
    plot.effect(valley, "$x$", ax=curve)
    left, middle, right = np.interp([-1.8, 0, 1.8], *line(curve, "effect").T)
    assert left > 0 > middle < 0 < right
    plot.effect(valley, 2, ax=groups)
    assert [tick.get_text() for tick in groups.get_yticklabels()] == ["up", "down"]
    FigureCanvasAgg(bars.figure).draw()


def test_the_regions_of_an_auto_model_hold_its_predictions(ax):
    X = np.random.default_rng(0).uniform(-1, 1, (1500, 2))
    y = X[:, 0] * X[:, 1] > 0
    X[0, 1] = np.nan
    plot.model(rosenblatt.AutoPerceptron().fit(X, y), X, y, ax=ax)
    corners = [(0.6, 0.6), (-0.6, -0.6), (0.6, -0.6), (-0.6, 0.6)]
    positive = [patch for patch in ax.patches if patch.get_gid() == "region"][1]
    assert positive.get_path().contains_points(corners).tolist() == [True, True, False, False]


def test_the_report_leads_with_the_accuracy(noisy):
    X, y = noisy()
    model = rosenblatt.AveragedPerceptron().fit(X, y)
    assert f"The model is right on <b>{model.score(X, y):.1%}</b>" in plot.report(model, X, y)
