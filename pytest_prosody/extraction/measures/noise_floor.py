"""How far the background lies under the speech."""

from functools import partial

import numpy as np

from pytest_prosody.extraction.measures.averaging import mean_of_takes
from pytest_prosody.extraction.measures.measure import (
    LINEAR,
    Measure,
    Noise,
    Reading,
    Spread,
    Tolerance,
)
from pytest_prosody.extraction.power import decibels
from pytest_prosody.extraction.spectrum import NO_SOUND, ZONE_STARTS, spectrum
from pytest_prosody.extraction.turn import Turn

_INAUDIBLE_DB = 50.0
# Rumble is hard to hear, and at its full weight would hide hiss.
_AUDIBILITY = np.where(ZONE_STARTS == 0, 0.1, 1.0)


def _of_take(turn: Turn) -> Reading:
    if not (found := spectrum(turn)):
        return Reading(reason=NO_SOUND)
    under = decibels(found.speech.sum()) - decibels(found.background @ _AUDIBILITY)
    return Reading(value=float(under), seconds=found.speech_seconds, evidence=found.speech_seconds)


NOISE_FLOOR = Measure(
    name="noise_floor",
    group="signal",
    unit="dB under the speech",
    decimals=1,
    words=("the background", "noisier", "quieter"),
    features=(spectrum,),
    pooled=partial(mean_of_takes, _of_take),
    of_take=_of_take,
    scale=LINEAR.within(high=_INAUDIBLE_DB),
    # In a take with no pause, the quietest moment is a breath or the tail of a word.
    noise=Noise(Spread(2.2, floor=1.8, most=3.2), Spread(2.0, floor=2.5, most=3.6), steadiest=1.0),
    matters=Tolerance(10.0, relative=False),
    bad_take=10.0,
    explains=("timbre", "leading_silence"),
)
