"""Ratios against the plain recipe, side by side in one run. Name parts to run only those."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import soundfile

from benchmarks import plain_recipe
from benchmarks.material import made, print_table, recordings, script_run
from benchmarks.signal_cases import OWN
from benchmarks.words import KOKORO
from pytest_prosody import Audio, Settings, compare, evaluate, find_faults, measure
from pytest_prosody.checks.faults.kinds import KINDS
from pytest_prosody.extraction.measures.rhythm import stretches
from pytest_prosody.extraction.rhythm import rhythm_metrics
from pytest_prosody.extraction.words import transcript

UNCACHED = Settings(cache=False)
PLAIN = [sys.executable, plain_recipe.__file__]
# Other plugins that happen to be installed are not part of what is measured.
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
PLUGIN = ["-p", "prosody", "--prosody-report-only"]
ENVIRONMENT = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "HF_HUB_OFFLINE": "1"}


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(*works, rounds=3):
    """Median seconds of each, taking turns so that they share the machine's moods."""
    return [
        median(each)
        for each in zip(*([seconds(work) for work in works] for _ in range(rounds)), strict=True)
    ]


def ratio_row(label, plain, ours, rounds=3):
    slow, fast = side_by_side(plain, ours, rounds=rounds)
    return label, f"{slow:.2f} s", f"{fast:.2f} s", f"{slow / fast:.1f}x"


def process(*command, folder=None):
    return lambda: subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True
    )


def clips(length):
    def opening(path):
        audio, rate = soundfile.read(path)
        return made(
            f"five/{path.stem}.wav", lambda to: soundfile.write(to, audio[: 5 * rate], rate)
        )

    if length == 5:
        return [opening(path) for path in recordings("read/*.flac")[-8:]]
    return recordings("tts/kokoro_b*") if length == 20 else recordings("tts/tortoise_snakes.mp3")


def suite(folder, paths):
    test = f"""
import pytest
@pytest.mark.parametrize("path", {list(map(str, paths))})
def test_clip(prosody, path):
    prosody.assert_no_faults(path)
    prosody.assert_no_drift(path, path)
    prosody.assert_in_regime(path)"""
    Path(folder, "test_clips.py").write_text(test)


def warm():
    plain_recipe.measure(clips(5)[0])
    measure(clips(5)[0], settings=UNCACHED)
    for length in (5, 20, 200):
        paths = clips(length)
        yield ratio_row(
            f"seven metrics, warm, {len(paths)} x {length} s",
            lambda paths=paths: [plain_recipe.measure(path) for path in paths],
            lambda paths=paths: [measure(path, settings=UNCACHED) for path in paths],
            rounds=3 if length == 200 else 7,
        )


def gate(turns, kinds=None, metrics=None, settings=UNCACHED):
    """The three checks of one test, on new Audio objects. The audio is its own baseline."""
    audio = [Audio(path, text=text) for path, text in turns]
    find_faults(audio, kinds, settings=settings)
    compare(audio, audio, metrics, settings=settings)
    evaluate(audio, settings=settings)


def whole_gate():
    long, lines = [(path, KOKORO) for path in clips(20)], script_run("cori", 0)
    plain_recipe.measure(lines[-1][0])
    gate(lines[-1:])
    for label, turns in (("4 x 20 s", long), ("25 short lines", lines)):
        yield ratio_row(
            f"faults, drift and regime, {label}, a test for each",
            lambda turns=turns: [plain_recipe.measure(path) for path, _ in turns],
            lambda turns=turns: [gate([turn]) for turn in turns],
            rounds=5,
        )
    kinds = [name for name in KINDS if name not in OWN]
    without, with_all = side_by_side(
        lambda: [gate([turn], kinds, "pitch rhythm duration") for turn in long],
        lambda: [gate([turn]) for turn in long],
        rounds=9,
    )
    label = "the gate without the signal faults and measures, against with"
    yield label, f"{without:.2f} s", f"{with_all:.2f} s", f"{with_all / without - 1:+.0%}"


def processes():
    with tempfile.TemporaryDirectory() as folder:
        one, fifty = clips(20)[:1], recordings("read/*.flac")[:50]
        suite(folder, one)
        uncached = process(*PYTEST, *PLUGIN, "--prosody-no-cache", folder=folder)
        yield ratio_row(
            "a whole pytest run of the three checks, one 20 s clip", process(*PLAIN, *one), uncached
        )
        suite(folder, fifty)
        cached = process(*PYTEST, *PLUGIN, folder=folder)
        cached()
        yield ratio_row(
            "its rerun on 50 unchanged clips", process(*PLAIN, *fifty), cached, rounds=1
        )
        two = process(*PYTEST, *PLUGIN, "--prosody-no-cache", "-p", "xdist", "-n2", folder=folder)
        yield ratio_row("50 clips: `-n 2` against one process", uncached, two)
        Path(folder, "test_clips.py").write_text("def test_nothing(): pass")
        without, with_plugin = side_by_side(
            process(*PYTEST, folder=folder),
            process(*PYTEST, "-p", "prosody", folder=folder),
            rounds=21,
        )
        yield (
            "a run with no check, against no plugin",
            f"{without:.3f} s",
            f"{with_plugin:.3f} s",
            f"{1000 * (with_plugin - without):+.0f} ms",
        )


def peak_megabytes(*command):
    """From a small parent, since a child's peak starts at its parent's size."""
    code = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, "
        "capture_output=True); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(process(sys.executable, "-c", code, *command)().stdout) / 1024


def memory():
    paths = recordings("tts/kokoro*")
    plain = peak_megabytes(*PLAIN, *paths)
    ours = peak_megabytes(sys.executable, "-m", "pytest_prosody", "measure", "--no-cache", *paths)
    yield "peak memory, 10 x 20 s", f"{plain:.0f} MB", f"{ours:.0f} MB", f"{plain / ours:.1f}x"


def accuracy():
    paths = (
        recordings("spontaneous/icc*.wav")
        + recordings("tts/kokoro*")
        + recordings("read/*.flac")[1::4]
        + recordings("agent/*.flac")[1::6]
    )
    turns = [measure(path).turns[0] for path in paths]
    ours = [
        (len(transcript(turn).words), rhythm_metrics(stretches(turn))["pause_ratio"])
        for turn in turns
    ]
    plain = np.array(
        [(each["words"], each["pause_ratio"]) for each in map(plain_recipe.measure, paths)]
    )
    words, pauses = np.abs(ours - plain).mean(axis=0)
    yield (
        f"difference in word count, {len(paths)} clips",
        "",
        f"{words / plain[:, 0].mean():.2%}",
        "",
    )
    yield "mean difference in pause ratio", "", f"{pauses:.4f}", ""


PARTS = {part.__name__: part for part in (warm, whole_gate, processes, memory, accuracy)}

if __name__ == "__main__":
    rows = (row for name in sys.argv[1:] or PARTS for row in PARTS[name]())
    print_table(["Work", "Plain", "pytest-prosody", "Ratio"], rows)
