"""Kinds of column through the command: what reaches the model file, and going on from it."""

import json

import pytest


def orders(colours, count):
    rows = [
        f"{1 + i},Person {i % 199},2021-0{1 + i % 3}-1{i % 7},${i % 9}.50,{colour},{colour}ish"
        for i in range(count)
        for colour in [colours[i % len(colours)]]
    ]
    return "n,who,day,price,colour,y\n" + "\n".join(rows) + "\n"


def test_names_and_row_numbers_stay_out_of_the_model(rosenblatt, tmp_path):
    rosenblatt("train", "-", "-o", "m.json", stdin=orders(["red", "blue"], 200))
    text = (tmp_path / "m.json").read_text()
    names = [column["name"] for column in json.loads(text)["schema"]["columns"]]
    assert names == ["day", "price", "colour"]
    assert "Person" not in text


def test_each_faulty_column_has_a_line(rosenblatt):
    table = "a,b,c,y\n" + "1.5,2,3,p\n2.5,4,5,q\n" * 20 + "x,2,3,p\n1,2,z,q\n"
    first, second = rosenblatt.error("train", "-", stdin=table).splitlines()
    assert "line 42, column 1: 'x'" in first
    assert "line 43, column 3: 'z'" in second


@pytest.mark.parametrize("mode", [[], ["--stream"]])
def test_going_on_takes_in_a_category_and_a_class(rosenblatt, mode):
    train = ["train", "-", "--algorithm", "averaged"]
    rosenblatt(*train, "-o", "old.json", stdin=orders(["red", "blue"], 200))
    more = orders(["red", "blue", "green", "green"], 400)
    report = rosenblatt.json(*train, "--from", "old.json", "-o", "new.json", *mode, stdin=more)
    assert "1 new category taken in: colour" in report["notes"]
    predicted = rosenblatt.json("predict", "new.json", "-", stdin=orders(["red", "green"], 2))
    assert predicted["predictions"] == ["redish", "greenish"]


def test_thousands_of_categories_keep_their_order_and_their_answers(rosenblatt, tmp_path):
    names = [f"a long start {i * 7919 % 5003}" + "x" * (i % 3) for i in range(5003)]
    rows = "".join(f"{name},{'yes' if len(name) % 2 else 'no'}\n" for name in names * 6)
    (tmp_path / "data.csv").write_text("level,kind\n" + rows)
    options = "--categorical", "level", "--algorithm", "plain", "--no-intercept"
    rosenblatt("train", "data.csv", *options, "-o", "model.json")
    features = rosenblatt.json("inspect", "model.json")["features"]
    assert features == [f"level={name}" for name in sorted(names)]
    new = "level\n" + "".join(f"{name}\n{name.upper()}\n" for name in names)
    expected = ["yes" if len(name) % 2 else "no" for name in names for _ in range(2)]
    assert rosenblatt.json("predict", "model.json", "-", stdin=new)["predictions"] == expected
