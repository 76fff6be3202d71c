"""Each folder includes only those above it, and the interfaces include only the public API."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# The folders of src/, lowest first, each with the public headers that it implements.
LAYERS = {
    "base": "error observer",
    "text": "text text_cells text_table",
    "io": "output json_writer",
    "data": "data sorted_copy labels options read_options",
    "linalg": "",
    "model": "association terms sparse_rule "
    "schema model model_file predict metrics explain columns",
    "read": "frame",
    "features": "table scan prediction_rows",
    "hulls": "",
    "train": "statistics trainer",
    "separability": "separability",
    "workflow": "train recipe evaluate stream",
    "plot": "figure plot html_report",
    "trace": "trace trace_output",
    "synthetic": "generate",
}
RANK = {folder: rank for rank, folder in enumerate(LAYERS)}
PUBLIC = {f"{name}.hpp": folder for folder, names in LAYERS.items() for name in names.split()}


def sources(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*.[ch]pp"))
    return sorted(paths)


def includes(path):
    """The project's headers that a file names by folder."""
    found = re.findall(r'^#include ["<](\w+/[^">]+)', path.read_text(), re.MULTILINE)
    return [name for name in found if name.split("/")[0] in {"rosenblatt", *LAYERS}]


def layer_of(name):
    folder, rest = name.split("/", 1)
    return PUBLIC[rest] if folder == "rosenblatt" else folder


def test_every_folder_and_public_header_has_a_layer():
    assert {path.name for path in (ROOT / "src").iterdir()} == set(LAYERS)
    assert {path.name for path in sources("include")} == set(PUBLIC)


@pytest.mark.parametrize("top", ["src", "include"])
def test_no_file_includes_a_later_layer(top):
    wrong = [
        f"{path.relative_to(ROOT)} includes {name}"
        for path in sources(top)
        for name in includes(path)
        if RANK[layer_of(name)] > RANK[layer_of(path.relative_to(ROOT / top).as_posix())]
    ]
    assert not wrong, "\n".join(wrong)


def test_the_public_headers_and_the_interfaces_include_nothing_private():
    wrong = [
        f"{path.relative_to(ROOT)} includes {name}"
        for path in sources("include", "cli", "python")
        for name in includes(path)
        if not name.startswith("rosenblatt/")
    ]
    assert not wrong, "\n".join(wrong)


def test_every_file_opens_with_its_job():
    silent = [
        str(path.relative_to(ROOT))
        for path in sources("bench", "cli", "include", "python", "src", "tests")
        if not path.read_text().startswith("// ")
    ]
    assert not silent, "\n".join(silent)


def test_the_library_spells_no_flag():
    """A message names an option through error.hpp, and each interface spells it."""
    spelt = [
        f"{path.relative_to(ROOT)}: {text}"
        for path in sources("include", "src")
        for text in re.findall(r'"(?:[^"\\\n]|\\.)*"', path.read_text())
        if re.search(r"(?<![\w(-])--[a-z]", text)
    ]
    assert not spelt, "\n".join(spelt)
