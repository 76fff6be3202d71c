"""A slip on the command line costs neither a data file nor a trained model."""

import json

import pytest

ENDLESS = ["--epochs", 10**12]
TABLE = "a,b,y\n3,3,1\n4,3,1\n1,1,-1\n"
DATA_FILES = {
    "table": TABLE,
    "labelled prediction": "prediction,a,b\n1,3,3\n-1,1,1\n",
    "libsvm": "1 2:1 7:1\n-1 1:1 3:1\n",
    "json": '{"a": [3, 4, 1], "y": [1, 1, -1]}',
}
# With the shell's `-o day*`, the first file becomes the output and the second the data.
WRITERS = [
    ["train", "day2", "-o"],
    ["train", "day2", "--plot"],
    ["train", "day2", "--test", "day2", "--report"],
    ["predict", "m.json", "day2", "-o"],
    ["predict", "m.json", "day2", "--scores", "-o"],
    ["predict", "m.json", "day2", "--explain", "--json", "-o"],
    ["evaluate", "m.json", "day2", "--report"],
    ["plot", "m.json", "day2", "-o"],
    ["separable", "day2", "--plot"],
    ["trace", "day2", "--html"],
    ["trace", "day2", "--plot"],
    *(["trace", "day2", "--format", f, "-o"] for f in ["text", "csv", "markdown", "latex", "json"]),
    *(["trace", "day2", "--runs", 2, "--format", f, "-o"] for f in ["text", "csv", "json"]),
    ["trace", "day2", "--form", "dual", "-o"],
    ["generate", "blobs", "--features", 12, "-o"],
    ["generate", "blobs", "--format", "libsvm", "-o"],
]


@pytest.fixture(autouse=True)
def day2(rosenblatt, tmp_path):
    (tmp_path / "day2").write_text(TABLE)
    rosenblatt("train", "day2", "-o", "m.json")


@pytest.mark.parametrize("call", WRITERS, ids=lambda call: " ".join(map(str, call)))
def test_an_output_replaces_only_its_own_kind(rosenblatt, tmp_path, call):
    for content in DATA_FILES.values():
        (tmp_path / "day1").write_text(content)
        assert "day1: this file is not" in rosenblatt.error(*call, "day1", status=2)
        assert (tmp_path / "day1").read_text() == content

    rosenblatt(*call, "out")
    written = (tmp_path / "out").read_text()
    with (tmp_path / "out").open("a") as file:
        file.write("\n")
    rosenblatt(*call, "out")
    assert (tmp_path / "out").read_text() == written


def test_only_a_model_replaces_a_model_even_a_reformatted_one(rosenblatt, tmp_path):
    saved = (tmp_path / "m.json").read_text()
    (tmp_path / "other").write_text(json.dumps(json.loads(saved), sort_keys=True, indent=8))
    rosenblatt.error("predict", "m.json", "day2", "--json", "-o", "other", status=2)
    rosenblatt("train", "day2", "-o", "other")
    assert (tmp_path / "other").read_text() == saved


@pytest.mark.parametrize("how", [[], ["--stream"], ["--from", "linear.json"]])
@pytest.mark.parametrize("wrong", ["a,c,y\n1,2,1\n", "a,b\n1,2\n"])
def test_wrong_test_columns_are_found_before_training(rosenblatt, tmp_path, how, wrong):
    (tmp_path / "xor.csv").write_text("a,b,y\n0,0,-1\n0,1,1\n1,0,1\n1,1,-1\n")
    (tmp_path / "test.csv").write_text(wrong)
    rosenblatt("train", "day2", "--algorithm", "averaged", "-o", "linear.json")
    assert "test.csv" in rosenblatt.error("train", "xor.csv", *how, *ENDLESS, "--test", "test.csv")


def test_a_late_failure_keeps_the_model(rosenblatt, tmp_path):
    message = rosenblatt.error("train", "day2", "--test", "-", "-o", "new", stdin="a,c,y\n1,2,1\n")
    assert "the model is saved in new" in message
    assert (tmp_path / "new").read_text() == (tmp_path / "m.json").read_text()
