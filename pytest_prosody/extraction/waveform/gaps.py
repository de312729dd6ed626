"""Places where the signal stops and resumes faster than a vocal tract can."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pytest_prosody.extraction.waveform.dips import find_dips
from pytest_prosody.extraction.waveform.pieces import Floats, Piece, decibels, framed

LONGEST_GAP_SECONDS = 3.0
"""A longer gap is dead air."""

# In steps of half a millisecond.
_STEPS_PER_SECOND, _WINDOW, _SURROUNDINGS = 2000, 4, 30
_EDGE = _WINDOW + 1
_LEAST_DROP, _QUIETEST_EDGE, _SUSTAINED = 14.0, -50.0, 8.0
_LEAST_DEPTH = 7.0


class Gap(NamedTuple):
    start: float
    end: float
    hardness: float
    """By how many dB the softer edge falls or rises within 2.5 ms."""
    depth: float
    """How far it lies under the dips of the speech around it."""
    before: float
    after: float
    """The levels at its edges."""


def find_gaps_and_dips(piece: Piece) -> tuple[list[Gap], list[float]]:
    hop = round(piece.rate / _STEPS_PER_SECOND)
    if len(piece.samples) < _SURROUNDINGS * hop:
        return [], []
    levels = _levels(piece, hop)
    dips = [piece.time((step + _WINDOW / 2) * hop) for step in find_dips(levels).tolist()]
    return list(_gaps(piece, levels, hop)), dips


def _gaps(piece: Piece, levels: Floats, hop: int) -> Iterator[Gap]:
    resumed = 0
    for stop in _stops(levels):
        if stop >= resumed and (gap := _gap_from(stop, levels)):
            resumed = round(gap.end)
            yield gap._replace(start=piece.time(gap.start * hop), end=piece.time(gap.end * hop))


def _levels(piece: Piece, hop: int) -> Floats:
    """Variance over 2 ms, so that a held sample or an offset is as silent as zeros are."""
    frames = framed(piece.samples, hop).astype(np.float64)
    window = np.full(_WINDOW, 1 / (_WINDOW * hop))
    mean = np.convolve(frames @ np.ones(hop), window, "valid")
    power = np.convolve(np.einsum("ij,ij->i", frames, frames), window, "valid")
    return decibels(power - mean**2 + piece.step**2 / 6)


def _stops(levels: Floats) -> list[int]:
    drop = levels[:-_EDGE] - levels[_EDGE:]
    falls = (drop > _LEAST_DROP) & (levels[:-_EDGE] > _QUIETEST_EDGE)
    steps = np.flatnonzero(falls & (drop >= np.roll(drop, 1)) & (drop > np.roll(drop, -1))) + _EDGE
    # Between the pulses of a low voice the level falls as fast, but it did so a period ago too.
    earlier = levels[(steps[:, None] - np.arange(_WINDOW, _SURROUNDINGS)).clip(min=0)]
    new = np.sort(earlier)[:, 3] > levels[steps] + _LEAST_DEPTH
    return list(steps[new | (drop[steps - _EDGE] > 3 * _LEAST_DROP)].tolist())


def _gap_from(stop: int, levels: Floats) -> Gap | None:
    """With its times in steps."""
    before, floor = levels[stop - _EDGE : stop - _EDGE + 2].max(), levels[stop : stop + 2].min()
    ahead = levels[stop : stop + round(LONGEST_GAP_SECONDS * _STEPS_PER_SECOND)]
    heard = ahead > min(before - 12, max(floor + 25, _QUIETEST_EDGE))
    rise = stop + int(heard.argmax())
    if rise == stop or rise + 2 * _EDGE > len(levels):
        return None
    end = rise + _WINDOW - 1
    inside, after = levels[stop : max(stop + 1, rise - 1)], levels[end - 1 : end + 2].max()
    sides = levels[: stop - _WINDOW][-_SURROUNDINGS:], levels[end : end + _SURROUNDINGS]
    earlier, later = map(np.sort, sides)
    hardness = min(before - floor, after - inside[-2:].min())
    depth = min(earlier[:4][-1], later[:4][-1]) - np.sort(inside)[len(inside) // 2]
    # Speech goes on beyond an edge. A click in a pause does not.
    before = min(before, earlier[len(earlier) // 2] + _SUSTAINED)
    after = min(after, later[len(later) // 2] + _SUSTAINED)
    return Gap(stop - 1, end + 0.5, *map(float, (hardness, depth, before, after)))
