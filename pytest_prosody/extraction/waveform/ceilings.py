"""Samples that pile up at one height. In speech, each greater height is rarer than the last."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytest_prosody.audio.clip import Samples
from pytest_prosody.extraction.waveform.pieces import Indices, Piece, framed
from pytest_prosody.extraction.waveform.tilts import likeliest_lead, untilted

_SECTION_SECONDS, _SHORTEST_SECONDS = 8, 0.2
# The peaks of one steady vowel are of one height too, which is much of a short line.
_LEAST_FLAT_SECONDS = 0.004
_SPEECH_POWER = 0.05**2
# Heights are counted in eighths of a dB, from 9 dB under the loud level.
_BINS_PER_DECADE, _LOWEST, _BINS = 160, 0.35, 200
_HIGHEST_CEILING, _REACH = 168, 16
# One bin is an exact ceiling. Resampling and codecs smear it over the others.
_WIDTHS = (1, 3, 6, 11, 18)
_FEWEST_STEPS = 12
# Of the speech. Choosing among filters gives chance more room.
_LEAST_IF_TILTED, _LOUDEST_FRAMES = 0.01, 18
_FEW_SWINGS, _LONGEST_SWING_SECONDS = 2, 0.012


class Ceiling(NamedTuple):
    start: float
    end: float
    percent: float
    """Of the speech's samples in these seconds."""
    height: float
    """In dB of full scale."""


def find_ceilings(piece: Piece) -> Iterator[Ceiling]:
    samples, size, offset = piece.samples[piece.own], piece.rate // 100, piece.own.start
    count = max(1, round(len(samples) / piece.rate / _SECTION_SECONDS))
    for section in np.array_split(samples, count):
        powers = framed(section, size).var(axis=1)
        speech = size * int((powers > _SPEECH_POWER).sum())
        piles: list[_Pile] = []
        if speech > _SHORTEST_SECONDS * piece.rate:
            tilted = _tilted_piles(section, powers, speech, piece)
            piles = max(_piles(section, piece), tilted, key=_flat)
        if (flat := _flat(piles)) > _LEAST_FLAT_SECONDS * piece.rate:
            yield Ceiling(
                piece.time(offset + min(pile.first for pile in piles)),
                piece.time(offset + max(pile.last for pile in piles)),
                min(100.0, 100 * flat / speech),
                float(20 * np.log10(max(piles).height * piece.scale)),
            )
        offset += len(section)


class _Pile(NamedTuple):
    excess: int
    height: float
    first: int
    last: int


def _flat(piles: list[_Pile]) -> int:
    return sum(pile.excess for pile in piles)


def _piles(samples: Samples, piece: Piece) -> list[_Pile]:
    return [pile for sign in (1, -1) if (pile := _pile(sign * samples, piece))]


def _tilted_piles(section: Samples, powers: Samples, speech: int, piece: Piece) -> list[_Pile]:
    """Those from before a high-pass filter. The loudest moment shows if there may be any."""
    start = int(np.convolve(powers, np.ones(_LOUDEST_FRAMES), "valid").argmax()) * piece.rate // 100
    loudest = section[start : start + _LOUDEST_FRAMES * piece.rate // 100]
    lead = likeliest_lead(loudest, piece.rate)
    if not _piles(untilted(loudest, piece.rate, lead), piece):
        return []
    piles = _piles(untilted(section, piece.rate, lead), piece)
    return piles if _flat(piles) > _LEAST_IF_TILTED * speech else []


def _pile(samples: Samples, piece: Piece) -> _Pile | None:
    """The pile among positive samples, if many swings of the wave reach it."""
    where = np.flatnonzero(samples > _LOWEST)
    swings = np.cumsum(np.diff(where, prepend=-2) > 1)
    # An offset or a held sample stays on one side for longer than any voice.
    brief = np.bincount(swings)[swings] < _LONGEST_SWING_SECONDS * piece.rate
    where, swings = where[brief], swings[brief]
    bins = (_BINS_PER_DECADE * np.log10(samples[where] / _LOWEST)).astype(np.intp).clip(0, _BINS)
    under = np.append(0, np.bincount(bins, minlength=_BINS + 2 * _REACH).cumsum())
    excess, low, width = max(_fullest_band(under, width) for width in _WIDTHS)
    if not excess:
        return None
    piled = (bins >= low) & (bins < low + width)
    by_swing = np.bincount(swings[piled], minlength=swings.max(initial=0) + 1)
    # A limiter brings round peaks to one height, and they linger near it for this share of a swing.
    excess -= round(0.025 * width**0.5 * np.count_nonzero(by_swing[swings]))
    height = _LOWEST * 10 ** ((low + width / 2) / _BINS_PER_DECADE)
    if excess <= 2 * np.sort(by_swing)[-_FEW_SWINGS:].sum() or height < _FEWEST_STEPS * piece.step:
        return None
    return _Pile(excess, height, int(where[piled][0]), int(where[piled][-1]))


def _fullest_band(under: Indices, width: int) -> tuple[int, int, int]:
    """How many samples it holds over the bands next to it, its lowest bin, and its width."""
    held = under[width:] - under[:-width]
    # The fullest of several bands below, since G.711 and 8-bit samples leave many bins empty.
    depth = 24 if width == 1 else max(2 * width, 12)
    lows = np.arange(depth, _HIGHEST_CEILING - width // 2)
    below = sliding_window_view(held, depth - width + 1).max(axis=1)[lows - depth]
    # An exact ceiling may have louder, unclipped speech above it.
    above = below if width == 1 else under[lows + width + _REACH] - under[lows + width]
    excess = held[lows] - below - above
    # Speech passes through the heights below a ceiling. A square click does not.
    excess[20 * (under[lows] - under[(lows - 3 * _REACH).clip(min=0)]) < held[lows]] = 0
    return max(0, int(excess.max())), int(lows[excess.argmax()]), width
