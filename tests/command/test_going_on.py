"""`train --from` keeps what a model knows, and takes in what is new."""

import numpy as np
import pytest

STREAMS = pytest.mark.parametrize("stream", [[], ["--stream"]])


def write(path, rows, seed, *, days=(0, 365), towns=("Ayr", "Bath"), kinds=2):
    """The class follows x, except in Cork. The time means nothing."""
    random = np.random.default_rng(seed)
    times = np.sort(1_700_000_000 + random.integers(*np.multiply(days, 86_400), rows))
    lines = ["time,town,x,y"]
    for time in times:
        town, kind = random.choice(towns), random.integers(kinds)
        label = "low" if town == "Cork" else ["low", "mid", "top"][kind]
        lines.append(f"{time},{town},{random.normal(3 * kind):.3f},{label}")
    path.write_text("\n".join(lines) + "\n")


def assert_update_is_level(rosenblatt, stream, flags=()):
    rosenblatt("train", "old.csv", *flags, "-o", "old.json")
    rosenblatt("train", "new.csv", "--from", "old.json", *stream, "-o", "updated.json")
    rosenblatt("train", "old.csv", "new.csv", *flags, "-o", "whole.json")
    updated, whole = (
        rosenblatt.json("evaluate", model, "test.csv")["accuracy"]
        for model in ("updated.json", "whole.json")
    )
    assert updated > whole - 0.01


@STREAMS
def test_a_day_of_rows_after_a_year(rosenblatt, tmp_path, stream):
    write(tmp_path / "old.csv", 400, 1)
    write(tmp_path / "new.csv", 50, 2, days=(365, 366))
    write(tmp_path / "test.csv", 3000, 3, days=(366, 400))
    assert_update_is_level(rosenblatt, stream)


@STREAMS
@pytest.mark.parametrize("algorithm", ["auto", "averaged"])
def test_a_new_category(rosenblatt, tmp_path, stream, algorithm):
    write(tmp_path / "old.csv", 3000, 4)
    write(tmp_path / "new.csv", 100, 5, towns=["Bath", "Cork"])
    write(tmp_path / "test.csv", 3000, 6, towns=["Ayr", "Bath", "Cork"])
    assert_update_is_level(rosenblatt, stream, ["--algorithm", algorithm])


@STREAMS
def test_a_third_class(rosenblatt, tmp_path, stream):
    write(tmp_path / "old.csv", 1000, 7)
    write(tmp_path / "new.csv", 300, 8, kinds=3)
    write(tmp_path / "test.csv", 3000, 9, kinds=3)
    assert_update_is_level(rosenblatt, stream)


def test_the_report_explains_a_spent_budget(rosenblatt):
    rows = "x,y\n" + "".join(f"{1_000_000 + x},{x >= 100}\n" for x in range(0, 200, 2))
    report = rosenblatt.json("train", "-", "--algorithm", "plain", "--numeric", "x", stdin=rows)
    assert report["stop_reason"] == "plateau"
    assert any("a hyperplane separates" in note and "--scale" in note for note in report["notes"])
