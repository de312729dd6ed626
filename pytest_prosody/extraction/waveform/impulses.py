"""Impulses and short bursts, and how unlike a plosive each of them is.

A plosive follows a closure, rings for some milliseconds, and trails off into breath or a vowel.
A click comes at any time, is over at once, and fills the bands that speech leaves empty.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytest_prosody.audio.clip import MODEL_RATE, Samples
from pytest_prosody.extraction.waveform.misread import Stray, stray_bytes
from pytest_prosody.extraction.waveform.pieces import Floats, Indices, Piece, decibels, running
from pytest_prosody.extraction.waveform.whitening import residual

# In steps of a millisecond. The surroundings hold a glottal pulse of any voice.
_SURROUNDINGS, _PAD, _FILTER_STEPS = 12, 30, 20
_LONGEST_BURST = 450
_BEFORE, _AFTER, _INSIDE = np.arange(-14, -2), np.arange(4, 16), 4
_QUIETEST = -35.0
_LOUDEST_PLOSIVE, _LOUDEST_FRICATIVE = 12.0, 7.0
_WEAKEST_KEPT = -12.0
_KNOWN_BYTES = 30.0


class Impulse(NamedTuple):
    start: float
    end: float
    prominence: float
    """In dB. The plosives of synthetic voices stay under about 12."""
    stray: Stray | None = None
    period: float | None = None
    """Where it is a seam, the length of the chunks."""


def find_impulses(piece: Piece) -> list[Impulse]:
    hop = round(piece.rate / 1000)
    if len(piece.samples) < _PAD * hop:
        return []
    candidates = list(_candidates(piece, hop))
    spans = np.array([each[:2] for each in candidates], np.intp).reshape(-1, 2)
    found = []
    for each, score in zip(candidates, _prominence(piece, spans, hop).tolist(), strict=True):
        score = (max(score, 0.0) if each.stray else score) + each.bonus
        if score > _WEAKEST_KEPT:
            found.append(Impulse(piece.time(each.first), piece.time(each.last), score, each.stray))
    return found


class _Candidate(NamedTuple):
    first: int
    last: int
    bonus: float
    """What its shape adds to its prominence."""
    stray: Stray | None = None


def _candidates(piece: Piece, hop: int) -> Iterator[_Candidate]:
    errors = np.square(residual(piece.samples, _FILTER_STEPS * hop))
    errors += np.float32(piece.step**2 / 6)
    highest = np.maximum.reduceat(errors, np.arange(0, len(errors), hop))
    peaks, nearby = (
        decibels(highest),
        decibels(running(_SURROUNDINGS, np.pad(highest, _PAD), np.maximum)),
    )
    before, after = (nearby[_PAD + shift :][: len(peaks)] for shift in (-_SURROUNDINGS - 1, 3))
    spikes, compactness = _spikes(errors, peaks, np.maximum(before, after), hop)
    yield from map(_Candidate, spikes.tolist(), spikes.tolist(), compactness.tolist(), strict=True)
    for first, last in _bursts(peaks, before, after):
        # The longer a burst, the more of speech's own sounds it may be.
        doublings = math.log2(min(max((last - first) / 4, 1), 16))
        yield _Candidate(first * hop, last * hop, -2 * doublings)
    yield from (_Candidate(at, at, _KNOWN_BYTES, stray) for at, stray in stray_bytes(piece))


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
        for last in ends[ends < first + _LONGEST_BURST].tolist():
            plateau = peaks[first : last + 1]
            if plateau.min() > max(before[first], after[last]):
                if plateau[-3:].max() > np.median(plateau) - 5:
                    yield first, last
                break


def _prominence(piece: Piece, spans: Indices, hop: int) -> Floats:
    """Its excess over its surroundings, weighted by its strength and by the speech before it."""
    first, last = spans.T
    inside = np.linspace(first, last, _INSIDE, axis=1).astype(np.intp)
    centres = np.hstack([first[:, None] + _BEFORE * hop, last[:, None] + _AFTER * hop, inside])
    padded = np.pad(piece.samples, _PAD * hop)
    windows = sliding_window_view(padded, 4 * hop)[centres + (_PAD - 2) * hop]
    excess, strength = _excess_and_strength(windows, piece)
    # Each pulse of a short, creaky vowel can be stronger than a plosive, but not than the others.
    strength = np.minimum(strength, np.where(first == last, _LOUDEST_PLOSIVE + excess, np.inf))
    spread = windows.std(axis=2)
    before, after = (
        decibels(side.mean(axis=1) ** 2) for side in (spread[:, 2:11], spread[:, 13:24])
    )
    beyond_speech = (strength - _LOUDEST_PLOSIVE).clip(min=0)
    beyond_speech += 3 * (strength - _LOUDEST_FRICATIVE).clip(0, 5) * (last - first > 25 * hop)
    score = excess + 0.5 * strength + beyond_speech + 0.55 * before.clip(_QUIETEST, -5)
    # A cut into or out of silence, or a scrap of speech between two cuts, is another fault.
    cut = (abs(before - after) > 30) & (np.maximum(before, after) > -25) & (first == last)
    scrap = (last - first > 10 * hop) & (strength < 0)
    return np.where(scrap | (cut & (beyond_speech == 0)), -np.inf, score)


def _excess_and_strength(windows: Samples, piece: Piece) -> tuple[Floats, Floats]:
    """Over the loudest window around it, band by band; and as the height of a single sample."""
    size = windows.shape[-1]
    hertz = np.fft.rfftfreq(size, 1 / piece.rate)
    band = (hertz > 700) & (hertz < min(0.46 * piece.rate, 11_000))
    power = abs(np.fft.rfft(windows * np.blackman(size).astype(np.float32))[..., band]) ** 2
    power += piece.step**2 * size / 8
    own = decibels(power[:, -_INSIDE:].mean(axis=1), floor=-80)
    excess = (own - decibels(power[:, :-_INSIDE].max(axis=1), floor=-80)).mean(axis=1)
    # At a higher rate, one sample is briefer and so quieter.
    brevity = 20 * math.log10(min(1, MODEL_RATE / piece.rate))
    return excess, np.median(own[:, hertz[band] < 7000], axis=1) + brevity
