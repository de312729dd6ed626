"""Where the speech's spectrum ends."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.extraction.bands import CENTRES, EDGES
from pytest_prosody.extraction.measures.averaging import mean_of_takes
from pytest_prosody.extraction.measures.measure import (
    LOGARITHMIC,
    Measure,
    Noise,
    Reading,
    Spread,
    Tolerance,
)
from pytest_prosody.extraction.power import decibels
from pytest_prosody.extraction.spectrum import NO_SOUND, spectrum
from pytest_prosody.extraction.turn import Turn

# Ordinary codecs and sample rates differ above this, and a listener loses no speech by it.
_FULL_BAND_HZ = 10_000
# How far under the upper formants the spectrum has ended. They are a steadier mark than its peak.
# The end is the mean over these depths, so that a plateau at one of them cannot make it jump.
_ENDED_DB = np.arange(23, 35)
_DEEPEST_DB = 60
_FORMANTS = (CENTRES > 1000) & (CENTRES < 3300)
_OVER_NOISE = 4
_EDGE_BANDS, _EDGE_DB = 4, 8
_WORTH_UNDER_NOISE = 0.02


def _of_take(turn: Turn) -> Reading:
    if not (found := spectrum(turn)):
        return Reading(reason=NO_SOUND)
    per_khz = decibels(found.speech / found.speech.sum() / np.diff(EDGES) * 1000)
    depths = np.maximum(per_khz[_FORMANTS].mean() - _ENDED_DB, -_DEEPEST_DB)
    ends = np.array([_end(per_khz > depth) for depth in depths])
    over_noise = _end(found.speech > _OVER_NOISE * found.troughs)
    seconds = worth = found.speech_seconds
    if ends.mean() - over_noise > _EDGE_BANDS:
        if _is_edge(per_khz, over_noise):
            ends = ends.clip(max=over_noise)
        else:
            # The speech sinks into steady noise, and may go on beneath it.
            worth *= _WORTH_UNDER_NOISE
    hertz = float(EDGES[ends].clip(max=found.nyquist).mean())
    return Reading(value=hertz, seconds=seconds, evidence=worth)


def _end(present: NDArray[np.bool_]) -> int:
    """The index after the last band that is present."""
    return int(np.flatnonzero(present).max(initial=-1)) + 1


def _is_edge(levels: NDArray[np.float64], at: int) -> bool:
    below, above = levels[max(0, at - _EDGE_BANDS) : at], levels[at : at + _EDGE_BANDS]
    return bool(at and below.max() - above.min() > _EDGE_DB)


BANDWIDTH = Measure(
    name="bandwidth",
    group="signal",
    unit="Hz",
    decimals=0,
    words=("the bandwidth", "narrower", "wider"),
    features=(spectrum,),
    pooled=partial(mean_of_takes, _of_take),
    of_take=_of_take,
    scale=LOGARITHMIC.within(high=_FULL_BAND_HZ),
    noise=Noise(Spread(0.05, floor=0.03), Spread(0.08, floor=0.04)),
    matters=Tolerance(1 / 3, relative=True),
    bad_take=math.log(1.5),
    explains=("timbre",),
)
