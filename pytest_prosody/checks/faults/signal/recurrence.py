"""Events that come again, and the beat that they keep."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_SHORTEST_PERIOD, _LONGEST_PERIOD = 0.015, 12.0
# A chunk may end in a pause, where its seam leaves no mark.
_MOST_BEATS_APART = 6
_FEWEST_SURE, _FEWEST_FAINT = 3, 6
# The pulses of a creaky vowel keep a beat too, but not for this many seconds.
_LONGEST_CREAK = 0.8
_TIMES_LISTED = 3


class Recurrence(NamedTuple):
    members: list[int]
    """Which of the events are the fault."""
    period: float | None


def recurrence(times: Sequence[float], sure: Sequence[bool], tolerance: float) -> Recurrence:
    """The sure events, and the faint ones that keep a beat, as no sound of speech does.

    `times` are in order, and are right to within `tolerance`.
    """
    certain = {index for index, each in enumerate(sure) if each}
    best: tuple[list[int], float | None] = ([], None)
    for period in _likely_periods(times, tolerance):
        chains = _chains(times, period, tolerance)
        on_beat = [
            index
            for chain in chains
            if len(certain.intersection(chain)) >= _FEWEST_SURE
            or (len(chain) >= _FEWEST_FAINT and times[chain[-1]] - times[chain[0]] > _LONGEST_CREAK)
            for index in chain
        ]
        # Whatever keeps a beat also keeps its multiples, so the shortest that holds them wins.
        if len(on_beat) > 0.8 * len(best[0]) and len(certain - set(on_beat)) < len(on_beat) / 2:
            best = (on_beat, period)
    return Recurrence(sorted(certain.union(best[0])), best[1])


def _likely_periods(times: Sequence[float], tolerance: float) -> list[float]:
    """The commonest distances between near neighbours, the longest first."""
    at = np.array(times)
    apart = np.sort(np.concatenate([at[step:] - at[:-step] for step in range(1, 5)]))
    apart = apart[(apart > _SHORTEST_PERIOD) & (apart < _LONGEST_PERIOD)]
    periods: list[float] = []
    while len(apart) > 1 and len(periods) < 5:
        counts = np.searchsorted(apart, apart + 2 * tolerance) - np.arange(len(apart))
        same = np.s_[counts.argmax() : counts.argmax() + counts.max()]
        if counts.max() < 2:
            break
        periods.append(float(apart[same].mean()))
        apart = np.delete(apart, same)
    return sorted(periods, reverse=True)


def _chains(times: Sequence[float], period: float, tolerance: float) -> list[list[int]]:
    """Events grouped so that each is a few whole periods after the one before it."""
    chains: list[list[int]] = []
    open_chains: dict[int, list[int]] = {}
    for index, time in enumerate(times):
        for beats in range(1, _MOST_BEATS_APART + 1):
            earlier = bisect_left(times, time - beats * period - tolerance)
            if earlier in open_chains and times[earlier] <= time - beats * period + tolerance:
                chain = open_chains.pop(earlier)
                break
        else:
            chains.append(chain := [])
        chain.append(index)
        open_chains[index] = chain
    return chains


def when(times: Sequence[float], period: float | None, offset: float) -> str:
    """The end of a sentence about several events, in a turn that starts `offset` into its call."""
    if period:
        return f"one every {length(period)}"
    listed = ", ".join(f"{offset + time:.2f}" for time in times[:_TIMES_LISTED])
    return f"{'at' if len(times) <= _TIMES_LISTED else 'the first at'} {listed} s"


def length(seconds: float) -> str:
    return f"{1000 * seconds:.0f} ms" if seconds < 0.4995 else f"{round(seconds, 2):g} s"
