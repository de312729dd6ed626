"""The CTC model in float32 through torch, for a GPU."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from pytest_prosody.audio.clip import Samples
from pytest_prosody.errors import ModelError
from pytest_prosody.extraction.ctc.pieces import standardise
from pytest_prosody.extraction.torch_support import inferring, loading


def load_torch_model(folder: Path, device: str = "cpu") -> Any:
    with loading(f"{folder} on {device!r}"):
        from transformers import Wav2Vec2ForCTC

        model, info = Wav2Vec2ForCTC.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True
        )
        # transformers would fill these with random numbers. The mask is only for training.
        if missing := sorted(set(info["missing_keys"]) - {"wav2vec2.masked_spec_embed"}):
            raise ModelError(f"{folder} lacks {missing[0]}. Name a model that is trained for CTC.")
        return model.to(device).eval()


class TorchRunner:
    def __init__(self, folder: Path, device: str) -> None:
        self._model = load_torch_model(folder, device)

    def __call__(
        self, pieces: Sequence[Samples], meanwhile: Callable[[], object] = lambda: None
    ) -> list[Samples]:
        meanwhile()
        return [self._log_probabilities(piece) for piece in pieces]

    def _log_probabilities(self, piece: Samples) -> Samples:
        with inferring(self._model.device):
            batch = torch.from_numpy(standardise(piece))[None].to(self._model.device)
            result: Samples = self._model(batch).logits[0].log_softmax(-1).cpu().numpy()
        return result
