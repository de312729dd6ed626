"""Impulses and short bursts, and how unlike a plosive each of them is.

A plosive follows a closure, rings for some milliseconds, and trails off into breath or a vowel.
A click comes at any time, is over at once, and fills the bands that speech leaves empty.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_prosody.audio.clip import Samples
from pytest_prosody.extraction.waveform.misread import Stray, stray_bytes
from pytest_prosody.extraction.waveform.pieces import Piece, decibels
from pytest_prosody.extraction.waveform.whitening import residual

LONGEST_SECONDS = 0.45
"""A longer burst is noise."""

# In steps of a millisecond. The surroundings hold a glottal pulse of any voice.
_SURROUNDINGS, _PAD, _FILTER_STEPS = 12, 30, 20
_BEFORE, _AFTER = np.arange(-14, -2), np.arange(4, 16)
_QUIETEST = -35.0
_LOUDEST_PLOSIVE = 12.0
_WEAKEST_KEPT = -12.0
_KNOWN_BYTES = 30.0

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class Impulse(NamedTuple):
    start: float
    end: float
    prominence: float
    """In dB. Plosives stay under about 12."""
    stray: Stray | None = None


def find_impulses(piece: Piece) -> Iterator[Impulse]:
    hop = round(piece.rate / 1000)
    if len(piece.samples) < _PAD * hop:
        return
    errors = np.square(residual(piece.samples, _FILTER_STEPS * hop))
    errors += np.float32(piece.step**2 / 6)
    peaks = decibels(np.maximum.reduceat(errors, np.arange(0, len(errors), hop)))
    levels = np.pad(peaks, _PAD, constant_values=-90.0)
    nearby = sliding_window_view(levels, _SURROUNDINGS).max(axis=1)
    before, after = nearby[_PAD - _SURROUNDINGS - 1 :], nearby[_PAD + 3 :]
    before, after = before[: len(peaks)], after[: len(peaks)]

    spikes, compactness = _spikes(errors, peaks, np.maximum(before, after), hop)
    bursts = np.array(list(_bursts(peaks, before, after)), np.intp).reshape(-1, 2) * hop
    known = list(stray_bytes(piece))
    first = np.concatenate([spikes, bursts[:, 0], [at for at, _ in known]]).astype(np.intp)
    last = np.concatenate([spikes, bursts[:, 1], [at for at, _ in known]]).astype(np.intp)
    # The longer a burst, the more of speech's own sounds it may be.
    length = -2 * np.log2(((bursts[:, 1] - bursts[:, 0]) / (4 * hop)).clip(1, 16))
    bonus = np.concatenate([compactness, length, np.zeros(len(known))])
    scores = _prominence(piece, first, last, hop) + bonus
    strays = [None] * (len(first) - len(known)) + [stray for _, stray in known]
    for index in np.argsort(first).tolist():
        score = max(scores[index], 0) + _KNOWN_BYTES if strays[index] else scores[index]
        if score > _WEAKEST_KEPT:
            start, end = (piece.start + int(at[index]) / piece.rate for at in (first, last))
            yield Impulse(start, end, float(score), strays[index])


def _spikes(errors: Samples, peaks: Floats, around: Floats, hop: int) -> tuple[Indices, Floats]:
    """Where the error peaks alone, and by how much half a millisecond outweighs the next six."""
    later = np.maximum(np.append(peaks[1:], -90.0), np.append(peaks[2:], [-90.0, -90.0]))
    highest = (peaks >= np.append(-90.0, peaks[:-1])) & (peaks > later)
    steps = np.flatnonzero(highest & (peaks > around + 3) & (peaks > _QUIETEST))
    windows = sliding_window_view(np.pad(errors, (3 * hop, 4 * hop)), 6 * hop + 1)
    at = steps * hop + windows[steps * hop, 3 * hop : 4 * hop].argmax(axis=1)
    core = abs(np.arange(-3 * hop, 3 * hop + 1)) <= hop / 4
    inner, outer = windows[at][:, core].sum(axis=1), windows[at][:, ~core].sum(axis=1)
    return at, (decibels(inner) - decibels(outer)).clip(-10, 20)


def _bursts(peaks: Floats, before: Floats, after: Floats) -> Iterator[tuple[int, int]]:
    """The first and last steps of each plateau that has a cliff at both ends."""
    rises, falls = (np.flatnonzero((peaks > side + 5) & (peaks > -25)) for side in (before, after))
    falls = falls[np.diff(falls, append=len(peaks) + 1) > 1]
    for first in rises[np.diff(rises, prepend=-2) > 1].tolist():
        ends = falls[np.searchsorted(falls, first + 2) :][:3]
        for last in ends[ends < first + 1000 * LONGEST_SECONDS].tolist():
            plateau = peaks[first : last + 1]
            if plateau.min() > max(before[first], after[last]):
                if plateau[-3:].max() > np.median(plateau) - 5:
                    yield first, last
                break


def _prominence(piece: Piece, first: Indices, last: Indices, hop: int) -> Floats:
    """Its excess over its surroundings, band by band, weighted by its strength and its place."""
    inside = np.linspace(first, last, 4, axis=1).astype(np.intp)
    centres = np.hstack([first[:, None] + _BEFORE * hop, last[:, None] + _AFTER * hop, inside])
    padded = np.pad(piece.samples, _PAD * hop)
    windows = sliding_window_view(padded, 4 * hop)[centres + (_PAD - 2) * hop]
    hertz = np.fft.rfftfreq(4 * hop, 1 / piece.rate)
    band = (hertz > 700) & (hertz < min(0.46 * piece.rate, 11_000))
    power = abs(np.fft.rfft(windows * np.blackman(4 * hop).astype(np.float32))[..., band]) ** 2
    power += piece.step**2 * hop / 2
    own = decibels(power[:, -4:].mean(axis=1), -80)
    excess = (own - decibels(power[:, :-4].max(axis=1), -80)).mean(axis=1)
    # As the height of one sample at 16 kHz that has the same spectrum.
    strength = np.median(own[:, hertz[band] < 7000], axis=1) + 20 * np.log10(
        min(1, 16_000 / piece.rate)
    )
    spread = windows.std(axis=2)
    before, after = (
        decibels(spread[:, part].mean(axis=1) ** 2) for part in (np.s_[2:11], np.s_[13:24])
    )
    beyond_speech = (strength - _LOUDEST_PLOSIVE).clip(min=0)
    score = excess + 0.5 * strength + beyond_speech + 0.55 * before.clip(_QUIETEST, -5)
    # A cut into or out of silence, or a scrap of speech between two cuts, is another fault.
    cut = (abs(before - after) > 30) & (np.maximum(before, after) > -25) & (first == last)
    scrap = (last - first > 10 * hop) & (strength < 0)
    return np.where(scrap | (cut & (beyond_speech == 0)), -np.inf, score)
