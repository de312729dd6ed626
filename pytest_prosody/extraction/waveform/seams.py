"""Ticks where chunks were resampled or filtered one by one.

Each is fainter than a pulse of the voice. But they fall on the same sample of every chunk, and no
voice keeps time so well.
"""

import math

import numpy as np

from pytest_prosody.extraction.waveform.impulses import Impulse
from pytest_prosody.extraction.waveform.pieces import (
    Floats,
    Indices,
    Piece,
    decibels,
    framed,
    running,
)

# A twelfth difference keeps only the top of the band, where speech has least.
_HIGH_PASS = np.array([(-1) ** k * math.comb(12, k) / 2**12 for k in range(13)], np.float32)
# In steps of half a millisecond.
_SURROUNDINGS, _OWN = 12, 2
_STANDS_OUT, _FAINTEST_DB = 2.0, -50.0
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.015, 1.05
_NEIGHBOURS, _LENGTHS_TRIED = 32, 12
_BY_CHANCE = 1e-5
# With this, a tick that is 40 dB under the loud speech just fails.
_PROMINENCE_DB = 32.0


def find_seams(piece: Piece) -> list[Impulse]:
    at, levels = _ticks(piece)
    for length in _likely_lengths(at, piece.rate):
        if len(on_beat := _on_the_beat(at, length, piece.rate)):
            prominence = min(0.0, float(np.median(levels[on_beat])) + _PROMINENCE_DB)
            times = map(piece.time, at[on_beat])
            return [Impulse(time, time, prominence, period=length / piece.rate) for time in times]
    return []


def _ticks(piece: Piece) -> tuple[Indices, Floats]:
    """The samples at which the top of the band peaks alone, and its level there."""
    hop = round(piece.rate / 2000)
    power = framed(np.convolve(piece.samples, _HIGH_PASS, "same") ** 2, hop)
    peaks = power.max(axis=1, initial=0)
    padded = np.pad(peaks, _SURROUNDINGS + _OWN)
    nearby = running(_SURROUNDINGS, padded, np.maximum)
    before, after = (nearby[shift:][: len(peaks)] for shift in (1, _SURROUNDINGS + 2 * _OWN))
    highest = (peaks >= np.roll(peaks, 1)) & (peaks > np.roll(peaks, -1))
    alone = peaks > _STANDS_OUT * np.maximum(before, after)
    steps = np.flatnonzero(highest & alone & (peaks > 10 ** (_FAINTEST_DB / 10)))
    return steps * hop + power[steps].argmax(axis=1), decibels(peaks[steps])


def _likely_lengths(at: Indices, rate: int) -> list[int]:
    """The commonest distances between ticks, in samples."""
    apart = np.concatenate([at[step:] - at[:-step] for step in range(1, _NEIGHBOURS)])
    apart = apart[(apart > _SHORTEST_SECONDS * rate) & (apart < _LONGEST_SECONDS * rate)]
    lengths, counts = np.unique(apart, return_counts=True)
    return list(lengths[np.argsort(-counts, kind="stable")[:_LENGTHS_TRIED]].tolist())


def _on_the_beat(at: Indices, length: int, rate: int) -> Indices:
    """The ticks within a sample of one place in the chunk, if chance would not put them there."""
    exact = np.bincount(at % length, minlength=length)
    near = exact + np.roll(exact, 1) + np.roll(exact, -1)
    place, count, expected = int(near.argmax()), int(near.max()), 3 * len(at) / length
    # Chernoff's bound, for every place in every length that might have been tried.
    surprise = count * math.log(count / expected) - count + expected
    is_chance = surprise < math.log(length * rate / _BY_CHANCE)
    # A voice on one flat pitch has several pulses in a chunk, or keeps its place for only a word.
    has_rival = np.roll(near, -place)[rate // 1000 : -rate // 1000].max() > count / 2
    members = np.flatnonzero((at - place + 1) % length < 3)
    return members[:0] if is_chance or has_rival else members
