"""Each format gives the model and the predictions that the same table gives as CSV."""

import datetime
import gzip
import io
import json
import pickle
import re
import resource
import sqlite3
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io

RANDOM = np.random.default_rng(5)
X = RANDOM.normal(size=(60, 3)).round(2)
Y = (X[:, 0] + X[:, 1] > 0).astype(int)
TABLE = pd.DataFrame(
    {
        "size": X[:, 0],
        "mass": np.where(np.arange(60) == 7, np.nan, X[:, 1]),
        "shade": RANDOM.choice(["plain", "red, dark", "it's blue"], 60),
        "kind": np.where(Y == 1, "yes", "no"),
    }
)


@pytest.fixture
def scores(rosenblatt):
    """Trains on some data, and returns the scores of its rows."""

    def train_and_predict(data, *options, stdin=None):
        rosenblatt("train", data, "-o", "model.json", *options, stdin=stdin)
        return rosenblatt("predict", "model.json", data, "--scores", stdin=stdin).stdout

    return train_and_predict


@pytest.fixture
def table_scores(scores, tmp_path):
    TABLE.to_csv(tmp_path / "table.csv", index=False)
    return scores("table.csv")


def arff_text(sparse=False):
    def cell(value):
        if isinstance(value, str):
            return "'" + value.replace("'", "\\'") + "'" if " " in value else value
        return "?" if np.isnan(value) else str(value)

    def row(values):
        if not sparse:
            return ", ".join(map(cell, values))
        kept = (f"{i} {cell(v)}" for i, v in enumerate(values) if v not in (0, "plain", "no"))
        return "{" + ", ".join(kept) + "}"

    rows = [row(values) for values in TABLE.itertuples(index=False)]
    rows[3] += " % a remark"
    return (
        "% it's made up\n" * 1000
        + "@RELATION t\n@attribute size REAL\n@Attribute\t'mass' numeric [0,9]\n"
        + "@attribute shade { plain, 'red, dark', 'it\\'s blue' }\n@attribute kind {no,yes}\n"
        + "\n@DATA\n% first, a comment\n"
        + "\n".join(rows)
    )


def workbook_bytes():
    out = io.BytesIO()
    TABLE.to_excel(out, index=False)
    return out.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        lambda: arff_text().encode(),
        lambda: arff_text(sparse=True).replace("\n", "\r\n").encode(),
        lambda: gzip.compress(arff_text().encode("utf-16")),
        workbook_bytes,
    ],
    ids=["arff", "sparse-arff", "packed-arff", "xlsx"],
)
def test_a_table_in_another_format(rosenblatt, scores, table_scores, tmp_path, make):
    (tmp_path / "data").write_bytes(make())
    assert rosenblatt("predict", "model.json", "data", "--scores").stdout == table_scores
    assert rosenblatt.json("evaluate", "model.json", "data")["rows"] == len(TABLE)
    assert scores("data") == table_scores
    assert scores("-", stdin=make()) == table_scores
    assert scores("data", "--stream") == scores("table.csv", "--stream")


def test_arff_types_are_as_declared(rosenblatt, tmp_path):
    text = (
        "@relation r\n@attribute g {1,2,3}\n@attribute y {NA,EU}\n@data\n1 NA\n2 EU\n3 NA\n1 NA\n"
    )
    report = rosenblatt.json("train", "-", stdin=text)
    assert (report["rows"], report["features"], report["classes"]) == (4, 3, ["EU", "NA"])


def test_wide_sparse_arff_is_libsvm(scores, tmp_path):
    words = "".join(f"@attribute w{i} numeric\n" for i in range(5000))
    rows = [(y, 1 + i % 7, 4000 + i) for i, y in enumerate(Y)]
    (tmp_path / "wide.arff").write_text(
        f"@relation r\n@attribute y {{no,yes}}\n{words}@data\n"
        + "".join(f"{{{'0 yes,' * y}{a} 2,{b} 0.5}}\n" for y, a, b in rows)
    )
    (tmp_path / "wide.svm").write_text(
        "".join(f"{['no', 'yes'][y]} {a}:2 {b}:0.5\n" for y, a, b in rows)
    )
    assert scores("wide.arff") == scores("wide.svm")


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("@data\n1,p\n2\n", "line 6: the row has 1 value"),
        ("@data\n1,p\nx,q\n", "line 6, column 1: 'x' in 'a' is not a number"),
        ("@data\n1,p,{3}\n", "line 5: the row ends in a weight"),
        ("@data\n{2 1}\n", "line 5: '2' is no index"),
        ("@attribute bag relational\n", "line 4: the attribute 'bag' has the type"),
        ("1,p\n", "line 4: this line stands before @data"),
    ],
)
def test_arff_faults_name_their_line(rosenblatt, rest, message):
    start = "@relation r\n@attribute a real\n@attribute y {p,q}\n"
    assert message in rosenblatt.error("train", "-", stdin=start + rest)


def test_a_sheet_is_chosen_by_name_and_may_start_anywhere(
    rosenblatt, scores, table_scores, tmp_path
):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Cover")
        TABLE.to_excel(book, sheet_name="Bäume", index=False, startrow=3, startcol=2)
        book.sheets["Bäume"]["C2"] = "A title"
    assert "one of 'Cover', 'Bäume'" in rosenblatt.error("train", "book.xlsx")
    rosenblatt("train", "book.xlsx", "--sheet", "bäume", "-o", "model.json")
    assert rosenblatt("predict", "model.json", "table.csv", "--scores").stdout == table_scores


@pytest.mark.parametrize("epoch", [datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1)])
def test_cells_come_through_as_a_person_sees_them(rosenblatt, tmp_path, epoch):
    cells = {
        "2024-02-29": datetime.date(2024, 2, 29),
        "1999-12-31 23:59:59": datetime.datetime(1999, 12, 31, 23, 59, 59),
        "07:30:00": datetime.time(7, 30),
        "TRUE": True,
        'say "no", twice': 'say "no", twice',
    }
    book = openpyxl.Workbook()
    book.epoch = epoch
    for row in [("x", "y"), *enumerate(cells.values())]:
        book.active.append(row)
    book.active["A2"].number_format = '[Red]0.0 "days"'
    book.save(tmp_path / "book.xlsx")
    report = rosenblatt.json("train", "book.xlsx", "--verbatim", "--numeric", "x")
    assert report["classes"] == sorted(cells)


def workbook_of(sheet, strings=""):
    """As Excel itself writes it, with shared strings."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as parts:
        parts.writestr("[Content_Types].xml", "<Types/>")
        parts.writestr("xl/workbook.xml", '<workbook><sheet name="S" r:id="a"/></workbook>')
        parts.writestr(
            "xl/_rels/workbook.xml.rels",
            '<all><Relationship Id="a" Target="/xl/s.xml"/>'
            '<Relationship Id="b" Type="x/sharedStrings" Target="t.xml"/></all>',
        )
        parts.writestr("xl/s.xml", sheet)
        parts.writestr("xl/t.xml", f"<sst>{strings}</sst>")
    return packed.getvalue()


def test_shared_strings_and_formulas(rosenblatt):
    strings = "<si><r><t>ta</t></r><r><t>ll</t></r><rPh><t>guide</t></rPh></si><si><t>low</t></si>"
    rows = "".join(
        f'<row><c><f>A1</f><v>{i}.5</v></c><c t="s"><v>{i % 2}</v></c></row>' for i in range(4)
    )
    report = rosenblatt.json("train", "-", stdin=workbook_of(f"<s>{rows}</s>", strings))
    assert (report["rows"], report["classes"]) == (4, ["low", "tall"])


def npy_bytes(array):
    out = io.BytesIO()
    np.save(out, array)
    return out.getvalue()


def npy_claiming(shape):
    header = f"{{'descr': '<f8', 'fortran_order': True, 'shape': {shape}}}".encode()
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + bytes(800)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook_of('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'), "cells"),
        (lambda: workbook_of("<s>" + "<row/>" * 23_000_000 + "</s>"), "times its size"),
        (
            lambda: workbook_of(
                "<s>" + '<row><c t="s"><v>0</v></c></row>' * 100_000 + "</s>",
                f"<si><t>{'a' * 30_000}</t></si>",
            ),
            "times its size",
        ),
        (lambda: workbook_of("<a>" * 1_000_000), "nested"),
        (lambda: workbook_of('<!DOCTYPE a [<!ENTITY b "c">]><a/>'), "document type"),
        (lambda: workbook_of("<row><c><f>A1</f></c></row>"), "no stored result"),
        (lambda: workbook_bytes()[:3000], "cut off"),
        (lambda: npy_claiming((10**12, 1000)), "cut off"),
        (lambda: npy_claiming((2, 10**12)), "limit"),
        (lambda: npy_bytes(X) * 2, "second array"),
        (lambda: npy_bytes(TABLE.to_numpy()), "objects"),
        (lambda: npy_bytes(np.array([[1, 0], [np.inf, 1]])), "line 2, column 1"),
    ],
)
def test_what_is_unsound_or_past_a_limit_is_refused_within_caps(rosenblatt, make, message):
    cap = rosenblatt.capped(resource.RLIMIT_DATA, 600)
    assert message in rosenblatt.error("train", "-", "--threads", 1, stdin=make(), preexec_fn=cap)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", "<f2", "i1", ">i4", "<i8", "U8"])
def test_npy(scores, tmp_path, dtype, order):
    values = np.tile(np.c_[X * 20, Y], (30, 1)).astype(dtype, order=order)
    if values.dtype.kind == "f":
        values[5, 1] = values[9, 3] = np.nan
    np.save(tmp_path / "data.npy", values)
    if dtype == "U8":
        np.savetxt(tmp_path / "data.csv", values, "%s", ",")
    else:
        np.savetxt(tmp_path / "data.csv", values.astype(float), "%.17g", ",")
    expected = scores("data.csv")
    assert scores("data.npy") == expected
    assert scores("-", stdin=npy_bytes(values)) == expected


@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_labels_in_a_second_file(rosenblatt, scores, tmp_path, stream):
    table = TABLE.assign(kind=TABLE["kind"].replace("no", "not so").mask(TABLE.index == 4))
    table.to_csv(tmp_path / "table.csv", index=False)
    table.drop(columns="kind").to_csv(tmp_path / "x.csv", index=False)
    table["kind"].to_csv(tmp_path / "named.csv", index=False)
    table["kind"].to_csv(tmp_path / "indexed.csv")
    (tmp_path / "bare.txt").write_text("\n".join(table["kind"].fillna("")))
    np.save(tmp_path / "y.npy", table["kind"].fillna("").to_numpy(dtype=str))
    expected = scores("table.csv", *stream)
    accuracy = rosenblatt.json("evaluate", "model.json", "table.csv")["accuracy"]
    for labels in ["named.csv", "indexed.csv", "bare.txt", "y.npy"]:
        given = ["x.csv", "--labels", labels]
        assert rosenblatt.json("evaluate", "model.json", *given)["accuracy"] == accuracy
        assert scores(*given, *stream) == expected


def test_labels_must_be_as_many_as_rows(rosenblatt, tmp_path):
    np.save(tmp_path / "x.npy", X)
    for count in (59, 61):
        np.savetxt(tmp_path / "y.txt", np.resize(Y, count))
        message = rosenblatt.error("train", "x.npy", "--labels", "y.txt")
        assert f"{count} labels for the 60 rows" in message


def test_a_second_file_of_labels_is_suggested(rosenblatt, tmp_path):
    np.savetxt(tmp_path / "x.txt", X)
    np.savetxt(tmp_path / "y.txt", Y)
    assert "--labels" in rosenblatt.error("train", "x.txt", "y.txt")


def test_a_test_file_has_labels_of_its_own(rosenblatt, tmp_path):
    for name, array in {"x": X, "y": Y, "other": 1 - Y}.items():
        np.save(tmp_path / name, array)
    train = ["train", "x.npy", "--labels", "y.npy", "--test", "x.npy"]
    assert "--test-labels" in rosenblatt.error(*train, status=2)
    report = rosenblatt.json(*train, "--test-labels", "other.npy")
    assert report["test_accuracy"] == pytest.approx(1 - report["train_accuracy"])


TEXTS = [("spam", 'win "big", now'), ("ham", "see you at noon"), ("spam", '"win a prize')] * 9


def test_lines_of_text(rosenblatt, scores, tmp_path):
    pd.DataFrame(TEXTS, columns=["label", "text"]).to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "marked.txt").write_text("".join(f"__label__{y} {text}\n" for y, text in TEXTS))
    (tmp_path / "tabs.tsv").write_text("".join(f"{text}\t{y}\n" for y, text in TEXTS))
    expected = scores("table.csv", "--label", "label", "--text", "text")
    assert scores("tabs.tsv", "--text", "1") == expected
    assert scores("marked.txt") == expected
    bare = "".join(f"{text}\n" for _, text in TEXTS)
    assert rosenblatt("predict", "model.json", "-", "--scores", stdin=bare).stdout == expected
    several = "__label__a one\n__label__a __label__b two\n"
    assert "line 2: the line has several labels" in rosenblatt.error("train", "-", stdin=several)


@pytest.mark.parametrize(
    ("what", "write"),
    [
        ("Parquet", lambda path: TABLE.to_parquet(path)),
        ("Feather", lambda path: TABLE.to_feather(path)),
        ("JSON;", lambda path: TABLE.to_json(path, orient="records")),
        ("JSON Lines", lambda path: TABLE.to_json(path, orient="records", lines=True)),
        ("pickle", lambda path: path.write_bytes(pickle.dumps(TABLE))),
        ("MATLAB", lambda path: scipy.io.savemat(path, {"X": X, "y": Y})),
    ],
)
def test_another_format_is_named_with_a_remedy_that_works(rosenblatt, tmp_path, what, write):
    write(tmp_path / "data.bin")
    message = rosenblatt.error("train", "data.bin")
    assert what in message
    code = re.search(r'python -c "(.*)"', message)[1]
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    if "model.json" in code:
        assert json.loads((tmp_path / "model.json").read_text())["classes"] == ["no", "yes"]
    else:
        data = ["X.npy", "--labels", "y.npy"] if "X.npy" in message else ["data.csv"]
        assert rosenblatt.json("train", *data)["rows"] == 60


def test_a_strange_name_stays_out_of_a_remedy(rosenblatt, tmp_path):
    with sqlite3.connect(tmp_path / "$(a).db") as database:
        TABLE.to_sql("t", database)
    database.close()
    assert "sqlite3 -header -csv FILE" in rosenblatt.error("train", "$(a).db")
