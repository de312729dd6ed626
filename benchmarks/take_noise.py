"""Measure the default noise of the drift check, and write it into the package.

Two Piper voices each say ten texts six times, singly and in threes.
The drift benchmark uses ten other texts. Those texts are much alike, so half of a real agent's
turns also count towards the noise between different texts.
"""

import json
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.material import VOICES, piper, recordings
from benchmarks.texts import TEXTS
from pytest_prosody import measure
from pytest_prosody.checks.drift import statistics
from pytest_prosody.checks.drift.takes import take_of
from pytest_prosody.metrics import METRICS

OUTPUT = Path(statistics.__file__).with_name("take_noise.json")
TAKES = 6


def noise(takes, metric, same_text):
    """The SD of a normal noise with the same 99th percentile of differences between takes."""
    differences = [
        np.diff([statistics.to_scale(metric, take.values[metric]) for take in (first, second)])[0]
        / np.sqrt(sum(1 / statistics.weight(take, metric, same_text) for take in (first, second)))
        for (text, first), (other_text, second) in combinations(takes, 2)
        if (text == other_text) == same_text and first.amount(metric) and second.amount(metric)
    ]
    return np.percentile(np.abs(differences), 99) / 2.576


def takes_of(voice):
    texts = {index: TEXTS[index] for index in range(10, 20)}
    texts |= {f"long{index}": " ".join(TEXTS[index : index + 3]) for index in (10, 12, 14, 17)}
    return [
        (name, take_of(measure(piper(f"{name}-{take}", text, voice)).turns[0], list(METRICS)))
        for name, text in texts.items()
        for take in range(TAKES)
    ]


def agent_takes():
    turns = (measure(path).turns[0] for path in recordings("agent/*.flac")[::2])
    takes = (take_of(turn, list(METRICS)) for turn in turns)
    return [(take.name, take) for take in takes if take.is_measured]


def noisiest(voices, same_text):
    return {
        metric: float(f"{max(noise(takes, metric, same_text) for takes in voices):.3g}")
        for metric in METRICS
    }


if __name__ == "__main__":
    voices = [takes_of(voice) for voice in VOICES]
    levels = {
        "same_text": noisiest(voices, True),
        "other_text": noisiest([*voices, agent_takes()], False),
    }
    OUTPUT.write_text(json.dumps(levels, indent=2) + "\n", encoding="utf-8")
