"""Peaks of the waveform that are like an earlier peak.

Each is compared with the last seconds of peaks and with the highest of the last ten minutes or
so. Both numbers are bounded, so time is linear.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.extraction.waveform.pieces import Indices, decibels, framed

# In samples at MODEL_RATE. Lags under the shortest are periods of a voice.
SNIPPET, SHORTEST_PERIOD, SHORTEST_LAG = 320, 20, 288
# The power of the difference, in dB against that of the signal.
ALIKE, EXACT = -9.0, -20.0

_PEAK_SPACING, _CHUNK = 160, 160 * 4096
_BATCH, _NEAR_PEAKS, _FAR_PEAKS, _THINNING = 128, 160, 4096, 12
_EMPHASIS = 0.8
_QUIETEST_PEAK = 0.03


def find_matches(samples: Samples, loud: float) -> list[tuple[int, int]]:
    """The sample of each such peak and its lag, in order."""
    peaks, heights = _peaks(samples, loud)
    groups = framed(heights, _THINNING)
    highest = peaks[_THINNING * np.arange(len(groups)) + groups.argmax(axis=1)]
    far = (match for match in _matches(samples, highest, _FAR_PEAKS) if match[1] > MODEL_RATE)
    return sorted([*_matches(samples, peaks, _NEAR_PEAKS), *far])


def emphasised(samples: Samples) -> Samples:
    """The upper harmonics and the breath, which differ from one period of a vowel to the next."""
    return samples[..., 1:] - np.float32(_EMPHASIS) * samples[..., :-1]


def _peaks(samples: Samples, loud: float) -> tuple[Indices, Samples]:
    inner = samples[SNIPPET:-SNIPPET]
    places, heights = [np.zeros(0, np.intp)], [np.zeros(0, np.float32)]
    for start in range(0, len(inner), _CHUNK):
        frames = framed(abs(emphasised(inner[start : start + _CHUNK + 1])), _PEAK_SPACING)
        firsts = SNIPPET + start + 1 + _PEAK_SPACING * np.arange(len(frames))
        places.append(firsts + frames.argmax(axis=1))
        heights.append(frames.max(axis=1))
    heard = np.concatenate(heights) > _QUIETEST_PEAK * loud
    return np.concatenate(places)[heard], np.concatenate(heights)[heard]


def _snippets(samples: Samples, peaks: Indices) -> Samples:
    """Unit vectors, each centred on its peak to a fraction of a sample."""
    half = SNIPPET // 2
    waves = emphasised(sliding_window_view(samples, SNIPPET + 3)[peaks - half - 2])
    shift = vertex(*waves[:, half : half + 3].T)[:, None]
    snippets = waves[:, 1:-1:2] + shift * (waves[:, 2::2] - waves[:, :-2:2]) / 2
    return np.asarray(snippets / (np.linalg.norm(snippets, axis=1, keepdims=True) + 1e-30))


def vertex(left: Samples, middle: Samples, right: Samples) -> Samples:
    """Where a parabola through three neighbours peaks, in samples from the middle one."""
    bend = 2 * (left - 2 * middle + right)
    return np.asarray(((left - right) / np.where(bend, bend, 1)).clip(-0.5, 0.5), np.float32)


def _matches(samples: Samples, peaks: Indices, memory: int) -> Iterator[tuple[int, int]]:
    """Peaks that are more like an earlier one than like their neighbours, and the lag."""
    known = np.zeros((0, SNIPPET // 2), np.float32)
    for first in range(0, len(peaks), _BATCH):
        batch = peaks[first : first + _BATCH]
        known = np.concatenate([known[-memory:], _snippets(samples, batch)])
        lags = batch[:, None] - peaks[: first + _BATCH][-len(known) :]
        likeness = known[-len(batch) :] @ known.T
        periods = (abs(lags) < SHORTEST_LAG) & (abs(lags) > SHORTEST_PERIOD)
        periodic = decibels(2 - 2 * (likeness * periods).max(axis=1), floor=-60)
        likeness *= lags >= SHORTEST_LAG
        # Of matches that are about as good, as in a stuck buffer, the latest.
        good = likeness >= 1 - 1.3 * (1.001 - likeness.max(axis=1, keepdims=True))
        best = len(known) - 1 - good[:, ::-1].argmax(axis=1)
        rows = np.arange(len(batch))
        lag, mismatch = lags[rows, best], decibels(2 - 2 * likeness[rows, best], floor=-60)
        alike = mismatch < np.minimum(ALIKE, periodic - 3)
        agrees = (abs(lag[:, None] - lag) <= 1) & (abs(rows[:, None] - rows) <= 4)
        sure = (mismatch < np.minimum(EXACT, periodic - 10)) | (alike & (agrees.sum(axis=1) > 1))
        yield from zip(batch[sure].tolist(), lag[sure].tolist(), strict=True)
