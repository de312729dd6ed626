"""Praat's pitch track, and the three pitch metrics."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.audio.clip import Clip
from pytest_prosody.extraction.cache import version_of
from pytest_prosody.extraction.turn import FRAME_SECONDS, Turn, feature

FLOOR_HZ, CEILING_HZ = 75.0, 500.0
MIN_VOICED_RATIO = 0.05
_WINDOW_SECONDS = 3 / FLOOR_HZ
_SILENCE_THRESHOLD = 0.03
_BLOCK_SAMPLES = 2**24
_OVERLAP_SECONDS = 2


@dataclass(frozen=True, eq=False)
class PitchTrack:
    f0: NDArray[np.float64]
    """Hz, one value every FRAME_SECONDS, 0 where unvoiced."""
    start: float
    """The time of the first frame."""
    strengths: NDArray[np.float32]
    """How much of each frame repeats at that pitch, from 0 to 1."""

    @classmethod
    def of(cls, pitch: Any) -> PitchTrack:
        """From Praat's Pitch object."""
        found = pitch.selected_array
        return cls(found["frequency"].copy(), pitch.x1, found["strength"].astype(np.float32))

    @property
    def times(self) -> NDArray[np.float64]:
        return self.start + FRAME_SECONDS * np.arange(len(self.f0), dtype=np.float64)

    @cached_property
    def voiced(self) -> NDArray[np.float64]:
        return self.f0[self.f0 > 0]

    @property
    def voiced_seconds(self) -> float:
        return int(np.count_nonzero(self.f0)) * FRAME_SECONDS


@feature(version=2, depends_on=lambda _: version_of("praat-parselmouth"))
def pitch_track(turn: Turn) -> PitchTrack:
    return track_pitch(turn.clip)


def track_pitch(clip: Clip) -> PitchTrack:
    """Track at the clip's own rate: resampling first moves F0 SD by over 0.5% on most clips."""
    if clip.duration <= _WINDOW_SECONDS + FRAME_SECONDS:
        return PitchTrack(np.zeros(0), 0.0, np.zeros(0, np.float32))
    if clip.frames <= _BLOCK_SAMPLES:
        return _praat(clip, 0, clip.frames, None)
    return _track_in_blocks(clip)


def _track_in_blocks(clip: Clip) -> PitchTrack:
    """The same track in bounded memory.

    Praat centres its frames in the sound, so blocks whose start and length differ from the whole
    clip's by whole seconds share its frame times.
    """
    mean = sum(block.sum(dtype=np.float64) for block in clip.blocks()) / clip.frames
    peak = max(float(np.abs(block - mean).max()) for block in clip.blocks())
    seconds, remainder = divmod(clip.frames, clip.rate)
    step, per_second = _BLOCK_SAMPLES // clip.rate, round(1 / FRAME_SECONDS)
    f0, strengths = [], []
    for start in range(0, seconds, step):
        first, last = (
            max(0, start - _OVERLAP_SECONDS),
            min(seconds, start + step + _OVERLAP_SECONDS),
        )
        track = _praat(clip, first * clip.rate, last * clip.rate + remainder, peak)
        lead = (start - first) * per_second
        own = slice(lead, None if start + step >= seconds else lead + step * per_second)
        f0.append(track.f0[own])
        strengths.append(track.strengths[own])
    return PitchTrack(np.concatenate(f0), track.start, np.concatenate(strengths))


def _praat(clip: Clip, start: int, stop: int, clip_peak: float | None) -> PitchTrack:
    import parselmouth

    samples = clip.read(start, stop).astype(np.float64)
    samples -= samples.mean()
    peak = max(samples.max(), -samples.min())
    # Praat sets silence against the peak of what it is given.
    threshold = _SILENCE_THRESHOLD * (clip_peak / peak if clip_peak and peak else 1)
    _zero_the_silence(samples, clip.rate, threshold * peak)
    pitch = parselmouth.Sound(samples, clip.rate).to_pitch_ac(
        pitch_floor=FLOOR_HZ, pitch_ceiling=CEILING_HZ, silence_threshold=threshold
    )
    return PitchTrack.of(pitch)


def _zero_the_silence(samples: NDArray[np.float64], rate: int, silence: float) -> None:
    """Spare Praat its search for a pitch in frames that it must call unvoiced for being quiet.

    Under a third of its silence level, no candidate can outscore "unvoiced". Only samples with
    a whole window of such quiet on each side are touched, so the track does not change.
    """
    size = math.ceil(FRAME_SECONDS * rate)
    cells = samples[: len(samples) // size * size].reshape(-1, size)
    loud = np.maximum(cells.max(axis=1), -cells.min(axis=1)) > silence / 3
    reach = round(_WINDOW_SECONDS / FRAME_SECONDS) + 1
    near = sliding_window_view(np.pad(loud, reach, constant_values=True), 2 * reach + 1)
    cells[~near.any(axis=1)] = 0


def _deciles(voiced: NDArray[np.float64]) -> list[float]:
    """The first and the last, as np.percentile gives them in five times as long."""
    ranks = np.arange(len(voiced))
    found: list[float] = np.interp(
        [0.1 * ranks[-1], 0.9 * ranks[-1]], ranks, np.sort(voiced)
    ).tolist()
    return found


def pitch_metrics(voiced: NDArray[np.float64]) -> dict[str, float]:
    """The metrics, in Hz, of voiced F0 values trimmed to their 10th-90th percentiles."""
    low, high = _deciles(voiced)
    kept = voiced[(voiced >= low) & (voiced <= high)]
    return {
        "f0_mean": float(kept.mean()),
        "f0_sd": float(kept.std()),
        "f0_range": float(high - low),
    }


def semitones(hz: float, from_hz: float) -> float:
    return float(12 * np.log2(hz / from_hz))


def unreliability(voiced: NDArray[np.float64]) -> str | None:
    """Why the track should not be trusted, if what survives trimming spans more than a voice."""
    low, high = _deciles(voiced) if len(voiced) else (1, 1)
    if high / low < 3:
        return None
    return (
        f"Praat's pitch track is unreliable here: it runs from {low:.0f} to {high:.0f} Hz, which "
        "points to noise, creak, octave errors or a second voice. Listen before you trust it."
    )
