"""Naming the likely cause of drift, where the pattern is clear."""

import math
from collections.abc import Collection, Mapping
from itertools import permutations

from pytest_prosody.checks.drift.results import DriftResult

# Where two pairs give one ratio, the one that is played at the audio's own rate is named, or else
# the earlier.
_RATES = (24_000, 22_050, 16_000, 48_000, 44_100, 8_000)


def likely_cause(results: Mapping[str, DriftResult], own_rates: Collection[int]) -> str | None:
    """`own_rates` are those of the audio under test, as far as they are known."""
    status = {name: result.status for name, result in results.items()}
    moved = {name for name, result in results.items() if result.is_flagged}
    pitch = _move(results.get("f0_mean"))
    pace = _move(results.get("speech_rate")) or -_move(results.get("duration"))
    has_scaled = moved & {"f0_mean", "speech_rate", "duration"}
    if has_scaled and (rates := _wrong_rate([pitch, pace], own_rates)):
        return (
            f"Pitch and pace are both scaled by about {rates[0]}/{rates[1]}, as when "
            f"{rates[1]} Hz audio is played or labelled as {rates[0]} Hz."
        )
    if status.get("pause_ratio") == "low" and status.get("articulation_rate") == "ok":
        return "The words are as fast as before, and the pauses between them are shorter or gone."
    if status.get("f0_mean") != "ok":
        return None
    if status.get("f0_sd") == status.get("f0_range") == "low":
        return "Intonation is flatter, at the same pitch level."
    if (
        "speech_rate" in moved
        and abs(_move(results.get("articulation_rate")) - pace) < abs(pace) / 2
    ):
        return "Tempo has changed and pitch has not, as with a speed setting."
    return None


def _move(result: DriftResult | None) -> float:
    return (
        math.log(result.value / result.golden) if result and result.value and result.golden else 0.0
    )


def _wrong_rate(moves: list[float], own_rates: Collection[int]) -> tuple[int, int] | None:
    played, made = min(
        sorted(permutations(_RATES, 2), key=lambda pair: pair[0] not in own_rates),
        key=lambda pair: round(abs(math.log(pair[0] / pair[1]) - moves[0]), 9),
    )
    expected = math.log(played / made)
    allowed = [0.035, max(0.05, 0.15 * abs(expected))]
    fits = all(abs(move - expected) < room for move, room in zip(moves, allowed, strict=True))
    return (played, made) if fits else None
