"""Synthesised speech, and ways of spoiling it."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
from junitparser import JUnitXml, Properties
from parselmouth.praat import call

from examples import piper_voice

ROOT = Path(__file__).parents[1]
CLIPS = ROOT / "examples" / "clips"
RATE = 16_000
REPLY, FLAT, RUSHED, MALE = (
    CLIPS / f"reply{kind}.flac" for kind in ("", "_flat", "_rushed", "_male")
)
SHORT = [CLIPS / f"{name}.flac" for name in ("greeting", "refund", "goodbye")]


def samples(path=REPLY, dtype="float32"):
    return soundfile.read(path, dtype=dtype)[0]


def text_of(path):
    return path.with_suffix(".txt").read_text(encoding="utf-8").strip()


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def encoded(audio, rate=RATE, format="WAV", **options):
    file = io.BytesIO()
    soundfile.write(file, audio, rate, format=format, **options)
    return file.getvalue()


def altered(audio, rate=RATE, *, semitones=0.0, excursions=1.0, tempo=1.0):
    """Resynthesised by Praat, the same on every run."""
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably (0)")
    sound = parselmouth.Sound(audio, rate)
    median = call(sound.to_pitch(), "Get quantile", 0, 0, 0.5, "Hertz") * 2 ** (semitones / 12)
    return call(sound, "Change gender", 75, 500, 1, median, excursions, 1 / tempo).values[0], rate


def praat_metrics(path):
    """The protocol's pitch metrics, computed directly."""
    audio, rate = soundfile.read(path)
    f0 = parselmouth.Sound(audio, rate).to_pitch_ac(pitch_floor=75, pitch_ceiling=500)
    voiced = f0.selected_array["frequency"][f0.selected_array["frequency"] > 0]
    low, high = np.percentile(voiced, [10, 90])
    kept = voiced[(voiced >= low) & (voiced <= high)]
    return {"f0_mean": kept.mean(), "f0_sd": kept.std(), "f0_range": high - low}


def python(code, **options):
    """What a fresh interpreter prints."""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def junit_properties(path):
    """Each test's properties, as a third-party reader sees them."""
    found = {}
    for suite in JUnitXml.fromfile(str(path)):
        for case in suite:
            pairs = [(each.name, each.value) for each in case.child(Properties) or ()]
            assert len(dict(pairs)) == len(pairs), "property names must be unique"
            found[case.name] = dict(pairs)
    return found


def synthesised(texts, seed=0, **options):
    """Fresh Piper takes that are the same on every run, as (samples, rate) pairs."""
    import onnxruntime

    # A session takes its seed when it is made.
    onnxruntime.set_seed(seed)
    piper_voice.load.cache_clear()
    return [(piper_voice.say(text, **options), piper_voice.RATE) for text in texts]
