"""Audio for the benchmarks: recordings, fresh Piper takes, and copies altered by sox or Praat."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
from parselmouth.praat import call

from benchmarks.texts import SCRIPTS
from examples.piper_voice import RATE, say

VOICES = ("ljspeech", "john")
# Kept between runs, so that only the first pays for synthesis.
SCRATCH = (
    Path(os.environ.get("PROSODY_BENCHMARK_DIR", tempfile.gettempdir())) / "prosody-benchmarks"
)


def data_folder():
    if "PROSODY_TEST_DATA" not in os.environ:
        sys.exit("Set PROSODY_TEST_DATA to the folder of recordings (see docs/architecture.md).")
    return Path(os.environ["PROSODY_TEST_DATA"]).resolve()


def recordings(pattern):
    return sorted((data_folder() / "audio").glob(pattern))


def made(name, make):
    """The path of a scratch file, written by `make(path)` if it is not there."""
    path = SCRATCH / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_stem(f"partial{os.getpid()}")
        make(partial)
        partial.rename(path)
    return path


def piper(name, text, voice, **options):
    def make(path):
        soundfile.write(path, 0.7 * say(text, voice, **options), RATE)

    return made(f"piper/{voice}-{name}.wav", make)


def script_run(voice, take, *, noisy=False, script="script"):
    """One take of each line of a script, as (path, text). `noisy` is Piper at its most varied."""
    options = {"noise_scale": 1.0, "noise_w_scale": 1.0} if noisy else {}
    name = script + "-noisy" * noisy
    return [
        (piper(f"{name}-{line}-{take}", text, voice, **options), text)
        for line, text in enumerate(SCRIPTS[script])
    ]


def stem_of(source):
    """With its folder, since agent/ and scripted/ share names, as do a take and its copies."""
    return f"{source.parent.name}-{source.stem}"


def sox(source, *effect, suffix=".wav"):
    def make(path):
        name = f"decoded/{stem_of(source)}.wav"
        decoded = made(name, lambda to: soundfile.write(to, *soundfile.read(source)))
        subprocess.run(["sox", "-V1", "-R", decoded, path, *map(str, effect)], check=True)

    return made(f"{'_'.join(map(str, effect))}/{stem_of(source)}{suffix}", make)


def with_pitch(source, semitones=0.0, excursions=1.0):
    """Resynthesised by Praat, with the same formants and timing."""

    def make(path):
        sound = parselmouth.Sound(str(source))
        median = call(sound.to_pitch(), "Get quantile", 0, 0, 0.5, "Hertz")
        changed = call(
            sound, "Change gender", 75, 500, 1, median * 2 ** (semitones / 12), excursions, 1
        )
        soundfile.write(path, np.clip(changed.values[0], -1, 1), int(changed.sampling_frequency))

    return made(f"pitch_{semitones}_{excursions}/{stem_of(source)}.wav", make)


def print_table(header: Sequence[str], rows):
    """As Markdown, for the docs."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def percent(outcomes):
    return f"{np.mean(outcomes):.1%}".replace(".0%", "%")
