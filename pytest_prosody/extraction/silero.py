"""Silero's VAD model, rearranged once so that it runs nearly three times as fast."""

import zlib
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pytest_prosody.errors import ModelError
from pytest_prosody.extraction.runtime import open_session
from pytest_prosody.files import write_atomically

_VERSION = 1
_DEFAULTS: dict[str, Any] = {"group": 1, "strides": [1], "dilations": [1], "pads": [0, 0]}


@cache
def silero(cache_dir: Path | None = None) -> Any:
    """Its session. Without a cache that can be written, the model runs as it was shipped."""
    # Importing silero_vad would load torch and set it to one thread for the whole process.
    package = find_spec("silero_vad")
    if package is None or package.origin is None:
        raise ModelError("Silero VAD is not installed. Run: pip install 'silero-vad>=6.3'")
    path = Path(package.origin).parent / "data" / "silero_vad_16k_sequence.onnx"
    if cache_dir:
        with suppress(OSError):
            path = _kept(path.read_bytes(), cache_dir)
    return open_session(path, 1)


def _kept(shipped: bytes, cache_dir: Path) -> Path:
    path = cache_dir / "models" / f"silero-{zlib.crc32(shipped):08x}-v{_VERSION}" / "vad.onnx"
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, _with_batches_as_images(shipped))
    return path


def _with_batches_as_images(shipped: bytes) -> bytes:
    """ONNX Runtime convolves a batch one tiny window at a time, but an image in one product."""
    import onnx
    from onnx.helper import get_attribute_value, make_node

    model = onnx.load_from_string(shipped)
    nodes = [make_node("Constant", [], ["axis_0"], value_ints=[0])]
    nodes.append(make_node("Constant", [], ["axis_3"], value_ints=[3]))
    for node in model.graph.node:
        if node.op_type != "Conv":
            nodes.append(node)
            continue
        given = _DEFAULTS | {each.name: get_attribute_value(each) for each in node.attribute}
        (batch, weight, *bias), (result,) = node.input, node.output
        turned, image, kernel, convolved, rows = (f"{result}_{step}" for step in range(5))
        nodes += [
            make_node("Transpose", [batch], [turned], perm=[1, 2, 0]),
            make_node("Unsqueeze", [turned, "axis_0"], [image]),
            make_node("Unsqueeze", [weight, "axis_3"], [kernel]),
            make_node(
                "Conv",
                [image, kernel, *bias],
                [convolved],
                group=given["group"],
                strides=[*given["strides"], 1],
                dilations=[*given["dilations"], 1],
                pads=[given["pads"][0], 0, given["pads"][1], 0],
            ),
            make_node("Squeeze", [convolved, "axis_0"], [rows]),
            make_node("Transpose", [rows], [result], perm=[2, 0, 1]),
        ]
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return bytes(model.SerializeToString())
