"""Frames as people hand them over: spare columns, near misses, and faults placed from 0."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import rosenblatt.plot
from rosenblatt import AutoPerceptron, AveragedPerceptron, Perceptron

LIBRARIES = [pd.DataFrame, pl.DataFrame, pa.table]
TEXTS = ["a good film", "a bad film", "good acting", "bad acting"] * 5


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    columns = {
        "age": random.integers(18, 80, 200).tolist(),
        "height": random.normal(170, 9, 200).round(1).tolist(),
        "city": random.choice(["a", "b"], 200).tolist(),
    }
    return columns, np.array(columns["age"]) > 50


@pytest.mark.parametrize("estimator", [AutoPerceptron, Perceptron])
def test_an_index_that_arrow_stored_is_no_feature(estimator):
    random = np.random.default_rng(0)
    by_label = pd.DataFrame({"a": random.normal(size=400), "b": random.normal(size=400)})
    sample = by_label.sample(150, random_state=0)
    y, table = sample.index >= 200, pa.table(sample)
    assert table.column_names[-1] == "__index_level_0__"
    model = estimator().fit(table, y)
    assert model.get_feature_names_out().tolist() == ["a", "b"]
    expected = estimator().fit(sample, y).decision_function(sample)
    assert_array_equal(model.decision_function(sample), expected)
    kept = estimator(numeric="__index_level_0__").fit(table, y)
    assert len(kept.get_feature_names_out()) == 3


@pytest.mark.parametrize("frame", LIBRARIES)
def test_a_column_of_lists_matters_only_if_it_is_used(people, frame):
    columns, y = people
    plain, tagged = frame(columns), frame({"tags": [[1, 2]] * 200} | columns)
    model = AveragedPerceptron().fit(plain, y)
    expected = model.decision_function(plain)
    assert_array_equal(model.decision_function(tagged), expected)
    ignoring = AveragedPerceptron(ignore="tags").fit(tagged, y)
    assert_array_equal(ignoring.decision_function(tagged), expected)
    with pytest.raises(TypeError, match="column 'tags' holds"):
        AveragedPerceptron().fit(tagged, y)
    with pytest.raises(TypeError, match="column 'age' holds"):
        model.predict(frame(columns | {"age": [[1]] * 200}))


def test_faults_are_placed_as_iloc_counts(people):
    columns, y = people
    clean = pd.DataFrame(columns)
    spoilt = clean.astype(object)
    spoilt.iloc[7, 1] = "tall"
    model = AveragedPerceptron().fit(clean, y)
    for call in (model.predict, lambda X: model.partial_fit(X, y), lambda X: model.fit(X, y)):
        with pytest.raises(ValueError, match=r"^X, row 7, column 1 \(counting from 0\): 'tall'"):
            call(spoilt)
    spoilt.iloc[9, 0] = "old"
    with pytest.raises(ValueError, match="\nalso at row 9, column 0: 'old'"):
        model.fit(spoilt, y)
    clean.iloc[3, 1] = 1e7
    assert any("in row 3 (counting from 0)" in note for note in model.fit(clean, y).notes_)


@pytest.mark.parametrize(
    ("convert", "remedy"),
    [
        (pl.LazyFrame, r"call collect\(\)"),
        (dict, r"pandas.DataFrame\(X\)"),
        (lambda columns: pd.DataFrame(columns).to_dict("records"), r"pandas.DataFrame\(X\)"),
        (lambda columns: iter(columns["city"]), r"list\(X\)"),
        (lambda _: "people.csv", "read a file"),
    ],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_what_is_nearly_a_table_gets_a_remedy(people, convert, remedy):
    columns, y = people
    with pytest.raises(TypeError, match=remedy):
        AveragedPerceptron().fit(convert(columns), y)
    with pytest.raises(TypeError, match=remedy):
        AveragedPerceptron().fit(pd.DataFrame(columns), y).predict(convert(columns))


def test_a_row_as_a_series_and_a_label_as_a_name_get_a_remedy(people):
    frame, y = pd.DataFrame(people[0]), people[1]
    with pytest.raises(ValueError, match=r"frame.iloc\[\[0\]\]"):
        AveragedPerceptron().fit(frame, y).predict(frame.iloc[0])
    with pytest.raises(ValueError, match=r"frame\['city'\]"):
        AveragedPerceptron().fit(frame, "city")


@pytest.mark.parametrize("blanks", [[None], pd.Series([np.nan]), pl.Series([None])])
def test_a_batch_of_texts_may_be_all_blank(blanks):
    model = AveragedPerceptron().fit(TEXTS, [1, 0] * 10)
    assert_array_equal(model.decision_function(blanks), model.decision_function([""]))


def test_messages_name_what_the_estimators_have():
    X, y = np.arange(8.0)[:, None], [0, 1] * 4
    with pytest.raises(ValueError, match=r"^validation_fraction of 0\.99"):
        Perceptron(early_stopping=True, validation_fraction=0.99).fit(X, y)
    with pytest.raises(ValueError, match="there are 4; set it to None"):
        AutoPerceptron(threshold=0.3).fit(X, [0, 1, 2, 3] * 2)
    with pytest.raises(ValueError, match="threshold must be None or a probability"):
        AutoPerceptron().fit(X, y).set_params(threshold="high").predict(X)


def test_auto_has_weights_only_where_they_give_its_scores(tmp_path):
    X = sparse.random(300, 2000, 0.01, "csr", random_state=0)
    model = AutoPerceptron().fit(X, np.arange(300) % 3)
    model.save(tmp_path / "model.json")
    for each in (model, rosenblatt.load(tmp_path / "model.json")):
        assert_allclose(X @ each.coef_.T + each.intercept_, model.decision_function(X), atol=1e-9)
    with pytest.raises(ValueError, match="read-only"):
        model.coef_[0, 0] = 1

    random = np.random.default_rng(0)
    dense = random.normal(size=(3000, 40))
    flat = AutoPerceptron().fit(dense, dense.sum(axis=1) + random.normal(size=3000) > 0)
    far = 100 * dense
    assert_allclose(far @ flat.coef_[0] + flat.intercept_, flat.decision_function(far), atol=1e-9)

    words = AutoPerceptron().fit(TEXTS, [1, 0] * 10)
    weight = dict(zip(words.get_feature_names_out(), words.coef_[0], strict=True))
    assert "good" in max(
        (name for name in weight if name.endswith(("good", "bad"))), key=weight.get
    )

    square = np.random.default_rng(0).normal(size=(400, 2))
    assert not hasattr(AutoPerceptron().fit(square, square.prod(axis=1) > 0), "coef_")
    assert not hasattr(AutoPerceptron(), "coef_")


def test_an_effect_is_chosen_by_its_position_in_the_input(people):
    figure = pytest.importorskip("matplotlib.figure").Figure()
    model = AutoPerceptron(ignore="age").fit(pd.DataFrame(people[0]), people[1])
    assert rosenblatt.plot.effect(model, 1, ax=figure.subplots()).get_title("left") == "height"
    with pytest.raises(ValueError, match="uses no column at position 0"):
        rosenblatt.plot.effect(model, 0)
