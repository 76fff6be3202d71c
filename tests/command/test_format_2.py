"""Models of format 2, trained on synthetic rows, keep their scores. Never regenerate them."""

from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-2"


@pytest.mark.parametrize("name", ["auto", "averaged", "text"])
def test_a_saved_model_scores_as_it_did_and_goes_on_learning(rosenblatt, name):
    model, rows = FIXTURES / f"{name}.json", FIXTURES / "rows.csv"
    scores = rosenblatt("predict", model, rows, "--scores").stdout
    assert scores == (FIXTURES / f"{name}.csv").read_text()
    before = rosenblatt.json("evaluate", model, rows)["accuracy"]
    assert rosenblatt.json("train", rows, "--from", model)["train_accuracy"] >= before - 0.05
