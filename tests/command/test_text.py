"""Columns of prose, from the file to the model and its words, on synthetic texts."""

import csv
import json
import random

import pytest

FILLER = ["the", "a", "of", "to", "and", "it", "is", "was", "for", "on", "with", "my", "our"]
FILLER += ["that", "this", "very", "quite", "just", "so", "but"]
TOPICS = [
    "bread",
    "violin",
    "goalkeeper",
    "mortgage",
    "tulip",
    "comet",
    "harbour",
    "fever",
    "chess",
    "desert",
]


def sentence(draw, *words):
    chosen = [*draw.choices(FILLER, k=7), *words]
    draw.shuffle(chosen)
    return " ".join(chosen).capitalize() + "."


def about(topics, count, seed=0):
    draw = random.Random(seed)
    return [
        (sentence(draw, topics[i % len(topics)]), f"on-{topics[i % len(topics)]}")
        for i in range(count)
    ]


def write(path, rows, header=("text", "label")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def accuracy(rosenblatt, model, data):
    return rosenblatt.json("evaluate", model, data)["accuracy"]


@pytest.mark.parametrize("classes", [2, 10])
def test_inspect_names_the_word_of_each_class(rosenblatt, tmp_path, classes):
    topics = TOPICS[:classes]
    rosenblatt("train", write(tmp_path / "a.csv", about(topics, 400)), "-o", "m.json")
    assert accuracy(rosenblatt, "m.json", write(tmp_path / "b.csv", about(topics, 100, 1))) == 1
    words = rosenblatt.json("inspect", "m.json")["words"]
    assert [words[f"on-{topic}"][0]["word"] for topic in topics] == topics
    assert "on-bread: bread, " in rosenblatt("inspect", "m.json").stdout


def test_chinese_needs_no_spaces(rosenblatt, tmp_path):
    draw = random.Random(0)

    def rows(count):
        for word in ["股票", "足球"] * count:
            before, after = (
                "".join(draw.choices("的一是在不了有和人这中大为上个", k=5)) for _ in "ab"
            )
            yield before + word + after, word

    rosenblatt("train", write(tmp_path / "a.csv", rows(100)), "-o", "m.json")
    assert accuracy(rosenblatt, "m.json", write(tmp_path / "b.csv", rows(50))) == 1


def test_the_model_is_the_same_on_any_number_of_threads(rosenblatt, tmp_path):
    data = write(tmp_path / "a.csv", about(TOPICS, 3000))
    for threads in (1, 4):
        rosenblatt("train", data, "--threads", threads, "-o", f"{threads}.json")
    assert (tmp_path / "1.json").read_bytes() == (tmp_path / "4.json").read_bytes()


def test_streaming_learns_the_same_terms(rosenblatt, tmp_path):
    data = write(tmp_path / "a.csv", about(TOPICS, 1000))
    rosenblatt("train", data, "--algorithm", "averaged", "-o", "whole.json")
    rosenblatt("train", data, "--algorithm", "averaged", "--stream", "-o", "streamed.json")
    whole, streamed = (
        json.loads((tmp_path / f"{n}.json").read_text()) for n in ("whole", "streamed")
    )
    assert streamed["schema"] == whole["schema"]
    assert (
        accuracy(rosenblatt, "streamed.json", write(tmp_path / "b.csv", about(TOPICS, 100, 1))) == 1
    )


@pytest.mark.parametrize("classes", [2, 9])
def test_going_on_takes_in_new_words_and_classes(rosenblatt, tmp_path, classes):
    rosenblatt("train", write(tmp_path / "a.csv", about(TOPICS[:classes], 2000)), "-o", "m.json")
    renamed = [(text, "on-bread") for text, _ in about(["ciabatta"], 10)]
    more = about(TOPICS[:classes], 20, 2) + about(["desert"], 20) + renamed
    rosenblatt("train", write(tmp_path / "b.csv", more), "--from", "m.json", "-o", "n.json")
    test = about([*TOPICS[:classes], "desert"], 200, 1)
    test += [(text, "on-bread") for text, _ in about(["ciabatta"], 50, 1)]
    assert accuracy(rosenblatt, "n.json", write(tmp_path / "c.csv", test)) >= 0.98


@pytest.mark.parametrize("telling", ["text", "numbers"])
def test_text_and_numbers_do_not_drown_each_other(rosenblatt, tmp_path, telling):
    draw = random.Random(0)

    def rows(count):
        for _ in range(count):
            numbers = [round(draw.gauss(50, 10), 2) for _ in range(20)]
            topic = draw.randrange(2)
            label = topic if telling == "text" else int(numbers[0] > numbers[1])
            noise = ["".join(draw.choices("abcdefgh", k=5)) for _ in range(5)]
            yield *numbers, sentence(draw, TOPICS[topic], *noise), label

    header = [*(f"n{j}" for j in range(20)), "text", "label"]
    data = write(tmp_path / "a.csv", rows(900), header)
    rosenblatt("train", data, "--algorithm", "averaged", "-o", "m.json")
    assert accuracy(rosenblatt, "m.json", write(tmp_path / "b.csv", rows(500), header)) >= 0.95


def test_names_stay_out_of_the_model_unless_named_as_text(rosenblatt, tmp_path):
    draw = random.Random(0)
    names = [f"Anna Maria Q{''.join(draw.choices('abcdefgh', k=6))}" for _ in range(200)]
    rows = [(name, *row) for name, row in zip(names, about(TOPICS[:2], 200), strict=True)]
    data = write(tmp_path / "a.csv", rows, ("who", "text", "label"))
    rosenblatt("train", data, "-o", "m.json")
    assert "maria" not in (tmp_path / "m.json").read_text().lower()
    rosenblatt("train", data, "--text", "who", "-o", "m.json")
    assert "anna_maria" in (tmp_path / "m.json").read_text()


def test_a_text_past_the_limit_is_refused_with_its_place(rosenblatt, tmp_path):
    rows = about(TOPICS[:2], 100)
    rosenblatt("train", write(tmp_path / "a.csv", rows), "-o", "m.json")
    data = write(tmp_path / "long.csv", [*rows, ("word " * 220_000, "on-bread")])
    for call in (["train", data], ["predict", "m.json", data]):
        message = rosenblatt.error(*call)
        assert "1,048,576" in message
        assert "102" in message
