"""Turns that would be hidden if only the pool were judged."""

from collections.abc import Sequence

from pytest_prosody.checks.report import Problem
from pytest_prosody.extraction.pitch import MIN_VOICED_RATIO, pitch_metrics, semitones
from pytest_prosody.extraction.turn import Turn

VOICED_SECONDS_TO_TELL_A_VOICE = 2.0
_SEMITONES_BEYOND_BAND = 2.0
_SEMITONES_FROM_THE_REST = 6.0


def silent_turns(turns: Sequence[Turn]) -> list[Problem]:
    return [Problem(turn=turn.name, message="has no speech") for turn in turns if _is_silent(turn)]


def _is_silent(turn: Turn) -> bool:
    if turn.segments is not None:
        return not turn.segments
    # Pitch alone runs no VAD. Noise gives a few voiced frames, and a word in long silence more.
    voiced = turn.pitch.voiced_seconds if turn.pitch else 0.0
    return voiced < min(0.2, MIN_VOICED_RATIO * turn.duration)


def wrong_voices(turns: Sequence[Turn], band: tuple[float | None, float | None]) -> list[Problem]:
    """Turns whose pitch is far outside the band of `f0_mean`, or far from the other turns'."""
    pitches = [
        (turn.name, pitch_metrics(turn.pitch.voiced)["f0_mean"])
        for turn in turns
        if turn.pitch and turn.pitch.voiced_seconds >= VOICED_SECONDS_TO_TELL_A_VOICE
    ]
    low, high = band
    problems, plausible = [], []
    for name, hz in pitches:
        if low and semitones(low, hz) > _SEMITONES_BEYOND_BAND:
            where = f"far below the band, which starts at {low:.0f} Hz"
        elif high and semitones(hz, high) > _SEMITONES_BEYOND_BAND:
            where = f"far above the band, which ends at {high:.0f} Hz"
        else:
            plausible.append((name, hz))
            continue
        problems.append(Problem(turn=name, message=f"is at {hz:.0f} Hz, {where}"))
    usual = sorted(hz for _, hz in plausible)[len(plausible) // 2] if plausible else 0.0
    return problems + [
        Problem(
            turn=name,
            message=f"is at {hz:.0f} Hz, {apart:.0f} semitones from the others' {usual:.0f} Hz",
        )
        for name, hz in plausible
        if (apart := abs(semitones(hz, usual))) > _SEMITONES_FROM_THE_REST
    ]
