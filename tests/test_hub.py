"""Other CTC models, fetched from a stand-in for Hugging Face."""

import hashlib
import json
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from huggingface_hub import constants, file_download, hf_api, hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from safetensors.torch import load_file

from pytest_prosody import ProsodyError, Settings, evaluate, measure
from pytest_prosody.cli.main import main
from pytest_prosody.extraction.ctc import store
from speech import SHORT
from test_models import tiny_model

NAME, COMMIT = "someone/tiny", "ab" * 20


class Repository(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        self.server.asked.append(name)
        path = self.server.folder / name
        content = path.read_bytes() if path.exists() else b""
        self.send_response(200 if content else 404)
        self.send_header("X-Repo-Commit", self.server.commit)
        self.send_header("Content-Length", len(content))
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        if not content:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


def only_loopback(host, *rest, resolve=socket.getaddrinfo, **options):
    assert host == "127.0.0.1"
    return resolve(host, *rest, **options)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Serves one model. No other host can be reached."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as server:
        server.folder, server.commit, server.asked = tiny_model(tmp_path / "served"), COMMIT, []
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(file_download, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "downloads"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def keep_only_pickled_weights(folder):
    """Under the names that transformers used when that was its format."""
    weights = {
        name.replace("parametrizations.weight.original0", "weight_g").replace(
            "parametrizations.weight.original1", "weight_v"
        ): tensor
        for name, tensor in load_file(folder / "model.safetensors").items()
    }
    torch.save(weights, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


def test_a_model_with_only_pickled_weights_is_fetched_and_then_needs_no_hub(hub, tmp_path):
    keep_only_pickled_weights(hub.folder)
    # As transformers leaves it: the cache knows that this file is absent.
    with pytest.raises(EntryNotFoundError):
        hf_hub_download(NAME, "model.safetensors")
    assert main(["models", "fetch", f"--model={NAME}", f"--cache-dir={tmp_path / 'built'}"]) == 0
    assert "pytorch_model.bin" in hub.asked

    # As in a container that has only the plugin's cache, while the branch moves on.
    shutil.rmtree(tmp_path / "downloads")
    restored = (tmp_path / "built").rename(tmp_path / "restored")
    hub.commit, hub.asked = "cd" * 20, []
    report = evaluate(SHORT[0], "pause_ratio", settings=Settings(model=NAME, cache_dir=restored))
    assert report.instrument.word_timer == f"{NAME}@{COMMIT}"
    assert hub.asked == []


@pytest.mark.parametrize("model", [NAME, f"{NAME}@v1.0", f"{NAME}@{COMMIT}"])
@pytest.mark.parametrize("pickled", [False, True])
def test_downloaded_weights_are_found_without_asking(hub, tmp_path, model, pickled):
    if pickled:
        keep_only_pickled_weights(hub.folder)
    folder = store.source_folder(Settings(model=model, cache_dir=tmp_path / "one"))
    assert {path.name for path in folder.iterdir()} == {path.name for path in hub.folder.iterdir()}
    hub.asked.clear()
    assert store.source_folder(Settings(model=model, cache_dir=tmp_path / "other")) == folder
    assert hub.asked == []


@pytest.mark.parametrize("model", [NAME, f"{NAME}@{COMMIT}"])
@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("config.json", {"model_type": "whisper"}, "its model_type is 'whisper'"),
        ("config.json", {"hidden_act": "relu"}, "its hidden_act is 'relu'"),
        ("config.json", {"adapter_attn_dim": 16}, "its adapter_attn_dim is 16"),
        ("config.json", {"architectures": ["Wav2Vec2ForPreTraining"]}, "trained for CTC"),
        ("config.json", {"pad_token_id": None}, "not a character CTC model"),
        ("vocab.json", {"|": 99}, "not a character CTC model"),
        ("vocab.json", {"eng": {"a": 0}}, "not a character CTC model"),
        ("vocab.json", None, "has no vocab.json"),
    ],
)
def test_a_model_of_another_kind_is_refused_before_its_weights_are_asked_for(
    hub, tmp_path, model, name, change, message
):
    path = hub.folder / name
    if change:
        path.write_text(json.dumps(json.loads(path.read_text()) | change))
    else:
        path.unlink()
    with pytest.raises(ProsodyError, match=message):
        measure(SHORT[0], "rhythm", settings=Settings(model=model, cache_dir=tmp_path))
    assert set(hub.asked) == {"config.json", "vocab.json"}


def test_a_model_without_weights_says_which_would_do(hub, tmp_path):
    (hub.folder / "model.safetensors").unlink()
    with pytest.raises(ProsodyError, match=r"has no model\.safetensors or pytorch_model\.bin"):
        store.source_folder(Settings(model=NAME, cache_dir=tmp_path))
