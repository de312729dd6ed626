"""A real text-to-speech system for the examples, tests and benchmarks."""

import os
from functools import cache

import numpy as np
from huggingface_hub import hf_hub_download

RATE = 22_050
REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"
VOICES = {"ljspeech": ("en_US", "medium"), "john": ("en_US", "medium"), "cori": ("en_GB", "high")}


@cache
def load(voice):
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from piper_tts import PiperVoice

    locale, quality = VOICES[voice]
    model = f"en/{locale}/{voice}/{quality}/{locale}-{voice}-{quality}.onnx"
    files = [
        hf_hub_download("rhasspy/piper-voices", name, revision=REVISION)
        for name in (model, f"{model}.json")
    ]
    return PiperVoice.load(*files)


def say(text, voice="ljspeech", sentence_pause=0.4, **synthesis):
    """A fresh take as float32 samples at RATE. `john` is male, and the others are female."""
    from piper_tts import SynthesisConfig

    pause = np.zeros(round(sentence_pause * RATE), np.float32)
    sentences = load(voice).synthesize(text, SynthesisConfig(**synthesis))
    parts = [part for sentence in sentences for part in (sentence.audio_float_array, pause)]
    return np.concatenate(parts[:-1])
