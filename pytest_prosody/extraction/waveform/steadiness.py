"""How much of the sound holds still. Speech leaves each band empty several times a second."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.extraction.waveform.pieces import Floats, decibels, running

STEP_SECONDS = 0.05
# How many steps a sound must last to count as each of these.
TONE_STEPS, BLAST_STEPS, STATIC_STEPS, HISS_STEPS, FLOOR_STEPS = 5, 3, 8, 30, 60

_STEP = round(STEP_SECONDS * MODEL_RATE)
_BLOCK_STEPS = 1200
# From 40 Hz up. Three bins hold only mains hum, and the rest make bands of 240 Hz, of which a
# telephone passes 14.
_BINS, _HUM_BINS, _BANDS, _TELEPHONE_BANDS = slice(2, 389), 3, 32, 14
_STILL = 0.7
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
    blast: Levels
    static: Levels
    hiss: Levels
    """These three are sounds that fill all the bands."""
    floor: Levels
    """Any sound that is under the speech throughout."""


def find_steadiness(samples: Samples, loud: float) -> Steadiness:
    """`samples` are at MODEL_RATE, and `loud` is the RMS of their loud speech."""
    blocks = [
        _levels(samples[start : start + (_BLOCK_STEPS + FLOOR_STEPS + 1) * _STEP], loud)
        for start in range(0, max(1, len(samples)), _BLOCK_STEPS * _STEP)
    ]
    return Steadiness(*np.hstack([block[:, :_BLOCK_STEPS] for block in blocks], dtype=np.float32))


def _levels(samples: Samples, loud: float) -> Floats:
    power = _spectra(samples / np.float32(loud))
    bands = power[:, _HUM_BINS:].reshape(len(power), _BANDS, -1).sum(axis=2)
    tone = _tone(power)
    blast = _broad(running(BLAST_STEPS, bands, np.minimum), spare=0)
    static = _broad(running(STATIC_STEPS, bands, np.minimum))
    hiss = _broad(running(HISS_STEPS, bands, np.minimum))
    floor = decibels(running(FLOOR_STEPS, bands, np.minimum).sum(axis=1))
    return np.array([decibels(bands.sum(axis=1)), tone, blast, static, hiss, floor])


def _tone(power: Samples) -> Floats:
    """A whole spectrum that holds still or, for twice as long, some lines of it under speech."""
    least, most = (running(TONE_STEPS, power, pick) for pick in (np.minimum, np.maximum))
    held = least.sum(axis=1)
    alone = held * (held > _STILL * most.sum(axis=1))
    least, most = (
        running(TONE_STEPS + 1, least, np.minimum),
        running(TONE_STEPS + 1, most, np.maximum),
    )
    # One harmonic of a monotonous vowel can hold as still, so lines count for less.
    lines = (least * (least > _STILL * most)).sum(axis=1) / 4
    second_half = np.pad(lines, (TONE_STEPS, 0))[: len(lines)]
    return decibels(np.max([alone, lines, second_half], axis=0))


def _spectra(samples: Samples) -> Samples:
    """Each step's power, from two overlapping windows."""
    window = np.hanning(_STEP).astype(np.float32)
    missing = max(1, -(-len(samples) // _STEP)) * _STEP - len(samples)
    padded = np.pad(samples, (_STEP // 4, _STEP // 4 + missing))
    frames = sliding_window_view(padded, _STEP)[:: _STEP // 2]
    power = abs(np.fft.rfft(frames * window)[:, _BINS]) ** 2 / (_STEP * (window @ window))
    return np.asarray(power[::2] + power[1::2])


def _broad(bands: Samples, spare: int = 3) -> Floats:
    """The level of the white noise that fits under all but `spare` of the telephone's bands."""
    return decibels(np.sort(bands[:, :_TELEPHONE_BANDS])[:, spare] * _BANDS) + _BIAS_DB
