"""`predict --keep` and `--skip-bad-rows`."""

import csv
import io
import random

import numpy as np
import openpyxl
import pytest

# The class is `up` where a is positive.
TRAIN = "a,b,kind\n" + "".join(f"{a},{a % 2},up\n-{a},{a % 2},down\n" for a in range(1, 9))
ARFF = "@relation r\n@attribute id string\n@attribute a real\n@attribute b real\n@data\n"


@pytest.fixture
def predict(rosenblatt, tmp_path):
    def run(data, *options, training=TRAIN, **more):
        (tmp_path / "train").write_text(training)
        rosenblatt("train", "train", "--algorithm", "averaged", "--no-scale", "-o", "model.json")
        (tmp_path / "new").write_bytes(data if isinstance(data, bytes) else data.encode())
        return rosenblatt("predict", "model.json", "new", *options, **more)

    return run


def table(result):
    return list(csv.reader(io.StringIO(result.stdout)))


def test_kept_cells_come_first_as_typed(predict):
    ids = ["007", "1.50", "1e3", "NA", "", " a ", 'say "hi", ok', "two\nlines", "-1", "北京"]
    text = io.StringIO()
    csv.writer(text).writerows([["a", "id", "b"], *(["+5.0", cell, "0"] for cell in ids)])
    result = predict(text.getvalue(), "--keep", "id,a")
    assert table(result) == [["id", "a", "prediction"], *([cell, "+5.0", "up"] for cell in ids)]
    assert result.stderr == ""


def test_kept_text_stays_text_in_a_spreadsheet_and_is_whole_in_json(predict, rosenblatt):
    result = predict("=id,a,b\n=1+1,5,0\n@x,5,0\n\x1b[2J,5,0\n", "--keep", "1")
    assert [row[0] for row in table(result)] == ["'=id", "'=1+1", "'@x", "\\x1b[2J"]
    report = rosenblatt.json("predict", "model.json", "new", "--keep", "1-2")
    assert report["kept_columns"] == ["=id", "a"]
    assert report["kept"] == [["=1+1", "5"], ["@x", "5"], ["\x1b[2J", "5"]]


def workbook(rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        "id;a;b\n007;5,5;0\n008;x;0\n009;-5;0\n",
        "id  a b\n007  5 0\n008  x 0\n009 -5 0\n",
        ARFF + "'007',5,0\n008,x,0\n009,-5,0\n",
        workbook([["id", "a", "b"], ["007", 5, 0], ["008", "x", 0], ["009", -5, 0]]),
    ],
    ids=["semicolons", "spaces", "ARFF", "xlsx"],
)
def test_every_kind_of_table(predict, data):
    result = predict(data, "--keep", "id", "--skip-bad-rows")
    assert result.stdout == "id,prediction\n007,up\n008,\n009,down\n"


def test_an_array(predict):
    saved = io.BytesIO()
    np.save(saved, [[5, 0], [np.inf, 1], [-5.5, 0]])
    result = predict(saved.getvalue(), "--keep", "1", "--skip-bad-rows")
    assert result.stdout == "x1,prediction\n5,up\ninf,\n-5.5,down\n"


def test_without_a_header_the_models_names_serve(predict):
    assert predict("05,0,down\n", "--keep", "kind,a").stdout == "kind,a,prediction\ndown,05,up\n"


def test_a_kept_name_does_not_hide_the_answer(predict):
    result = predict("prediction,a,b\nold,5,0\n", "--keep", "prediction")
    assert result.stdout == "input_prediction,prediction\nold,up\n"


def test_several_files_in_other_orders_and_a_second_run(predict, tmp_path):
    (tmp_path / "more").write_text("b,id,a\n0,y,-5\n")
    for _ in range(2):
        predict("id,a,b\nx,5,0\n", "more", "--keep", "id", "-o", "out.csv")
    assert (tmp_path / "out.csv").read_text() == "id,prediction\nx,up\ny,down\n"


def test_columns_that_are_not_there(predict):
    assert "--keep 'id': there is no such column" in predict(TRAIN, "--keep", "id", status=1).stderr
    assert "no columns to name" in predict("1 1:5\n", "--keep", "1", status=1).stderr


BAD = [b"x,0", b"5", b"5,0,1", b'"5,0', b"\xff,0", b"inf,0", b"1.7e308,1.7e308", b"\0,0"]


@pytest.mark.parametrize("rows", [40, 40_000])
def test_each_bad_row_gets_an_empty_answer_and_a_message(predict, rows):
    draw = random.Random(rows)
    # A second stray quote would close the first.
    bad = dict(zip([0, rows - 1, *draw.sample(range(1, rows - 1), 6)], BAD, strict=True))
    values = [draw.choice([5, -5]) for _ in range(rows)]
    lines = [b"r%d,%b\n" % (i, bad.get(i, b"%d,0" % a)) for i, a in enumerate(values)]
    result = predict(b"id,a,b\n" + b"".join(lines), "--keep", "id", "--scores", "--skip-bad-rows")
    answers = table(result)[1:]
    assert [row[:2] for row in answers] == [
        [f"r{i}", "" if i in bad else "up" if a > 0 else "down"] for i, a in enumerate(values)
    ]
    assert [i for i, row in enumerate(answers) if row[2] == ""] == sorted(bad)
    *messages, total = result.stderr.splitlines()
    assert all(f"line {i + 2}" in text for i, text in zip(sorted(bad), messages, strict=True))
    assert "8 bad rows" in total


@pytest.mark.parametrize("bad", BAD[:-1])
def test_without_the_option_the_error_names_it(predict, bad):
    result = predict(b"a,b\n5,0\n" + bad + b"\n-5,0\n", status=1)
    assert "line 3" in result.stderr
    assert "--skip-bad-rows" in result.stderr
    assert result.stdout == "prediction\nup\n"


def test_a_nul_in_an_early_row_is_one_bad_row(predict):
    assert predict(b"a,b\n5\0,0\n5,0\n", "--skip-bad-rows").stdout == 'prediction\n""\nup\n'


def test_the_padding_of_a_printed_table_is_not_kept(predict):
    data = " id  | a  | b\n-----+----+---\n 007 |  5 | 0\n 8   | -5 | 0\n 9   |  x | 0\n(3 rows)\n"
    result = predict(data, "--keep", "id", "--skip-bad-rows")
    assert result.stdout == "id,prediction\n007,up\n8,down\n9,\n"


def test_bad_rows_are_null_in_json(predict, rosenblatt):
    predict("a,b\nx,0\n5,0\n", "--skip-bad-rows")
    report = rosenblatt.json("predict", "model.json", "new", "--skip-bad-rows", "--scores")
    assert (report["predictions"], report["scores"][0], report["rows"]) == ([None, "up"], None, 2)


DATES = "day,kind\n" + "".join(f"20{y}-01-15,{'up' if y > 15 else 'down'}\n" for y in range(10, 22))
TEXTS = "__label__up buy cheap pills now\n__label__down see you at lunch today\n" * 10


@pytest.mark.parametrize(
    ("training", "data", "cause"),
    [
        (TRAIN, "5\n5,0\n-5,0\n", "1 cell"),
        (TRAIN, "oops\n5,0\n-5,0\n", "1 cell"),
        (TRAIN, ARFF + "r,5,0,{2}\nr,5,0\nr,-5,0\n", "weight"),
        ("up 1:1\ndown 2:1\n", "1 1:1 1:2\n1 1:1\n1 2:1\n", "repeated"),
        (DATES, "day\nsoon\n2030-01-15\n2000-01-15\n", "not a date"),
        (TEXTS, "__label__a __label__b x\n__label__a pills\n__label__a lunch\n", "several labels"),
    ],
    ids=["short", "word", "ARFF", "LIBSVM", "date", "text"],
)
def test_a_bad_first_row_of_each_kind(predict, training, data, cause):
    result = predict(data, "--skip-bad-rows", training=training)
    assert result.stdout == 'prediction\n""\nup\ndown\n'
    assert cause in result.stderr


def test_a_totals_row_is_a_bad_row(predict):
    result = predict("id,a,b\np,5,0\nq,5,0\nr,-5,0\nTotal,5,0\n", "--skip-bad-rows")
    assert result.stdout == 'prediction\nup\nup\ndown\n""\n'
