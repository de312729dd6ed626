"""Audio in overlapping pieces of bounded size, at one level."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.audio.clip import Clip, Samples

_PIECE_SECONDS = 30


class Piece(NamedTuple):
    samples: Samples
    """Scaled so that loud speech has an RMS of 1."""
    rate: int
    start: float
    scale: float
    """Multiplying by this gives back the clip's own samples."""
    step: float
    """The least difference between samples. Quiet or 8-bit audio is flat between its steps."""


class Event(Protocol):
    @property
    def start(self) -> float: ...


Found = TypeVar("Found", bound=Event)


def scan(
    clip: Clip, loud: float, find: Callable[[Piece], Iterable[Found]], margin: float
) -> Iterator[Found]:
    """What `find` finds in the whole clip, given `margin` seconds to either side of an event."""
    scale = amplitude(loud)
    size, overlap = _PIECE_SECONDS * clip.rate, round(margin * clip.rate)
    for own in range(0, clip.frames, size):
        first = max(0, own - overlap)
        samples = clip.read(first, own + size + overlap) / np.float32(scale)
        for event in find(Piece(samples, clip.rate, first / clip.rate, scale, _step(samples))):
            if own <= event.start * clip.rate < own + size:
                yield event


def _step(samples: Samples) -> float:
    changes = abs(np.diff(samples))
    return float(np.where(changes > 0, changes, 1).min(initial=1))


def amplitude(loud: float) -> float:
    """That of a level in dB of full scale. A click in digital silence still has a finite height."""
    return float(10 ** (max(loud, -140.0) / 20))


def framed(samples: Samples, size: int) -> Samples:
    return samples[: len(samples) // size * size].reshape(-1, size)


def decibels(power: NDArray[np.floating], floor: float = -90.0) -> NDArray[np.float64]:
    return np.asarray(10 * np.log10(np.maximum(power, 10 ** (floor / 10))), np.float64)
