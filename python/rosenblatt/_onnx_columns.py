"""A model's preprocessing in ONNX: from the inputs to cells, one float64 for each column.

A number's cell is the number, filled if blank. A category's is its position from 1, or 0 if blank.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rosenblatt import _core
from rosenblatt._onnx_graph import ML_DOMAIN, Graph
from rosenblatt._rows import rows_of

STRING_OPSET = 20
"""The first with StringSplit, which trims the categories."""

_REMEDIES = {
    "date": "turn a date into numbers or categories, such as its year and month",
    "text": "put a TfidfVectorizer before the estimator and convert that pipeline with skl2onnx",
}
# What ONNX Runtime and `astype(str)` make of a blank in a frame.
_PRINTED_BLANKS = ("None", "nan", "<NA>")
_LIKELY_BLANKS = ("", "NA", "?", "N/A", "n/a", "#N/A", "NaN", "NULL")


class Input(NamedTuple):
    """A matrix that the graph is given. Strings have the dtype `object`."""

    name: str
    dtype: np.dtype[Any]
    width: int = 1
    spellings: Collection[str] = ()
    """Strings that it is known to hold."""


class Source(NamedTuple):
    """Where a column of the model is found."""

    input: Input
    position: int


class Columns:
    """The schema of a model file."""

    def __init__(self, model: dict[str, Any], encoder: _core.Encoder):
        self._encoder = encoder
        self._schema = schema = model.get("schema", {})
        self._columns: list[dict[str, Any]] = schema.get("columns", [])
        self._blanks_are_zeros = (
            model["algorithm"] == "auto" and model["rule"]["kind"] != "association"
        )
        self._refuse_other_kinds()
        self.categories: dict[int, list[str]] = {
            c: column["categories"]
            for c, column in enumerate(self._columns)
            if "categories" in column
        }
        self.amounts = [c for c, column in enumerate(self._columns) if "unit" in column]
        self.count: int = len(self._columns) or model["features"]
        self.sizes = np.ones(self.count, np.int64)
        self.sizes[list(self.categories)] = list(map(len, self.categories.values()))
        self.first_features = np.cumsum(self.sizes) - self.sizes
        self.is_number = np.ones(self.count, bool)
        self.is_number[list(self.categories)] = False

    def holds_only_numbers(self) -> bool:
        """Whether the categories, if any, are numbers too."""
        named = [[word for word in words if word] for words in self.categories.values()]
        return all(len(list(_numbers(words, float))) == len(words) for words in named)

    def cells(self, graph: Graph, sources: Sequence[Source]) -> str:
        self._check_types(graph, sources)
        codes = self._codes({c: self._keys(c, sources[c].input) for c in self.categories})

        def run_of(c: int) -> tuple[str, int] | int:
            """Numbers that lie side by side are taken together."""
            return c if c in codes else (sources[c].input.name, sources[c].position - c)

        parts = []
        for _, run in groupby(range(self.count), run_of):
            first, *rest = run
            given, start = sources[first]
            part = given.name
            if 1 + len(rest) < given.width:
                part = graph("Slice", part, [start], [start + 1 + len(rest)], [1])
            if first in codes:
                look_up = _look_up_strings if given.dtype == object else _look_up_numbers
                part = graph.cast(look_up(graph, part, codes[first], self._unseen_code(first)))
            elif given.dtype != np.float64:
                part = graph.cast(part)
            parts.append(part)
        return self._fill(graph, graph("Concat", *parts, axis=1) if parts[1:] else parts[0])

    def features(self, graph: Graph, cells: str) -> str:
        """With a 0 or 1 for each category."""
        if not self.categories:
            return cells
        column = np.repeat(np.arange(self.count), self.sizes)
        code = 1.0 + np.arange(len(column)) - self.first_features[column]
        repeated = graph("Gather", cells, column, axis=1)
        one_hot = graph.cast(graph("Equal", repeated, code))
        return graph("Where", self.is_number[column], repeated, one_hot)

    def _refuse_other_kinds(self) -> None:
        refused = [column for column in self._columns if column.get("kind") in _REMEDIES]
        if refused:
            which = ", ".join(f"the {c['kind']} column {c['name']!r}" for c in refused)
            remedies = "; or ".join(dict.fromkeys(_REMEDIES[c["kind"]] for c in refused))
            raise ValueError(
                f"cannot export {which} to ONNX, which takes only numbers and categories. Fit "
                f"again with ignore={[c['name'] for c in refused]}; or {remedies}"
            )

    def _check_types(self, graph: Graph, sources: Sequence[Source]) -> None:
        for c, (given, _) in enumerate(sources):
            if given.dtype != object:
                continue
            if c in self.amounts:
                raise ValueError(
                    f"cannot export the amount column {self._columns[c]['name']!r} to ONNX, which "
                    "cannot read such as $1,200 or 87%. Make them plain numbers (1200, 87) in a "
                    "frame X, and call to_onnx(X)"
                )
            if c not in self.categories:
                raise ValueError(
                    f"the input {given.name!r} holds strings, where the model takes a number; "
                    "give it a float type, with NaN for a blank"
                )
            if graph.opset < STRING_OPSET:
                raise ValueError(
                    f"the category column {self._columns[c]['name']!r} needs "
                    f"target_opset={STRING_OPSET} or later"
                )

    def _fill(self, graph: Graph, cells: str) -> str:
        keep = self._schema.get("keep_blanks", False)
        fills = np.full(self.count, 0.0 if self._blanks_are_zeros else np.nan)
        for c, column in enumerate(self._columns):
            if "fill" in column and not keep:
                fills[c] = column["fill"]
        blank = graph("IsNaN", cells)
        codes = list(_numbers(self._encoder.missing, float))
        for code in codes:
            blank = graph("Or", blank, graph("Equal", cells, np.where(self.is_number, code, -1)))
        return graph("Where", blank, fills, cells) if codes or np.isfinite(fills).any() else cells

    def _unseen_code(self, c: int) -> int:
        return self.categories[c].index("") + 1 if "" in self.categories[c] else 0

    def _keys(self, c: int, given: Input) -> dict[Any, str]:
        """Values that may mean something in a category column, each as a file would hold it."""
        words = [*self.categories[c], *self._encoder.missing]
        if given.dtype == object:
            spellings = {spelling for word in words for spelling in _spellings(word)}
            spellings |= {word.strip(" ") for word in given.spellings}
            spellings |= {*_PRINTED_BLANKS, *_LIKELY_BLANKS}
            return {spelling: spelling for spelling in sorted(spellings)}
        if given.dtype == bool:
            return {0: "False", 1: "True"}
        kind = float if given.dtype.kind == "f" else int
        if self.categories[c] and not any(True for _ in _numbers(self.categories[c], kind)):
            raise ValueError(
                f"the input {given.name!r} holds numbers, but the category column "
                f"{self._columns[c]['name']!r} holds words such as {words[0]!r}; give it an input "
                "of strings"
            )
        return {number: repr(number).removesuffix(".0") for number in _numbers(words, kind)}

    def _codes(self, keys: dict[int, dict[Any, str]]) -> dict[int, dict[Any, int]]:
        """Has the library read each key, so that its rules for spellings and blanks decide."""
        if not keys:
            return {}
        rows = max(1, *map(len, keys.values()))
        frame, zeros = _core.Frame(), np.zeros((rows, 1))
        for c, column in enumerate(self._columns):
            name = column["name"] if self._encoder.named else ""
            if c in keys:
                frame.add_objects(name, [*keys[c].values(), *[""] * (rows - len(keys[c]))])
            else:
                frame.add_numbers([name], zeros)
        features = sparse.csc_array(rows_of(self._encoder.encode(frame, 1)[0]))
        codes = {}
        for c, cells in keys.items():
            first, size = self.first_features[c], self.sizes[c]
            found = (features[:, first : first + size] @ np.arange(1, size + 1)).astype(int)
            codes[c] = dict(zip(cells, found.tolist(), strict=False))
            for word in _PRINTED_BLANKS:
                if codes[c].get(word) == self._unseen_code(c):
                    codes[c][word] = 0
        return codes


def _numbers(words: Sequence[str], kind: type[float] | type[int]) -> Iterator[Any]:
    """The values of those words that are finite numbers of this kind."""
    for word in words:
        with suppress(ValueError):
            number = int(word) if kind is int and word.lstrip("+-").isdigit() else float(word)
            if abs(number) < (2**63 if kind is int else np.inf) and kind(number) == number:
                yield kind(number)


def _spellings(word: str) -> Iterator[str]:
    """The usual ways to write a category. ONNX has no portable way to fold case or punctuation."""
    yield word
    for joined in (word, *(re.sub("[ _-]", joiner, word) for joiner in (" ", "_", "-", ""))):
        yield from (joined, joined.lower(), joined.upper(), joined.title(), joined.capitalize())
    for number in _numbers([word], float):
        yield from (repr(number), repr(number).removesuffix(".0"))


def _look_up_strings(graph: Graph, column: str, codes: dict[str, int], unseen: int) -> str:
    listed = {word: code for word, code in codes.items() if code != unseen or not word}
    # This trims, and adds an axis that is empty if every string is.
    trimmed = graph.new_name("trimmed")
    graph.add("StringSplit", [column], [trimmed, graph.new_name("pieces")], maxsplit=0)
    found = graph(
        "LabelEncoder",
        trimmed,
        domain=ML_DOMAIN,
        keys_strings=list(listed),
        values_int64s=list(listed.values()),
        default_int64=unseen,
    )
    return graph.along(2, "ReduceSum", found, keepdims=0)


def _look_up_numbers(graph: Graph, column: str, codes: dict[Any, int], unseen: int) -> str:
    """A binary search, since skl2onnx allows no LabelEncoder with float64 keys."""
    known = sorted(codes) or [0]
    steps = (len(known) - 1).bit_length()
    keys: NDArray[Any] = np.pad(known, (0, 2**steps - len(known)), "edge")
    column = graph.cast(column, keys.dtype)
    at: Any = np.zeros((1, 1), np.int64)
    for step in reversed(range(steps)):
        middle = graph("Add", at, 2**step)
        at = graph("Where", graph("Less", column, graph("Gather", keys, middle)), at, middle)
    found = graph("Gather", [codes.get(key, unseen) for key in keys.tolist()], at)
    code = graph("Where", graph("Equal", column, graph("Gather", keys, at)), found, unseen)
    return graph("Where", graph("IsNaN", graph.cast(column)), 0, code)
