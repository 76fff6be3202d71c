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
