"""Turns that would be hidden if only the pool were judged."""

from collections.abc import Iterator, Sequence
from statistics import median_high
from typing import NamedTuple

from pytest_prosody.checks.report import Limits, Problem
from pytest_prosody.extraction.pitch import (
    MIN_VOICED_RATIO,
    pitch_metrics,
    pitch_track,
    semitones,
    unreliability,
)
from pytest_prosody.extraction.speech import seconds_in, segments
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.extraction.words import transcript

VOICED_SECONDS_TO_TELL_A_VOICE = 2.0
_LEAST_VOICED_SECONDS = 1.0
_SURELY_WORDS_SECONDS = 2.0
_STEADIER_THAN_A_VOICE = 0.002
_SEMITONES_BEYOND_BAND = 2.0
_SEMITONES_FROM_THE_REST = 6.0


def speechless_turns(turns: Sequence[Turn]) -> list[Problem]:
    return [Problem(turn=turn.name, message=why) for turn in turns if (why := why_speechless(turn))]


def why_speechless(turn: Turn) -> str | None:
    """By what has been measured of the turn. Pitch alone runs no VAD."""
    pitch = pitch_track(turn) if turn.knows(pitch_track) else None
    voiced = pitch.voiced_seconds if pitch else 0.0
    # Noise gives a few voiced frames, and a word in long silence more.
    unvoiced = pitch and voiced < min(0.2, MIN_VOICED_RATIO * turn.duration)
    seconds = seconds_in(segments(turn)) if turn.knows(segments) or not pitch else None
    if unvoiced if seconds is None else not seconds:
        return "has no speech"
    if seconds and seconds >= _SURELY_WORDS_SECONDS:
        if unvoiced:
            return "has no voiced speech"
        if turn.knows(transcript) and not (transcript(turn).words or transcript(turn).unfollowed):
            return "has no words"
    if pitch and voiced >= _LEAST_VOICED_SECONDS:
        metrics = pitch_metrics(pitch.voiced)
        if metrics["f0_range"] < _STEADIER_THAN_A_VOICE * metrics["f0_mean"]:
            return f"is a steady tone at {metrics['f0_mean']:.0f} Hz"
    return None


def unreliable_pitch_notes(turns: Sequence[Turn]) -> list[str]:
    return [
        f"{turn.name}: {caveat}"
        for turn in turns
        if turn.knows(pitch_track) and (caveat := unreliability(pitch_track(turn).voiced))
    ]


class _Voice(NamedTuple):
    turn: str
    hz: float
    allowance: float
    """Semitones more that it may stray, for being short."""


def wrong_voices(turns: Sequence[Turn], band: Limits) -> list[Problem]:
    """Turns whose pitch is far outside the band of `f0_mean`, or far from the other turns'."""
    low, high = band
    problems, plausible = [], []
    for voice in _voices(turns):
        if low and semitones(low, voice.hz) > _SEMITONES_BEYOND_BAND + voice.allowance:
            problems.append(_problem(voice, f"far below the band, which starts at {low:.0f} Hz"))
        elif high and semitones(voice.hz, high) > _SEMITONES_BEYOND_BAND + voice.allowance:
            problems.append(_problem(voice, f"far above the band, which ends at {high:.0f} Hz"))
        else:
            plausible.append(voice)
    usual = median_high(voice.hz for voice in plausible) if plausible else 0.0
    return problems + [
        _problem(voice, f"{apart:.0f} semitones from the others' {usual:.0f} Hz")
        for voice in plausible
        if (apart := abs(semitones(voice.hz, usual))) > _SEMITONES_FROM_THE_REST + voice.allowance
    ]


def _voices(turns: Sequence[Turn]) -> Iterator[_Voice]:
    for turn in turns:
        if (seconds := pitch_track(turn).voiced_seconds) >= _LEAST_VOICED_SECONDS:
            # A short exclamation can honestly be far from the speaker's usual pitch.
            shortness = max(0.0, VOICED_SECONDS_TO_TELL_A_VOICE - seconds)
            yield _Voice(
                turn.name, pitch_metrics(pitch_track(turn).voiced)["f0_mean"], 3 * shortness
            )


def _problem(voice: _Voice, where: str) -> Problem:
    return Problem(turn=voice.turn, message=f"is at {voice.hz:.0f} Hz, {where}")
