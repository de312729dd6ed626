"""The paper's three measures of pitch."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pytest_prosody.extraction.measures.measure import (
    LOGARITHMIC,
    MORE_SPEECH,
    Measure,
    Noise,
    Reading,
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


def _pooled(name: str, turns: Sequence[Turn]) -> Reading:
    tracks = [pitch_track(turn) for turn in turns]
    voiced = np.concatenate([track.voiced for track in tracks])
    to_the_letter = turns[0].settings.protocol == "paper"
    reading = _reading(name, voiced, 3 * FRAME_SECONDS if to_the_letter else MIN_VOICED_SECONDS)
    share = len(voiced) / max(1, sum(len(track.f0) for track in tracks))
    if not 0 < share < MIN_VOICED_RATIO:
        return reading
    reason = (
        f"Only {share:.1%} of the audio is voiced, and the protocol needs {MIN_VOICED_RATIO:.0%}. "
        f"Trim the silence, or check the channel. {reading.caveat or ''}"
    )
    return Reading(reason=reason.rstrip(), seconds=reading.seconds)


def _of_take(name: str, turn: Turn) -> Reading:
    reading = _reading(name, pitch_track(turn).voiced, MIN_VOICED_SECONDS)
    worth = WORTH_OF_UNRELIABLE_PITCH if reading.caveat else 1
    return replace(reading, evidence=reading.seconds * worth)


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
        features=(pitch_track,),
        pooled=partial(_pooled, name),
        of_take=partial(_of_take, name),
        scale=LOGARITHMIC,
        **own,
    )


F0_MEAN = _measure(
    "f0_mean",
    words=("the pitch", "lower", "higher"),
    noise=Noise(0.0341, 0.0787),
    matters=Tolerance(0.03, relative=True),
    bad_take=math.log(2 ** (2 / 12)),
    # Its noise is closest to normal, and most regressions move it.
    alarm_share=6,
)
F0_SD = _measure(
    "f0_sd",
    words=("the pitch", "flatter", "livelier"),
    noise=Noise(0.19, 0.525),
    matters=Tolerance(0.15, relative=True),
    bad_take=math.log(2.5),
)
F0_RANGE = _measure(
    "f0_range",
    words=("the pitch range", "narrower", "wider"),
    noise=Noise(0.22, 0.534),
    matters=Tolerance(0.15, relative=True),
)
