"""The two Vox-Profile checkpoints (arXiv 2505.14648), on a stock WavLM backbone."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from pytest_prosody.audio.clip import Samples
from pytest_prosody.errors import ModelError
from pytest_prosody.extraction.torch_support import inferring, loading

_HEADS = {
    "age-sex": {"age_dist": 1, "sex": 2},
    "emotion-dim": {"arousal": 1, "valence": 1, "dominance": 1},
}
_TRAINING_ONLY = ("dataset_layer.", "gender_layer.")


class VoxProfile(nn.Module):
    """Attributes bear the checkpoint's names, and every size is read from its tensors."""

    def __init__(self, tensors: dict[str, Tensor], name: str) -> None:
        from transformers import WavLMModel

        super().__init__()
        config = backbone_config(tensors)
        width = len(tensors["model_seq.0.weight"])
        self.heads = _HEADS[name]
        self.backbone_model: Any = WavLMModel(config)
        self.weights = nn.Parameter(torch.empty(len(tensors["weights"])))
        if len(self.weights) - config.num_hidden_layers not in (0, 1):
            raise ValueError(
                f"it mixes {len(self.weights)} states of {config.num_hidden_layers} layers"
            )
        # Each Identity stands where training had dropout.
        self.model_seq = nn.Sequential(
            *(nn.Conv1d(config.hidden_size, width, 1), nn.ReLU(), nn.Identity()),
            *(nn.Conv1d(width, width, 1), nn.ReLU(), nn.Identity()),
            nn.Conv1d(width, width, 1),
        )
        for head, outputs in self.heads.items():
            layers = nn.Linear(width, width), nn.ReLU(), nn.Linear(width, outputs)
            self.add_module(f"{head}_layer", nn.Sequential(*layers))

    def forward(self, window: Samples) -> dict[str, float]:
        with inferring(self.weights.device):
            return self._scores(torch.tensor(window, device=self.weights.device))

    def _scores(self, signal: Tensor) -> dict[str, float]:
        signal = (signal - signal.mean()) / (signal.var(correction=0) + 1e-7).sqrt()
        output = self.backbone_model(signal[None], output_hidden_states=True)
        # The last state is wanted after the closing LayerNorm, which hidden_states may lack.
        states = [*output.hidden_states[:-1], output.last_hidden_state][-len(self.weights) :]
        mixed = torch.einsum("s,sbtc->bct", self.weights.softmax(0), torch.stack(states))
        pooled = self.model_seq(mixed).mean(dim=2)[0]
        raw = {head: self.get_submodule(f"{head}_layer")(pooled) for head in self.heads}
        if "sex" in raw:
            return {
                "sex": raw["sex"].softmax(0)[0].item(),
                "age": 100 * raw["age_dist"].sigmoid().item(),
            }
        return {head: value.sigmoid().item() for head, value in raw.items()}


def backbone_config(tensors: dict[str, Tensor]) -> Any:
    from transformers import WavLMConfig

    layer = "backbone_model.encoder.layers.0"
    hidden, channels = tensors["backbone_model.feature_projection.projection.weight"].shape
    if "backbone_model.feature_extractor.conv_layers.1.layer_norm.weight" not in tensors:
        raise ValueError("its backbone is not WavLM Large")
    return WavLMConfig(
        hidden_size=hidden,
        num_hidden_layers=24,
        num_attention_heads=tensors[f"{layer}.attention.rel_attn_embed.weight"].shape[1],
        intermediate_size=len(tensors[f"{layer}.feed_forward.intermediate_dense.weight"]),
        conv_dim=[channels] * 7,
        do_stable_layer_norm=True,
        feat_extract_norm="layer",
    )


def merge_adapters(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Add each LoRA product to its weight, once, scaled by 1 / rank."""
    merged = dict(tensors)
    for key in (key for key in tensors if key.endswith(".lora_A")):
        layer = key.removesuffix(".lora_A")
        down, up = merged.pop(key), merged.pop(f"{layer}.lora_B")
        merged[f"{layer}.weight"] = merged[f"{layer}.weight"] + up @ down / len(down)
    return merged


def from_tensors(tensors: dict[str, Tensor], name: str) -> VoxProfile:
    """A missing, unknown or misshapen tensor is an error."""
    used = {
        key: each.float() for key, each in tensors.items() if not key.startswith(_TRAINING_ONLY)
    }
    try:
        with torch.device("meta"):
            model = VoxProfile(used, name)
        model.load_state_dict(merge_adapters(used), strict=True, assign=True)
    except (KeyError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"These are not the weights of Vox-Profile's {name} model: "
            f"{' '.join(repr(error).split())[:300]}. Download them again."
        ) from None
    return model.eval()


@lru_cache(maxsize=2)
def load_vox_profile(weights: Path, name: str, device: str) -> VoxProfile:
    with loading(f"{weights} on {device!r}"):
        from safetensors.torch import load_file

        return from_tensors(load_file(weights), name).to(device)
