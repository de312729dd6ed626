"""The power in narrow bands, frame by frame, on the same grid at every sample rate."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.audio.clip import Clip

HOP_SECONDS = 0.02
Powers = NDArray[np.float32]

_BIN_HZ = 1 / (2 * HOP_SECONDS)
_FRAMES_AT_ONCE = 128
# The shelf and the high-pass of ITU-R BS.1770, as (numerator, denominator) at 48 kHz.
_K_FILTERS = (
    (
        (1.53512485958697, -2.69169618940638, 1.19839281085285),
        (1.0, -1.69065929318241, 0.73248077421585),
    ),
    ((1.0, -2.0, 1.0), (1.0, -1.99004745483398, 0.99007225036621)),
)


def _edges() -> NDArray[np.float64]:
    """From 50 Hz to the end of hearing, in whole bins: two at least, then 3.5% at a time."""
    bins = [2]
    while bins[-1] * _BIN_HZ < 20_000:
        bins.append(bins[-1] + max(2, round(0.035 * bins[-1])))
    return np.asarray((np.array(bins) - 0.5) * _BIN_HZ)


EDGES = _edges()
CENTRES = (EDGES[:-1] + EDGES[1:]) / 2


def band_powers(clip: Clip) -> tuple[Powers, Powers]:
    """Mean squares for each HOP_SECONDS: in each band, and over all of them with K-weighting."""
    hop = round(HOP_SECONDS * clip.rate)
    window, weights = _analysis(hop, clip.rate)
    powers = np.empty((max(1, clip.frames // hop), weights.shape[1]), np.float32)
    for first in range(0, len(powers), _FRAMES_AT_ONCE):
        rows = powers[first : first + _FRAMES_AT_ONCE]
        samples = _read(clip, first * hop - hop // 2, (len(rows) + 1) * hop)
        frames = sliding_window_view(samples, 2 * hop)[::hop]
        bins = np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * window)
        np.matmul(bins.real**2 + bins.imag**2, weights, out=rows)
    return powers[:, :-1], powers[:, -1]


def _read(clip: Clip, start: int, count: int) -> NDArray[np.float32]:
    """Beyond its ends the clip holds its value, since a step to zero would sound in every band."""
    before = max(0, -start)
    samples = clip.read(start + before, min(start + count, clip.frames))
    return np.pad(samples, (before, count - before - len(samples)), mode="edge")


@cache
def _analysis(hop: int, rate: int) -> tuple[Powers, Powers]:
    """Vorbis' window, whose overlapping squares add to one, and each bin's share of each sum."""
    window = np.sin(np.pi / 2 * np.sin(np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop)) ** 2)
    hertz = np.fft.rfftfreq(2 * hop, 1 / rate)
    in_band = (hertz[:, None] >= EDGES[:-1]) & (hertz[:, None] < EDGES[1:])
    weights = np.column_stack([in_band, _k_weighting(hertz)]) / hop**2
    return window.astype(np.float32), weights.astype(np.float32)


def _k_weighting(hertz: NDArray[np.floating]) -> NDArray[np.float64]:
    z = np.exp(2j * np.pi * np.minimum(hertz / 48_000, 0.5))
    gains = [np.polyval(above, z) / np.polyval(below, z) for above, below in _K_FILTERS]
    return np.asarray(np.abs(np.prod(gains, axis=0)) ** 2)
