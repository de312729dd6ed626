"""Pieces of the waveform that were played before: each match, followed to its ends."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.extraction.waveform.matches import (
    ALIKE,
    SHORTEST_LAG,
    SHORTEST_PERIOD,
    SNIPPET,
    emphasised,
    find_matches,
    vertex,
)
from pytest_prosody.extraction.waveform.pieces import Floats, decibels, framed

_FRAME, _REACH, _VOWEL_FRAMES = 80, 8000, 15
_LONGEST_PAUSE = 1.0
_SILENT_POWER = 1e-4
_BEYOND_A_VOWEL, _MOSTLY_A_TONE, _PURE_TONE = 3.0, -12.0, -22.0
_TONE_SPAN = 37
# Against the loud level. Mains hum repeats too, in every pause.
_QUIETEST_REPLAY = 0.18


class Replay(NamedTuple):
    start: float
    end: float
    lag: float
    """How long ago it was first played."""
    mismatch: float
    """The typical difference between the two, in dB."""
    sounding: float
    """The seconds of it that are not silent."""


def find_replays(samples: Samples, loud: float) -> list[Replay]:
    """`samples` are at MODEL_RATE, and `loud` is the RMS of their loud speech."""
    replays: list[Replay] = []
    for at, lag in find_matches(samples, loud):
        if replays and at / MODEL_RATE <= replays[-1].end:
            continue
        if replay := _follow(samples, at, lag, loud):
            goes_on = replays and _goes_on(replays[-1], replay)
            replays.append(_joined(replays.pop(), replay) if goes_on else replay)
    return replays


def _goes_on(first: Replay, second: Replay) -> bool:
    """At the same lag across a pause or a coded fricative, or straight on at a multiple of it."""
    shorter, longer = sorted([first.lag, second.lag])
    times = round(longer / shorter)
    pause = max(0.02, min(_LONGEST_PAUSE, 0.6 * shorter) * (times == 1))
    return abs(longer / times - shorter) < 2 / MODEL_RATE and second.start < first.end + pause


def _joined(first: Replay, second: Replay) -> Replay:
    sounding = first.sounding + second.sounding
    return Replay(
        min(first.start, second.start),
        second.end,
        min(first.lag, second.lag),
        (first.mismatch * first.sounding + second.mismatch * second.sounding) / sounding,
        min(sounding, second.end - first.start),
    )


def _follow(samples: Samples, at: int, lag: int, loud: float) -> Replay | None:
    """The run around `at` in which the waveform is what it was `lag` samples before."""
    first, last = max(lag + 3, at - _REACH), min(len(samples), at + _REACH)
    if at - first < _FRAME:
        return None
    now = emphasised(samples[first:last] / np.float32(loud))
    earlier = emphasised(samples[first - lag - 3 : last - lag + 3] / np.float32(loud))
    centre = (at - first) // _FRAME
    start, end, heard = _matching_frames(now, _aligned(now, earlier, at - first), centre)
    span = first + start * _FRAME, first + end * _FRAME
    if len(heard) < 3 or _loudest(samples[slice(*span)]) < _QUIETEST_REPLAY * loud:
        return None
    around = max(start, centre - _VOWEL_FRAMES), min(end, centre + _VOWEL_FRAMES)
    vowel = _periodicity(now[around[0] * _FRAME : around[1] * _FRAME])
    if vowel < _PURE_TONE or np.median(heard) > vowel - _BEYOND_A_VOWEL:
        return None
    begins, ends, ago = (float(count / MODEL_RATE) for count in (*span, lag))
    return Replay(begins, ends, ago, float(np.median(heard)), len(heard) * _FRAME / MODEL_RATE)


def _matching_frames(now: Samples, then: Samples, centre: int) -> tuple[int, int, Floats]:
    """The ends of the run around `centre`, and the mismatch of each frame in it that sounds."""
    power, error = (framed(wave, _FRAME).var(axis=1) for wave in (now, now - then))
    mismatch = decibels(_in_threes(error).sum(axis=1) / (_in_threes(power).sum(axis=1) + 1e-12))
    silent = np.maximum(power, error) < _SILENT_POWER
    differs = np.flatnonzero((mismatch > ALIKE / 2) & (error > power / 4) & ~silent)
    start = int(differs[differs <= centre].max(initial=-1)) + 1
    end = int(differs[differs >= centre].min(initial=len(power)))
    # Equal clicks are not a replay, so a frame counts only among others that sound.
    sounding = _in_threes(power).min(axis=1) > np.maximum(_SILENT_POWER, power / 100)
    # A whine matches itself at any lag, wherever it is louder than the speech.
    sounding &= _beside_a_tone(now) > _MOSTLY_A_TONE
    return start, end, mismatch[start:end][sounding[start:end]]


def _beside_a_tone(wave: Samples) -> Floats:
    """The dB of each frame that are left when one sine wave is taken out.

    In a sine wave, the sum of any two samples is in proportion to the one half way between them.
    """
    padded = np.pad(wave, _TONE_SPAN)
    middle, ends = (
        framed(each, _FRAME) for each in (wave, padded[: len(wave)] + padded[-len(wave) :])
    )
    power, shared, both = (
        _in_threes(np.vecdot(*pair)).sum(axis=1) + 1e-12
        for pair in ((middle, middle), (middle, ends), (ends, ends))
    )
    factor = shared / power
    return decibels((both / power - factor**2) / (2 + factor**2))


def _loudest(samples: Samples) -> float:
    return float(framed(samples, min(SNIPPET, len(samples))).std(axis=1).max())


def _in_threes(values: Samples) -> Samples:
    return sliding_window_view(np.pad(values, 1), 3)


def _periodicity(wave: Samples) -> float:
    """Its mismatch with itself one period of a voice later. A steady vowel matches at any lag."""
    size = len(wave) - min(SHORTEST_LAG, len(wave) // 2)
    wave64 = wave.astype(np.float64)
    energy = np.append(0, np.square(wave64).cumsum())
    both = energy[size] + energy[size:] - energy[:-size]
    likeness = 2 * np.correlate(wave64, wave64[:size]) / (both + 1e-30)
    return float(decibels(2 - 2 * likeness[SHORTEST_PERIOD:].max(initial=0.0)))


def _aligned(now: Samples, earlier: Samples, centre: int) -> Samples:
    """`earlier` has three more samples at each end. Resampling leaves a lag of no whole number."""
    shifted = sliding_window_view(earlier, len(now))
    around = slice(max(0, centre - SNIPPET // 2), centre + SNIPPET // 2)
    fit = shifted[:, around] @ now[around]
    best = 1 + int(fit[1:-1].argmax())
    shift = vertex(*fit[best - 1 : best + 2, None])
    left, middle, right = shifted[best - 1 : best + 2]
    return np.asarray(
        middle + shift * (right - left) / 2 + shift**2 * (left + right - 2 * middle) / 2
    )
