"""The paper's four measures of rhythm."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pytest_prosody.extraction.measures.measure import (
    LINEAR,
    LOGARITHMIC,
    MORE_SPEECH,
    Measure,
    Noise,
    Reading,
    Tolerance,
)
from pytest_prosody.extraction.rhythm import (
    LONG_STRETCH,
    Stretch,
    bridge_stretches,
    find_stretches,
    rhythm_metrics,
)
from pytest_prosody.extraction.speech import segments
from pytest_prosody.extraction.turn import Turn, feature
from pytest_prosody.extraction.words import transcript, trusted_times

MIN_SPEECH_SECONDS = 1.5
_REPRESENTATIVE_SHARE = 0.5


@feature(version=None, uses=(segments, transcript))
def stretches(turn: Turn) -> list[Stretch]:
    """The protocol's stretches, of every length."""
    return find_stretches(segments(turn), transcript(turn).words)


@feature(version=None, uses=(segments, transcript))
def bridged(turn: Turn) -> list[Stretch]:
    """The whole turn as one stretch, or as none if it has no words."""
    return bridge_stretches(segments(turn), transcript(turn).words)


def _pooled(name: str, turns: Sequence[Turn]) -> Reading:
    every = [stretch for turn in turns for stretch in stretches(turn)]
    long = [stretch for stretch in every if stretch.is_long]
    share = _seconds(long) / _seconds(every) if every else 1
    if turns[0].settings.protocol == "paper" or share >= _REPRESENTATIVE_SHARE:
        return _reading(name, turns, long)
    note = (
        f"Rhythm is from stretches of every length: those of {LONG_STRETCH} s or more hold "
        f"{share:.0%} of the speech."
    )
    reading = _reading(name, turns, every)
    return reading if reading.reason else replace(reading, note=note)


def _of_take(name: str, turn: Turn) -> Reading:
    reading = _reading(name, [turn], bridged(turn))
    if transcript(turn).unfollowed:
        return replace(reading, applies=False)
    pauses = sum(len(stretch.pauses) for stretch in bridged(turn))
    return replace(reading, evidence=pauses if name == "mean_pause_duration" else reading.seconds)


def _seconds(used: Sequence[Stretch]) -> float:
    return sum(stretch.seconds for stretch in used)


def _reading(name: str, turns: Sequence[Turn], used: Sequence[Stretch]) -> Reading:
    words = sum(len(stretch.words) for stretch in used)
    reading = Reading(seconds=_seconds(used), words=words)
    for said in map(transcript, turns):
        if said.unfollowed:
            return Reading(reason=said.unfollowed, applies=not said.other_language)
    if reason := _why_no_rhythm(turns, reading):
        return replace(reading, reason=reason)
    untimed = sum(given.untimed for given in map(trusted_times, turns) if given)
    caveat = (
        f"{untimed} given word(s) have no times, so they count as silence. "
        "Pass `text` in place of `words` to time them."
    )
    return replace(reading, value=rhythm_metrics(used)[name], caveat=caveat if untimed else None)


def _why_no_rhythm(turns: Sequence[Turn], found: Reading) -> str | None:
    for turn in turns:
        if mismatch := transcript(turn).mismatch:
            return (
                f"The words given for {turn.name} do not match it: {mismatch}. "
                "Give what the audio says, or leave out `text` and `words`."
            )
    if not any(map(stretches, turns)):
        return "There is no speech. Check that the system spoke, and the channel."
    if not found.seconds:
        return (
            f"No stretch of speech lasts {LONG_STRETCH} s, which the paper's protocol needs. "
            "Give longer speech, or use the adaptive protocol."
        )
    if found.seconds < MIN_SPEECH_SECONDS or found.words < 2:
        return (
            f"There are {found.words} word(s) in {found.seconds:.1f} s of speech, and rhythm "
            f"needs 2 in {MIN_SPEECH_SECONDS} s. {MORE_SPEECH}"
        )
    return None


def _measure(name: str, **own: Any) -> Measure:
    return Measure(
        name=name,
        group="rhythm",
        features=(transcript,),
        pooled=partial(_pooled, name),
        of_take=partial(_of_take, name),
        **own,
    )


SPEECH_RATE = _measure(
    "speech_rate",
    unit="wpm",
    decimals=0,
    words=("the pace", "slower", "faster"),
    scale=LOGARITHMIC,
    noise=Noise(0.0889, 0.308),
    matters=Tolerance(0.05, relative=True),
    bad_take=math.log(1.25),
)
ARTICULATION_RATE = _measure(
    "articulation_rate",
    unit="wpm",
    decimals=0,
    words=("the pace between pauses", "slower", "faster"),
    scale=LOGARITHMIC,
    noise=Noise(0.1, 0.254),
    matters=Tolerance(0.05, relative=True),
    counts_pauses=True,
)
PAUSE_RATIO = _measure(
    "pause_ratio",
    unit="",
    decimals=3,
    words=("the time spent pausing", "shorter", "longer"),
    scale=LINEAR,
    noise=Noise(0.0616, 0.142),
    matters=Tolerance(0.03, relative=False),
    counts_pauses=True,
)
MEAN_PAUSE_DURATION = _measure(
    "mean_pause_duration",
    unit="s",
    decimals=2,
    words=("the typical pause", "shorter", "longer"),
    scale=LOGARITHMIC,
    noise=Noise(0.182, 0.413),
    matters=Tolerance(0.15, relative=True),
    counts_pauses=True,
)
