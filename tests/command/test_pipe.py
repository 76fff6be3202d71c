"""`predict` answers a pipe's rows one by one, as it would a file's."""

import gzip
import json
import os
import select
import subprocess
import zlib

import pytest

TRAIN = "id,a,b,colour,kind\n" + "".join(
    f"{i + 1},{i % 7 - 3}.5,{i % 5},{['red', 'dark blue'][i % 2]},{['no', 'yes'][i % 7 > 2]}\n"
    for i in range(60)
)
TEXTS = "__label__spam buy cheap pills now\n__label__ham see you at lunch today\n" * 10
ARFF = "@relation r\n@attribute a real\n@attribute b real\n@attribute colour {red,x}\n@data\n"


@pytest.fixture
def model(rosenblatt, tmp_path):
    def train(text=TRAIN):
        (tmp_path / "train").write_text(text)
        rosenblatt("train", "train", "--algorithm", "averaged", "-o", "model.json")
        return "model.json"

    return train


class Conversation:
    """A running `predict`, whose input stays open."""

    def __init__(self, rosenblatt, *arguments):
        self.process = rosenblatt.start("predict", *arguments, stdin=subprocess.PIPE, bufsize=0)
        self.input = self.process.stdin

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.__exit__(None, None, None)

    def say(self, text):
        self.input.write(text.encode() if isinstance(text, str) else text)

    def hear(self, end="\n"):
        heard = b""
        while not heard.endswith(end.encode()):
            # The limit only keeps a missing answer from hanging the tests.
            assert select.select([self.process.stdout], [], [], 60)[0], "no answer"
            byte = self.process.stdout.read(1)
            assert byte, self.process.stderr.read()
            heard += byte
        return heard.decode()

    def ask(self, rows):
        """The header, and then each answer before the next row is sent."""
        heard = ""
        for row in rows:
            self.say(row)
            heard += ("" if heard else self.hear()) + self.hear()
        return heard

    def end(self):
        self.input.close()
        return self.process.stdout.read().decode(), self.process.wait()


TABLES = {
    "header": ("colour,b,a\n", ["red,1,-2.5\n", "dark blue,0,3\n", "green,,1\n"]),
    "tabs": ("a\tb\tcolour\r\n", ["-2.5\t1\tred\r\n", '3\t0\t"dark\r\n', "1\t1\tred\r\n"]),
    "features alone": ("", ["-2.5,1,red\n", "3,0,dark blue\n"]),
    "all columns": ("", ["1,-2.5,1,red,no\n", "2,3,0,dark blue,\n"]),
    "blanks at the end": ("", ["1,-2.5,1,,\n", "2,3,0,dark blue,yes\n"]),
    "title": ("Orders\n# of May\na,b,colour\n", ["-2.5,1,red\n", "3,0,red\n"]),
    "late decimal comma": ("a;b;colour\n", ["1;1;red\n", "-2,5;0;red\n", "3,25;1;red\n"]),
    "late single quotes": ("a,b,colour\n", ["1,1,red\n", "2,0,'dark blue'\n"]),
    "blank row": ("a,b,colour\n", ["1,1,red\n", ",,\n", "-3,1,red\n"]),
    "two lines": ("a,b,colour\n", ["1,1,red\n", '2,1,"dark\nblue"\n', "-3,1,red\n"]),
    "ids like comments": (
        "id,a,b,colour\n",
        ["#1001,1,1,red\n", "7,2,1,red\n", "# 8,-3,1,red\n", "(3 rows),3,0,red\n", "9,1,1,red\n"],
    ),
    "bare ids with a hash": ("", ["#1001,-3,1,red\n", "#1002,3,0,red\n"]),
    "R": ('"a" "b" "colour"\n', ['"1" -2 1 "red"\n', '"2" 3 0 "red"\n']),
    "Markdown": (
        "| a | b | colour |\n|---|---|---|\n",
        ["| -2 | 1 | red |\n", "| 3 | 0 | red |\n"],
    ),
    "ARFF": (ARFF, ["-2.5,1,red\n", "3,?,x\n"]),
}
OTHERS = {
    "LIBSVM": ("1 1:1 3:1\n-1 2:1\n", "", ["1 2:1\n", "-1 1:2 3:1\n"]),
    "LIBSVM without labels": ("1 1:1 3:1\n-1 2:1\n", "", ["2:1\n", "\n", "1:2 3:1\n"]),
    "bare lines": (TEXTS, "", ["cheap pills, now\n", "\n", "lunch\n"]),
    "labelled lines": (TEXTS, "", ["__label__ham cheap pills\n", "__label__ham lunch\n"]),
    "texts in a table": (TEXTS, "id,text\n", ['1,"cheap, cheap pills"\n', "2,lunch\n"]),
    "late day first": (
        "day,kind\n" + "".join(f"{m}/{20 + m % 3}/2020,{m > 6}\n" for m in range(1, 13)) * 3,
        "day\n",
        ["2020-01-05\n", "25/11/2020\n", "01/12/2020\n"],
    ),
}
CASES = {name: (TRAIN, *case) for name, case in TABLES.items()} | OTHERS


@pytest.mark.parametrize("name", CASES)
def test_each_row_is_answered_before_the_next_is_sent(rosenblatt, tmp_path, model, name):
    training, top, rows = CASES[name]
    (tmp_path / "new").write_bytes((top + "".join(rows)).encode())
    from_file = rosenblatt("predict", model(training), "new", "--scores").stdout
    assert len(from_file.splitlines()) == 1 + len(rows)
    with Conversation(rosenblatt, "model.json", "-", "--scores") as pipe:
        pipe.say(top)
        assert pipe.ask(rows) == from_file
        assert pipe.end() == ("", 0)


def test_a_header_is_answered_and_half_a_row_waits(rosenblatt, model):
    with Conversation(rosenblatt, model(), "-", "--keep", "ref") as pipe:
        pipe.say("ref,a,b,colour\n")
        assert pipe.hear() == "ref,prediction\n"
        pipe.say("007,-3,0,red\n008,3")
        assert pipe.hear() == "007,no\n"
        pipe.say(",0,red")
        assert pipe.end() == ("008,yes\n", 0)


def test_a_padded_title_is_no_row(rosenblatt, model):
    with Conversation(rosenblatt, model(), "-") as pipe:
        pipe.say("Orders,,\n")
        select.select([pipe.process.stdout], [], [], 0.02)
        assert pipe.ask(["a,b,colour\n3,0,red\n"]) == "prediction\nyes\n"


def test_a_named_pipe(rosenblatt, tmp_path, model):
    os.mkfifo(tmp_path / "fifo")
    with (
        Conversation(rosenblatt, model(), "fifo") as pipe,
        open(tmp_path / "fifo", "wb", 0) as fifo,
    ):
        pipe.input = fifo
        assert pipe.ask(["-3,0,red\n", "3,0,red\n"]) == "prediction\nno\nyes\n"


def test_compressed_and_encoded_rows(rosenblatt, model):
    packer = zlib.compressobj(wbits=31)
    rows = ["a,b,colour\n-3,0,red\n", "3,0,red\n"]
    sent = [packer.compress(r.encode("utf-16le")) + packer.flush(zlib.Z_SYNC_FLUSH) for r in rows]
    with Conversation(rosenblatt, model(), "-", "--encoding", "utf-16le") as pipe:
        assert pipe.ask(sent) == "prediction\nno\nyes\n"


def test_json_shows_each_prediction_and_is_whole_at_the_end(rosenblatt, model):
    with Conversation(rosenblatt, model(), "-", "--json") as pipe:
        pipe.say("3,0,red\n")
        start = pipe.hear('"predictions": ["yes"')
        assert json.loads(start + pipe.end()[0])["predictions"] == ["yes"]


def test_a_slow_start_and_then_a_flood(rosenblatt, tmp_path, model):
    header, body = TRAIN.split("\n", 1)
    (tmp_path / "new").write_text(header + "\n" + body * 2000)
    options = "--scores", "--keep", "id"
    from_file = rosenblatt("predict", model(), "new", *options).stdout
    with Conversation(rosenblatt, "model.json", "-", *options) as pipe:
        start = pipe.ask([header + "\n" + body[: body.index("\n") + 1]])
        rest = pipe.process.communicate((body * 2000).split("\n", 1)[1].encode())[0]
    assert start + rest.decode() == from_file
    packed = gzip.compress((tmp_path / "new").read_bytes())
    assert rosenblatt("predict", "model.json", "-", *options, stdin=packed).stdout == from_file


@pytest.mark.parametrize("bad", ["1,2\n", "oops\n", "x,0,red\n", '"1,0,red\n', b"1,0,\xff\n"])
def test_bad_rows_are_answered_at_once_even_the_first(rosenblatt, model, bad):
    with Conversation(rosenblatt, model(), "-", "--skip-bad-rows") as pipe:
        assert pipe.ask([bad, "3,0,red\n", bad, "-3,0,red\n"]) == 'prediction\n""\nyes\n""\nno\n'


def test_a_wrong_header_ends_the_run_while_the_pipe_is_open(rosenblatt, model):
    with Conversation(rosenblatt, model(), "-", "--skip-bad-rows") as pipe:
        pipe.say("a,b,color\n")
        assert pipe.process.wait(60) == 1
        assert b"missing column 'colour'" in pipe.process.stderr.read()


def test_a_first_row_that_fits_in_two_ways_is_refused(rosenblatt, model):
    rows = "".join(f"{i + 1},{i % 7},{i % 2},{int(i % 7 > 2)}\n" for i in range(60))
    with Conversation(rosenblatt, model("id,a,b,y\n" + rows), "-") as pipe:
        pipe.say("61,5,1\n")
        assert pipe.process.wait(60) == 1
        assert b"whether column 3 is the label or a feature" in pipe.process.stderr.read()


def test_a_first_index_that_nothing_shows_is_asked_for(rosenblatt, tmp_path, model):
    path = tmp_path / model("1 1:1 3:1\n-1 2:1\n")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"schema": {}}))
    with Conversation(rosenblatt, path, "-") as pipe:
        pipe.say("1 1:1\n")
        assert pipe.process.wait(60) == 1
        assert b"--first-index 0" in pipe.process.stderr.read()
    with Conversation(rosenblatt, path, "-") as pipe:
        assert pipe.ask(["1 1:1 3:1\n", "1 2:1\n"]) == "prediction\n1\n-1\n"


@pytest.mark.parametrize(
    "data",
    [
        "# exported today,1,2,by me\n8,-3,0,red\n9,3,0,red\n",
        "id,a,b,colour\n8,-3,0,red\n# checked by Ann, Bob, Cy, Di\n9,3,0,red\n",
    ],
)
def test_a_remark_as_wide_as_the_table_gets_no_answer(rosenblatt, model, data):
    assert rosenblatt("predict", model(), "-", stdin=data).stdout == "prediction\nno\nyes\n"


def test_a_first_id_like_a_comment_without_a_header(rosenblatt, model):
    result = rosenblatt("predict", model(), "-", stdin="# 8,-3,0,red\n9,3,0,red\n")
    assert result.stdout == "prediction\nno\nyes\n"


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        ("1-2", "x1,x2,prediction\n,,\n3,0,yes\n"),
        ("1,x1,colour", "x1,colour,prediction\n,,\n3,red,yes\n"),
    ],
)
def test_kept_columns_are_named_before_any_good_row(rosenblatt, model, keep, expected):
    with Conversation(rosenblatt, model(), "-", "--skip-bad-rows", "--keep", keep) as pipe:
        assert pipe.ask(["oops\n", "3,0,red\n"]) == expected
