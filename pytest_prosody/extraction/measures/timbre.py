"""Whose voice it is: a point in a space where two voices are typically 1 apart.

One axis is how clear its tone is. The others are the shape of its vowels' spectrum.
"""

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
from pytest_prosody.extraction.pitch import PitchTrack, pitch_track
from pytest_prosody.extraction.power import decibels
from pytest_prosody.extraction.spectrum import NO_SOUND, spectrum
from pytest_prosody.extraction.turn import Turn

# Written by benchmarks/fit_timbre.py. Baselines hold points on these axes, and new ones void them.
AXES_FILE = Path(__file__).with_name("timbre_axes.json")
# How far a second of vowels usually lies from its take's centre.
_USUAL_SCATTER = 0.35
_PRIOR_PARTS, _LEAST_STEADINESS = 3, 0.33
# At this weight, an expressive voice's takes scatter about as much as along any other axis.
_PER_DB = 0.08
_USUAL_HARMONICITY_DB, _PRIOR_FRAMES = 11.0, 15
_DRIFT_ONLY = "It is a distance from golden audio, so only drift has it. Use `assert_no_drift`."


@cache
def _axes() -> NDArray[np.float64]:
    return np.array(json.loads(AXES_FILE.read_bytes()))


def _of_take(turn: Turn) -> Reading:
    if not (found := spectrum(turn)):
        return Reading(reason=NO_SOUND)
    points = found.envelopes @ _axes().T
    evidence = found.vowel_seconds * _steadiness(points, found.vowel_seconds)
    centre = (*points.mean(axis=0).tolist(), _PER_DB * _harmonicity(pitch_track(turn)))
    return Reading(vector=centre, seconds=found.speech_seconds, evidence=evidence)


def _harmonicity(track: PitchTrack) -> float:
    """In dB. Reverberation, hoarseness and a vocoder that loses the phase all lower it."""
    periodic = track.strengths[track.f0 > 0].clip(0.01, 0.995)
    total = float(decibels(periodic / (1 - periodic)).sum())
    return (total + _PRIOR_FRAMES * _USUAL_HARMONICITY_DB) / (len(periodic) + _PRIOR_FRAMES)


def _steadiness(points: NDArray[np.float64], seconds: float) -> float:
    """A voice that roams within a take also differs more from one take to the next."""
    squares = float(points.var(axis=0).sum()) * seconds / _USUAL_SCATTER**2
    steadiness = (len(points) - 1 + _PRIOR_PARTS) / (squares + _PRIOR_PARTS)
    # A take that changes voice half way also roams, and must not excuse itself.
    return max(steadiness, _LEAST_STEADINESS)


TIMBRE = Measure(
    name="timbre",
    group="voice",
    unit="",
    decimals=2,
    words=("the voice", "another's", "another's"),
    features=(spectrum, pitch_track),
    pooled=lambda _: Reading(reason=_DRIFT_ONLY, applies=False),
    of_take=_of_take,
    is_distance=True,
    scale=LINEAR,
    noise=Noise(
        Spread(0.26, floor=0.04, power=0.65, most=0.65),
        Spread(0.58, floor=0.08, power=0.85, most=0.85),
        dimensions=8,
    ),
    matters=Tolerance(0.3, relative=False),
    bad_take=0.35,
    alarm_share=7,
)
