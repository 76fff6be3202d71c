"""The command respects what it inherits: non-blocking pipes and ignored signals."""

import contextlib
import os
import signal
import subprocess

import pytest

ROWS = b"x1,x2\n" + b"3,3\n" * 100_000


@pytest.fixture(autouse=True)
def model(rosenblatt, examples):
    rosenblatt("train", examples / "book.csv", "-o", "m.json")


@pytest.mark.parametrize(("stream", "data"), [("stdout", "rows.csv"), ("stderr", "absent.csv")])
def test_a_full_non_blocking_pipe_gets_everything(rosenblatt, tmp_path, stream, data):
    (tmp_path / "rows.csv").write_bytes(ROWS)
    call = ("predict", "m.json", data)
    expected = getattr(rosenblatt(*call, status=int(stream == "stderr")), stream).encode()
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    filled = 0
    with contextlib.suppress(BlockingIOError):
        while True:
            filled += os.write(writer, b"." * 4096)
    process = rosenblatt.start(*call, **{stream: writer})
    os.close(writer)
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.5)
    with open(reader, "rb") as pipe:
        assert pipe.read()[filled:] == expected
    process.communicate()


@pytest.mark.parametrize("piped", [0, 1])
def test_a_silent_non_blocking_input_is_waited_for(rosenblatt, examples, tmp_path, piped):
    paths = [tmp_path / "m.json", examples / "book.csv"]
    expected = rosenblatt("predict", *paths).stdout.encode()
    content, paths[piped] = paths[piped].read_bytes(), "-"
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    process = rosenblatt.start("predict", *paths, stdin=reader)
    os.close(reader)
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.5)
    with open(writer, "wb") as pipe:
        pipe.write(content)
    assert process.communicate()[0] == expected


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_ignored_signal_stays_ignored(rosenblatt, tmp_path, number):
    process = rosenblatt.start(
        *("predict", "m.json", "-", "-o", "out.csv"),
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_IGN),
    )
    # More than a pipe holds, so the command is reading by the time this returns.
    process.stdin.write(ROWS + b"3,3\n" * 400_000)
    process.send_signal(number)
    process.communicate()
    assert process.returncode == 0
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 500_001
