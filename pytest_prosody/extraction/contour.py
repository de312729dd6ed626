"""The rise and fall of a turn's level, on a time axis that a change of tempo does not move."""

import numpy as np

from pytest_prosody.extraction.speech import levels, loud_level
from pytest_prosody.extraction.turn import Turn, feature

POINTS = 64
_DEPTH_DB, _SILENT_DB, _FADING_DB = 60, 58, 10
_SMOOTHING = np.hanning(11)[1:-1] / np.hanning(11).sum()


@feature(version=1, uses=(levels,))
def contour(turn: Turn) -> bytes:
    """Whole dB under the loud level, at even steps through the sound. Empty if there is none."""
    if not len(level := levels(turn)):
        return b""
    under = np.pad((loud_level(level) - level).clip(0, _DEPTH_DB), len(_SMOOTHING) // 2, "edge")
    under = np.convolve(under, _SMOOTHING, "valid")
    # Silence takes no time, so that padding and fixed pauses do not count.
    time = np.cumsum(((_SILENT_DB - under) / _FADING_DB).clip(0, 1))
    steps = (np.arange(POINTS) + 0.5) / POINTS * time[-1]
    return bytes(np.interp(steps, time, under).round().astype(np.uint8))
