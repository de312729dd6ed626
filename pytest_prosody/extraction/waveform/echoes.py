"""A delayed copy of the speech that sounds at the same time as the speech.

It ripples the log spectrum, so the cepstrum has a peak at the delay, as high as the copy's gain.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.extraction.waveform.pieces import framed

BEYOND_A_PITCH_SECONDS = 0.04
_DELAYS = (0.003, BEYOND_A_PITCH_SECONDS, 2.0)
# In samples at MODEL_RATE.
_BLOCK, _FRAME = 2**17, 160
# What a telephone and every codec keep.
_LOW_HZ, _HIGH_HZ, _EDGE_BINS = 200, 3400, 50
# The one vowel of a short word can be much like itself a few periods later.
_SOUNDING, _LEAST_SECONDS = 0.1, 0.5


class Echo(NamedTuple):
    start: float
    end: float
    delay: float
    gain: float
    at_twice_the_delay: float
    """The cepstrum there. It is negative for an echo, and positive for a steady pitch."""
    sounding: float
    """The seconds of sound that this rests on."""


def find_echoes(samples: Samples, loud: float) -> Iterator[Echo]:
    """`samples` are at MODEL_RATE, and `loud` is the RMS of their loud speech."""
    start = 0
    for block in np.array_split(samples, len(samples) // _BLOCK + 1):
        heard = np.flatnonzero(framed(block, _FRAME).std(axis=1) > _SOUNDING * loud)
        if (sounding := len(heard) * _FRAME / MODEL_RATE) > _LEAST_SECONDS:
            cepstrum = _cepstrum(block / np.float32(loud))
            first, last = start + int(heard[0]) * _FRAME, start + int(heard[-1] + 1) * _FRAME
            for delay in _highest_peaks(cepstrum):
                yield Echo(
                    start=first / MODEL_RATE,
                    end=last / MODEL_RATE,
                    delay=delay / MODEL_RATE,
                    gain=abs(float(cepstrum[delay])),
                    at_twice_the_delay=float(cepstrum[2 * delay - 1 : 2 * delay + 2].mean()),
                    sounding=sounding,
                )
        start += len(block)


def _highest_peaks(cepstrum: Samples) -> Iterator[int]:
    """One among the periods of a voice, and one beyond them, which those would hide."""
    for shortest, longest in pairwise(round(seconds * MODEL_RATE) for seconds in _DELAYS):
        yield shortest + int(abs(cepstrum[shortest : min(longest, len(cepstrum) // 2)]).argmax())


def _cepstrum(samples: Samples) -> Samples:
    size = 2 ** math.ceil(math.log2(len(samples)))
    first, last = (size * hertz // MODEL_RATE for hertz in (_LOW_HZ, _HIGH_HZ))
    spectrum = np.fft.rfft(samples, size)[first:last]
    ripple = np.log(spectrum.real**2 + spectrum.imag**2 + 1e-12)
    # The voice's own shape goes to the shortest delays, but the steps at the band's ends would not.
    ripple -= np.linspace(ripple[:_EDGE_BINS].mean(), ripple[-_EDGE_BINS:].mean(), len(ripple))
    return np.asarray(np.fft.irfft(np.pad(ripple, (first, 0)), size) * (size / 2 / len(ripple)))
