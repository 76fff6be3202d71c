"""`predict`, `evaluate` and `inspect`."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

MODELS = Path(__file__).parents[1] / "fixtures" / "models"
ALGORITHMS = ["averaged", "plain", "pocket", "voted", "kernel", "max-margin"]


def table(text):
    return list(csv.reader(io.StringIO(text)))


def vector(entry, length):
    if isinstance(entry, list):
        return np.array(entry, dtype=float)
    full = np.zeros(length)
    full[entry["indices"]] = entry["values"]
    return full


def documented_scores(model, rows):
    """What docs/model-format.md says a model means."""

    def features(row):
        for column in model["schema"]["columns"]:
            cell = row[column["name"]]
            if "categories" in column:
                yield from (cell == category for category in column["categories"])
            else:
                yield column["fill"] if cell == "NA" else float(cell)

    rule, width = model["rule"], model["features"]
    x = np.array([list(features(row)) for row in rows], dtype=float)
    if rule["kind"] == "linear":
        return x @ np.array([vector(w, width) for w in rule["weights"]]).T + rule["bias"]
    if "factor" in rule:
        x = (x - vector(rule["shift"], width)) * vector(rule["factor"], width)
    support = np.array([vector(row, width) for row in rule["support"]])
    if rule["kind"] == "kernel":
        coefficients = np.array([vector(row, len(support)) for row in rule["coefficients"]])
        return (
            metrics.pairwise.rbf_kernel(x, support, rule["gamma"]) @ coefficients.T + rule["bias"]
        )
    columns = []
    for votes in rule["votes"]:
        steps = (x @ support[votes["rows"]].T + rule["intercept"]) * votes["changes"]
        signs = np.where(steps.cumsum(axis=1) >= 0, 1, -1)
        columns.append(np.average(signs, axis=1, weights=votes["visits"]))
    return np.array(columns).T


@pytest.fixture
def plants(rosenblatt, examples):
    """The rows of plants.csv, with a model of them in m.json."""
    rosenblatt("train", examples / "plants.csv", "-o", "m.json")
    return list(csv.DictReader(io.StringIO((examples / "plants.csv").read_text())))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_saved_models_of_version_1_mean_what_the_manual_says(rosenblatt, examples, algorithm):
    path, data = MODELS / f"{algorithm}.json", examples / "plants.csv"
    model = json.loads(path.read_text())
    expected = documented_scores(model, csv.DictReader(io.StringIO(data.read_text())))
    result = rosenblatt.json("predict", path, data, "--scores")
    np.testing.assert_allclose(result["scores"], expected, atol=1e-9)
    assert result["predictions"] == [
        model["classes"][k] for k in np.argmax(result["scores"], axis=1)
    ]
    assert rosenblatt.json("inspect", path)["algorithm"] == algorithm
    assert algorithm in rosenblatt("inspect", path).stdout


def test_a_score_of_zero_is_positive(rosenblatt, examples):
    rosenblatt(
        "train", examples / "book.csv", "--algorithm", "plain", "--order", "cyclic", "-o", "m.json"
    )
    result = rosenblatt("predict", "m.json", "-", "--scores", stdin="x2,x1\n1,2\n0.25,0\n")
    assert result.stdout == "prediction,score\n1,0\n-1,-2.75\n"


def test_columns_are_matched_by_name(rosenblatt, examples, plants):
    names = ["light", "soil_ph", "leaf_width_cm", "height_cm"]
    lines = [
        ["extra", *map(str.upper, names)],
        *(["x", *(row[n] for n in names)] for row in plants),
    ]
    moved = rosenblatt("predict", "m.json", "-", "--scores", stdin="\n".join(map(",".join, lines)))
    assert (
        moved.stdout == rosenblatt("predict", "m.json", examples / "plants.csv", "--scores").stdout
    )
    assert table(moved.stdout)[0] == ["prediction", "score_fern", "score_herb", "score_shrub"]
    assert len(table(moved.stdout)) == 1 + len(plants)


def test_a_missing_column_gives_no_predictions(rosenblatt, plants):
    result = rosenblatt(
        "predict", "m.json", "-", stdin="height_cm,soil_ph,light\n1,2,sun\n", status=1
    )
    assert "leaf_width_cm" in result.stderr
    assert not result.stdout


def test_measures_equal_scikit_learns(rosenblatt, examples, plants):
    data = examples / "plants.csv"
    truth = [row["kind"] for row in plants]
    predicted = [row[0] for row in table(rosenblatt("predict", "m.json", data).stdout)[1:]]
    result = rosenblatt.json("evaluate", "m.json", data)
    assert result["rows"] == len(truth)
    assert result["accuracy"] == metrics.accuracy_score(truth, predicted) < 1
    assert result["confusion"] == metrics.confusion_matrix(truth, predicted).tolist()
    expected = metrics.precision_recall_fscore_support(truth, predicted)[:3]
    np.testing.assert_allclose([result["precision"], result["recall"], result["f1"]], expected)
    lines = [line.split() for line in rosenblatt("evaluate", "m.json", data).stdout.splitlines()]
    assert ["herb", *map(str, result["confusion"][1])] in lines


def test_a_class_that_the_model_lacks_is_a_mistake(rosenblatt, examples):
    rosenblatt("train", examples / "book.csv", "-o", "m.json")
    result = rosenblatt.json("evaluate", "m.json", "-", stdin="x1,x2,y\n4,4,1\n4,4,7\n")
    assert (result["accuracy"], result["classes"]) == (0.5, ["-1", "1", "7"])
    assert "lacks" in result["notes"][-1]


def test_the_heaviest_features_come_first(rosenblatt, plants):
    model = rosenblatt.json("inspect", "m.json")
    assert "light=shade" in model["features"]
    order = np.argsort(-np.abs(model["weights"][0]))
    shown = (
        rosenblatt("inspect", "m.json", "--top", 2).stdout.split("For fern")[1].splitlines()[2:5]
    )
    assert [line.split()[:1] for line in shown] == [[model["features"][j]] for j in order[:2]] + [
        []
    ]


def test_labels_and_names_stay_text(rosenblatt, tmp_path):
    (tmp_path / "d.csv").write_text(
        '\x1b[31mx,y\n1,=1+1\n2,=1+1\n8,"\x1b]0;t\x07,b"\n9,"\x1b]0;t\x07,b"\n'
    )
    results = [rosenblatt("train", "d.csv", "-o", "m.json"), rosenblatt("inspect", "m.json")]
    results += [rosenblatt(name, "m.json", "d.csv") for name in ["evaluate", "predict"]]
    assert not any("\x1b" in result.stdout + result.stderr for result in results)
    assert table(results[-1].stdout)[1::2] == [["'=1+1"], ["\\x1b]0;t\\x07,b"]]
    assert rosenblatt.json("predict", "m.json", "d.csv")["predictions"][0] == "=1+1"


def test_a_cut_off_model_is_refused_by_name(rosenblatt, examples, tmp_path):
    (tmp_path / "cut.json").write_text((MODELS / "plain.json").read_text()[:-30])
    message = rosenblatt.error("predict", "cut.json", examples / "plants.csv")
    assert "cut.json" in message
    assert "cut off" in message


def test_the_linear_kernel_shows_its_weights(rosenblatt, examples):
    book = examples / "book.csv"
    rosenblatt("train", book, "--algorithm", "kernel", "--kernel", "linear", "-o", "m.json")
    model = rosenblatt.json("inspect", "m.json")
    expected = np.array([[3, 3], [4, 3], [1, 1]]) @ np.transpose(model["weights"]) + model["bias"]
    np.testing.assert_allclose(
        rosenblatt.json("predict", "m.json", book, "--scores")["scores"], expected
    )
