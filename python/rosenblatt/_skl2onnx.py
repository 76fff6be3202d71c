"""The estimators' converter for skl2onnx. Importing this module registers it."""

from typing import Any

import numpy as np
from onnx import helper
from skl2onnx import update_registered_converter
from skl2onnx.common.data_types import (
    DoubleTensorType,
    FloatTensorType,
    Int64TensorType,
    StringTensorType,
)

import rosenblatt
from rosenblatt._onnx import Export, onnx_classes
from rosenblatt._onnx_columns import Input
from rosenblatt._onnx_graph import ML_OPSET, Graph

_OLDEST_OPSET = 12
_OPTIONS = {
    "zipmap": [True, False, "columns"],
    "output_class_labels": [False, True],
    "nocl": [False, True],
    "raw_scores": [False, True],
}


def _classes(operator: Any) -> Any:
    """skl2onnx's labels are integers or strings."""
    classes = onnx_classes(operator.raw_operator.classes_)
    if operator.scope_inst.get_options(operator.raw_operator, {"nocl": False})["nocl"]:
        return np.arange(len(classes))
    if classes.dtype == object:
        return classes
    for label in classes.tolist():
        if label % 1 or not -(2**63) <= label < 2**63:
            raise ValueError(
                f"skl2onnx cannot hold the label {label}, which is no int64; train with labels "
                "that are strings, or export with the estimator's own to_onnx()"
            )
    return classes.astype(np.int64)


def _has_double_output(operator: Any) -> bool:
    """The output is as precise as the input, except that ZipMap takes only float32."""
    is_zipped = any(each.type == "SklearnZipMap" for each in operator.outputs[1].operators_inputs_)
    return isinstance(operator.inputs[0].type, DoubleTensorType) and not is_zipped


def _set_output_types(operator: Any) -> None:
    classes, rows = _classes(operator), operator.inputs[0].get_first_dimension()
    label = StringTensorType if classes.dtype == object else Int64TensorType
    real = DoubleTensorType if _has_double_output(operator) else FloatTensorType
    operator.outputs[0].type = label([rows])
    operator.outputs[1].type = real([rows, len(classes)])


def _input(variable: Any, usual_width: int) -> Input:
    tensor = variable.type.to_onnx_type().tensor_type
    width = tensor.shape.dim[1].dim_value if len(tensor.shape.dim) > 1 else 0
    dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
    return Input(variable.full_name, dtype, width or usual_width)


def _convert(scope: Any, operator: Any, container: Any) -> None:
    estimator, variables = operator.raw_operator, operator.inputs
    if container.target_opset < _OLDEST_OPSET:
        raise ValueError(f"{type(estimator).__name__} needs target_opset={_OLDEST_OPSET} or later")
    export = Export(estimator)
    graph = Graph(container.target_opset, scope.get_unique_variable_name)
    inputs = [_input(each, 1 if variables[1:] else export.width) for each in variables]
    scores = export.scores(graph, inputs, [each.raw_name for each in variables])

    classes = _classes(operator)
    wants_scores = container.get_options(estimator, {"raw_scores": False})["raw_scores"]
    if export.decision.has_probabilities and not wants_scores:
        by_class = export.decision.probabilities(graph, scores)
    else:  # As skl2onnx does for scikit-learn's Perceptron.
        by_class = graph("Mul", scores, [-1.0, 1.0]) if len(classes) == 2 else scores
    results = (
        export.decision.labels(graph, scores, classes),
        graph.cast(by_class, np.float64 if _has_double_output(operator) else np.float32),
    )
    for node in graph.nodes_for(results):
        container.add_node(
            node.op_type,
            list(node.input),
            list(node.output),
            op_domain=node.domain,
            op_version=ML_OPSET if node.domain else graph.opset,
            name=node.name or scope.get_unique_operator_name(node.op_type),
            **{each.name: helper.get_attribute_value(each) for each in node.attribute},
        )
    for result, output in zip(results, operator.outputs, strict=True):
        container.add_node("Identity", result, output.full_name)


for _name in rosenblatt.__all__:
    if isinstance(_estimator := getattr(rosenblatt, _name), type):
        update_registered_converter(
            _estimator, f"Rosenblatt{_name}", _set_output_types, _convert, options=_OPTIONS
        )
