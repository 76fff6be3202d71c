"""`rosenblatt trace`, against the book's tables and a plain loop."""

import csv
import io
import json
import math
import unicodedata
from html.parser import HTMLParser

import numpy as np
import pytest

# Li Hang, examples 2.1 and 2.2: row, w, b and alpha after each update.
BOOK = [
    (1, [3, 3], 1, [1, 0, 0]),
    (3, [2, 2], 0, [1, 0, 1]),
    (3, [1, 1], -1, [1, 0, 2]),
    (3, [0, 0], -2, [1, 0, 3]),
    (1, [3, 3], -1, [2, 0, 3]),
    (3, [2, 2], -2, [2, 0, 4]),
    (3, [1, 1], -3, [2, 0, 5]),
]
MARKUP = "<b>&,a_b|{x}$%,y\n3,3,</script>\n4,3,</script>\n1,1,*\\no#\n"


@pytest.fixture
def book(examples):
    return examples / "book.csv"


def plain_loop(X, y, restart, eta, w, b, cap):
    steps, row, clean = [], 0, 0
    while clean < len(y) and len(steps) < cap:
        margins = [label * (sum((w * x).tolist()) + b) for x, label in zip(X, y, strict=True)]
        clean += 1
        if margins[row] <= 0:
            w, b, clean = w + eta * y[row] * X[row], b + eta * y[row], 0
            steps.append((row + 1, w.tolist(), b, np.maximum(0, -y * (X @ w + b)).sum()))
        row = 0 if restart and clean == 0 else (row + 1) % len(y)
    return steps


@pytest.mark.parametrize("order", ["restart", "cyclic"])
def test_the_books_table(rosenblatt, book, order):
    result = rosenblatt.json("trace", book, "--order", order)
    assert [(s["row"], s["weights"], s["bias"]) for s in result["steps"]] == [s[:3] for s in BOOK]
    assert [step["loss"] for step in result["steps"]] == [7, 4, 1, 4, 5, 2, 0]
    assert (result["weights"], result["bias"], result["updates"]) == ([1, 1], -3, 7)
    assert (result["converged"], result["stop_reason"]) == (True, "converged")


def test_the_books_dual_form(rosenblatt, book):
    result = rosenblatt.json("trace", book, "--form", "dual")
    assert [(s["row"], s["weights"], s["bias"], s["alpha"]) for s in result["steps"]] == BOOK
    assert result["gram"] == [[18, 21, 6], [21, 25, 7], [6, 7, 2]]
    assert result["alpha"] == [2, 0, 5]
    assert "2·(3, 3) - 5·(1, 1) = (1, 1)" in rosenblatt("trace", book, "--form", "dual").stdout


@pytest.mark.parametrize("form", ["primal", "dual"])
def test_the_books_other_sequence(rosenblatt, book, form):
    result = rosenblatt.json("trace", book, "--form", form, "--sequence", "1,3,3,3,2,3,3,3,1,3,3")
    assert (result["weights"], result["bias"], result["converged"]) == ([2, 1], -5, True)


def test_a_sequence_must_name_mistakes(rosenblatt, book, tmp_path):
    message = rosenblatt.error("trace", book, "--sequence", "1,2", "--html", "run.html")
    assert "row 2 is not misclassified at update 2" in message
    assert "row 3 would do" in message
    assert not (tmp_path / "run.html").exists()
    assert "the sequence ended" in rosenblatt("trace", book, "--sequence", "1,3").stdout


@pytest.mark.parametrize("order", ["restart", "cyclic"])
def test_a_start_and_a_rate_follow_a_plain_loop(rosenblatt, tmp_path, order):
    rosenblatt("generate", "separable", "-d", 3, "-n", 30, "--margin", 0.02, "-o", "data.csv")
    table = np.loadtxt(tmp_path / "data.csv", delimiter=",", skiprows=1)
    start = np.array([-1, 0.5, 2])
    expected = plain_loop(table[:, :3], table[:, 3], order == "restart", 0.3, start, -0.7, 25)
    options = f"--order {order} --eta 0.3 --init-w -1,0.5,2 --init-b -0.7 --max-updates 25"
    steps = rosenblatt.json("trace", "data.csv", *options.split())["steps"]
    assert [(s["row"], s["weights"], s["bias"]) for s in steps] == [s[:3] for s in expected]
    assert [s["loss"] for s in steps] == pytest.approx([s[3] for s in expected])


def test_xor_shows_its_cycle_and_names_the_next_command(rosenblatt, examples):
    arguments = "trace", examples / "xor.csv", "--order", "cyclic"
    result = rosenblatt.json(*arguments)
    assert (result["stop_reason"], result["cycle_updates"], result["updates"]) == ("cycle", 4, 4)
    text = rosenblatt(*arguments).stdout
    assert "(rows 1, 2, 3, 4) lead back to w = (0, 0), b = 0" in text
    assert "rosenblatt separable" in text
    assert "rosenblatt separable" in rosenblatt(*arguments, "--format", "csv").stderr


def test_every_trace_ends_and_says_why(rosenblatt, examples):
    arguments = "trace", examples / "xor.csv", "--order", "random"
    assert "default cap of 10,000 updates" in rosenblatt(*arguments).stdout
    by_updates = rosenblatt.json(*arguments, "--max-updates", 5)
    assert (by_updates["stop_reason"], len(by_updates["steps"])) == ("max_updates", 5)
    by_draws = rosenblatt.json(*arguments, "--max-steps", 9)
    assert (by_draws["stop_reason"], by_draws["visits"]) == ("max_steps", 9)


def test_the_bound_and_its_proof(rosenblatt, book, examples):
    result = rosenblatt.json("trace", book, "--bound")
    expected = [math.sqrt(26), math.sqrt(2) / 3, 117]
    assert [result["radius"], result["gamma"], result["novikoff_bound"]] == pytest.approx(expected)
    best = np.array([0.5, 0.5, -2]) / math.sqrt(4.5)
    for k, (step, (_, w, b, _)) in enumerate(zip(result["steps"], BOOK, strict=True), 1):
        assert step["alignment"] == pytest.approx(best @ [*w, b])
        assert step["least_alignment"] == pytest.approx(k * expected[1])
        assert step["square_norm"] == np.dot([*w, b], [*w, b])
        assert step["most_square_norm"] == pytest.approx(26 * k)
    assert "117 updates.\nThis run made 7." in rosenblatt("trace", book, "--bound").stdout
    assert "does not apply" in rosenblatt("trace", examples / "xor.csv", "--bound").stdout


def test_rows_keep_their_numbers_past_an_unlabelled_one(rosenblatt):
    data = "a,b,y\n3,3,1\n9,9,\n4,3,1\n1,1,-1\n"
    steps = rosenblatt.json("trace", "-", "--sequence", "1,4", stdin=data)["steps"]
    assert [(step["row"], step["weights"]) for step in steps] == [(1, [3, 3]), (4, [2, 2])]


def test_chinese_headers_line_up(rosenblatt):
    data = "身高,体重,类别\n3,3,是\n4,3,是\n1,1,否\n"
    table = rosenblatt("trace", "-", stdin=data).stdout.split("\n\n")[1].splitlines()

    def width(text):
        return sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in text)

    assert "w (身高, 体重)" in table[0]
    assert width(table[0].removesuffix("line")) == width(table[-1].split("身高 + 体重 - 3")[0])


def test_csv_holds_exact_numbers(rosenblatt, book, tmp_path):
    rosenblatt("trace", book, "--eta", 0.1, "-o", "steps.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "steps.csv").read_text())))
    steps = rosenblatt.json("trace", book, "--eta", 0.1)["steps"]
    assert [[float(row["w_x1"]), float(row["w_x2"])] for row in rows] == [
        step["weights"] for step in steps
    ]


def test_names_stay_text_in_every_format(rosenblatt):
    def written(format):
        return rosenblatt("trace", "-", "--format", format, stdin=MARKUP).stdout

    markdown = written("markdown")
    assert "<" not in markdown
    assert r"w (&lt;b&gt;&amp;, a\_b\|{x}\$%)" in markdown
    assert r"\*\\no#" in markdown
    latex = written("latex")
    assert r"w (\textless{}b\textgreater{}\&, a\_b\textbar{}\{x\}\$\%)" in latex
    assert r"*\textbackslash{}no\#" in latex
    assert latex.isascii()
    assert json.loads(written("json"))["classes"] == ["*\\no#", "</script>"]

    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(written("html"))
    assert tags == {"p", "table", "thead", "tbody", "tr", "th", "td"}
    assert "w (<b>&, a_b|{x}$%)" in texts


def test_a_long_latex_table_comes_in_pieces_that_fit_a_page(rosenblatt, tmp_path):
    rosenblatt("generate", "blobs", "--noise", 0.2, "-o", tmp_path / "noisy.csv")
    rosenblatt("trace", tmp_path / "noisy.csv", "--max-updates", 79, "-o", tmp_path / "run.tex")
    pieces = (tmp_path / "run.tex").read_text().split(r"\begin{tabular}")[1:]
    assert [piece.count(" \\\\\n") for piece in pieces] == [41, 41]
    assert all("update & row" in piece and r"\end{tabular}}" in piece for piece in pieces)


def test_runs_find_several_solutions(rosenblatt, book):
    result = rosenblatt.json("trace", book, "--runs", 60)
    updates = [run["updates"] for run in result["runs"]]
    assert (result["converged_runs"], result["min_updates"]) == (60, min(updates))
    assert result["median_updates"] == np.median(updates)
    assert result["mean_updates"] == pytest.approx(np.mean(updates))
    found = {(*plane["weights"], plane["bias"]): plane["runs"] for plane in result["hyperplanes"]}
    assert len(found) == len(result["hyperplanes"]) > 1
    assert (1, 1, -3) in found
    assert sum(found.values()) == 60
    for *w, b in found:
        assert (np.array([1, 1, -1]) * (np.array([[3, 3], [4, 3], [1, 1]]) @ w + b) > 0).all()
    assert f"{len(found)} distinct hyperplanes" in rosenblatt("trace", book, "--runs", 60).stdout


def test_the_course_exercise(rosenblatt, shared_data):
    arguments = "trace", shared_data / "hw1_15_train.dat", "--order", "cyclic"
    result = rosenblatt.json(*arguments)
    assert (result["updates"], result["bias"]) == (45, -3)
    assert result["weights"] == pytest.approx([3.0841436, -1.583081, 2.391305, 4.5287635])
    assert rosenblatt.json(*arguments, "--runs", 2000)["mean_updates"] == pytest.approx(40, abs=1.5)


def test_three_classes_need_a_positive_one(rosenblatt):
    data = "x,y\n1,a\n2,b\n3,c\n"
    assert "--positive" in rosenblatt.error("trace", "-", stdin=data)
    assert rosenblatt.json("trace", "-", "--positive", "c", stdin=data)["converged"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--init-w 1,2,3", "3 weights"),
        ("--form dual --init-b 1", "dual form starts"),
        ("--bound --init-w 1,0", "only from w = 0"),
        ("--sequence 0", "1 to 3"),
        ("--sequence 4", "1 to 3"),
        ("--sequence 1 --order cyclic", "--order"),
        ("--runs 0", "runs"),
        ("--runs 3 --html run.html", "one run"),
        ("--html -", "standard output"),
        ("--eta 0", "eta"),
        ("--json --format csv", "different formats"),
    ],
)
def test_bad_usage(rosenblatt, book, options, cause):
    assert cause in rosenblatt.error("trace", book, *options.split(), status=2)
