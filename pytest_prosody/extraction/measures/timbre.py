"""Whose voice it is: a point in a space where two voices are typically 1 apart."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.extraction.measures.measure import (
    LINEAR,
    Measure,
    Noise,
    Reading,
    Spread,
    Tolerance,
)
from pytest_prosody.extraction.spectrum import NO_SOUND, spectrum
from pytest_prosody.extraction.turn import Turn

# Written by benchmarks/fit_timbre.py. Baselines hold points on these axes, and new ones void them.
AXES_FILE = Path(__file__).with_name("timbre_axes.json")
_DRIFT_ONLY = "It is a distance from golden audio, so only drift has it. Use `assert_no_drift`."


@cache
def _axes() -> NDArray[np.float64]:
    return np.array(json.loads(AXES_FILE.read_bytes()))


def _of_take(turn: Turn) -> Reading:
    if not (found := spectrum(turn)):
        return Reading(reason=NO_SOUND)
    point = tuple((_axes() @ found.envelope).round(3).tolist())
    return Reading(vector=point, seconds=found.speech_seconds, evidence=found.vowel_seconds)


TIMBRE = Measure(
    name="timbre",
    group="voice",
    unit="",
    decimals=2,
    words=("the voice", "another's", "another's"),
    features=(spectrum,),
    pooled=lambda _: Reading(reason=_DRIFT_ONLY, applies=False),
    of_take=_of_take,
    is_distance=True,
    scale=LINEAR,
    noise=Noise(
        Spread(0.24, floor=0.05, power=0.55, most=0.6),
        Spread(0.56, floor=0.1, power=0.7, most=0.8),
        dimensions=8,
    ),
    matters=Tolerance(0.35, relative=False),
    bad_take=0.4,
)
