"""The graph of wav2vec2's convolutions, which turn samples into frames."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pytest_prosody.extraction.ctc.graph import Graph, Weights, combined
from pytest_prosody.extraction.ctc.redundancy import NORM_EPSILON, spanning_channels

_LAYERS = "feature_extractor.conv_layers"
_ROOT_HALF = np.float32(np.sqrt(0.5))


def front_end(config: Any, weights: Mapping[str, Weights]) -> bytes:
    """Windows of samples, and their moments over the whole piece -> (frames, hidden size)."""
    width = config.conv_kernel[0]
    graph = Graph(weights, windows=[None, width], mean=[1, width], covariance=[width, width])
    by_frame = config.feat_extract_norm == "layer"
    frames = "windows"
    # The last of the layers that read the windows.
    first = 0 if by_frame else 1
    for index in range(first, len(config.conv_stride)):
        weight, stride = _weight(graph, index), config.conv_stride[index]
        if index > first:
            windows = graph.windows(frames, graph.taps(frames, len(weight), stride))
            # A GELU reaches much further above zero than below.
            frames = graph.product(graph.rounded_by_row(windows, zero=64), np.concatenate(weight))
        elif by_frame:
            frames = graph.op("MatMul", frames, weight[:, 0])
        else:
            frames = _first_two_layers(graph, stride)
        if config.conv_bias:
            frames = graph.op("Add", frames, weights[f"{_LAYERS}.{index}.conv.bias"])
        if by_frame:
            frames = graph.norm(frames, f"{_LAYERS}.{index}.layer_norm", NORM_EPSILON)
        frames = graph.op("Gelu", frames)
    frames = graph.norm(frames, "feature_projection.layer_norm", config.layer_norm_eps)
    return graph.serialise(graph.op("Gemm", frames, *graph.layer("feature_projection.projection")))


def _weight(graph: Graph, index: int) -> Weights:
    """(taps, inputs, outputs)"""
    return graph.weights[f"{_LAYERS}.{index}.conv.weight"].T


def _first_two_layers(graph: Graph, stride: int) -> str:
    """With u = x / √2, the GELU between them is (u + u erf(u)) / √2.

    The first term is linear in the samples. For the second, a few of the channels are enough.
    """
    filters, weight = _weight(graph, 0)[:, 0], _weight(graph, 1) * _ROOT_HALF
    gain, shift = graph.layer(f"{_LAYERS}.0.layer_norm")
    channels, mixture = spanning_channels(filters, gain, shift, np.linalg.norm(weight, axis=(0, 2)))
    first = _normalised_over_time(graph, filters, gain * _ROOT_HALF, shift * _ROOT_HALF)
    samples = graph.op("Pad", graph.op("Sub", "windows", "mean"), [0, 0, 0, 1], np.float32(1))
    taps = graph.taps(samples, len(weight), stride)

    kept = graph.op("MatMul", samples, graph.op("Gather", first, channels, axis=1))
    even = graph.windows(graph.op("Mul", kept, graph.op("Erf", kept)), taps)
    rows = graph.rounded_by_row(even, zero=0, least=0)
    second_term = graph.product(rows, np.concatenate(combined(mixture, weight)))
    both = graph.op("Concat", *(graph.op("MatMul", first, tap) for tap in weight), axis=0)
    return graph.op("Gemm", graph.windows(samples, taps), both, second_term)


def _normalised_over_time(graph: Graph, filters: Weights, gain: Weights, shift: Weights) -> str:
    """The filters with their group norm folded in, for centred windows that end with a one.

    They are linear, so each channel's mean and variance follow from those of the windows.
    """
    spread = graph.op("Mul", graph.op("MatMul", "covariance", filters), filters)
    variance = graph.op("Add", graph.op("ReduceSum", spread, [0]), np.float32(NORM_EPSILON))
    gains = graph.op("Div", gain, graph.op("Sqrt", variance))
    return graph.op("Concat", graph.op("Mul", gains, filters), shift[None], axis=0)
