"""Turns that would be hidden if only the pool were judged."""

from collections.abc import Iterator, Sequence
from statistics import median_high
from typing import NamedTuple

from pytest_prosody.checks.arguments import Limits
from pytest_prosody.checks.report import Problem
from pytest_prosody.extraction.pitch import (
    MIN_VOICED_RATIO,
    pitch_metrics,
    semitones,
    unreliability,
)
from pytest_prosody.extraction.turn import Turn

VOICED_SECONDS_TO_TELL_A_VOICE = 2.0
_LEAST_VOICED_SECONDS = 1.0
_SURELY_WORDS_SECONDS = 2.0
_STEADIER_THAN_A_VOICE = 0.002
_SEMITONES_BEYOND_BAND = 2.0
_SEMITONES_FROM_THE_REST = 6.0


def speechless_turns(turns: Sequence[Turn]) -> list[Problem]:
    return [
        Problem(turn=turn.name, message=why) for turn in turns if (why := _why_speechless(turn))
    ]


def _why_speechless(turn: Turn) -> str | None:
    voiced = turn.pitch.voiced_seconds if turn.pitch else 0.0
    # Pitch alone runs no VAD. Noise gives a few voiced frames, and a word in long silence more.
    unvoiced = voiced < min(0.2, MIN_VOICED_RATIO * turn.duration)
    if unvoiced if turn.segments is None else not turn.segments:
        return "has no speech"
    seconds = turn.segment_seconds
    if seconds >= _SURELY_WORDS_SECONDS and turn.pitch and unvoiced:
        return "has no voiced speech"
    if seconds >= _SURELY_WORDS_SECONDS and turn.transcript and not turn.transcript.words:
        return "has no words"
    if turn.pitch and voiced >= _LEAST_VOICED_SECONDS:
        metrics = pitch_metrics(turn.pitch.voiced)
        if metrics["f0_range"] < _STEADIER_THAN_A_VOICE * metrics["f0_mean"]:
            return f"is a steady tone at {metrics['f0_mean']:.0f} Hz"
    return None


def unreliable_pitch_notes(turns: Sequence[Turn]) -> list[str]:
    return [
        f"{turn.name}: {caveat}"
        for turn in turns
        if turn.pitch and (caveat := unreliability(turn.pitch.voiced))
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
        if turn.pitch and (seconds := turn.pitch.voiced_seconds) >= _LEAST_VOICED_SECONDS:
            # A short exclamation can honestly be far from the speaker's usual pitch.
            shortness = max(0.0, VOICED_SECONDS_TO_TELL_A_VOICE - seconds)
            yield _Voice(turn.name, pitch_metrics(turn.pitch.voiced)["f0_mean"], 3 * shortness)


def _problem(voice: _Voice, where: str) -> Problem:
    return Problem(turn=voice.turn, message=f"is at {voice.hz:.0f} Hz, {where}")
