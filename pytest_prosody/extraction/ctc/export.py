"""Writes a wav2vec2 CTC model as two int8 ONNX graphs.

The graphs are built from the weights, not traced, so that the convolutions become matrix
products and the front end can run in blocks that stay in the CPU's cache.

Run as a module, in a process of its own, so that the test process never holds torch.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from pytest_prosody.extraction.ctc.graph import Graph, Weights
from pytest_prosody.extraction.ctc.torch_runner import load_torch_model
from pytest_prosody.files import write_atomically

_POSITIONS_AT_ONCE = 4


class _Wav2Vec2:
    def __init__(self, model: Any) -> None:
        self.config = model.config
        self.weights: dict[str, Weights] = {
            name.removeprefix("wav2vec2."): tensor.numpy()
            for name, tensor in model.state_dict().items()
        }
        # The stored tensors are this weight's norm and direction.
        self.position_weight = model.wav2vec2.encoder.pos_conv_embed.conv.weight.detach().numpy()

    def front_end(self) -> bytes:
        """Windows of samples, and their moments over the whole piece -> (frames, hidden size)."""
        width = self.config.conv_kernel[0]
        graph = Graph(windows=[None, width], mean=[1, width], covariance=[width, width])
        frames = "windows"
        shapes = zip(self.config.conv_kernel, self.config.conv_stride, strict=True)
        for index, (kernel, stride) in enumerate(shapes):
            layer = f"feature_extractor.conv_layers.{index}"
            stored = self.weights[f"{layer}.conv.weight"]
            weight = stored.transpose(2, 1, 0).reshape(-1, len(stored))
            bias = self.weights.get(f"{layer}.conv.bias")
            if index == 1:
                frames, weight = self._balanced(graph, frames, weight)
            if index > 0:
                frames = graph.convolution(frames, weight, bias, kernel, stride)
            elif self.config.feat_extract_norm == "group":
                frames = self._normalised_over_time(graph, weight, f"{layer}.layer_norm")
            else:
                frames = graph.op("Gemm", frames, weight, "" if bias is None else bias)
            if self.config.feat_extract_norm == "layer":
                frames = self._norm(graph, frames, f"{layer}.layer_norm")
            frames = graph.op("Gelu", frames)
        frames = self._norm(graph, frames, "feature_projection.layer_norm")
        return graph.serialise(self._exact_linear(graph, frames, "feature_projection.projection"))

    def _balanced(self, graph: Graph, frames: str, weight: Weights) -> tuple[str, Weights]:
        """The same product, with the spread of channel sizes shared between frames and weights.

        The first layer's gains differ a hundredfold, and int8 would lose the small channels.
        """
        gains = np.abs(self.weights["feature_extractor.conv_layers.0.layer_norm.weight"])
        by_tap = weight.reshape(-1, len(gains), weight.shape[1])
        scale = np.sqrt((by_tap.std(axis=(0, 2)) + 1e-5) / (gains + 1e-4))
        return graph.op("Mul", frames, scale), (by_tap / scale[:, None]).reshape(weight.shape)

    def _normalised_over_time(self, graph: Graph, weight: Weights, norm: str) -> str:
        """The first convolution with its group norm folded in.

        It is linear, so each channel's mean and variance follow from those of the windows.
        """
        spread = graph.op("Mul", graph.op("MatMul", "covariance", weight), weight)
        variance = graph.op("Add", graph.op("ReduceSum", spread, [0]), np.float32(1e-5))
        gain = graph.op("Div", self.weights[f"{norm}.weight"], graph.op("Sqrt", variance))
        centred = graph.op("Sub", "windows", "mean")
        return graph.op(
            "Gemm", centred, graph.op("Mul", gain, weight), self.weights[f"{norm}.bias"]
        )

    def encoder(self) -> bytes:
        """(1, frames, hidden size) -> log probabilities, (1, frames, tokens)."""
        graph = Graph(frames=[1, None, self.config.hidden_size])
        norm_first = self.config.do_stable_layer_norm
        frames = graph.op("Add", "frames", self._position(graph))
        if not norm_first:
            frames = self._norm(graph, frames, "encoder.layer_norm")
        for index in range(self.config.num_hidden_layers):
            layer = f"encoder.layers.{index}"
            for block, norm in (
                (self._attention, f"{layer}.layer_norm"),
                (self._feed_forward, f"{layer}.final_layer_norm"),
            ):
                entering = self._norm(graph, frames, norm) if norm_first else frames
                frames = graph.op("Add", frames, block(graph, entering, layer))
                if not norm_first:
                    frames = self._norm(graph, frames, norm)
        if norm_first:
            frames = self._norm(graph, frames, "encoder.layer_norm")
        return graph.serialise(graph.op("LogSoftmax", self._exact_linear(graph, frames, "lm_head")))

    def _position(self, graph: Graph) -> str:
        """The grouped convolution that tells frames where they are.

        A group is too narrow for an efficient product, so each row makes several frames.
        """
        step, groups = _POSITIONS_AT_ONCE, self.config.num_conv_pos_embedding_groups
        _, width, kernel = self.position_weight.shape
        padding = [kernel // 2, 0, (kernel - 1) // 2 + step - 1, 0]
        padded = graph.op("Pad", graph.op("Squeeze", "frames", [0]), padding)
        parts = []
        for group, stored in enumerate(np.split(self.position_weight, groups)):
            taps = stored.transpose(2, 1, 0)
            moved = [np.pad(taps, ((at, step - 1 - at), (0, 0), (0, 0))) for at in range(step)]
            weight = np.concatenate(moved, axis=2).reshape(-1, step * width)
            channels = graph.op("Slice", padded, [group * width], [(group + 1) * width], [1])
            mixed = graph.convolution(channels, weight, None, kernel + step - 1, step)
            parts.append(graph.op("Reshape", mixed, [1, -1, width]))
        count = graph.op("Shape", "frames", start=1, end=2)
        joined = graph.op("Slice", graph.op("Concat", *parts, axis=2), [0], count, [1])
        bias = self.weights["encoder.pos_conv_embed.conv.bias"]
        return graph.op("Gelu", graph.op("Add", joined, bias))

    def _attention(self, graph: Graph, frames: str, layer: str) -> str:
        parts = [self._linear(graph, frames, f"{layer}.attention.{part}_proj") for part in "qkv"]
        attended = graph.op("MultiHeadAttention", *parts, num_heads=self.config.num_attention_heads)
        return self._linear(graph, attended, f"{layer}.attention.out_proj")

    def _feed_forward(self, graph: Graph, frames: str, layer: str) -> str:
        wide = self._linear(graph, frames, f"{layer}.feed_forward.intermediate_dense")
        return self._linear(graph, graph.op("Gelu", wide), f"{layer}.feed_forward.output_dense")

    def _linear(self, graph: Graph, frames: str, name: str) -> str:
        return graph.product(frames, self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"])

    def _exact_linear(self, graph: Graph, frames: str, name: str) -> str:
        product = graph.op("MatMul", frames, self.weights[f"{name}.weight"].T)
        return graph.op("Add", product, self.weights[f"{name}.bias"])

    def _norm(self, graph: Graph, frames: str, name: str) -> str:
        gain, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        epsilon = self.config.layer_norm_eps
        return graph.op("LayerNormalization", frames, gain, shift, epsilon=epsilon)


def export(source: Path, target: Path) -> None:
    model = _Wav2Vec2(load_torch_model(source))
    write_atomically(target / "front_end.onnx", model.front_end())
    write_atomically(target / "encoder.onnx", model.encoder())


if __name__ == "__main__":
    export(Path(sys.argv[1]), Path(sys.argv[2]))
