"""The examples in docstrings and in the manual's Python pages give what they show."""

import doctest
import importlib
import pkgutil

import pytest

import rosenblatt

MODULES = [
    name
    for _, name, _ in pkgutil.iter_modules(rosenblatt.__path__, "rosenblatt.")
    if name != "rosenblatt._core"
]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


def test_examples_in_docstrings():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 0


@pytest.mark.parametrize("page", ["python.md", "scikit-learn.md", "deployment.md"])
def test_examples_in_the_manual(page, pytestconfig):
    # A blank line ends an example's output before the fence does.
    text = (pytestconfig.rootpath / "docs" / page).read_text().replace("\n```", "\n\n```")
    examples = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.failed == 0
    assert result.attempted > 0


def test_everything_public_is_documented():
    assert [name for name in rosenblatt.__all__ if not getattr(rosenblatt, name).__doc__] == []
