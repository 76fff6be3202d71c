"""`rosenblatt.trace`. The command's tests cover what the two share."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_equal
from scipy import sparse
from sklearn import linear_model

import rosenblatt

X, Y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


@pytest.mark.parametrize("kind", [list, np.float32, np.asfortranarray, sparse.csr_array])
def test_the_books_dual_form_from_any_container(kind):
    run = rosenblatt.trace(kind(X), Y, form="dual")
    assert [step.row for step in run.steps] == [0, 2, 2, 2, 0, 2, 2]
    assert (run.weights.tolist(), run.bias, run.alpha.tolist()) == ([1, 1], -3, [2, 0, 5])
    assert run.gram.tolist() == [[18, 21, 6], [21, 25, 7], [6, 7, 2]]
    assert (run.updates, run.converged, run.stop_reason) == (7, True, "converged")


def test_attributes_are_the_json_keys():
    run = rosenblatt.trace(X, Y, form="dual", bound=True, eta=0.5)
    written = json.loads(run.table("json"))
    for step, keys in zip(run.steps, written.pop("steps"), strict=True):
        assert {key: np.asarray(step[key]).tolist() for key in keys} == keys
    assert {key: np.asarray(getattr(run, key)).tolist() for key in written} == written
    assert run.novikoff_bound == pytest.approx(117)


def test_cyclic_order_ends_where_scikit_learn_does():
    rows = np.random.default_rng(0).normal(size=(80, 5))
    labels = np.where(rows @ [1, -2, 0, 1, 3] > 0.5, "yes", "no")
    run = rosenblatt.trace(rows, labels, order="cyclic")
    peer = linear_model.Perceptron(shuffle=False, tol=None).fit(rows, labels)
    assert run.converged
    assert (run.weights.tolist(), run.bias) == (peer.coef_[0].tolist(), peer.intercept_[0])


def test_a_notebook_gets_a_table_that_later_changes_to_x_leave_alone():
    frame = pd.DataFrame(np.array(X, float), columns=["身高", "<b>&"])
    run = rosenblatt.trace(frame, Y)
    before = run._repr_html_()
    frame.iloc[:] = 0
    assert run._repr_html_() == before
    assert "<th>w (身高, &lt;b&gt;&amp;)</th>" in before
    assert before.count("<tr>") == 9
    assert run.player().startswith("<!DOCTYPE html>")


def test_a_sequence_counts_from_zero():
    run = rosenblatt.trace(X, Y, sequence=np.array([1, 3, 3, 3, 2, 3, 3, 3, 1, 3, 3]) - 1)
    assert (run.weights.tolist(), run.bias) == ([2, 1], -5)
    with pytest.raises(ValueError, match="row 1 is not misclassified"):
        rosenblatt.trace(X, Y, sequence=[0, 1])


def test_an_unconverged_trace_points_to_separability():
    run = rosenblatt.trace([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], order="cyclic")
    assert (run.stop_reason, run.cycle_updates) == ("cycle", 4)
    assert "rosenblatt.separability" in str(run)


def test_runs():
    runs = rosenblatt.trace(X, Y, runs=30, order="shuffle", seed=5)
    last = runs.runs[-1]
    alone = rosenblatt.trace(X, Y, order="shuffle", seed=last.seed)
    assert (last.seed, last.updates) == (34, alone.updates)
    assert runs.hyperplanes[last.hyperplane].weights == alone.weights.tolist()
    assert "30 runs" in str(runs)


def test_one_class_against_the_rest():
    run = rosenblatt.trace([[0], [1], [2]], ["a", "b", "c"], positive="a")
    assert (run.classes, run.converged) == (["not a", "a"], True)
    assert run.weights[0] < 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"y": [1, 2, 3]}, "positive="),
        ({"y": [1, 1, 1]}, "two classes"),
        ({"y": [1, -1]}, "3 rows but 2 labels"),
        ({"X": [[1, np.nan], [1, 1], [0, 0]]}, "NaN"),
        ({"positive": 7}, "not among"),
        ({"order": "sorted"}, "cyclic"),
        ({"sequence": [-1]}, "from 0 up"),
        ({"init_w": [1]}, "1 weight"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        rosenblatt.trace(**{"X": X, "y": Y, **arguments})


@pytest.mark.parametrize("form", ["primal", "dual"])
def test_steps_that_are_made_as_they_are_read_equal_the_list(noisy, monkeypatch, form):
    rows, labels = noisy(rows=20)
    expected = rosenblatt.trace(rows, labels, form=form, max_updates=25).steps
    monkeypatch.setattr("rosenblatt._steps._VALUES_AT_ONCE", 60)
    steps = rosenblatt.trace(rows, labels, form=form, max_updates=25).steps
    assert not isinstance(steps, list)
    for part in (slice(None), slice(-2, 3, -4)):
        assert_equal(list(map(dict, steps[part])), list(map(dict, expected[part])))
    assert steps[-1].update == len(steps) == 25


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_results_can_be_pickled(kind):
    run = rosenblatt.trace(kind(X), Y, form="dual", bound=True)
    copy, step = pickle.loads(pickle.dumps((run, run.steps[2])))
    assert_equal(list(map(dict, copy.steps)), list(map(dict, run.steps)))
    assert (str(copy), copy.gamma, copy.gram.tolist()) == (str(run), run.gamma, run.gram.tolist())
    assert repr(step) == repr(run.steps[2])
    assert repr(step).startswith("Step(update=3, step=7, row=2, weights=array([1., 1.]), bias=-1.0")

    runs = rosenblatt.trace(kind(X), Y, runs=5)
    copy = pickle.loads(pickle.dumps(runs))
    assert (str(copy), copy.runs) == (str(runs), runs.runs)
