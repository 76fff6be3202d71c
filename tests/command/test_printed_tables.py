"""Tables as Markdown and the clients of databases print them, and labels before odd spaces."""

import pytest

ROWS = [(1.5, "red", "yes"), (-2, "blue", "no"), (3, "red", "yes"), (-4, "red", "no")] * 2


def lines(pattern):
    return [pattern.format(*row) for row in [("a", "colour", "kind"), *ROWS]]


def printed(pattern, underline, above="", below=""):
    header, *rows = lines(pattern)
    return above + "\n".join([header, underline, *rows]) + "\n" + below


BORDER = "+------+--------+------+"
TABLES = {
    "Markdown": printed("| {} | {} | {} |", "|---|---|---|"),
    "Markdown, aligned": printed("{} | {} | {}", "--: | :-: | :--", "# Results\n\n"),
    "psql": printed(" {:>4} | {:6} | {}", "------+--------+------", below="(8 rows)\n\n"),
    "MySQL": printed(
        "| {:>4} | {:6} | {:4} |", BORDER, BORDER + "\n", BORDER + "\n8 rows in set (0.00 sec)\n"
    ),
    "SQLite": printed("{:<4}  {:6}  {}", "----  ------  ----"),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_printed_table_is_read_as_its_csv(rosenblatt, name):
    plain = "\n".join(lines("{},{},{}"))
    for path, text in [("plain.json", plain), ("printed.json", TABLES[name])]:
        report = rosenblatt.json("train", "-", "--algorithm", "plain", "-o", path, stdin=text)
        assert (report["rows"], report["classes"]) == (8, ["no", "yes"])
    expected = rosenblatt("predict", "plain.json", "-", "--scores", stdin=plain).stdout
    assert (
        rosenblatt("predict", "printed.json", "-", "--scores", stdin=TABLES[name]).stdout
        == expected
    )


@pytest.mark.parametrize("space", ["\u00a0", "\u3000"])
@pytest.mark.parametrize("pattern", ["__label__{0}{1}{2}", "{2}{1}__label__{0}"])
def test_any_space_parts_a_label_from_its_text(rosenblatt, space, pattern):
    texts = [("spam", "buy cheap pills"), ("ham", "see you at lunch")] * 5
    for path, gap in [("plain.json", " "), ("odd.json", space)]:
        data = "".join(pattern.format(label, gap, text) + "\n" for label, text in texts)
        assert rosenblatt.json("train", "-", "-o", path, stdin=data)["classes"] == ["ham", "spam"]
    assert rosenblatt.json("inspect", "odd.json") == rosenblatt.json("inspect", "plain.json")


SIGNS = "a|b|y\n-|-|no\n+|+|yes\n-|+|no\n+|-|yes\n"
WORDS = "__label__spam buy cheap pills\n__label__ham see you at lunch\n" * 5


@pytest.mark.parametrize(
    ("training", "options", "data", "rows"),
    [
        ("a|b|y\n1|2|p\n-|1|q\n3|1|q\n", ["--missing=-"], "a|b\n-|-\n1|2\n3|1\n", 3),
        ("a,b,y\n1,2,p\n3,1,q\n", ["--missing=---"], "a,b\n---,---\n1,2\n", 2),
        ("a,b,y\n1,2,p\n3,1,q\n", ["--missing=-"], "|a|b|\n|-|-|\n|1|2|\n", 1),
        (SIGNS, [], "a|b\n-|-\n+|+\n", 2),
        (SIGNS, [], "a | b\n--- | ---\n+ | +\n", 1),
        ("a,b,y\n" + "x,v,q\n---,u,p\n" * 3, [], "a | b\n--- | ---\nx | u\n", 1),
        (WORDS, [], "text\n---\nlunch\n", 2),
        ("a,y\n1,p\n3,q\n", [], " a\n---\n 1\n(1 row)\n", 1),
    ],
)
def test_dashes_that_can_be_data_are_no_underline(rosenblatt, training, options, data, rows):
    rosenblatt("train", "-", "--algorithm", "plain", "-o", "m.json", *options, stdin=training)
    assert len(rosenblatt.json("predict", "m.json", "-", stdin=data)["predictions"]) == rows


def test_a_first_row_of_minus_signs_is_trained_on(rosenblatt):
    data = "a|b|y\n-|-|-\n+|+|+\n-|+|-\n+|-|+\n"
    assert rosenblatt.json("train", "-", "--algorithm", "plain", stdin=data)["rows"] == 4
