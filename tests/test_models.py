"""The ONNX export against the model it came from, and how it is fetched and stored."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from transformers import Wav2Vec2Config, Wav2Vec2ForCTC

from pytest_prosody import ProsodyError, Settings, evaluate, measure
from pytest_prosody.extraction.ctc import export, graph, onnx_runner, store
from pytest_prosody.extraction.ctc.emissions import load_model
from pytest_prosody.extraction.ctc.front_end import front_end
from pytest_prosody.extraction.ctc.onnx_runner import OnnxRunner
from pytest_prosody.extraction.ctc.pieces import standardise
from pytest_prosody.extraction.ctc.torch_runner import TorchRunner
from pytest_prosody.extraction.runtime import open_session
from pytest_prosody.settings import DEFAULT_MODEL
from speech import MALE, REPLY, SHORT, python, samples

LARGE_LAYOUT = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}


def tiny_model(folder, **layout):
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 48,
    }
    config = Wav2Vec2Config(
        vocab_size=6, conv_dim=[16] * 7, initializer_range=0.2, **sizes, **layout
    )
    model = Wav2Vec2ForCTC(config)
    for name, parameter in model.named_parameters():
        # They start as zeros and ones, which would hide one that is left out.
        if name.endswith("bias") or "norm" in name:
            parameter.data += 0.2 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    tokens = ["<pad>", "<unk>", "|", "a", "é", "b"]
    (folder / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    return folder


@pytest.fixture
def no_rounding(monkeypatch):
    def unrounded(self, rows, **_):
        return graph.Rounded(rows, "", "")

    def exact_product(self, rows, weight, bias=None):
        return self.op("Gemm", rows.integers, weight, "" if bias is None else bias)

    monkeypatch.setattr(graph.Graph, "rounded", unrounded)
    monkeypatch.setattr(graph.Graph, "rounded_by_row", unrounded)
    monkeypatch.setattr(graph.Graph, "product", exact_product)


@pytest.fixture(scope="module")
def exact():
    return TorchRunner(store.source_folder(Settings()), "cpu")


@pytest.mark.parametrize(
    "layout", [{}, {"conv_bias": True}, LARGE_LAYOUT], ids=["base", "biased", "large"]
)
def test_the_graph_is_the_model_but_for_rounding(tmp_path, no_rounding, layout):
    export.export(tiny_model(tmp_path, **layout), tmp_path)
    piece = samples()[: 400 + 320 * 130]
    expected = TorchRunner(tmp_path, "cpu")([piece])[0]
    assert expected.std(axis=0).min() > 0.05
    np.testing.assert_allclose(OnnxRunner(tmp_path, 2)([piece])[0], expected, atol=2e-3)


@pytest.mark.parametrize("layout", [{}, LARGE_LAYOUT], ids=["base", "large"])
def test_rounding_costs_little_in_either_layout(tmp_path, layout):
    export.export(tiny_model(tmp_path, **layout), tmp_path)
    piece = samples()[: 400 + 320 * 130]
    expected = TorchRunner(tmp_path, "cpu")([piece])[0]
    assert (OnnxRunner(tmp_path, 1)([piece])[0] - expected).std() < 0.1 * expected.std()


def test_a_third_of_the_first_layers_channels_serve_for_any_sound(tmp_path, exact, no_rounding):
    model = exact._model.wav2vec2
    weights = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    (tmp_path / "graph.onnx").write_bytes(front_end(model.config, weights))
    session = open_session(tmp_path / "graph.onnx", 1)
    speech = samples()[: 400 + 320 * 60]
    sounds = {
        "clean": speech,
        "clipped": np.clip(20 * speech, -1, 1),
        "muffled": np.convolve(speech, np.hanning(9), "same"),
        "mostly silent": np.where(np.arange(len(speech)) // 4000 % 4 == 1, speech, 0),
        "noise": np.random.default_rng(0).normal(size=len(speech)),
    }
    for name, sound in sounds.items():
        piece = standardise(sound.astype(np.float32))
        with torch.inference_mode():
            features = model.feature_extractor(torch.from_numpy(piece)[None])[0].T
            expected = model.feature_projection(features)[0].numpy()
        windows = onnx_runner._windows(piece).copy()
        (found,) = session.run(None, {"windows": windows, **onnx_runner._moments(piece)})
        # Rounding these layers to int8 moves the frames of speech by 0.1 to 0.2.
        assert np.linalg.norm(found - expected) < 0.12 * np.linalg.norm(expected), name


def test_log_probabilities_are_close_to_float32(exact):
    piece = samples()[: 400 + 320 * 300]
    (found,), (expected,) = load_model(Settings())[0]([piece]), exact([piece])
    assert np.abs(np.exp(found) - np.exp(expected)).sum(axis=1).mean() / 2 < 0.04
    assert np.median(np.abs(found - expected)) < 0.7


def test_every_length_gives_the_same_numbers_on_any_number_of_threads():
    counts = [1, 2, 3, 97, 150]
    pieces = [samples()[: 80 + 320 * count] for count in counts] + [np.zeros(720, np.float32)]
    folder = store.exported_folder(Settings())
    one, three = (OnnxRunner(folder, threads)(pieces) for threads in (1, 3))
    assert [len(each) for each in one] == [*counts, 2]
    assert np.isfinite(np.concatenate(one)).all()
    np.testing.assert_array_equal(np.concatenate(one), np.concatenate(three))


@given(
    arrays(
        np.float32,
        st.tuples(st.integers(1, 9), st.integers(1, 4)),
        elements=st.floats(-8, 8, width=32),
    )
)
def test_no_pair_of_weights_can_saturate_without_vnni(weight):
    integers, scale = graph.quantise(weight)
    pairs = np.pad(integers.astype(int), ((0, len(weight) % 2), (0, 0))).reshape(-1, 2, len(scale))
    worst = np.maximum(pairs.clip(min=0).sum(axis=1), -pairs.clip(max=0).sum(axis=1))
    assert 255 * worst.max() <= 32767
    assert (np.abs(integers * scale - weight) <= 0.501 * scale).all()


@pytest.mark.parametrize("path", [REPLY, MALE], ids=lambda path: path.stem)
def test_int8_agrees_with_float32_through_torch(path):
    fast, exact = (
        measure(path, "rhythm"),
        measure(path, "rhythm", settings=Settings(device="cpu:0")),
    )
    assert fast.word_count == pytest.approx(exact.word_count, abs=1)
    assert fast["pause_ratio"] == pytest.approx(exact["pause_ratio"], abs=0.02)


def test_a_users_autocast_does_not_reach_the_word_timer():
    settings = Settings(device="cpu:0", cache=False)
    with torch.autocast("cpu"):
        inside = dict(measure(SHORT[0], "rhythm", settings=settings))
    assert inside == dict(measure(SHORT[0], "rhythm", settings=settings))


def test_a_local_copy_of_the_model_is_the_same_instrument(tmp_path):
    folder = shutil.copytree(store.source_folder(Settings()), tmp_path / "copy", copy_function=link)
    report = evaluate(REPLY, settings=Settings(model=folder, cache=False))
    assert report.instrument.word_timer == DEFAULT_MODEL
    assert report.results == evaluate(REPLY).results


def link(source, target):
    os.symlink(os.path.realpath(source), target)  # noqa: PTH211


def test_workers_that_start_together_or_are_killed_leave_one_good_export(tmp_path):
    model = tiny_model(tmp_path / "model")
    command = [
        sys.executable,
        "-m",
        "pytest_prosody",
        "models",
        "fetch",
        f"--model={model}",
        f"--cache-dir={tmp_path}",
    ]

    def start():
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)

    with start() as killed:
        assert any("converting" in line for line in killed.stderr)
        os.killpg(killed.pid, signal.SIGKILL)
    workers = [start() for _ in range(3)]
    said = [worker.communicate()[1] for worker in workers]
    assert [worker.returncode for worker in workers] == [0, 0, 0], said
    assert sum("converting" in each for each in said) == 1
    assert len([each for each in tmp_path.glob("models/local*") if each.is_dir()]) == 1
    other = evaluate(REPLY, "pause_ratio", settings=Settings(model=model, cache_dir=tmp_path))
    assert other["pause_ratio"].status == "unmeasured"


def test_the_first_use_is_seen_through_pytests_capture(project):
    model = tiny_model(project.path / "model")
    project.makepyfile("def test_it(prosody): prosody.assert_in_regime('clips/greeting.flac')")
    options = [f"--prosody-model={model}", "--prosody-cache-dir=cache", "--prosody-report-only"]
    result = project.runpytest_subprocess(*options)
    result.assert_outcomes(passed=1)
    result.stderr.fnmatch_lines(["pytest-prosody: converting*", "pytest-prosody: done in*"])


def test_a_model_that_cannot_be_fetched_names_the_way_out(tmp_path):
    class Refusing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

    with HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        empty = {"HF_HOME": str(tmp_path), "PROSODY_CACHE_DIR": str(tmp_path)}
        environment = {**os.environ, **empty, "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        code = f"""
import pytest_prosody
try:
    pytest_prosody.assert_in_regime({str(SHORT[0])!r})
except pytest_prosody.ProsodyError as error:
    print(error)"""
        message = python(code, env=environment)
        hub.shutdown()
    assert "cannot be fetched" in message
    assert "models fetch" in message
    assert len(message) < 500


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"model": "/no/such"}, "neither a folder"),
        ({"model": "."}, "not a CTC model"),
        ({"device": "gpu"}, "'gpu'"),
    ],
)
def test_a_model_that_cannot_be_loaded_is_an_error(setting, message):
    with pytest.raises(ProsodyError, match=message):
        measure(SHORT[0], settings=Settings(**setting))
