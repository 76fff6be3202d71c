"""Tables as spreadsheets and databases export them, and columns whose kind shows only late."""

import json

import pytest


def write(path, cells):
    """A column `v` of the cells, beside a column of fractions and the label."""
    rows = [f'{i % 7}.5,"{cell}",{"pq"[i % 2]}' for i, cell in enumerate(cells)]
    path.write_text("z,v,y\n" + "\n".join(rows) + "\n")


def model_of(rosenblatt, tmp_path, cells, *options):
    write(tmp_path / "t.csv", cells)
    rosenblatt("train", "t.csv", "-o", "m.json", "--epochs", "2", *options)
    model = json.loads((tmp_path / "m.json").read_text())
    for option in ("categorical", "text"):  # What was read counts, and not how it was asked for.
        model["schema"].pop(option, None)
    return model


def features(rosenblatt):
    return rosenblatt.json("inspect", "m.json")["features"]


def test_a_word_that_first_recurs_late_is_a_level(rosenblatt, tmp_path):
    cells = ["2", "4"] * 700 + ["more", "4"] * 20
    found = model_of(rosenblatt, tmp_path, cells)
    assert features(rosenblatt) == ["z", "v=2", "v=4", "v=more"]
    assert found == model_of(rosenblatt, tmp_path, cells, "--categorical", "v")


@pytest.mark.parametrize(
    "cells", [["2", "4"] * 700 + ["more"], [i / 8 for i in range(1400)] + ["x"] * 9]
)
def test_a_late_stray_word_is_still_refused(rosenblatt, tmp_path, cells):
    write(tmp_path / "t.csv", cells)
    assert f"line 1402, column 2: '{cells[-1]}'" in rosenblatt.error("train", "t.csv")


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["2021-03-01", "2021-04-05"] * 5, ["trend", "month=3", "month=4"]),
        ([f"${i}.25" for i in range(20)], ["v"]),
    ],
)
def test_dates_and_amounts_after_many_blanks(rosenblatt, tmp_path, cells, names):
    model_of(rosenblatt, tmp_path, [""] * 1400 + cells)
    found = features(rosenblatt)[1:]
    assert len(found) == len(names)
    assert all(feature.endswith(name) for feature, name in zip(found, names, strict=True))


def test_prose_after_many_blanks(rosenblatt, tmp_path):
    cells = [""] * 1400 + [
        f"the parcel number {i} came late and the box was wet" for i in range(60)
    ]
    found = model_of(rosenblatt, tmp_path, cells)
    assert found == model_of(rosenblatt, tmp_path, cells, "--text", "v")


@pytest.mark.parametrize(
    ("exported", "plain"),
    [
        (["759,809", "1,200,300", "15"], ["759809", "1200300", "15"]),
        (["3,935", "1,200", "4,001", "250"], ["3935", "1200", "4001", "250"]),
        ([" $1.50 ", " $-   ", " $7.25 "], ["1.5", "0", "7.25"]),
        (["2021-03-01", "NaT", "0000-00-00", "2020-01-09"], ["2021-03-01", "", "", "2020-01-09"]),
        (
            ["01/Mar/2021:10:00:00 +0100", "09/Jan/2020:23:15:00 +0000"],
            ["2021-03-01 09:00", "2020-01-09 23:15"],
        ),
    ],
)
def test_exported_cells_read_as_plain_ones(rosenblatt, tmp_path, exported, plain):
    def scores(cells):
        model_of(rosenblatt, tmp_path, cells * 2)
        return rosenblatt.json("predict", "m.json", "t.csv", "--scores")["scores"]

    assert scores(exported) == scores(plain)


def test_a_line_of_spaces_among_labelled_lines_is_no_row(rosenblatt):
    lines = "__label__a good fine day\n__label__b bad wet night\n" * 3
    rosenblatt("train", "-", "-o", "m.json", stdin=lines)
    predicted = rosenblatt.json("predict", "m.json", "-", stdin=lines + "  \n" + lines)
    assert predicted["predictions"] == ["a", "b"] * 6


@pytest.mark.parametrize("mode", [[], ["--stream"]])
def test_going_on_keeps_the_threshold(rosenblatt, tmp_path, mode):
    write(tmp_path / "t.csv", [i % 2 + i % 5 / 4 for i in range(60)])
    rosenblatt("train", "t.csv", "--threshold", "0.2", "-o", "old.json")
    going_on = ["train", "t.csv", "--from", "old.json", *mode]
    assert rosenblatt.json(*going_on)["threshold"] == 0.2
    assert rosenblatt.json(*going_on, "--threshold", "0.7")["threshold"] == 0.7


@pytest.mark.parametrize(
    "own", ["x1,x2,label\n1,2,cat\n3,4,dog\n", "x1,label\n1.5,1\n2.5,0\n", "1 1:5 2:3\n0 1:2 2:4\n"]
)
def test_generate_leaves_data_that_it_could_not_have_written(rosenblatt, tmp_path, own):
    (tmp_path / "own").write_text(own)
    rosenblatt("generate", "blobs", "-o", "own", status=2)
    assert (tmp_path / "own").read_text() == own


def test_a_null_from_a_database_is_no_class(rosenblatt):
    report = rosenblatt.json("train", "-", stdin="v\ty\n" + "1\tno\n2\t\\N\n3\tyes\n" * 4)
    assert (report["classes"], report["rows"]) == (["no", "yes"], 8)
