"""Builds the nodes of an ONNX graph from calls such as `graph("Add", x, weights)`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

ML_DOMAIN, ML_OPSET = "ai.onnx.ml", 2
_VALUES_IN_CACHE = 2**17


class Graph:
    """Values go by their names. An input that is no name becomes a constant."""

    def __init__(self, opset: int, new_name: Callable[[str], str]):
        self.opset, self.new_name = opset, new_name
        self._nodes: list[NodeProto] = []
        self._constants: dict[tuple[Any, ...], str] = {}

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        output = self.new_name(operator)
        self.add(operator, inputs, [output], **attributes)
        return output

    def add(self, operator: str, inputs: Iterable[Any], outputs: list[str], **named: Any) -> None:
        names = [x if isinstance(x, str) else self._constant(np.asarray(x)) for x in inputs]
        self._nodes.append(helper.make_node(operator, names, outputs, **named))

    def cast(self, x: str, dtype: DTypeLike = np.float64) -> str:
        return self("Cast", x, to=tensor_type(dtype))

    def along(self, axis: int, operator: str, x: str, **attributes: Any) -> str:
        """For a reduction or Unsqueeze, whose axes went from an attribute to an input."""
        if self.opset >= (13 if operator in ("ReduceSum", "Unsqueeze") else 18):
            return self(operator, x, [axis], **attributes)
        return self(operator, x, axes=[axis], **attributes)

    def sum_in_order(self, terms: str, axis: int) -> str:
        """Adds from first to last, as the library does. ReduceSum and MatMul promise no order."""
        return self("Gather", self("CumSum", terms, axis), -1, axis=axis)

    def in_blocks(
        self, rows: str, widths: tuple[int, int], work: int, build: Callable[["Graph", str], str]
    ) -> str:
        """Maps a matrix to a matrix, of these `widths`, a block of rows at a time.

        `build` may make `work` values for each row, and memory still does not grow with the batch.
        """
        body = Graph(self.opset, self.new_name)
        block = self.new_name("block")
        result = build(body, block)
        ends = [
            [helper.make_tensor_value_info(name, TensorProto.DOUBLE, [None, width])]
            for name, width in zip((block, result), widths, strict=True)
        ]
        subgraph = helper.make_graph(body.nodes_for([result]), block, ends[0], ends[1])

        def divide_up(count: Any, by: Any) -> str:
            return self("Add", self("Div", self("Sub", count, [1]), by), [1])

        count = self("Gather", self("Shape", rows), [0])
        some = self("Max", count, [1])
        blocks = divide_up(some, [max(16, _VALUES_IN_CACHE // work)])
        size = divide_up(some, blocks)
        padding = self("Concat", [0, 0], self("Sub", self("Mul", blocks, size), count), [0], axis=0)
        shape = self("Concat", blocks, size, [widths[0]], axis=0)
        stacked = self("Reshape", self("Pad", rows, padding), shape)
        results = self("Scan", stacked, body=subgraph, num_scan_inputs=1)
        return self("Slice", self("Reshape", results, [-1, widths[1]]), [0], count, [0])

    def nodes_for(self, outputs: Iterable[str]) -> list[NodeProto]:
        """Only those that the outputs depend on."""
        needed, nodes = set(outputs), []
        for node in reversed(self._nodes):
            if needed.intersection(node.output):
                needed.update(node.input)
                nodes.append(node)
        return nodes[::-1]

    def _constant(self, values: NDArray[Any]) -> str:
        key = (values.dtype, values.shape, values.tobytes())
        if key not in self._constants:
            self._constants[key] = self._compact(values)
        return self._constants[key]

    def _compact(self, values: NDArray[Any]) -> str:
        """Stores numbers in few bytes. A runtime widens them once, when it loads the model."""
        if values.size > 64 and values.dtype in (np.float64, np.int64):
            kept = np.flatnonzero(values)
            if 0 < 4 * len(kept) < values.size:
                zero = numpy_helper.from_array(np.zeros(1, values.dtype))
                zeros = self("ConstantOfShape", [values.size], value=zero)
                flat = self("ScatterElements", zeros, kept, values.ravel()[kept])
                return self("Reshape", flat, values.shape)
            for dtype in (np.int8, np.uint8, np.int16, np.int32, np.float32):
                with np.errstate(all="ignore"):
                    narrow = values.astype(dtype)
                if (narrow.astype(values.dtype) == values).all():
                    return self.cast(self._constant(narrow), values.dtype)
        return self("Constant", value=numpy_helper.from_array(values))


def tensor_type(dtype: DTypeLike) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
