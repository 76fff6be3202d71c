"""Output files appear whole or not at all."""

import os
import pty
import resource
import signal
import subprocess
import time

import pytest

ENDLESS = ["--epochs", 10**12]


@pytest.fixture
def book(rosenblatt, examples):
    """The book's data, with a model of it in m.json."""
    rosenblatt("train", examples / "book.csv", "-o", "m.json")
    return examples / "book.csv"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_failed_write_leaves_the_earlier_file(rosenblatt, book, tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    before = contents(tmp_path)
    assert "m.json: cannot write" in rosenblatt.error(
        "train", book, "-o", "m.json", preexec_fn=fill_the_disk
    )
    assert contents(tmp_path) == before


def test_a_failed_write_to_standard_output_is_an_error(rosenblatt, book):
    for call in [
        ["train", book],
        ["predict", "m.json", book],
        ["evaluate", "m.json", book],
        ["inspect", "m.json"],
    ]:
        with open("/dev/full", "wb") as full:
            process = rosenblatt.start(*call, stdout=full)
        assert b"No space left" in process.communicate()[1]
        assert process.returncode == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_trace(rosenblatt, book, tmp_path, number):
    before = contents(tmp_path)
    process = rosenblatt.start("predict", "m.json", "-", "-o", "out.csv", stdin=subprocess.PIPE)
    process.stdin.write(b"x1,x2\n" + b"1,2\n" * 1_000_000)
    process.stdin.flush()
    process.send_signal(number)
    assert process.wait(60) == -number
    process.communicate()
    assert contents(tmp_path) == before


def test_progress_shows_on_a_terminal_and_ctrl_c_keeps_the_model(
    rosenblatt, book, examples, tmp_path
):
    before = contents(tmp_path)
    screen, terminal = pty.openpty()
    process = rosenblatt.start(
        "train", examples / "xor.csv", *ENDLESS, "-o", "m.json", stderr=terminal
    )
    os.close(terminal)
    try:
        assert b"epoch" in os.read(screen, 100)
    finally:
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
        os.close(screen)
    assert process.returncode == -signal.SIGINT
    assert contents(tmp_path) == before


def test_a_closed_pipe_ends_quietly(rosenblatt, book, tmp_path):
    (tmp_path / "many.csv").write_text("x1,x2\n" + "1,2\n" * 500_000)
    process = rosenblatt.start("predict", "m.json", "many.csv")
    assert process.stdout.readline() == b"prediction\n"
    process.stdout.close()
    assert process.communicate()[1] == b""


def test_an_output_is_never_an_input(rosenblatt, book, tmp_path):
    (tmp_path / "d.csv").write_text(book.read_text())
    (tmp_path / "soft").symlink_to("d.csv")
    (tmp_path / "hard").hardlink_to(tmp_path / "d.csv")
    before = contents(tmp_path)
    for call in [
        ["train", "d.csv", "-o", "./d.csv"],
        ["train", "d.csv", "-o", "soft"],
        ["train", "d.csv", "--plot", "hard"],
        ["train", "d.csv", "--checkpoint", "d.csv"],
        ["train", book, "--test", "d.csv", "-o", "d.csv"],
        ["train", book, "--from", "m.json", "-o", "m.json"],
        ["train", book, "-o", "new", "--plot", "./new"],
        ["predict", "m.json", "d.csv", "-o", "m.json"],
    ]:
        assert "choose another path" in rosenblatt.error(*call, status=2)
    assert contents(tmp_path) == before


def test_links_and_permissions_are_kept(rosenblatt, book, tmp_path):
    rosenblatt("train", book, "--algorithm", "plain", "-o", "real")
    (tmp_path / "real").chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    rosenblatt("train", book, "-o", "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640
    assert (tmp_path / "real").read_text() == (tmp_path / "m.json").read_text()


def test_a_fifo_and_dev_stdout_are_written_in_place(rosenblatt, book, tmp_path):
    expected = "prediction\n1\n1\n-1\n"
    os.mkfifo(tmp_path / "fifo")
    process = rosenblatt.start("predict", "m.json", book, "-o", "fifo")
    assert (tmp_path / "fifo").read_text() == expected
    process.communicate()
    (tmp_path / "log").write_text("earlier\n")
    with (tmp_path / "log").open("a") as log:
        rosenblatt.start("predict", "m.json", book, "-o", "/dev/stdout", stdout=log).communicate()
    assert (tmp_path / "log").read_text() == "earlier\n" + expected


def test_a_bad_path_fails_before_the_training(rosenblatt, examples):
    for flag in ["-o", "--plot", "--test", "--checkpoint"]:
        assert "no/such" in rosenblatt.error(
            "train", examples / "xor.csv", *ENDLESS, flag, "no/such"
        )


def test_a_killed_run_resumes_to_the_same_model(rosenblatt, examples, tmp_path):
    (tmp_path / "d.csv").write_text(
        "x,y\n" + "".join(f"{i % 97},{i * i % 7 % 2}\n" for i in range(20_000))
    )
    call = ["train", "d.csv", "--epochs", 1000, "--checkpoint"]
    process = rosenblatt.start(*call, "state", "-o", "m.json")
    while not (tmp_path / "state").exists():
        assert process.poll() is None
        time.sleep(0.002)
    process.kill()
    process.communicate()
    assert "--resume" in rosenblatt.error(*call, "state")
    resumed = rosenblatt(*call, "state", "--resume", "-o", "-").stdout
    assert resumed == rosenblatt(*call, "other", "-o", "-").stdout


def test_ctrl_c_on_a_stalled_pipe_saves_a_checkpoint(rosenblatt):
    rows = b"x,y\n" + b"1,a\n2,b\n" * 400_000
    call = ["train", "-", "--epochs", 2, "--checkpoint", "state"]
    process = rosenblatt.start(*call, stdin=subprocess.PIPE)
    process.stdin.write(rows)
    process.stdin.flush()
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == -signal.SIGINT
    assert b"--resume" in process.communicate()[1]
    assert rosenblatt.json(*call, "--resume", stdin=rows)["rows"] == 800_000


def test_a_checkpoint_replaces_no_other_kind_of_file(rosenblatt, book, tmp_path):
    (tmp_path / "day1.csv").write_text(book.read_text())
    before = contents(tmp_path)
    assert "not a checkpoint" in rosenblatt.error("train", "--checkpoint", "day1.csv", book)
    assert contents(tmp_path) == before
    (tmp_path / "state").touch()
    for _ in range(2):
        rosenblatt("train", book, "--checkpoint", "state")
