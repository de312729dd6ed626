"""Audio in overlapping pieces of bounded size, at one level."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.audio.clip import Clip, Samples
from pytest_prosody.extraction import power

_PIECE_SECONDS = 32

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
# Against loud speech, nothing under this can be heard.
decibels = partial(power.decibels, floor=-90.0)


class Piece(NamedTuple):
    samples: Samples
    """Scaled so that loud speech has an RMS of 1."""
    rate: int
    start: float
    own: slice
    """The samples between its margins, which no other piece owns."""
    scale: float
    """Multiplying by this gives back the clip's own samples."""
    step: float
    """The least difference between samples. Quiet or 8-bit audio is flat between its steps."""

    def time(self, sample: float) -> float:
        return float(self.start + sample / self.rate)

    def owns(self, time: float) -> bool:
        return self.time(self.own.start - 0.5) <= time < self.time(self.own.stop - 0.5)


def pieces(clip: Clip, scale: float, margin: float) -> Iterator[Piece]:
    size, overlap = _PIECE_SECONDS * clip.rate, round(margin * clip.rate)
    for start in range(0, clip.frames, size):
        first = max(0, start - overlap)
        samples = clip.read(first, start + size + overlap) / np.float32(scale)
        own = slice(start - first, start - first + size)
        yield Piece(samples, clip.rate, first / clip.rate, own, scale, _step(samples))


def _step(samples: Samples) -> float:
    changes = abs(np.diff(samples))
    return float(np.where(changes > 0, changes, 1).min(initial=1))


def framed(samples: Samples, size: int) -> Samples:
    return samples[: len(samples) // size * size].reshape(-1, size)


def running[Float: (np.float32, np.float64)](
    rows: int, power: NDArray[Float], pick: np.ufunc
) -> NDArray[Float]:
    """The least or the most over that many rows from each, with silence after the end."""
    silence = np.zeros((rows - 1, *power.shape[1:]), power.dtype)
    picked, covered = np.concatenate([power, silence]), 1
    while covered < rows:
        shift = min(covered, rows - covered)
        picked, covered = pick(picked[:-shift], picked[shift:]), covered + shift
    return picked
