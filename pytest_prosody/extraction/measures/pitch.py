"""The paper's three measures of pitch."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pytest_prosody.extraction.deep_pitch import bent_by_floor, deep_pitch_track
from pytest_prosody.extraction.measures.measure import (
    LOGARITHMIC,
    MORE_SPEECH,
    Measure,
    Noise,
    Reading,
    Spread,
    Tolerance,
)
from pytest_prosody.extraction.pitch import (
    MIN_VOICED_RATIO,
    pitch_metrics,
    pitch_track,
    unreliability,
)
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn

MIN_VOICED_SECONDS = 0.4
WORTH_OF_UNRELIABLE_PITCH = 0.1
_LEAST_SECONDS = 3 * FRAME_SECONDS
_SPREAD_NOISE = Noise(Spread(0.38, floor=0.08, power=0.75), Spread(0.6, floor=0.2, power=0.75))


def _pooled(name: str, turns: Sequence[Turn]) -> Reading:
    tracks = [pitch_track(turn) for turn in turns]
    voiced = np.concatenate([track.voiced for track in tracks])
    to_the_letter = turns[0].settings.protocol == "paper"
    reading = _reading(name, voiced, _LEAST_SECONDS if to_the_letter else MIN_VOICED_SECONDS)
    deeper = any(deep_pitch_track(turn) is not pitch_track(turn) for turn in turns)
    if deeper and reading.value is not None and not reading.caveat:
        whole = np.concatenate([deep_pitch_track(turn).voiced for turn in turns])
        reading = replace(reading, caveat=bent_by_floor(voiced, whole))
    share = len(voiced) / max(1, sum(len(track.f0) for track in tracks))
    if not 0 < share < MIN_VOICED_RATIO:
        return reading
    reason = (
        f"Only {share:.1%} of the audio is voiced, and the protocol needs {MIN_VOICED_RATIO:.0%}. "
        f"Trim the silence, or check the channel. {reading.caveat or ''}"
    )
    return Reading(reason=reason.rstrip(), seconds=reading.seconds)


def _of_take(name: str, turn: Turn) -> Reading:
    reading = _reading(name, deep_pitch_track(turn).voiced, _LEAST_SECONDS)
    worth = WORTH_OF_UNRELIABLE_PITCH if reading.caveat else 1
    # A word or two may have no voiced frame. Silence is found as a turn with no speech.
    return replace(reading, evidence=reading.seconds * worth, applies=not reading.reason)


def _reading(name: str, voiced: np.ndarray, least_seconds: float) -> Reading:
    seconds = len(voiced) * FRAME_SECONDS
    if not seconds:
        return Reading(
            reason="There is no voiced speech. Check that the system spoke, and the channel."
        )
    if seconds < least_seconds:
        reason = f"Only {seconds:.2f} s is voiced, and pitch needs {least_seconds} s. {MORE_SPEECH}"
        return Reading(reason=reason, seconds=seconds)
    return Reading(value=pitch_metrics(voiced)[name], caveat=unreliability(voiced), seconds=seconds)


def _measure(name: str, **own: Any) -> Measure:
    return Measure(
        name=name,
        group="pitch",
        unit="Hz",
        decimals=1,
        features=(pitch_track, deep_pitch_track),
        pooled=partial(_pooled, name),
        of_take=partial(_of_take, name),
        scale=LOGARITHMIC,
        ample=1.0,
        **own,
    )


F0_MEAN = _measure(
    "f0_mean",
    words=("the pitch", "lower", "higher"),
    # An expressive voice says a greeting anywhere in half an octave, and a paragraph alike.
    noise=Noise(
        Spread(0.105, floor=0.013, power=1.2, most=0.2),
        Spread(0.12, floor=0.045, power=0.75),
        steadiest=0.05,
    ),
    matters=Tolerance(0.03, relative=True),
    bad_take=math.log(2 ** (2 / 12)),
    # Its noise is closest to normal, and most regressions move it.
    alarm_share=10,
)
F0_SD = _measure(
    "f0_sd",
    words=("the pitch", "flatter", "livelier"),
    noise=_SPREAD_NOISE,
    matters=Tolerance(0.15, relative=True),
    bad_take=math.log(2.5),
)
F0_RANGE = _measure(
    "f0_range",
    words=("the pitch range", "narrower", "wider"),
    noise=_SPREAD_NOISE,
    matters=Tolerance(0.15, relative=True),
)
