"""The level of the speech falls or climbs along one turn."""

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.checks.faults.kind import Amount, FaultKind, Finding, Hit
from pytest_prosody.extraction.speech import levels, sounds
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn

_SHORTEST_SECONDS = 2.0
_WINDOW_FRAMES, _FEWEST_WINDOWS, _MOST_WINDOWS = 100, 4, 30
# A sentence trails off, so a turn may fall by these dB divided by its length in seconds.
_NATURAL_FALL = 28.0


def detect(turn: Turn, limit: float, amount: Amount) -> Finding:
    spoken = np.zeros(len(levels(turn)), bool)
    for start, end in sounds(turn):
        spoken[int(start / FRAME_SECONDS) : int(end / FRAME_SECONDS)] = True
    frames = np.flatnonzero(spoken)
    if (seconds := len(frames) * FRAME_SECONDS) < _SHORTEST_SECONDS:
        return Finding(None)
    # Thirds are deaf to a stressed word, and shorter windows see a fade that starts late.
    windows = min(max(len(frames) // _WINDOW_FRAMES, _FEWEST_WINDOWS), _MOST_WINDOWS)
    change = (_change(levels(turn), frames, 3) + _change(levels(turn), frames, windows)) / 2
    value = max(0.0, change, -change - _NATURAL_FALL / seconds)
    if value <= limit:
        return Finding(value)
    message = f"{'fades' if change < 0 else 'grows louder'} by {abs(change):.0f} dB"
    start, end = (int(frame) * FRAME_SECONDS for frame in (frames[0], frames[-1]))
    return Finding(value, [Hit(start, end, message, value)])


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
    features=(levels, sounds),
    limit=9.0,
    detect=detect,
    needs=f"{_SHORTEST_SECONDS:.0f} s of speech",
)
