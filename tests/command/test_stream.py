"""`train --stream`, on inputs of several segments."""

import gzip
import os
import resource

import numpy as np
import pytest

CYCLIC = ["--order", "cyclic", "--epochs", 2, "-o", "-"]


def digit_rows(digits):
    """CSV of one-digit cells."""
    text = np.full((len(digits), 2 * digits.shape[1]), ord(","), dtype=np.uint8)
    text[:, ::2] = digits + ord("0")
    text[:, -1] = ord("\n")
    return text.tobytes()


@pytest.fixture(scope="module")
def by_label(tmp_path_factory):
    """Synthetic rows sorted by label, which take about 60 MB as numbers."""
    random = np.random.default_rng(0)
    y = np.sort(random.integers(4, size=400_000))
    x = random.integers(9, size=(len(y), 19)) + random.integers(2, size=(4, 19))[y]
    path = tmp_path_factory.mktemp("stream") / "sorted.csv"
    path.write_bytes(digit_rows(np.c_[x, y]))
    return path


@pytest.mark.parametrize("algorithm", ["plain", "averaged"])
def test_files_gzip_and_a_pipe_act_as_one(rosenblatt, by_label, tmp_path, algorithm):
    text = by_label.read_bytes()
    third = 40 * 130_000
    (tmp_path / "a.csv").write_bytes(text[:third])
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(text[third : 2 * third], 1))
    flags = ["--algorithm", algorithm, *CYCLIC]
    streamed = rosenblatt(
        "train", "a.csv", "b.csv.gz", "-", "--stream", *flags, stdin=text[2 * third :]
    )
    assert streamed.stdout == rosenblatt("train", by_label, *flags).stdout
    assert "streamed" in streamed.stderr


@pytest.mark.parametrize("epochs", [1, 5])
def test_a_sorted_file_is_mixed(rosenblatt, by_label, epochs):
    in_memory, streamed = (
        rosenblatt.json("train", by_label, "--epochs", epochs, *flags)
        for flags in [[], ["--stream"]]
    )
    assert in_memory["train_accuracy"] > 0.4
    assert streamed["train_accuracy"] > in_memory["train_accuracy"] - 0.005


def test_the_cache_is_gone_after_success_and_after_a_full_disk(rosenblatt, by_label, tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    call = ["train", by_label, "--stream", "--epochs", 2]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    rosenblatt(*call, env=environment)
    message = rosenblatt.error(*call, "-o", "m.json", env=environment, preexec_fn=fill_the_disk)
    assert str(tmp_path) in message
    assert "TMPDIR" in message
    assert not list(tmp_path.iterdir())


def test_a_file_too_large_for_memory_streams_unasked(rosenblatt, by_label):
    cap_memory = rosenblatt.capped(resource.RLIMIT_DATA, 200)
    files = [by_label] * 5
    report = rosenblatt(
        "train", *files, "--epochs", 1, "--threads", 2, preexec_fn=cap_memory
    ).stdout
    assert "2,000,000 rows" in report
    assert "streamed, because the data is too large for memory" in report
    assert "out of memory" in rosenblatt.error("train", *files, "--cv", 2, preexec_fn=cap_memory)
