"""A speaker's sex label, age, arousal and dominance, as Vox-Profile predicts them."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.errors import ModelError
from pytest_prosody.extraction.cache import cached, version_of
from pytest_prosody.extraction.hub import fetch_files
from pytest_prosody.extraction.speech import sounds_at_gain, speech_segments
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.settings import Settings

MODELS = {
    "age-sex": "tiantiaf/wavlm-large-age-sex@a4ad8039d8e298eb51d0bad71efb01a646ac56d5",
    "emotion-dim": (
        "tiantiaf/wavlm-large-msp-podcast-emotion-dim@348ce815faa5dd1fd27adb72d78d7d0733cadcd9"
    ),
}
_PREDICTS = {"age-sex": ("sex", "age"), "emotion-dim": ("arousal", "dominance")}
_WEIGHTS = "model.safetensors"
WINDOW_SECONDS, SHORTEST_SECONDS = 15, 3


def predict_traits(
    turns: Sequence[Turn], variables: Collection[str], settings: Settings
) -> dict[str, float] | None:
    """Means over the windows of the speech, or None if there is under 3 s of it.

    `sex` is the probability of the label female, `age` is in years, and the others run 0 to 1.
    """
    files = {
        name: weights_file(name, settings)
        for name, predicts in _PREDICTS.items()
        if set(predicts) & set(variables)
    }
    models = [(str(path), path.stat().st_mtime_ns) for path in files.values()]
    audio = [turn.fingerprint for turn in turns]
    key = ["traits", audio, models, settings.device, version_of("silero-vad")]
    scores = cached(settings, key, lambda: _predict(turns, files, settings.device))
    return {name: scores[name] for name in variables} if scores else None


def as_stratum_values(scores: dict[str, float]) -> dict[str, str | float]:
    sex = {"sex": "female" if scores["sex"] >= 0.5 else "male"} if "sex" in scores else {}
    return {**scores, **sex}


def _predict(turns: Sequence[Turn], files: dict[str, Path], device: str) -> dict[str, float]:
    from pytest_prosody.extraction.vox_profile import load_vox_profile

    outputs: dict[str, list[float]] = {}
    for window in windows(turns):
        for name, weights in files.items():
            for variable, score in load_vox_profile(weights, name, device)(window).items():
                outputs.setdefault(variable, []).append(score)
    return {variable: float(np.mean(scores)) for variable, scores in outputs.items()}


def weights_file(name: str, settings: Settings) -> Path:
    if not settings.vox_profile:
        notice = "(1.3 GB) for 'auto'. These weights are not for commercial use: see their card"
        way_out = "Declare the stratum in place of 'auto', or set PROSODY_VOX_PROFILE to a folder."
        return fetch_files(MODELS[name], [_WEIGHTS], notice, way_out) / _WEIGHTS
    path = Path(settings.vox_profile).expanduser().absolute() / name / _WEIGHTS
    if not path.is_file():
        raise ModelError(f"{path} is missing. Download it from {MODELS[name].partition('@')[0]}.")
    return path


def windows(turns: Sequence[Turn]) -> Iterator[Samples]:
    """The speech end to end, in full 15 s windows. With none, one of at least 3 s."""
    size = WINDOW_SECONDS * MODEL_RATE
    pending, any_full = np.zeros(0, np.float32), False
    for speech in _speech(turns):
        pending = np.concatenate([pending, speech])
        while len(pending) >= size:
            yield pending[:size]
            pending, any_full = pending[size:], True
    if not any_full and len(pending) >= SHORTEST_SECONDS * MODEL_RATE:
        yield pending


def _speech(turns: Sequence[Turn]) -> Iterator[Samples]:
    for turn in turns:
        with turn:
            samples, seconds = turn.clip.samples, turn.duration
        # The paper's strata were drawn with the whole signal at unit RMS before Silero.
        power = np.einsum("i,i", samples, samples, dtype=np.float64) / max(1, len(samples))
        gain = float(1 / np.sqrt(power + 1e-8))
        for start, end in speech_segments(sounds_at_gain(samples, gain), seconds):
            yield samples[round(start * MODEL_RATE) : round(end * MODEL_RATE)] * np.float32(gain)
