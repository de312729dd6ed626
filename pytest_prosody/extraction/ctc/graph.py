"""A small builder for ONNX graphs whose matrix products run in int8."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = NDArray[np.float32]
_RUNTIME_OPERATORS = {"MatMulIntegerToFloat", "MultiHeadAttention"}
_SMALLEST_STEP = np.float32(1e-20)


def quantise(weight: Weights) -> tuple[NDArray[np.int8], Weights]:
    """An (inputs, outputs) matrix as int8, with one scale per output.

    Without VNNI, x86 adds the products of each two neighbouring rows in 16 bits and saturates.
    The scale keeps every such pair within 128, and 255 * 128 fits, so all CPUs get the same sums.
    """
    pairs = np.pad(weight, ((0, len(weight) % 2), (0, 0))).reshape(-1, 2, weight.shape[1])
    reach = np.maximum(np.abs(pairs.sum(axis=1)).max(axis=0), np.abs(weight).max(axis=0))
    scale = (np.maximum(reach, 1e-12) / 127).astype(np.float32)
    return np.round(weight / scale).astype(np.int8), scale


def combined(first: Weights, second: Weights) -> Weights:
    """first @ second, whatever order BLAS adds in, so that every export is the same."""
    return np.asarray(np.matmul(first, second, dtype=np.float64), np.float32)


class Rounded(NamedTuple):
    """Rows in uint8. They stand for (integers - zero) * step."""

    integers: str
    step: str
    zero: str
    by_row: bool = False


class Graph:
    """Values are referred to by name. Any other operand becomes a constant."""

    def __init__(self, weights: Mapping[str, Weights], **input_shapes: list[int | None]) -> None:
        self.weights = weights
        self._inputs = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
            for name, shape in input_shapes.items()
        ]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, operator: str, *operands: str | ArrayLike, **attributes: Any) -> str:
        return self._node(operator, operands, attributes, outputs=1)[0]

    def layer(self, name: str) -> tuple[Weights, Weights]:
        """A layer's weight, with its outputs last, and its bias."""
        return self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]

    def norm(self, frames: str, name: str, epsilon: float) -> str:
        return self.op("LayerNormalization", frames, *self.layer(name), epsilon=epsilon)

    def rounded(self, rows: str) -> Rounded:
        """With one step for all rows, which must be of like size."""
        integers, step, zero = self._node("DynamicQuantizeLinear", [rows], {}, outputs=3)
        return Rounded(integers, step, zero)

    def rounded_by_row(self, rows: str, zero: int, least: float | None = None) -> Rounded:
        """With a step for each row, so that quiet frames are not rounded away.

        `zero` of the levels are negative. A known `least` value saves looking for it.
        """
        above = self.op("Div", self.op("ReduceMax", rows, [1]), np.float32(255 - zero))
        lowest = self.op("ReduceMin", rows, [1]) if least is None else np.float32(least)
        below = self.op("Div", lowest, np.float32(-max(zero, 1)))
        step = self.op("Max", above, below, _SMALLEST_STEP)
        steps, level = self.op("Squeeze", step, [1]), self._constant(np.uint8(zero))
        levels = self.op("Expand", level, self.op("Shape", steps))
        integers = self.op("QuantizeLinear", rows, steps, levels, axis=0)
        return Rounded(integers, step, level, by_row=True)

    def product(self, rows: Rounded, weight: Weights, bias: Weights | None = None) -> str:
        """rows @ weight + bias"""
        if rows.by_row and bias is not None:
            # ONNX Runtime would multiply the bias by each row's step too.
            return self.op("Add", self.product(rows, weight), bias)
        integers, scale = quantise(weight)
        operands = rows.integers, integers, rows.step, scale, rows.zero, ""
        return self.op("MatMulIntegerToFloat", *operands, "" if bias is None else bias)

    def taps(self, frames: str, kernel: int, stride: int) -> str:
        """The indexes of the frames that each output of a convolution sees."""
        count = self.op("Squeeze", self.op("Shape", frames, end=1))
        starts = self.op("Range", 0, self.op("Sub", count, kernel - 1), stride)
        return self.op("Add", self.op("Unsqueeze", starts, [1]), np.arange(kernel))

    def windows(self, frames: str, taps: str) -> str:
        """(frames, channels) -> (outputs, kernel * channels), so a convolution is a product."""
        return self.op("Flatten", self.op("Gather", frames, taps))

    def serialise(self, output: str) -> bytes:
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "ctc", self._inputs, [result], self._constants)
        operator_sets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operator_sets, ir_version=9)
        return bytes(model.SerializeToString())

    def _node(
        self,
        operator: str,
        operands: Sequence[str | ArrayLike],
        attributes: dict[str, Any],
        outputs: int,
    ) -> list[str]:
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        name = f"{operator}_{len(self._nodes)}"
        names = [f"{name}_{index}" for index in range(outputs)]
        domain = "com.microsoft" if operator in _RUNTIME_OPERATORS else None
        self._nodes.append(
            helper.make_node(operator, inputs, names, name, domain=domain, **attributes)
        )
        return names

    def _constant(self, value: ArrayLike) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
