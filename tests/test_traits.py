"""Vox-Profile, on tiny random checkpoints: those that the original classes wrote, and our own."""

import json

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import WavLMConfig, WavLMModel

from pytest_prosody import Audio, ProsodyError, Settings, evaluate
from pytest_prosody.extraction import traits, vox_profile
from pytest_prosody.extraction.analysis import analyse
from speech import MALE, RATE, REPLY, SHORT, junit_properties, samples

HIDDEN, INNER, WIDTH, RANK = 16, 24, 8, 4
ADAPTED = "backbone_model.encoder.layers.13.feed_forward.output_dense"
# Each head's last bias outweighs the random weights, so that what it predicts is known.
BIASES = {
    "age-sex": {"age_dist": [-1.0], "sex": [2.0, 0.0]},
    "emotion-dim": {"arousal": [2.0], "valence": [0.0], "dominance": [-2.0]},
}


def random_checkpoint(name):
    config = WavLMConfig(
        hidden_size=HIDDEN,
        num_hidden_layers=24,
        num_attention_heads=2,
        intermediate_size=INNER,
        conv_dim=[8] * 7,
        do_stable_layer_norm=True,
        feat_extract_norm="layer",
    )
    tensors = WavLMModel(config).state_dict(prefix="backbone_model.") | {"weights": torch.randn(25)}

    def add(layer, *shape, bias=None):
        tensors[f"{layer}.weight"] = 0.1 * torch.randn(shape)
        tensors[f"{layer}.bias"] = torch.tensor(bias or [0.0] * shape[0])

    for index, inputs in ((0, HIDDEN), (3, WIDTH), (6, WIDTH)):
        add(f"model_seq.{index}", WIDTH, inputs, 1)
    for head, bias in BIASES[name].items():
        add(f"{head}_layer.0", WIDTH, WIDTH)
        add(f"{head}_layer.2", len(bias), WIDTH, bias=bias)
    if name == "age-sex":
        tensors[f"{ADAPTED}.lora_A"] = torch.randn(RANK, INNER)
        tensors[f"{ADAPTED}.lora_B"] = torch.randn(HIDDEN, RANK)
    return tensors


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vox-profile")
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        for name in BIASES:
            (folder / name).mkdir()
            save_file(random_checkpoint(name), folder / name / "model.safetensors")
    return folder


@pytest.fixture
def originals(data):
    return data / "vox-profile-tiny"


@pytest.mark.parametrize("signal", ["a.wav", "b.wav"])
@pytest.mark.parametrize("name", traits.MODELS)
def test_outputs_are_the_originals(originals, name, signal):
    expected = json.loads((originals / "expected.json").read_bytes())[name][signal]["outputs"]
    found = vox_profile.load_vox_profile(originals / name / "model.safetensors", name, "cpu")(
        samples(originals / signal)
    )
    if name == "age-sex":
        expected = {"sex": expected["sex_probabilities"][0], "age": expected["age_raw"]}
        found["age"] /= 100
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", traits.MODELS)
def test_the_full_size_keys_load_strictly(originals, name):
    listed = json.loads((originals / "full-size-keys.json").read_bytes())
    tensors = {
        key: torch.empty(shape, device="meta") for key, shape in listed[name]["keys"].items()
    }
    config = vox_profile.from_tensors(tensors, name).backbone_model.config.to_dict()
    found = json.loads(json.dumps({key: config[key] for key in listed["backbone_config"]}))
    assert {**found, "mask_time_prob": 0.075} == listed["backbone_config"]


def test_each_trait_comes_from_its_own_head(tiny):
    expected = {"sex": 0.881, "age": 26.9, "arousal": 0.881, "dominance": 0.119}
    predicted = traits.predict_traits(
        analyse(SHORT[0], [], Settings()), expected, Settings(vox_profile=tiny)
    )
    assert predicted == pytest.approx(expected, rel=0.02)
    assert traits.as_stratum_values(predicted)["sex"] == "female"


def test_an_adapter_is_added_once_and_scaled_by_its_rank(tiny):
    tensors = load_file(tiny / "age-sex" / "model.safetensors")
    weight, down, up = (tensors[f"{ADAPTED}.{part}"] for part in ("weight", "lora_A", "lora_B"))
    loaded = vox_profile.from_tensors(tensors, "age-sex").get_submodule(ADAPTED).weight
    torch.testing.assert_close(loaded, weight + up @ down / RANK)


@pytest.mark.parametrize(
    "change",
    [
        lambda tensors: tensors.pop("sex_layer.2.bias"),
        lambda tensors: tensors.pop(f"{ADAPTED}.lora_A"),
        lambda tensors: tensors.update(surplus=torch.zeros(1)),
        lambda tensors: tensors.update({"age_dist_layer.2.weight": torch.zeros(7, WIDTH)}),
    ],
)
def test_other_weights_are_refused(tiny, change):
    tensors = load_file(tiny / "age-sex" / "model.safetensors")
    change(tensors)
    with pytest.raises(ProsodyError, match="not the weights"):
        vox_profile.from_tensors(tensors, "age-sex")


def test_only_full_windows_are_used_unless_there_is_none():
    def seconds(*sources):
        return [
            len(each) / RATE
            for each in traits.windows(
                analyse([Audio(s, sample_rate=RATE) for s in sources], [], Settings())
            )
        ]

    assert seconds(REPLY, MALE, SHORT[1]) == [15, 15]
    assert 3 < seconds(SHORT[1])[0] < 8.5
    assert seconds(samples()[: 2 * RATE]) == []


def test_auto_through_pytest(project, tiny):
    project.makepyfile("""
        from pytest_prosody import assert_in_regime
        def test_all(): assert_in_regime("clips/reply.flac", stratum="auto")
        def test_one(): assert_in_regime("clips/reply.flac", stratum="sex=male,arousal=AUTO")
    """)
    options = ["--junitxml=out.xml", "--prosody-json=out.json", "--prosody-report-only"]
    project.runpytest_subprocess(f"--prosody-vox-profile={tiny}", *options).assert_outcomes(
        passed=2
    )
    every, one = json.loads((project.path / "out.json").read_bytes())["checks"]
    assert set(every["details"]["model_predicted"]) == {"sex", "age", "arousal", "dominance"}
    assert one["details"]["model_predicted"]["arousal"] > 0.6045
    assert "model-predicted" in one["notes"][0]
    used = junit_properties(project.path / "out.xml")["test_one"]["prosody.regime.f0_sd.stratum"]
    assert used == "sex=male,arousal=S6"


def test_auto_never_passes_on_too_little_speech(tiny):
    report = evaluate(
        (samples()[: 2 * RATE], RATE), stratum="auto", settings=Settings(vox_profile=tiny)
    )
    assert not report.passed
    assert "needs 3 s" in report["f0_mean"].reason


def test_the_weights_are_needed_only_for_auto(tmp_path):
    settings = Settings(vox_profile=tmp_path)
    assert evaluate(REPLY, "pitch", "female", settings=settings).passed
    with pytest.raises(ProsodyError, match=r"model\.safetensors is missing"):
        evaluate(REPLY, "pitch", "auto", settings=settings)
