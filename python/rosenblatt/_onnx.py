"""Exports a fitted estimator to ONNX: chooses its inputs and outputs, and joins the stages.

The stages (columns, rule, decision) read the model as docs/model-format.md describes it.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, helper
from scipy import sparse

from rosenblatt import _core
from rosenblatt._frames import column_labels, is_frame
from rosenblatt._labels import class_names
from rosenblatt._onnx_columns import STRING_OPSET, Columns, Input, Source
from rosenblatt._onnx_decision import Decision
from rosenblatt._onnx_graph import ML_DOMAIN, ML_OPSET, Graph, tensor_type
from rosenblatt._onnx_rules import Rule
from rosenblatt._rows import Features

if TYPE_CHECKING:
    from rosenblatt._predictor import Predictor

_NUMBER_OPSET = 13
_FLOAT64, _STRING = np.dtype(np.float64), np.dtype(object)


class Export:
    def __init__(self, estimator: "Predictor"):
        fitted, encoding = estimator._model(), estimator._encoding
        model, encoder = json.loads(fitted.json()), fitted.encoder()
        self.columns, self.decision = Columns(model, encoder), Decision(model)
        self._rule = Rule(model, self.columns, self.decision)
        # Weights that were assigned, and never fitted, come with no width.
        self.width = encoding.width or self.columns.count
        self._positions: Sequence[int] = range(self.width)
        if self.columns.count < self.width:
            self._positions = [j for j, role in enumerate(encoder.layout) if role == "f"]
        self._is_named = encoder.has_columns and encoder.named
        self._names = encoder.columns
        if self._is_named and encoding.names is not None:
            self._names = encoding.names[self._positions].tolist()  # With any spaces around them.

    def usual_inputs(self) -> list[Input]:
        columns = self.columns
        uses_all = columns.count == self.width and not columns.categories
        is_matrix = uses_all if self._is_named else columns.holds_only_numbers()
        if is_matrix and not columns.amounts:
            return [Input("X", _FLOAT64, self.width)]
        return [Input(name, self._usual_dtype(c)) for c, name in enumerate(self._names)]

    def _usual_dtype(self, c: int) -> np.dtype[Any]:
        return _FLOAT64 if self.columns.is_number[c] and c not in self.columns.amounts else _STRING

    def inputs_like(self, X: Features) -> list[Input]:
        if not is_frame(X):
            table = X if sparse.issparse(X) else np.asarray(X)
            if table.ndim != 2:
                raise ValueError(f"X must have two axes, but its shape is {table.shape}")
            if table.dtype.kind in "fiub":
                return [Input("X", table.dtype, table.shape[1])]
            names, values = [f"x{j + 1}" for j in range(table.shape[1])], list(table.T)
        else:
            labels = column_labels(X) or ()
            names, values = list(map(str, labels)), [X[label] for label in labels]
        inputs = []
        for c, (given, _) in enumerate(self._sources([Input(name, _STRING) for name in names])):
            cells = np.asarray(values[names.index(given.name)])
            if cells.dtype.kind in "fiub":
                inputs.append(Input(given.name, cells.dtype))
            elif self._usual_dtype(c) == _FLOAT64:
                inputs.append(Input(given.name, _FLOAT64))
            else:
                inputs.append(given._replace(spellings=set(map(str, set(cells.tolist())))))
        return inputs

    def scores(self, graph: Graph, inputs: Sequence[Input], labels: Sequence[str] = ()) -> str:
        """`labels` are the user's names for the inputs, if the graph has changed them."""
        return self._rule.scores(graph, self.columns.cells(graph, self._sources(inputs, labels)))

    def _sources(self, inputs: Sequence[Input], labels: Sequence[str] = ()) -> list[Source]:
        """Finds the model's columns by name, or else by position."""
        labels = labels or [given.name for given in inputs]
        by_name = {k: given for k, given in zip(labels, inputs, strict=True) if given.width == 1}
        if self._is_named and by_name.keys() >= set(self._names):
            return [Source(by_name[name], 0) for name in self._names]
        sources = [Source(given, j) for given in inputs for j in range(given.width)]
        if len(sources) == self.columns.count:
            return sources
        if len(sources) == self.width:
            return [sources[j] for j in self._positions]
        wanted = f"the columns {self._names}" if self._is_named else f"{self.width} columns"
        raise ValueError(f"the model takes {wanted}, but the inputs {labels} hold {len(sources)}")


def to_onnx(estimator: "Predictor", X: Features | None) -> ModelProto:
    export = Export(estimator)
    inputs = export.usual_inputs() if X is None else export.inputs_like(X)
    has_strings = any(given.dtype == _STRING for given in inputs)
    new_name = _name_maker({given.name for given in inputs})
    graph = Graph(STRING_OPSET if has_strings else _NUMBER_OPSET, new_name)

    scores, classes = export.scores(graph, inputs), onnx_classes(estimator.classes_)
    results: dict[str, tuple[str, Any, list[int]]] = {
        "label": (export.decision.labels(graph, scores, classes), classes.dtype, [])
    }
    if export.decision.has_probabilities:
        probabilities = export.decision.probabilities(graph, scores)
        results["probabilities"] = probabilities, _FLOAT64, [len(classes)]
    if len(classes) == 2:
        results["scores"] = graph("Reshape", scores, [-1]), _FLOAT64, []
    else:
        results["scores"] = scores, _FLOAT64, [len(classes)]
    outputs = []
    for name, (value, dtype, shape) in results.items():
        outputs.append(_declare(new_name(name), dtype, shape))
        graph.add("Identity", [value], [outputs[-1].name])

    opsets = [helper.make_opsetid("", graph.opset)]
    opsets += [helper.make_opsetid(ML_DOMAIN, ML_OPSET)] if has_strings else []
    nodes = graph.nodes_for(output.name for output in outputs)
    declared = [_declare(given.name, given.dtype, [given.width]) for given in inputs]
    model = helper.make_model(
        helper.make_graph(nodes, type(estimator).__name__, declared, outputs),
        opset_imports=opsets,
        ir_version=helper.find_min_ir_version_for(opsets),
        producer_name="rosenblatt",
        producer_version=_core.version,
    )
    helper.set_model_props(model, {"classes": json.dumps(classes.tolist())})
    return model


def onnx_classes(classes: NDArray[Any]) -> NDArray[Any]:
    dtype = {"i": np.int64, "u": np.uint64, "f": np.float64, "b": bool}.get(classes.dtype.kind)
    if dtype is np.uint64 and classes.max() < 2**63:
        dtype = np.int64
    return classes.astype(dtype) if dtype else np.array(class_names(classes), object)


def _declare(name: str, dtype: np.dtype[Any], shape: list[int]) -> Any:
    return helper.make_tensor_value_info(name, tensor_type(dtype), ["rows", *shape])


def _name_maker(taken: set[str]) -> Callable[[str], str]:
    numbers: defaultdict[str, int] = defaultdict(int)

    def new_name(stem: str) -> str:
        name = stem
        while name in taken:
            numbers[stem] += 1
            name = f"{stem}_{numbers[stem]}"
        taken.add(name)
        return name

    return new_name
