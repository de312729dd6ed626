"""How far the background lies under the speech, where it is loudest."""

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
from pytest_prosody.extraction.spectrum import NO_SOUND, ZONE_STARTS, in_zones, spectrum
from pytest_prosody.extraction.turn import Turn

_INAUDIBLE_DB = 50.0
# Rumble is hard to hear, and at its full weight would hide hiss.
_AUDIBILITY = np.where(ZONE_STARTS == 0, 0.1, 1.0)
# Noise fills every trough alike. In a take with no pause, the quietest moment may be a breath or
# the tail of a word, and lies well under the others.
_STEADY_DB, _EVIDENCE = (2, 4), (1.0, 0.15)
# A few seconds often have no pause, so they count only where they are steadier still.
_STEADY_STRETCH_DB = 1.5


def _of_take(turn: Turn) -> Reading:
    if not (found := spectrum(turn)):
        return Reading(reason=NO_SOUND)
    troughs = in_zones(found.troughs)
    speech, background, usual = decibels(
        [found.speech.sum(), found.background @ _AUDIBILITY, troughs @ _AUDIBILITY]
    )
    evidence = float(np.interp(usual - background, _STEADY_DB, _EVIDENCE))
    quietest, troughs = decibels(found.stretches @ _AUDIBILITY)
    # Noise may start or stop within a turn.
    noisiest = quietest[troughs - quietest < _STEADY_STRETCH_DB].max(initial=background)
    if noisiest > max(background, usual):
        background, evidence = noisiest, 1.0
    return Reading(
        value=float(speech - background), seconds=found.speech_seconds, evidence=evidence
    )


NOISE_FLOOR = Measure(
    name="noise_floor",
    group="signal",
    unit="dB under the speech",
    decimals=1,
    words=("the background", "noisier", "quieter"),
    features=(spectrum,),
    pooled=partial(mean_of_takes, _of_take, by_evidence=False),
    of_take=_of_take,
    scale=LINEAR.within(high=_INAUDIBLE_DB),
    noise=Noise(
        Spread(1.85), Spread(2.0, floor=1.8, most=3.6), steadiest=1.0, unsure_directions=(-1,)
    ),
    matters=Tolerance(10.0, relative=False),
    bad_take=10.0,
    explains=("timbre", "leading_silence"),
    explains_all_under=15.0,
)
