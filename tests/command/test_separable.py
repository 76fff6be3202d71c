"""`rosenblatt separable`, and `train --algorithm max-margin`."""

import re
import signal
import time
from fractions import Fraction
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest


def test_the_books_example(rosenblatt, examples):
    result = rosenblatt.json("separable", examples / "book.csv")
    expected = {
        "verdict": "separable",
        "weights": pytest.approx([0.5, 0.5]),
        "bias": pytest.approx(-2),
        "margin": pytest.approx(2**0.5),
        "support_rows": [1, 3],
        "radius": pytest.approx(26**0.5),
        "gamma": pytest.approx(2**0.5 / 3),
        "novikoff_bound": pytest.approx(117),
    }
    assert {key: result[key] for key in expected} == expected
    assert "within 117 updates" in rosenblatt("separable", examples / "book.csv").stdout


def test_xor_is_an_answer_not_an_error(rosenblatt, examples):
    result = rosenblatt.json("separable", examples / "xor.csv")
    assert result["verdict"] == "not_separable"
    assert [(t["row"], t["weight"]) for t in result["witness"]] == [(n, 0.5) for n in (1, 2, 3, 4)]
    assert result["margin_upper_bound"] < 1e-15
    assert "Common point  (0.5, 0.5)" in rosenblatt("separable", examples / "xor.csv").stdout


def test_rows_are_numbered_as_in_the_file(rosenblatt):
    table = "x,y\n1,a\n7,\n2,b\n1,b\n"
    assert "rows 1 and 4 are identical" in rosenblatt("separable", "-", stdin=table).stdout
    assert "rows 1 and 4" in rosenblatt.error(
        "train", "-", "--algorithm", "max-margin", stdin=table
    )
    assert rosenblatt.json("separable", "-", stdin=table[:-4])["support_rows"] == [1, 3]


def test_the_printed_hyperplane_separates_the_decimals_as_written(rosenblatt):
    rows = [(f"1700000000.{tenths}", "ab"[tenths > 4]) for tenths in range(10)]
    text = rosenblatt(
        "separable", "-", stdin="t,y\n" + "".join(f"{t},{y}\n" for t, y in rows)
    ).stdout
    weight, bias = map(Fraction, re.findall(r"^  (?:t|\(bias\)) +(\S+)$", text, re.MULTILINE))
    assert all((weight * Fraction(t) + bias > 0) == (y == "b") for t, y in rows)


def test_it_says_when_it_judged_imputed_or_encoded_columns(rosenblatt):
    table = "size,colour,y\n1,red,a\nNA,red,a\n3,blue,b\n4,blue,b\n"
    for said in (
        rosenblatt("separable", "-", stdin=table).stdout,
        " ".join(rosenblatt.json("separable", "-", stdin=table)["notes"]),
    ):
        assert "imputed data" in said
        assert "encoded data" in said


def test_several_classes_get_three_answers(rosenblatt):
    table = "x,y\n1,low\n2,middle\n3,top\n"
    result = rosenblatt.json("separable", "-", "--pairs", stdin=table)
    verdicts = {one["positive"]: one["verdict"] for one in result["against_rest"]}
    assert verdicts == {"low": "separable", "middle": "not_separable", "top": "separable"}
    assert [pair["margin"] for pair in result["pairs"]] == pytest.approx([0.5, 1, 0.5])
    scores = np.array([[1], [2], [3]]) @ np.transpose(result["joint"]["weights"])
    assert (scores + result["joint"]["bias"]).argmax(axis=1).tolist() == [0, 1, 2]

    text = rosenblatt("separable", "-", "--pairs", stdin=table).stdout
    assert all(question in text for question in ("against the rest", "Each pair", "jointly"))
    alone = rosenblatt.json("separable", "-", "--positive", "low", stdin=table)
    assert alone["weights"] == pytest.approx([-2])


@pytest.mark.parametrize(
    ("name", "options", "verdict"),
    [
        ("sonar.csv", [], "separable"),
        ("iris.csv", ["--positive", "Iris-setosa"], "separable"),
        ("spambase.data", [], "not_separable"),
        ("agaricus.txt.train", [], "separable"),
        ("agaricus-lepiota.data", ["--label", "1"], "separable"),
        ("sofia_demo.train", [], "separable"),
        ("a1a", [], "not_separable"),
    ],
)
def test_real_files(rosenblatt, shared_data, name, options, verdict):
    result = rosenblatt.json("separable", shared_data / name, *options)
    assert (result["verdict"], result["limit"]) == (verdict, None)


def test_a_time_limit_gives_undecided_with_its_bound(rosenblatt):
    table = "0,0,a\n9,9,b\n0,12,a\n2,0,b\n"
    result = rosenblatt.json("separable", "-", "--time-limit", "1e-9", stdin=table)
    assert (result["verdict"], result["limit"]) == ("undecided", "time")
    assert result["margin_upper_bound"] >= rosenblatt.json("separable", "-", stdin=table)["margin"]
    assert (
        "Undecided: time" in rosenblatt("separable", "-", "--time-limit=1e-9", stdin=table).stdout
    )


@pytest.mark.parametrize("name", ["book.csv", "xor.csv"])
def test_the_evidence_can_be_drawn(rosenblatt, examples, tmp_path, name):
    rosenblatt("separable", examples / name, "--plot", "evidence.svg")
    assert ElementTree.parse(tmp_path / "evidence.svg").getroot().tag.endswith("svg")


def test_labels_and_names_cannot_steer_the_terminal(rosenblatt):
    for last in "2,b\n", "0,b\n2,b\n", "2,b\n3,c\n1,c\n":
        table = 'x\x1b[2J,y\n1,"\x1b[31ma"\n' + last
        assert "\x1b" not in rosenblatt("separable", "-", "--pairs", stdin=table).stdout


def test_bad_usage(rosenblatt, tmp_path):
    (tmp_path / "three.csv").write_text("1,a\n2,b\n3,c\n")
    for options, cause in [
        (["--pairs", "--positive", "a"], "different questions"),
        (["--plot", "out.svg"], "--positive"),
        (["--plot", "three.csv"], "three.csv"),
        (["--time-limit", "0"], "time limit"),
    ]:
        assert cause in rosenblatt.error("separable", "three.csv", *options, status=2)
    assert [file.name for file in tmp_path.iterdir()] == ["three.csv"]


def test_the_widest_margin_is_an_ordinary_model(rosenblatt, examples):
    rosenblatt("train", examples / "book.csv", "--algorithm", "max-margin", "-o", "model.json")
    model = rosenblatt.json("inspect", "model.json")
    assert [*model["weights"][0], *model["bias"]] == pytest.approx([0.5, 0.5, -2])
    assert rosenblatt.json("evaluate", "model.json", examples / "book.csv")["accuracy"] == 1


def test_ctrl_c_ends_a_long_search(rosenblatt, tmp_path):
    rng = np.random.default_rng(0)
    columns = np.sort(rng.integers(1, 500, (12_000, 12)) + 500 * np.arange(12))
    lines = (f"{n % 2} " + " ".join(f"{j}:1" for j in row) for n, row in enumerate(columns))
    (tmp_path / "hard.svm").write_text("\n".join(lines))
    # A test run in the background inherits an ignored Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with rosenblatt.start("separable", "hard.svm", "--time-limit=20", preexec_fn=heed) as process:
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=60)
    assert (process.returncode, output) == (-signal.SIGINT, b"")
