"""Moments at which the signal sinks far under the speech before it, however softly.

The closure of a plosive is one too, so only a beat among them is a fault.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytest_prosody.extraction.waveform.pieces import Floats, Indices, running

# In steps of half a millisecond.
_BEFORE, _FADE, _APART, _AFTER = 70, 10, 30, 16
# In dB.
_QUIETEST_SPEECH, _UNDER_THE_SPEECH, _UNDER_ITS_TROUGHS, _AS_LOW = -30.0, 22.0, 13.0, 0.5


def find_dips(levels: Floats) -> Indices:
    """The step at which each reaches its bottom."""
    steps = np.arange(_BEFORE, len(levels) - _AFTER)
    if not len(steps):
        return steps
    is_new = levels[steps] < running(_APART, levels, np.minimum)[steps - _APART]
    is_lowest = levels[steps] <= running(_AFTER, levels, np.minimum)[steps] + _AS_LOW
    steps = steps[is_new & is_lowest]
    earlier = sliding_window_view(levels, _BEFORE - _FADE)[steps - _BEFORE]
    speech = np.quantile(earlier, 0.75, axis=1)
    # Between the pulses of a low voice the level sinks as far, but it did so a period ago too.
    troughs = np.quantile(earlier[:, :_APART], 0.1, axis=1)
    bottom = np.minimum(speech - _UNDER_THE_SPEECH, troughs - _UNDER_ITS_TROUGHS)
    steps = steps[(speech > _QUIETEST_SPEECH) & (levels[steps] < bottom)]
    return steps[np.diff(steps, prepend=-_BEFORE) > _APART]
