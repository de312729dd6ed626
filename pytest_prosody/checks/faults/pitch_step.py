"""A change of voice: pitch that moves to another range and stays there."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.extraction.pitch import pitch_track
from pytest_prosody.extraction.speech import segments
from pytest_prosody.extraction.turn import Turn
from pytest_prosody.reference.distribution import Floats

# Voiced frames on each side, and how much larger than the limit a step must be on so few.
_WINDOWS = {150: 1.9, 270: 1.0, 600: 0.85}
_STEPS_PER_WINDOW = 10
_MOST_OVERLAP = 0.15


def _limit(amount: Amount) -> float:
    return 4.6 + 0.65 * _chances(amount)


def _chances(amount: Amount) -> float:
    """Grows with the places at which a step could appear by chance, from 0 for one short turn."""
    return math.log(max(1.0, amount.voiced_seconds / 8))


def _detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    track = pitch_track(turn)
    # Praat finds a pitch in hum and noise too.
    in_speech = np.searchsorted(np.ravel(segments(turn)), track.times) % 2 == 1
    used = in_speech & (track.f0 > 0)
    pitches, times = 12 * np.log2(track.f0[used]), track.times[used]
    if len(pitches) < 2 * min(_WINDOWS):
        return Finding(None)
    overlap = _MOST_OVERLAP / (1 + 0.3 * _chances(amount))
    steps = sorted(
        (each for size in _WINDOWS for each in _steps(pitches, size, overlap)), reverse=True
    )
    hits = []
    taken = np.zeros(len(pitches), bool)
    for strength, index, size, before, after in steps:
        if strength > limit and not taken[index]:
            split = _best_split(pitches, index, size, before, after)
            if not taken[split]:
                old, new = 2 ** (before / 12), 2 ** (after / 12)
                message = f"steps {after - before:+.1f} semitones, from {old:.0f} to {new:.0f} Hz"
                hits.append(Hit(float(times[split - 1]), float(times[split]), message, strength))
            for centre in (index, split):
                taken[max(0, centre - size // 2) : centre + size // 2] = True
    return Finding(steps[0][0] if steps else 0.0, sorted(hits))


def _steps(
    pitches: Floats, size: int, overlap: float
) -> list[tuple[float, int, int, float, float]]:
    """Each place where the `size` frames before hardly overlap the `size` after."""
    if len(pitches) < 2 * size:
        return []
    hop = size // _STEPS_PER_WINDOW
    windows = sliding_window_view(pitches, 2 * size)[::hop]
    before, after = windows[:, :size], windows[:, size:]
    old, new = np.median(before, axis=1), np.median(after, axis=1)
    # An expressive voice also moves its median, but it keeps crossing back.
    ranks = windows.argsort(axis=1).argsort(axis=1)[:, :size].mean(axis=1)
    before_is_higher = (ranks - (size - 1) / 2) / size
    apart = np.minimum(before_is_higher, 1 - before_is_higher) <= overlap
    strength = np.abs(new - old) / _WINDOWS[size]
    return [
        (float(strength[at]), int(at) * hop + size, size, float(old[at]), float(new[at]))
        for at in np.flatnonzero(apart)
    ]


def _best_split(pitches: Floats, index: int, size: int, before: float, after: float) -> int:
    """The first frame of the new voice: the split that leaves frames nearest their own side."""
    near = pitches[index - size : index + size]
    favours_old = np.abs(near - after) - np.abs(near - before)
    return index - size + 1 + int(favours_old.cumsum()[:-1].argmax())


PITCH_STEP = FaultKind(
    name="pitch_step",
    unit="semitones",
    words="a change of voice",
    features=(pitch_track, segments),
    detect=_detect,
    limit=_limit,
    needs="3 s of voiced speech",
)
