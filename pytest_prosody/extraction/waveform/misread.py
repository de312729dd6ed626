"""Bytes that were played as 16-bit samples and are something else."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pytest_prosody.audio.clip import Samples
from pytest_prosody.extraction.waveform.pieces import Piece, framed

Stray = Literal["header", "overflow"]
Encoding = Literal["shifted", "unsigned", "float"]

_FULL_SCALE = 32768
_RIFF, _WAVE = (np.frombuffer(tag, "<i2") / _FULL_SCALE for tag in (b"RIFF", b"WAVE"))
_SMOOTH, _ROUGH = 0.6, 0.9
# Bytes that are out of step fill the whole scale evenly, which gives 0.58.
_SHIFTED_RMS, _SHIFTED_FRAME = 0.4, 256


def stray_bytes(piece: Piece) -> Iterator[tuple[int, Stray]]:
    """The samples at which a WAV header starts, or an integer wraps round to the other sign."""
    samples = piece.samples
    tags = np.concatenate([_RIFF, _WAVE]) / piece.scale
    # Loose enough for a scale of 32767.
    starts = np.flatnonzero(abs(samples[:-5] - np.float32(tags[0])) < 1e-4 * tags[0])
    matches = np.isclose(
        samples[starts[:, None] + np.array([0, 1, 4, 5], np.intp)], tags, rtol=1e-4
    ).all(axis=1)
    yield from ((at, "header") for at in starts[matches].tolist())

    peak = max(samples.max(), -samples.min())
    jumps = np.flatnonzero(abs(np.diff(samples[3:])) > 1.7 * peak) + 3
    approach = np.diff(samples[jumps[:, None] + np.arange(-3, 1)])
    wraps = jumps[(abs(approach).max(axis=1) < 0.4 * peak) & approach.all(axis=1)]
    # Static jumps as far, but rarely after a smooth approach.
    if len(wraps) > max(1, len(jumps) / 4):
        apart = np.diff(wraps, prepend=-piece.rate) > piece.rate / 50
        yield from ((at, "overflow") for at in wraps[apart].tolist())


def shifted_frames(piece: Piece) -> Iterator[float]:
    """The times at which bytes are out of step, which may last only until the next odd chunk."""
    frames = framed(piece.samples, _SHIFTED_FRAME)
    for index in np.flatnonzero(frames.std(axis=1) * piece.scale > _SHIFTED_RMS).tolist():
        pcm = _as_pcm(frames[index] * np.float32(piece.scale))
        if _roughness(pcm) > _ROUGH and _SMOOTH > _roughness(pcm.byteswap()) > 0:
            yield piece.time((index + 0.5) * _SHIFTED_FRAME)


def true_encoding(samples: Samples) -> Encoding | None:
    """Another reading of these bytes under which they are smooth or quiet, as speech is."""
    if len(samples) < 100:
        return None
    pcm = _as_pcm(samples)
    # Read as signed, small samples lie near the rails and jump across. Clipped ones pass through.
    at_the_rails = np.mean(abs(samples) > 0.7) > 0.6
    if at_the_rails and np.mean(abs(samples) < 0.3) < 0.005 and len(np.unique(pcm)) > 2:
        return "unsigned"
    if at_the_rails or _roughness(pcm) < _ROUGH:
        return None
    swapped = pcm.byteswap()
    if _roughness(swapped) < _SMOOTH or swapped.std() < pcm.std() / 2:
        return "shifted"
    # The upper half of a float32 between 0 and 2 in size starts with the same exponent bits.
    exponents = [np.mean(pcm[half::2] & 0x7000 == 0x3000) for half in (0, 1)]
    return "float" if max(exponents) > 0.8 > min(exponents) else None


def _as_pcm(samples: Samples) -> NDArray[np.int16]:
    return (samples * _FULL_SCALE).round().clip(-_FULL_SCALE, _FULL_SCALE - 1).astype("<i2")


def _roughness(values: NDArray[np.integer]) -> float:
    """2 for white noise, and near 0 for a vowel."""
    wave = values.astype(np.float64)
    return float(np.diff(wave).var() / (wave.var() + 1e-9))
