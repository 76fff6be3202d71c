"""The reader through the command, against Python's own readers and writers."""

import csv
import gzip
import os
import random
import resource
import signal
from functools import partial

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file
from sklearn.linear_model import Perceptron

PLAIN = ("--algorithm", "plain", "--order", "cyclic", "--epochs", 3)


def trained(rosenblatt, *arguments, **options):
    rosenblatt("train", *arguments, "-o", "model.json", **options)
    return rosenblatt.json("inspect", "model.json")


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_cells_are_those_of_pythons_csv(rosenblatt, tmp_path, delimiter, quoting):
    rng = random.Random(ord(delimiter) + quoting)
    words = ["<" + "".join(rng.choices('ab ,;\t"\né字', k=6)) + ">" for _ in range(200)]
    with open(tmp_path / "data.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
        writer.writerow(["x", "label"])
        writer.writerows(enumerate(words))
    report = rosenblatt.json("train", "data.csv", "--verbatim", "--epochs", 1)
    assert (report["rows"], report["classes"]) == (len(words), sorted(set(words)))


@pytest.mark.parametrize("form", ["%.18e", "%.17g", "%24.17g", "libsvm"])
def test_numbers_keep_every_bit(rosenblatt, tmp_path, form):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((3000, 7)) * 10.0 ** rng.integers(-6, 6, 7)
    y = rng.integers(0, 2, len(X))
    if form == "libsvm":
        X = X.round(4)
        dump_svmlight_file(X, y, str(tmp_path / "data"))
    else:
        np.savetxt(tmp_path / "data", np.c_[X, y], fmt=form)
    peer = Perceptron(shuffle=False, tol=None, max_iter=3).fit(X, y)
    assert trained(rosenblatt, "data", *PLAIN)["weights"] == peer.coef_.tolist()


def test_pipes_paths_and_locales_make_no_difference(rosenblatt, tmp_path):
    text = "größe,label\n1.5,是\n-2.5,否\n3,是\n"
    (tmp_path / "数据 (2).CSV").write_text(text, encoding="utf-8")
    expected = trained(rosenblatt, "数据 (2).CSV")
    assert expected["features"] == ["größe"]
    assert trained(rosenblatt, "-", stdin=gzip.compress(text.encode())) == expected
    for locale in ("C", "de_DE.UTF-8"):
        assert trained(rosenblatt, "数据 (2).CSV", env=os.environ | {"LC_ALL": locale}) == expected


def test_a_silent_pipe_can_be_interrupted(rosenblatt):
    reading, writing = os.pipe()
    # A test run in the background inherits an ignored Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = rosenblatt.start("train", "-", stdin=reading, preexec_fn=heed)
    with process, open(writing, "wb") as pipe:
        os.close(reading)
        # More than a pipe holds, so the command is reading by the time this returns.
        pipe.write(b"1,a\n2,b\n" * 400_000)
        pipe.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) != 0


def test_huge_indices_fit_a_small_memory(rosenblatt, tmp_path):
    (tmp_path / "data").write_text("1 5:1 4000000000:1\n-1 2000000000:1\n")

    cap = rosenblatt.capped(resource.RLIMIT_AS, 500)
    assert trained(rosenblatt, "data", preexec_fn=cap)["features"] == [
        "5",
        "2000000000",
        "4000000000",
    ]
    assert rosenblatt.json("evaluate", "model.json", "data", preexec_fn=cap)["accuracy"] == 1


def test_every_shared_data_set_is_read_whole(rosenblatt, shared_data):
    with open(shared_data / "SOURCES.tsv", encoding="utf-8") as file:
        sources = [row for row in csv.DictReader(file, delimiter="\t") if "/" not in row["file"]]
    assert sources
    for source in sources:
        options = ["--label", 1] if source["label_column"].startswith("first (") else []
        options += ["--encoding", "gbk"] if "GBK" in source["quirks"] else []
        report = rosenblatt.json("train", shared_data / source["file"], "--epochs", 1, *options)
        assert report["rows"] == int(source["rows"]), source["file"]


@pytest.mark.parametrize("flags", [[], ["--stream"]])
def test_a_model_remembers_what_stood_for_a_blank(rosenblatt, flags):
    rows = "a,b,y\n1,-999,p\n2,3,q\n-,4,p\n6,5,q\n"
    flags = [*flags, "--algorithm", "averaged"]
    rosenblatt("train", "-", "--missing", "-999,-", "-o", "m.json", *flags, stdin=rows)
    coded, filled = (
        rosenblatt.json("predict", "m.json", "-", "--scores", stdin=f"a,b\n{cells}")["scores"]
        for cells in ["1,-999\n-,4\n", "1,4\n3,4\n"]
    )
    assert coded == filled


@pytest.mark.parametrize("header", ["10,20,y", "5,3,9"])
def test_a_header_of_numbers_is_not_predicted(rosenblatt, header):
    rows = header + "\n1,2,a\n3,1,b\n2,2,a\n"
    rosenblatt("train", "-", "--header", "-o", "m.json", stdin=rows)
    assert rosenblatt.json("predict", "m.json", "-", stdin=rows)["predictions"] == ["a", "b", "a"]
