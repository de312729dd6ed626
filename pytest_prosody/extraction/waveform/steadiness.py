"""How much of the sound holds still. Speech leaves each band empty several times a second."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.extraction.waveform.pieces import decibels

STEP_SECONDS = 0.05
# How many steps a sound must last to count as each of these.
TONE_STEPS, STATIC_STEPS, HISS_STEPS, FLOOR_STEPS = 5, 8, 30, 60

_STEP = round(STEP_SECONDS * MODEL_RATE)
_BLOCK_STEPS = 1200
# From 100 Hz up in bands of 240 Hz, of which a telephone passes 14.
_BINS, _BANDS, _TELEPHONE_BANDS = slice(5, 389), 32, 14
_PURE_DB = -1.5
# A band's least power over many steps lies under its mean by about this.
_BIAS_DB = 3.0
NONE = -90.0

Levels = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Steadiness:
    """A level for each step: that of a sound which lasts from there for its number of steps."""

    level: Levels
    tone: Levels
    """A sound whose fine spectrum does not move."""
    static: Levels
    hiss: Levels
    """Both are sounds that fill all the bands."""
    floor: Levels
    """Any sound that is under the speech throughout."""


def find_steadiness(samples: Samples, loud: float) -> Steadiness:
    """`samples` are at MODEL_RATE, and `loud` is the RMS of their loud speech."""
    blocks = [
        _levels(samples[start : start + (_BLOCK_STEPS + FLOOR_STEPS + 1) * _STEP], loud)
        for start in range(0, max(1, len(samples)), _BLOCK_STEPS * _STEP)
    ]
    return Steadiness(*np.hstack([block[:, :_BLOCK_STEPS] for block in blocks], dtype=np.float32))


def _levels(samples: Samples, loud: float) -> NDArray[np.float64]:
    power = _spectra(samples / np.float32(loud))
    bands = power.reshape(len(power), _BANDS, -1).sum(axis=2)
    held, reached = (
        _over(TONE_STEPS, power, pick).sum(axis=1) for pick in (np.minimum, np.maximum)
    )
    tone = np.where(decibels(held) > decibels(reached) + _PURE_DB, decibels(held), NONE)
    static, hiss = (_broad(_over(steps, bands, np.minimum)) for steps in (STATIC_STEPS, HISS_STEPS))
    floor = decibels(_over(FLOOR_STEPS, bands, np.minimum).sum(axis=1))
    return np.array([decibels(bands.sum(axis=1)), tone, static, hiss, floor])


def _spectra(samples: Samples) -> Samples:
    """Each step's power, from two overlapping windows."""
    window = np.hanning(_STEP).astype(np.float32)
    missing = max(1, -(-len(samples) // _STEP)) * _STEP - len(samples)
    padded = np.pad(samples, (_STEP // 4, _STEP // 4 + missing))
    frames = sliding_window_view(padded, _STEP)[:: _STEP // 2]
    power = abs(np.fft.rfft(frames * window)[:, _BINS]) ** 2 / (_STEP * (window @ window))
    return np.asarray(power[::2] + power[1::2])


def _over(steps: int, power: Samples, pick: np.ufunc) -> Samples:
    """The least or most of each column over the next rows, with silence after the end."""
    picked, covered = np.pad(power, ((0, steps - 1), (0, 0))), 1
    while covered < steps:
        shift = min(covered, steps - covered)
        picked, covered = pick(picked[:-shift], picked[shift:]), covered + shift
    return picked


def _broad(bands: Samples) -> NDArray[np.float64]:
    """The level of the white noise that fits under three quarters of the telephone's bands."""
    quartile = np.sort(bands[:, :_TELEPHONE_BANDS])[:, _TELEPHONE_BANDS // 4]
    return decibels(quartile * _BANDS) + _BIAS_DB
