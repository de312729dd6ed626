"""The level of the speech falls or climbs along one turn, or sinks for a while."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.extraction.speech import levels, other_party, sounds
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn
from pytest_prosody.extraction.waveform.pieces import running

_SHORTEST_SECONDS = 2.0
_WINDOW_FRAMES, _FEWEST_WINDOWS, _MOST_WINDOWS = 100, 4, 30
# A sentence trails off, so a turn may fall by these dB divided by its length in seconds.
_NATURAL_FALL = 28.0
# An aside is this much quieter than what is around it.
_NATURAL_SAG = 7.0
_OVER_THE_BACKGROUND, _STEP_FRAMES = 20.0, 10
_MURMUR_DB, _SYLLABLE_FRAMES = 14.0, 15


def detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    spoken = np.zeros(len(levels(turn)), bool)
    # The other party to a call may leak through, faintly.
    for spans, is_own in ((sounds(turn), True), (other_party(turn), False)):
        for start, end in spans:
            spoken[int(start / FRAME_SECONDS) : int(end / FRAME_SECONDS)] = is_own
    if not spoken.any():
        return Finding(None)
    frames = np.flatnonzero(spoken & _stands_out(levels(turn)))
    if (seconds := len(frames) * FRAME_SECONDS) < _SHORTEST_SECONDS:
        return Finding(None)
    hits = _trend(levels(turn), frames, seconds), _sag(levels(turn), frames)
    found = [hit for hit in hits if (hit.value or 0.0) > limit]
    return Finding(max(hit.value or 0.0 for hit in hits), found[:1])


def _stands_out(levels: NDArray[np.float64]) -> NDArray[np.bool_]:
    """A murmur before and after the speech is taken for speech, but stays near the background."""
    padded = np.pad(levels, _SYLLABLE_FRAMES, "edge")
    peaks = running(2 * _SYLLABLE_FRAMES + 1, padded, np.maximum)[: len(levels)]
    background, its_peaks = np.percentile([levels, peaks], 2, axis=1)
    # Hiss hardly moves, and speech that fades is heard right down to it.
    return np.asarray(peaks > background + min(_MURMUR_DB, 2 * (its_peaks - background)))


def _trend(levels: NDArray[np.float64], frames: NDArray[np.intp], seconds: float) -> Hit:
    # Thirds are deaf to a stressed word, and shorter windows see a fade that starts late.
    windows = min(max(len(frames) // _WINDOW_FRAMES, _FEWEST_WINDOWS), _MOST_WINDOWS)
    change = (_change(levels, frames, 3) + _change(levels, frames, windows)) / 2
    value = max(0.0, change, -change - _NATURAL_FALL / seconds)
    message = f"{'fades' if change < 0 else 'grows louder'} by {abs(change):.0f} dB"
    return Hit(int(frames[0]) * FRAME_SECONDS, int(frames[-1]) * FRAME_SECONDS, message, value)


def _sag(levels: NDArray[np.float64], frames: NDArray[np.intp]) -> Hit:
    """The second of speech whose vowels lie furthest under the usual ones."""
    windows = sliding_window_view(frames, _WINDOW_FRAMES)[::_STEP_FRAMES]
    vowels = np.sort(levels[windows])[:, -_WINDOW_FRAMES // 10]
    depths = np.percentile(vowels, 75) - vowels
    depth, deepest = float(depths.max()), int(depths.argmax())
    shallow = np.flatnonzero(depths < depth / 2)
    first = windows[shallow[shallow < deepest].max(initial=-1) + 1, 0]
    last = windows[shallow[shallow > deepest].min(initial=len(depths)) - 1, -1]
    # Chatter in a pause is taken for speech too, but it lies under all the rest as well.
    elsewhere = np.r_[levels[:first], levels[last:]]
    is_background = vowels[deepest] < np.percentile(elsewhere, 2) + _OVER_THE_BACKGROUND
    start, end = int(first) * FRAME_SECONDS, int(last) * FRAME_SECONDS
    message = f"sinks by {depth:.0f} dB for about {end - start:.0f} s"
    return Hit(start, end, message, 0.0 if is_background else max(0.0, depth - _NATURAL_SAG))


def _change(levels: NDArray[np.float64], frames: NDArray[np.intp], windows: int) -> float:
    """From end to end, along a line through the level of each window's vowels."""
    parts = np.array_split(frames, windows)
    vowels = [np.sort(levels[part])[-len(part) // 10] for part in parts]
    slope = np.polyfit([part.mean() for part in parts], vowels, 1)[0]
    return float(slope * (frames[-1] - frames[0]))


FADE = FaultKind(
    name="fade",
    unit="dB",
    words="a level that sinks or climbs",
    features=(levels, sounds, other_party),
    limit=9.0,
    detect=detect,
    needs=f"{_SHORTEST_SECONDS:.0f} s of speech",
)
