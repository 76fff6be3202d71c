"""In cyclic order, a stream gives the model of training in memory for every kind of input."""

import datetime
import io
import json
import lzma
import random

import numpy as np
import pytest

CYCLIC = ["--order", "cyclic", "--epochs", 2, "-o", "-"]


def table(rows, seed=0, colours=("red", "green"), classes="abc"):
    """Synthetic rows with a number, a blank, a category, a date, an amount and a text."""
    draw = random.Random(seed)
    words = [f"{a}{b}{c}" for a in "bdkmst" for b in "aeiou" for c in ["n", "ll", "st", "mp"]]
    lines = ["size,colour,sold,price,review,label"]
    for row in range(rows):
        k = draw.randrange(len(classes))
        size = "" if row % 97 == 96 else f"{draw.gauss(k, 1):.3f}"
        day = datetime.date(2020 + seed, 1, 1) + datetime.timedelta(draw.randrange(300))
        review = " ".join(draw.choices(words[10 * k : 10 * k + 60 + 20 * seed], k=12))
        colour = f"rare{row}" if seed and row % 500 == 0 else draw.choice(colours)
        lines.append(f"{size},{colour},{day},${draw.randrange(900)},{review},{classes[k]}")
    return "\n".join(lines) + "\n"


def same_model(rosenblatt, tmp_path, content, *options):
    """The model from a file in memory, which a stream from a pipe must equal."""
    (tmp_path / "data").write_bytes(content)
    expected = rosenblatt("train", "data", *CYCLIC, *options).stdout
    streamed = rosenblatt("train", "-", "--stream", *CYCLIC, *options, stdin=content).stdout
    model = json.loads(expected)
    assert json.loads(streamed)["schema"] == model["schema"]
    assert bool(streamed == expected), "the weights differ"
    return model


@pytest.mark.parametrize("algorithm", ["plain", "averaged"])
def test_dates_amounts_and_text(rosenblatt, tmp_path, algorithm):
    content = lzma.compress(table(6000).encode(), preset=0)
    model = same_model(rosenblatt, tmp_path, content, "--algorithm", algorithm)
    assert {"date", "text"} <= {column.get("kind") for column in model["schema"]["columns"]}


def test_arff_and_npy(rosenblatt, tmp_path):
    rows = np.random.default_rng(0).integers(3, size=(40_000, 3))
    array = io.BytesIO()
    np.save(array, rows.astype(float))
    assert same_model(rosenblatt, tmp_path, array.getvalue())["features"] == 2
    head = "@relation r\n@attribute a numeric\n@attribute b {0,1,2}\n@attribute y {0,1,2}\n@data\n"
    arff = head + "".join(f"{a},{b},{y}\n" for a, b, y in rows)
    assert same_model(rosenblatt, tmp_path, arff.encode())["features"] == 4


@pytest.mark.parametrize("left_out", [["--ignore", "review"], []])
def test_going_on_takes_in_new_categories_and_classes(rosenblatt, tmp_path, left_out):
    rosenblatt("train", "-", "--algorithm", "averaged", *left_out, "-o", "m.json", stdin=table(900))
    later = table(6000, seed=1, colours=("green", "blue"), classes="abcd").encode()
    model = same_model(rosenblatt, tmp_path, later, "--from", "m.json")
    assert model["classes"] == list("abcd")
    assert sorted(model["schema"]["columns"][1]["categories"]) == ["blue", "green", "red"]


def test_going_on_takes_in_new_indices(rosenblatt, tmp_path):
    rosenblatt(
        "train", "-", "--algorithm", "averaged", "-o", "m.json", stdin="1 1:1\n-1 2:1\n" * 20
    )
    later = b"1 1:1 5:2\n-1 2:1\n" * 20
    assert same_model(rosenblatt, tmp_path, later, "--from", "m.json")["features"] == 5


def test_auto_on_one_segment_is_the_model_of_training_in_memory(rosenblatt):
    call = ["train", "-", "--algorithm", "auto", "-o", "-"]
    for options in [[], ["--ignore", "review"]]:
        in_memory, streamed = (
            rosenblatt(*call, *options, *flags, stdin=table(600)).stdout
            for flags in [[], ["--stream"]]
        )
        assert bool(streamed == in_memory)


def test_auto_learns_a_curve_from_several_segments_sorted_by_label(rosenblatt, tmp_path):
    x = np.random.default_rng(0).integers(10, size=(310_000, 8))
    rows = np.c_[x, (x[:, 0] < 5) != (x[:, 1] < 5)]
    train, test = rows[:300_000], rows[300_000:]
    np.save(tmp_path / "train.npy", train[np.argsort(train[:, -1])].astype(np.uint8))
    np.save(tmp_path / "test.npy", test)
    call = ["train", "train.npy", "--algorithm", "auto", "--test", "test.npy"]
    assert rosenblatt.json(*call, "--checkpoint", "state", "-o", "a.json")["test_accuracy"] > 0.99
    rosenblatt(*call, "--checkpoint", "state", "--resume", "-o", "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


@pytest.mark.parametrize("other", ["1,red,b\n2,blue,a\n", "1,blue,a\n2,red,b\n"])
def test_resuming_refuses_data_with_two_words_swapped(rosenblatt, other):
    call = ["train", "-", "--epochs", 2, "--checkpoint", "state"]
    first = "x,colour,y\n" + "1,red,a\n2,blue,b\n" * 20
    rosenblatt(*call, stdin=first)
    rosenblatt(*call, "--resume", stdin=first)
    assert "other data" in rosenblatt.error(*call, "--resume", stdin="x,colour,y\n" + other * 20)
