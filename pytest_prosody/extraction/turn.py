"""What has been extracted from one turn."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.audio.timings import Span, Word
from pytest_prosody.extraction.rhythm import Stretch, find_stretches

if TYPE_CHECKING:
    from pytest_prosody.audio.source import Audio

FRAME_SECONDS = 0.01


@dataclass(frozen=True, eq=False)
class PitchTrack:
    f0: NDArray[np.float64]
    """Hz, one value every FRAME_SECONDS, 0 where unvoiced."""
    start: float
    """The time of the first frame."""

    @property
    def times(self) -> NDArray[np.float64]:
        return self.start + FRAME_SECONDS * np.arange(len(self.f0), dtype=np.float64)

    @property
    def voiced(self) -> NDArray[np.float64]:
        return self.f0[self.f0 > 0]

    @property
    def voiced_seconds(self) -> float:
        return int(np.count_nonzero(self.f0)) * FRAME_SECONDS


@dataclass(frozen=True)
class Transcript:
    """Timed words: heard by the CTC model, aligned from text, or given."""

    words: tuple[Word, ...]
    mismatch: str | None = None
    """How the given text differs from the audio. `words` are then those that were heard."""
    missing_ending: str | None = None
    """The last words of the given text, if the audio stops before them."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Turn:
    """A field is None when nothing asked for it."""

    name: str
    duration: float
    audio: Audio | None = None
    pitch: PitchTrack | None = None
    levels: NDArray[np.float64] | None = None
    """dB of full scale per FRAME_SECONDS, the last frame ending with the audio."""
    segments: tuple[Span, ...] | None = None
    transcript: Transcript | None = None
    other_party: tuple[Span, ...] | None = None
    """When the rest of a call speaks."""

    @property
    def segment_seconds(self) -> float:
        return sum(end - start for start, end in self.segments or ())

    @cached_property
    def stretches(self) -> list[Stretch]:
        return find_stretches(self.segments, self.transcript.words) if self.transcript else []
