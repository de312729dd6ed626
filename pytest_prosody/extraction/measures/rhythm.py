"""The paper's four measures of rhythm."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pytest_prosody.extraction.measures.duration import DURATION_SPREAD, EDGE_JITTER
from pytest_prosody.extraction.measures.measure import (
    LINEAR,
    LOGARITHMIC,
    MORE_SPEECH,
    NO_SPEECH,
    Measure,
    Noise,
    Reading,
    Spread,
    Tolerance,
)
from pytest_prosody.extraction.rhythm import (
    LONG_STRETCH,
    SHORTEST_PAUSE,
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
# Ten takes without a pause do not rule one out in the next.
_PAUSES_COME_AND_GO = 1.0
_A_BREATH_SECONDS = 4.0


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
    reading = _reading(name, [turn], bridged(turn), any_length=True)
    if transcript(turn).unfollowed:
        return replace(reading, applies=False)
    if segments(turn) and not (bridged(turn) or transcript(turn).mismatch):
        return Reading(reason="No word was heard. Give `text`.", applies=False)
    pauses = sum(len(stretch.pauses) for stretch in bridged(turn))
    return replace(reading, evidence=rhythm_evidence(name, reading.seconds, pauses))


def rhythm_evidence(name: str, seconds: float, pauses: int) -> float:
    """In seconds. The mean of one or two pauses is unsteady, unless many were to be expected."""
    unbroken = max(0.0, seconds - _A_BREATH_SECONDS)
    return min(seconds, 1 + 2 * pauses + unbroken) if name == "mean_pause_duration" else seconds


def _seconds(used: Sequence[Stretch]) -> float:
    return sum(stretch.seconds for stretch in used)


def _reading(
    name: str, turns: Sequence[Turn], used: Sequence[Stretch], any_length: bool = False
) -> Reading:
    words = sum(len(stretch.words) for stretch in used)
    reading = Reading(seconds=_seconds(used), words=words)
    for said in map(transcript, turns):
        if said.unfollowed:
            return Reading(reason=said.unfollowed, applies=not said.other_language)
    if reason := _why_no_rhythm(turns, reading, any_length):
        return replace(reading, reason=reason)
    untimed = sum(given.untimed for given in map(trusted_times, turns) if given)
    caveat = (
        f"{untimed} given word(s) have no times, so they count as silence. "
        "Pass `text` in place of `words` to time them."
    )
    return replace(reading, value=rhythm_metrics(used)[name], caveat=caveat if untimed else None)


def _why_no_rhythm(turns: Sequence[Turn], found: Reading, any_length: bool) -> str | None:
    for turn in turns:
        if mismatch := transcript(turn).mismatch:
            return (
                f"The words given for {turn.name} do not match it: {mismatch}. "
                "Give what the audio says, or leave out `text` and `words`."
            )
    if not any(map(stretches, turns)):
        return NO_SPEECH
    if not found.seconds:
        return (
            f"No stretch of speech lasts {LONG_STRETCH} s, which the paper's protocol needs. "
            "Give longer speech, or use the adaptive protocol."
        )
    if not any_length and (found.seconds < MIN_SPEECH_SECONDS or found.words < 2):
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
        # A turn can honestly be very slow: it may spell a code.
        bad_directions=(1,),
        ample=2 * MIN_SPEECH_SECONDS,
        **own,
    )


SPEECH_RATE = _measure(
    "speech_rate",
    unit="wpm",
    decimals=0,
    words=("the pace", "slower", "faster"),
    scale=LOGARITHMIC,
    noise=Noise(
        DURATION_SPREAD, Spread(0.3, floor=0.09), steadiest=0.1, jitter=EDGE_JITTER, has_strays=True
    ),
    alarm_share=7,
    per_word=True,
    matters=Tolerance(0.05, relative=True),
    bad_take=math.log(1.25),
)
ARTICULATION_RATE = _measure(
    "articulation_rate",
    unit="wpm",
    decimals=0,
    words=("the pace between pauses", "slower", "faster"),
    scale=LOGARITHMIC,
    noise=Noise(
        Spread(0.125, floor=0.005, power=0.55),
        Spread(0.3, floor=0.08),
        steadiest=0.2,
        jitter=EDGE_JITTER,
        has_strays=True,
    ),
    bad_take=math.log(1.25),
    alarm_share=3,
    per_word=True,
    matters=Tolerance(0.05, relative=True),
    counts_pauses=True,
)
PAUSE_RATIO = _measure(
    "pause_ratio",
    unit="",
    decimals=3,
    words=("the time spent pausing", "shorter", "longer"),
    scale=LINEAR,
    noise=Noise(Spread(0.13, power=0.55), Spread(0.2, floor=0.03), _PAUSES_COME_AND_GO),
    matters=Tolerance(0.03, relative=False),
    counts_pauses=True,
)
MEAN_PAUSE_DURATION = _measure(
    "mean_pause_duration",
    unit="s",
    decimals=2,
    words=("the typical pause", "shorter", "longer"),
    # A pause that shrinks under the shortest that counts has not shrunk to nothing.
    scale=LOGARITHMIC.within(low=0.65 * SHORTEST_PAUSE),
    noise=Noise(Spread(0.85, power=0.75), Spread(1.4, floor=0.08, power=0.75), _PAUSES_COME_AND_GO),
    matters=Tolerance(0.15, relative=True),
    counts_pauses=True,
)
