"""A small builder for ONNX graphs whose matrix products run in int8."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = NDArray[np.float32]
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "MultiHeadAttention"}


def quantise(weight: Weights) -> tuple[NDArray[np.int8], Weights]:
    """An (inputs, outputs) matrix as int8, with one scale per output.

    Without VNNI, x86 adds the products of each two neighbouring rows in 16 bits and saturates.
    The scale keeps every such pair within 128, and 255 * 128 fits, so all CPUs get the same sums.
    """
    pairs = np.pad(weight, ((0, len(weight) % 2), (0, 0))).reshape(-1, 2, weight.shape[1])
    reach = np.maximum(np.abs(pairs.sum(axis=1)).max(axis=0), np.abs(weight).max(axis=0))
    scale = (np.maximum(reach, 1e-12) / 127).astype(np.float32)
    return np.round(weight / scale).astype(np.int8), scale


class Graph:
    """Values are referred to by name. Any other operand becomes a constant."""

    def __init__(self, **input_shapes: list[int | None]) -> None:
        self._inputs = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
            for name, shape in input_shapes.items()
        ]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, operator: str, *operands: str | ArrayLike, **attributes: Any) -> str:
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        output = f"{operator}_{len(self._nodes)}"
        domain = "com.microsoft" if operator in _RUNTIME_OPERATORS else None
        self._nodes.append(
            helper.make_node(operator, inputs, [output], output, domain=domain, **attributes)
        )
        return output

    def product(
        self, rows: str, weight: Weights, bias: Weights | None, peak: str | None = None
    ) -> str:
        """rows @ weight + bias, in int8. `peak` is `self.peak(rows)`, where that is known."""
        # One scale for the whole input would round quiet frames away, so each gets its own.
        peak = peak or self.peak(rows)
        scaled = self.op("DynamicQuantizeMatMul", self.op("Div", rows, peak), *quantise(weight))
        result = self.op("Mul", scaled, peak)
        return result if bias is None else self.op("Add", result, bias)

    def peak(self, rows: str) -> str:
        largest = self.op("ReduceMax", rows, [-1])
        smallest = self.op("ReduceMin", rows, [-1])
        return self.op("Max", largest, self.op("Neg", smallest), np.float32(1e-20))

    def convolution(
        self, frames: str, weight: Weights, bias: Weights | None, kernel: int, stride: int
    ) -> str:
        """Over (frames, channels), as a product. `weight` is (kernel * channels, outputs)."""
        count = self.op("Squeeze", self.op("Shape", frames, end=1))
        starts = self.op("Range", 0, self.op("Sub", count, kernel - 1), stride)
        taps = self.op("Add", self.op("Unsqueeze", starts, [1]), np.arange(kernel))

        def windows(rows: str) -> str:
            return self.op("Flatten", self.op("Gather", rows, taps))

        peak = self.op("ReduceMax", windows(self.peak(frames)), [-1])
        return self.product(windows(frames), weight, bias, peak)

    def serialise(self, output: str) -> bytes:
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "ctc", self._inputs, [result], self._constants)
        operator_sets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operator_sets, ir_version=9)
        return bytes(model.SerializeToString())

    def _constant(self, value: ArrayLike) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
