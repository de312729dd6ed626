"""One decoded turn: the form in which extraction sees all audio."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000

Samples = NDArray[np.float32]


class Span(NamedTuple):
    """Seconds from the start of the turn."""

    start: float
    end: float


class Word(NamedTuple):
    text: str
    start: float
    end: float


@dataclass(frozen=True)
class Timings:
    """Word times that came with the audio."""

    words: tuple[Word, ...]
    """In time order, without those that have no times or no length."""
    text: str
    """Every word, those without times too."""
    ctc_style: bool
    """False when most words touch, as with Whisper or a classic forced aligner."""
    segments: tuple[Span, ...] | None = None
    """Speech segments, where the file has its own."""


@dataclass(frozen=True, eq=False)
class Clip:
    samples: Samples
    """Shape (n,), finite, at SAMPLE_RATE, full scale 1."""
    text: str | None = None
    timings: Timings | None = None
    other_party: Samples | None = None
    """The rest of a call's channels, mixed, in the same form. Only when asked for."""

    @property
    def duration(self) -> float:
        return len(self.samples) / SAMPLE_RATE
