"""Sounds of a party's own that are no speech, and may be damage. The fault check decides."""

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from pytest_prosody.audio.clip import MODEL_RATE
from pytest_prosody.extraction.calls.frames import Mask, runs
from pytest_prosody.extraction.calls.own_sound import (
    FRAMES_PER_SECOND,
    Frames,
    OwnSound,
    Read,
    Spectra,
)
from pytest_prosody.extraction.waveform.impulses import find_impulses
from pytest_prosody.extraction.waveform.pieces import Piece

FLAT = 0.35
_PHONE_RATE = 8000
# In dB, against the party's loud speech.
_LOUD, _FAINTEST_CLICK = -15.0, -30.0
_ALONE_DB, _WAVER_DB = 12.0, 1.5
_BEYOND_A_PLOSIVE_DB = 12.0
# In frames. A ringing tone lasts for up to 2 s.
_FLICKER, _STATIC, _DRONE, _SMOOTHING, _MARGIN = 3, 25, 250, 10, 5


def damaged(read: Read, own: Spectra, sound: OwnSound, reference: float) -> Mask:
    """Static, clicks and drones. Music is none of these, as it has notes, which ring and change."""
    # Static that lasts counts as the line's noise, which `sound.level` leaves out.
    level = np.maximum(sound.level, own.noise) - reference
    found = _drones(own.level) & (level > _LOUD)
    flat = own.flatness > FLAT
    for first, last in runs(flat & (level > _LOUD), _FLICKER):
        found[first:last] |= last - first >= _STATIC
    for threshold in (_FAINTEST_CLICK, _LOUD):
        for first, last in runs(flat & (sound.level > reference + threshold)):
            if last - first < _STATIC and _stands_alone(own.level, first, last):
                over_speech = level[first:last].max() > 0
                found[first:last] |= over_speech or _is_a_click(read, first, last, reference)
    return found


def _stands_alone(level: Frames, first: int, last: int) -> bool:
    """It starts and stops at once, where a drum or a key dies away."""
    inside = level[first:last]
    sides = np.r_[level[max(0, first - 3) : max(0, first - 1)], level[last + 1 : last + 3]]
    return bool(np.percentile(inside, 75) > sides.max(initial=-np.inf) + _ALONE_DB)


def _is_a_click(read: Read, first: int, last: int, reference: float) -> bool:
    scale = 10 ** (reference / 20)
    samples = read((first - _MARGIN) / FRAMES_PER_SECOND, (last + _MARGIN) / FRAMES_PER_SECOND)
    # In the telephone band, which every call has: empty bands would dilute the click.
    narrow = soxr.resample(samples / np.float32(scale), MODEL_RATE, _PHONE_RATE)
    piece = Piece(narrow, _PHONE_RATE, 0.0, slice(0, None), scale, 2**-15 / scale)
    return any(each.prominence > _BEYOND_A_PLOSIVE_DB for each in find_impulses(piece))


def _drones(level: Frames) -> Mask:
    if len(level) < _DRONE:
        return np.zeros(len(level), bool)
    smooth = np.convolve(level, np.full(_SMOOTHING, 1 / _SMOOTHING), "same")
    holds_still = np.ptp(sliding_window_view(smooth, _DRONE), axis=1) < _WAVER_DB
    return np.convolve(holds_still, np.ones(_DRONE)) > 0
