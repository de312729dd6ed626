"""How much good takes differ, against the default noise that each measure states.

This is the material that the defaults of pitch, rhythm and duration were set on. A cell has the
RMS difference between two takes, then the largest, in default SDs. The noisiest voice should be
near 1, and under about 4.
"""

from itertools import combinations

import numpy as np

from benchmarks.drift import GREETING, measured
from benchmarks.material import print_table, recordings, script_run
from pytest_prosody.checks.drift.lines import Line
from pytest_prosody.checks.drift.pairing import Pairing
from pytest_prosody.checks.drift.samples import Sampler
from pytest_prosody.checks.drift.statistics import shift_of_set
from pytest_prosody.extraction.measures import MEASURES


def cell(measure, groups, by):
    scores = []
    for new, old in (pair for group in groups for pair in combinations(group, 2)):
        pairing = Pairing([Line(measured(new).takes, measured(old).takes)], by)
        if samples := Sampler(pairing).samples(measure):
            shift = shift_of_set(measure, samples, alpha=0.01)
            scores.append(abs(shift.change) / shift.error)
    return f"{np.sqrt(np.mean(np.square(scores))):.2f}, {max(scores):.1f}" if scores else "-"


def piper_lines(noisy):
    runs = [script_run("ljspeech", take, noisy=noisy, script="tuning") for take in range(8)]
    return list(zip(*runs, strict=True))


if __name__ == "__main__":
    material = {
        "Greetings": ([[(path, GREETING) for path in recordings("greeting/*.flac")]], "text"),
        "Piper": (piper_lines(noisy=False), "text"),
        "Piper, noise at 1.0": (piper_lines(noisy=True), "text"),
        "Agent, other words": ([recordings("agent/*.flac")[::2]], None),
        "Piper, other words": ([script_run("ljspeech", 0, script="tuning")], None),
    }
    print_table(
        ["Measure", *material],
        (
            (name, *(cell(measure, *each) for each in material.values()))
            for name, measure in MEASURES.items()
        ),
    )
