"""Undoing what a high-pass filter does to a flat top, which it tilts."""

import numpy as np
from numpy.typing import ArrayLike

from pytest_prosody.audio.clip import Samples

# Whatever its order, such a filter turns a frequency above it by a lead over that frequency, in
# radians. The lead is one to three times the cut-off.
_LEADS_HZ = np.array([30, 55, 80, 110, 140, 175, 215, 260, 310])
_LOWEST_HZ = 30


def likeliest_lead(samples: Samples, rate: int) -> float:
    """The one without which the peaks are lowest, as those of a clipped wave were."""
    squares = untilted(samples, rate, _LEADS_HZ) ** 2
    squares *= squares
    return float(_LEADS_HZ[np.einsum("ij,ij->i", squares, squares).argmin()])


def untilted(samples: Samples, rate: int, leads: ArrayLike) -> Samples:
    """With a row for each lead, if there are several."""
    size = 2 ** (len(samples) - 1).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / rate).clip(min=_LOWEST_HZ)
    turns = np.divide.outer(np.asarray(leads), hertz, dtype=np.float32)
    spectra = np.fft.rfft(samples, size) * (np.cos(turns) - 1j * np.sin(turns))
    return np.asarray(np.fft.irfft(spectra)[..., : len(samples)], np.float32)
