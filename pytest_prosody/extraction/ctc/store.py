"""Finding the CTC model, naming it, and keeping its export in the user's cache."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pytest_prosody.errors import ModelError
from pytest_prosody.extraction.cache import cached
from pytest_prosody.extraction.hub import announced, fetch_files, first_present
from pytest_prosody.files import safe_file_name, write_atomically
from pytest_prosody.settings import DEFAULT_MODEL, Settings

EXPORT_VERSION = 2
_DESCRIPTION_FILES = ["config.json", "vocab.json"]
_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
_DEFAULT_WEIGHTS_SHA256 = "8aa76ab2243c81747a1f832954586bc566090c83a0ac167df6f31f0fa917d74a"
_PLAIN_WAV2VEC2 = {
    "model_type": "wav2vec2",
    "conv_kernel": [10, 3, 3, 3, 3, 2, 2],
    "conv_stride": [5, 2, 2, 2, 2, 2, 2],
    "feat_extract_activation": "gelu",
    "hidden_act": "gelu",
    "add_adapter": False,
    "adapter_attn_dim": None,
}
_PINNED = r"[\w.-]+/[\w.-]+@[0-9a-f]{40}"
_WAY_OUT = (
    "Check the name and the network, run `pytest-prosody models fetch` where there is one, or set "
    'PROSODY_MODEL to a local folder. metrics="pitch" needs no model.'
)


@dataclass(frozen=True)
class Vocabulary:
    tokens: tuple[str, ...]
    """Lower case, by index. Special tokens are empty."""
    blank: int
    separator: int


def model_identity(settings: Settings) -> str:
    """`name@revision`. A local folder is named by its weights, so it can move."""
    if re.fullmatch(_PINNED, settings.model):
        return settings.model
    if folder := _local_folder(settings.model):
        weights = _local_weights(folder)
        status = weights.stat()
        digest = _weights_digest(weights, (status.st_size, status.st_mtime_ns), settings)
        return DEFAULT_MODEL if digest == _DEFAULT_WEIGHTS_SHA256 else f"local@{digest[:40]}"
    return _pinned(settings.model, settings.cache_dir)


def _local_folder(model: str) -> Path | None:
    path = Path(model).expanduser()
    if path.is_dir():
        return path.resolve()
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+(@.+)?", model):
        raise ModelError(f"The model {model!r} is neither a folder nor owner/name. {_WAY_OUT}")
    return None


def _local_weights(folder: Path) -> Path:
    weights = [folder / name for name in _WEIGHT_FILES if (folder / name).is_file()]
    if not weights or not all((folder / name).is_file() for name in _DESCRIPTION_FILES):
        raise ModelError(
            f"{folder} is not a CTC model. It needs config.json, vocab.json, and "
            f"{' or '.join(_WEIGHT_FILES)}."
        )
    return weights[0]


@cache
def _weights_digest(path: Path, version: tuple[int, int], settings: Settings) -> str:
    def digest() -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return str(cached(settings, ["weights", str(path), version], digest))


@cache
def _pinned(model: str, cache_dir: Path) -> str:
    """The commit that a name stood for when first used. It is kept, so later runs ask nobody."""
    repository, _, revision = model.partition("@")
    if not revision and DEFAULT_MODEL.startswith(f"{repository}@"):
        return DEFAULT_MODEL
    record = cache_dir / "models" / f"{safe_file_name(model)}.revision"
    with suppress(OSError, ValueError):
        if re.fullmatch(_PINNED, pinned := record.read_text("utf-8")):
            return pinned
    snapshot = _description(f"{repository}@{revision or 'main'}")
    pinned = f"{repository}@{snapshot.name}"
    with suppress(OSError):
        write_atomically(record, pinned)
    return pinned


def _description(model: str) -> Path:
    """The small files, which show whether the weights are worth their download."""
    folder = fetch_files(model, _DESCRIPTION_FILES, "to see what it is", _WAY_OUT)
    read_vocabulary(folder)
    return folder


def source_folder(settings: Settings) -> Path:
    """The model as transformers reads it, downloaded if need be."""
    if folder := _local_folder(settings.model):
        _local_weights(folder)
        return folder
    model = model_identity(settings)
    if model == DEFAULT_MODEL:
        names = [*_DESCRIPTION_FILES, _WEIGHT_FILES[0]]
        return fetch_files(model, names, "to time words, once (380 MB)", _WAY_OUT)
    _description(model)
    if weights := first_present(model, _WEIGHT_FILES, _WAY_OUT):
        return fetch_files(model, [weights], "to time words, once", _WAY_OUT)
    raise ModelError(f"{model} has no {' or '.join(_WEIGHT_FILES)}. Name a model that has one.")


def exported_folder(settings: Settings) -> Path:
    """The ONNX export, made on first use. Any number of processes may ask at once."""
    name = re.sub(r"[^\w.-]", "--", model_identity(settings))
    folder = settings.cache_dir / "models" / f"{name}-v{EXPORT_VERSION}"
    if folder.is_dir():
        return folder
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                _export(source_folder(settings), folder)
    except OSError as error:
        raise ModelError(
            f"The model cannot be stored in {folder.parent} ({error.strerror}). "
            "Set PROSODY_CACHE_DIR to a folder that can be written."
        ) from None
    return folder


def _export(source: Path, folder: Path) -> None:
    from tempfile import mkdtemp

    read_vocabulary(source)
    for abandoned in folder.parent.glob(f"{folder.name}.partial*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # A name of its own, since the export of a killed run may still be writing.
    partial = Path(mkdtemp(prefix=f"{folder.name}.partial", dir=folder.parent))
    command = [
        sys.executable,
        "-m",
        "pytest_prosody.extraction.ctc.export",
        str(source),
        str(partial),
    ]
    with announced(f"converting the model for the CPU, once, into {folder.parent}"):
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if result.returncode:
            reason = (result.stderr.strip().splitlines() or ["it was killed"])[-1]
            raise ModelError(f"{source} cannot be converted: {reason}")
    for name in _DESCRIPTION_FILES:
        shutil.copyfile(source / name, partial / name)
    partial.chmod(0o755)
    partial.rename(folder)


def read_vocabulary(folder: Path) -> Vocabulary:
    """The model's tokens, once it is known to be of a kind that can time words."""
    try:
        config, indexes = (json.loads((folder / name).read_bytes()) for name in _DESCRIPTION_FILES)
        _require_wav2vec2_for_ctc(folder, config)
        by_index = {index: token for token, index in indexes.items()}
        tokens = [by_index.get(index, "") for index in range(config["vocab_size"])]
        places = range(len(tokens))
        return Vocabulary(
            tuple(token.lower() if len(token) == 1 and token != "|" else "" for token in tokens),
            places.index(config["pad_token_id"]),
            places.index(indexes["|"]),
        )
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(
            f"{folder} is not a character CTC model with '|' between words ({error!r}). "
            "Name another, or delete the folder if it is a damaged download."
        ) from None


def _require_wav2vec2_for_ctc(folder: Path, config: dict[str, Any]) -> None:
    for key, usual in _PLAIN_WAV2VEC2.items():
        if (found := config.get(key, usual)) != usual:
            raise ModelError(
                f"{folder} is not a plain wav2vec2 model: its {key} is {found!r}. Name one that is."
            )
    # The first CTC models were saved as Wav2Vec2ForMaskedLM.
    if (kinds := config.get("architectures")) and not re.search("CTC|MaskedLM", str(kinds)):
        raise ModelError(f"{folder} is a {kinds[0]}. Name a model that is trained for CTC.")
