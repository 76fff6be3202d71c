"""Runs the commands of the guide and the tutorials, and holds what they give against the pages.

After a change to pictures or to the guide's output, run this file once with REDRAW_TUTORIAL=1.
"""

import doctest
import os
import re
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (DOCS / page).read_text("utf-8"))


@pytest.mark.parametrize("page", ["guide.md", "tutorial.md", "textbook.md"])
def test_commands_give_what_the_page_shows(rosenblatt, examples, tmp_path, page):
    (tmp_path / "examples").symlink_to(examples)
    path = f"{rosenblatt.path.parent}{os.pathsep}{os.environ['PATH']}"
    steps = re.split(r"(?m)^\$ ", "".join(blocks(page, "console")))[1:]
    assert steps
    for step in steps:
        command, shown = step.split("\n", 1)
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert result.returncode == 0, (command, result.stderr)
        if shown and page == "guide.md" and "REDRAW_TUTORIAL" in os.environ:
            text = (DOCS / page).read_text("utf-8")
            (DOCS / page).write_text(text.replace(step, f"{command}\n{result.stdout}"), "utf-8")
            continue
        assert not shown or result.stdout == shown, command

    for name in re.findall(r"\(images/(\S+\.svg)\)", (DOCS / page).read_text("utf-8")):
        if "REDRAW_TUTORIAL" in os.environ:
            (DOCS / "images" / name).write_bytes((tmp_path / name).read_bytes())
        same = (DOCS / "images" / name).read_bytes() == (tmp_path / name).read_bytes()
        assert same, f"{name} is out of date"


def test_the_chinese_tutorial_has_the_same_commands():
    for language in ("console", "pycon"):
        assert blocks("tutorial.zh.md", language) == blocks("tutorial.md", language) != []


@pytest.mark.parametrize("page", ["guide.md", "tutorial.md"])
def test_the_python_example(page, monkeypatch):
    monkeypatch.chdir(DOCS.parent)
    results = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert results.attempted > 0 == results.failed
