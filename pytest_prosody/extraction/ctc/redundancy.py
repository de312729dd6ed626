"""Which channels of the first layer are enough to give all the others.

Its 512 channels see the same ten samples, so most of them are mixtures of the rest.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr
from scipy.special import erf

from pytest_prosody.extraction.ctc.graph import Weights

NORM_EPSILON = 1e-5
# What this leaves out moves the next layer about as much as rounding to int8 does.
_TOLERANCE = 0.03
_CHANNELS_AT_ONCE = 32


def spanning_channels(
    filters: Weights, gain: Weights, shift: Weights, importance: Weights
) -> tuple[NDArray[np.intp], Weights]:
    """Channels, and their mixture, such that `even[:, channels] @ mixture` is nearly `even`.

    `even` is x erf(x / √2) of the layer's normalised output: what is not linear in its GELU.
    """
    filtered = _noises(len(filters)) @ filters
    normalised = filtered / np.sqrt(filtered.var(axis=1, keepdims=True) + NORM_EPSILON)
    output = (normalised * gain + shift).reshape(-1, len(gain))
    even = output * erf(output / np.sqrt(2))
    # Quiet sounds matter too.
    even /= np.sqrt(np.linalg.norm(even, axis=1, keepdims=True) + 0.2)
    triangle, order = qr(even * importance, mode="r", pivoting=True)
    unexplained = np.cumsum((triangle**2).sum(axis=1)[::-1])[::-1]
    count = np.count_nonzero(unexplained > _TOLERANCE**2 * unexplained[0])
    channels = np.sort(order[: count + -count % _CHANNELS_AT_ONCE])
    return channels, np.linalg.lstsq(even[:, channels], even)[0].astype(np.float32)


def _noises(width: int) -> NDArray[np.float64]:
    """(pieces, windows, width). Each piece has a colour, and sounds of many colours and levels."""
    pieces, sounds, windows, bands = 256, 8, 8, 32
    normal = np.random.default_rng(0).normal
    frequencies = (np.arange(bands) + 0.5) / bands
    tilt = np.linspace(0, -5, pieces)[:, None, None, None] * np.sqrt(frequencies)
    colour = tilt + normal(0, 0.3, (pieces, 1, 1, bands)).cumsum(axis=-1)
    colour = colour + normal(0, 0.3, (pieces, sounds, 1, bands)).cumsum(axis=-1)
    amplitudes = np.exp(colour + normal(0, 1.5, (pieces, sounds, 1, 1)))
    spectra = amplitudes * (normal(size=(pieces, sounds, windows, bands, 2)) @ [1, 1j])
    waves = np.exp(1j * np.pi * np.outer(frequencies, np.arange(width)))
    noises = (spectra @ waves).real.reshape(pieces, -1, width)
    return np.asarray(noises / noises.std(axis=(1, 2), keepdims=True))
