"""`train`, held against the book and scikit-learn."""

import json
import shlex

import numpy as np
import pytest
from sklearn.linear_model import Perceptron

PLAIN = ["--algorithm", "plain", "--order", "cyclic"]


@pytest.fixture
def noisy(tmp_path):
    """Three synthetic classes in noisy.csv, with a column `w` of sample weights."""
    random = np.random.default_rng(0)
    y = random.integers(3, size=300)
    x = np.round(random.normal(size=(300, 4)) + np.eye(4)[y], 2)
    w = random.integers(1, 4, size=300)
    np.savetxt(tmp_path / "noisy.csv", np.c_[x, w, y], "%g", ",", header="a,b,c,d,w,y", comments="")
    return x, y, w


def test_the_books_example(rosenblatt, examples):
    report = rosenblatt.json("train", examples / "book.csv", *PLAIN, "-o", "m.json")
    assert report["rows"] == 3
    assert report["classes"] == ["-1", "1"]
    assert (report["updates"], report["converged"], report["stop_reason"]) == (7, True, "converged")
    assert report["train_accuracy"] == 1
    model = rosenblatt.json("inspect", "m.json")
    assert (model["features"], model["weights"], model["bias"]) == (["x1", "x2"], [[1, 1]], [-3])


def test_without_an_output_there_is_only_the_report(rosenblatt, examples, tmp_path):
    report = rosenblatt("train", examples / "book.csv", *PLAIN).stdout
    assert "w = (1, 1), b = -3" in report
    assert "always answering '1' gives 66.67%" in report
    assert "separable" not in report
    assert not list(tmp_path.iterdir())


def test_an_unconverged_run_names_a_separable_command_that_works(rosenblatt, tmp_path):
    (tmp_path / "x or.csv").write_text("the class,a,b\nn,0,0\ny,0,1\ny,1,0\nn,1,1\n")
    report = rosenblatt("train", "x or.csv", "--label", "the class", *PLAIN).stdout
    call = report[report.index("rosenblatt separable") :].splitlines()[0]
    assert rosenblatt.json(*shlex.split(call)[1:])["verdict"] == "not_separable"


@pytest.mark.parametrize(
    ("flags", "parameters"),
    [
        ([], {}),
        (["--eta", "0.3", "--no-intercept"], {"eta0": 0.3, "fit_intercept": False}),
        (["--class-weight", "0=2,2=0.5"], {"class_weight": {0: 2, 2: 0.5}}),
        (["--balanced"], {"class_weight": "balanced"}),
        (["--penalty", "l2", "--alpha", "0.01"], {"penalty": "l2", "alpha": 0.01}),
        (
            ["--penalty", "elasticnet", "--l1-ratio", "0.5"],
            {"penalty": "elasticnet", "l1_ratio": 0.5},
        ),
    ],
)
def test_options_mean_what_they_do_in_scikit_learn(rosenblatt, noisy, flags, parameters):
    x, y, w = noisy
    rosenblatt("train", "noisy.csv", *PLAIN, "--epochs", 4, "--weight", "w", *flags, "-o", "m.json")
    peer = Perceptron(shuffle=False, tol=None, max_iter=4, **parameters).fit(x, y, sample_weight=w)
    model = rosenblatt.json("inspect", "m.json")
    np.testing.assert_allclose(model["weights"], peer.coef_, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(model["bias"], peer.intercept_, rtol=1e-9, atol=1e-9)


def test_initial_weights(rosenblatt, examples):
    start = ["train", examples / "book.csv", *PLAIN, "--init-w"]
    assert rosenblatt.json(*start, "2,1", "--init-b", "-5")["updates"] == 0
    assert "needs 2" in rosenblatt.error(*start, "1,2,3", status=2)


@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_going_on_from_a_model_equals_one_longer_run(rosenblatt, noisy, stream):
    rosenblatt("train", "noisy.csv", *PLAIN, "--epochs", 5, "-o", "whole.json")
    rosenblatt("train", "noisy.csv", *PLAIN, "--epochs", 2, "-o", "first.json")
    rosenblatt(
        "train", "noisy.csv", "--from", "first.json", "--epochs", 3, *stream, "-o", "then.json"
    )
    assert rosenblatt.json("inspect", "then.json") == rosenblatt.json("inspect", "whole.json")


def test_validation_stops_a_run_and_the_curve_is_drawn(rosenblatt, noisy, tmp_path):
    report = rosenblatt.json("train", "noisy.csv", "--validation", 0.2, "--plot", "curve.svg")
    assert report["stop_reason"] == "validation"
    assert "<svg" in (tmp_path / "curve.svg").read_text()


def test_a_test_file_gives_what_evaluate_does(rosenblatt, examples):
    words = examples / "words.svm"
    wider = "+1 1:2 3:1 400:1\n-1 12:3 15:1\n+1 14:2\n"
    report = rosenblatt.json("train", words, "--test", "-", "-o", "m.json", stdin=wider)
    assert report["test_rows"] == 3
    assert (
        report["test_accuracy"]
        == rosenblatt.json("evaluate", "m.json", "-", stdin=wider)["accuracy"]
    )


@pytest.mark.parametrize(("flag", "value"), [("cv", 4), ("holdout", 0.5)])
def test_held_out_rows_are_not_trained_on(rosenblatt, tmp_path, flag, value):
    random = np.random.default_rng(1)
    noise = np.c_[random.normal(size=(200, 400)), np.arange(200) % 2]
    np.savetxt(tmp_path / "noise.csv", noise, "%.3f", ",")
    report = rosenblatt.json("train", "noise.csv", "--algorithm", "averaged", f"--{flag}", value)
    assert report["train_accuracy"] > 0.99
    assert 0.3 < report[f"{flag}_accuracy"] < 0.7
    assert (report["rows"], report[f"{flag}_rows"]) == ((200, 200) if flag == "cv" else (100, 100))


def test_preprocessing_is_fitted_on_the_training_part(rosenblatt):
    # The mean of distinct powers of two tells which of them went into it.
    rows = "".join(f"{2**i},{i % 2}\n" for i in range(20))
    model = json.loads(
        rosenblatt("train", "-", "--holdout", 0.5, "-o", "-", stdin="x,y\n" + rows).stdout
    )
    assert round(model["schema"]["columns"][0]["fill"] * 10).bit_count() == 10


def test_the_model_does_not_depend_on_threads(rosenblatt, noisy):
    one, two, other = (
        rosenblatt("train", "noisy.csv", "--threads", threads, "--seed", seed, "-o", "-").stdout
        for threads, seed in [(1, 5), (2, 5), (1, 6)]
    )
    assert one == two
    assert json.loads(one)["rule"] != json.loads(other)["rule"]


def test_max_margin_names_its_witness_from_one(rosenblatt):
    message = rosenblatt.error(
        "train", "-", "--algorithm", "max-margin", stdin="x,y\n5,a\n1,b\n1,a\n"
    )
    assert "standard input" in message
    assert "2" in message
    assert "3" in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["empty"]),
        ("x,y\n1,a\n2,a\n", ["class"]),
        ("x,z,y\n1,2,a\n1,b\n3,4,b\n", ["line 3"]),
        ("x,y\n1,a\ninf,b\n", ["line 3", "column 1"]),
        ("x,y\n1e308,a\n-1e308,b\n1e308,b\n", ["overflow"]),
    ],
)
@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_bad_data_is_named_and_leaves_the_model_alone(rosenblatt, tmp_path, text, words, stream):
    (tmp_path / "bad.csv").write_text(text)
    (tmp_path / "m.json").write_text('{"format": "rosenblatt"}')
    message = rosenblatt.error("train", "bad.csv", *PLAIN, *stream, "-o", "m.json")
    for word in ["bad.csv", *words]:
        assert word in message
    assert (tmp_path / "m.json").read_text() == '{"format": "rosenblatt"}'


def test_every_shared_data_set_trains(rosenblatt, shared_data):
    flags = {
        "penguins.csv": ["--label", "species"],
        "agaricus-lepiota.data": ["--label", "1"],
        "watermelon3_gbk.csv": ["--encoding", "gbk"],
    }
    for path in shared_data.iterdir():
        if path.is_file() and path.name != "SOURCES.tsv":
            report = rosenblatt.json("train", path, *flags.get(path.name, []))
            assert report["train_accuracy"] > report["baseline"], path.name


@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_sample_weights_serve_further_training_but_not_the_test(rosenblatt, noisy, stream):
    call = ["train", "noisy.csv", *PLAIN, "--weight", "w", *stream, "--epochs"]
    rosenblatt(*call, 2, "-o", "whole.json")
    rosenblatt(*call, 1, "-o", "first.json", "--test", "-", stdin="a,b,c,d,y\n1,0,0,0,0\n")
    rosenblatt(*call, 1, "-o", "then.json", "--from", "first.json")
    then, whole = (rosenblatt.json("inspect", name) for name in ["then.json", "whole.json"])
    assert (then["weights"], then["bias"]) == (whole["weights"], whole["bias"])


@pytest.mark.parametrize("algorithm", [["voted"], ["kernel", "--kernel", "linear"]])
def test_a_large_model_that_scores_slowly_is_judged_on_a_sample(rosenblatt, algorithm):
    rosenblatt("generate", "blobs", "--rows", 40_000, "--noise", 0.1, "-o", "large.csv")
    report = rosenblatt.json("train", "large.csv", "--epochs", 2, "--algorithm", *algorithm)
    assert (report["rows"], report["train_accuracy_rows"]) == (40_000, 2000)
    # The blobs lie far apart, so only the flipped labels are wrong.
    assert report["train_accuracy"] == pytest.approx(0.9, abs=0.03)
    assert report["baseline"] == pytest.approx(0.5, abs=0.01)
