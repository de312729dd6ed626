"""The graph of wav2vec2's transformer, which turns frames into log probabilities."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from pytest_prosody.extraction.ctc.graph import Graph, Rounded, Weights, combined

_POSITIONS_AT_ONCE = 2
_LEAST_GELU = -0.17


def encoder(config: Any, weights: Mapping[str, Weights]) -> bytes:
    """(frames, hidden size) -> (frames, tokens)."""
    graph = Graph(weights, frames=[None, config.hidden_size])
    layers = [f"encoder.layers.{index}" for index in range(config.num_hidden_layers)]
    blocks = [(layer, kind) for layer in layers for kind in ("attention", "feed_forward")]
    norms = [f"{layer}.{norm}" for layer in layers for norm in ("layer_norm", "final_layer_norm")]
    # In either layout, one norm precedes each block and one the head.
    norms.insert(len(norms) if config.do_stable_layer_norm else 0, "encoder.layer_norm")
    frames = graph.op("Add", "frames", _position(graph, config.num_conv_pos_embedding_groups))
    for (layer, kind), norm in zip(blocks, norms[:-1], strict=True):
        frames = _block(graph, config, frames, norm, f"{layer}.{kind}")
    frames = graph.norm(frames, norms[-1], config.layer_norm_eps)
    return graph.serialise(
        graph.op("LogSoftmax", graph.op("Gemm", frames, *graph.layer("lm_head")))
    )


def _position(graph: Graph, groups: int) -> str:
    """The grouped convolution that tells frames where they are.

    A group is too narrow for an efficient product, so each row makes several frames.
    """
    step = _POSITIONS_AT_ONCE
    stored, bias = graph.layer("encoder.pos_conv_embed.conv")
    kernel, width, _ = stored.shape
    padded = graph.op("Pad", "frames", [kernel // 2, 0, (kernel - 1) // 2 + step - 1, 0])
    taps = graph.taps(padded, kernel + step - 1, step)
    parts = []
    for group, own in enumerate(np.split(stored, groups, axis=2)):
        moved = [np.pad(own, ((at, step - 1 - at), (0, 0), (0, 0))) for at in range(step)]
        weight = np.concatenate(moved, axis=2).reshape(-1, step * width)
        rows = graph.rounded(graph.op("Slice", padded, [group * width], [(group + 1) * width], [1]))
        mixed = graph.product(rows._replace(integers=graph.windows(rows.integers, taps)), weight)
        parts.append(graph.op("Reshape", mixed, [-1, width]))
    count = graph.op("Shape", "frames", end=1)
    joined = graph.op("Slice", graph.op("Concat", *parts, axis=1), [0], count)
    return graph.op("Gelu", graph.op("Add", joined, bias))


def _block(graph: Graph, config: Any, frames: str, norm: str, name: str) -> str:
    """A norm, then attention or a feed-forward layer, added to what came in.

    The norm's shift and gain make a few channels huge, and int8 would lose the others. So they
    move into the weights, but for half of the gain before attention, where it evens channels out.
    That is measured on the base layout. The large one keeps its gain, and a step for each row.
    """
    attends = name.endswith("attention")
    large = config.do_stable_layer_norm
    rounded: Callable[[str], Rounded] = (
        partial(graph.rounded_by_row, zero=128) if large else graph.rounded
    )
    gain, shift = graph.layer(norm)
    early = np.maximum(np.abs(gain), 1e-6) ** (1 if large else 0.5 if attends else 0)
    normal = graph.op("LayerNormalization", frames, early, epsilon=config.layer_norm_eps)
    rows = rounded(normal)

    def linear(layer: str) -> str:
        weight, bias = graph.layer(f"{name}.{layer}")
        scaled = np.asarray(weight * (gain / early)[:, None], np.float32)
        return graph.product(rows, scaled, bias + combined(shift, weight))

    if attends:
        parts = [graph.op("Unsqueeze", linear(f"{part}_proj"), [0]) for part in "qkv"]
        attended = graph.op("MultiHeadAttention", *parts, num_heads=config.num_attention_heads)
        inner = rounded(graph.op("Squeeze", attended, [0]))
    else:
        wide = graph.op("Gelu", linear("intermediate_dense"))
        inner = graph.rounded_by_row(wide, zero=24, least=_LEAST_GELU)
    weight, bias = graph.layer(f"{name}.{'out_proj' if attends else 'output_dense'}")
    if not large:
        frames, bias = graph.op("Mul", normal, gain / early), bias + shift
    return graph.op("Add", graph.op("Add", frames, bias), graph.product(inner, weight))
