"""Writes a wav2vec2 CTC model as two int8 ONNX graphs.

The graphs are built from the weights, not traced, so that the convolutions become matrix
products and the front end can run in blocks that stay in the CPU's cache.

Run as a module, in a process of its own, so that the test process never holds torch.
"""

import sys
from pathlib import Path

import torch

from pytest_prosody.extraction.ctc.encoder import encoder
from pytest_prosody.extraction.ctc.front_end import front_end
from pytest_prosody.extraction.ctc.torch_runner import load_torch_model
from pytest_prosody.files import write_atomically


def export(source: Path, target: Path) -> None:
    model = load_torch_model(source)
    weights = {
        name.removeprefix("wav2vec2."): tensor.numpy()
        for name, tensor in model.state_dict().items()
    }
    # The stored tensors are this weight's norm and direction.
    position = model.wav2vec2.encoder.pos_conv_embed.conv.weight
    weights["encoder.pos_conv_embed.conv.weight"] = position.detach().numpy()
    write_atomically(target / "front_end.onnx", front_end(model.config, weights))
    write_atomically(target / "encoder.onnx", encoder(model.config, weights))


if __name__ == "__main__":
    # The sum in a weight's norm would otherwise depend on the number of cores.
    torch.set_num_threads(1)
    export(Path(sys.argv[1]), Path(sys.argv[2]))
